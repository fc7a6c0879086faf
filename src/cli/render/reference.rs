//! Holds a picture to a reference.

use std::path::Path;

use glam::UVec2;

use crate::{
    Error, Picture, Result,
    load::{Source, picture},
    output::{Destination, Inputs, StillFormat},
};

/// If they differ, writes the picture dimmed with those pixels in red, beside `output` or `golden`.
pub fn compare(
    picture: &Picture,
    golden: &Path,
    tolerance: u8,
    output: Option<&Path>,
    inputs: &Inputs,
) -> Result<()> {
    let (wanted, size) = (picture::decode(&Source::open(golden)?)?.into_rgba8(), picture.size());
    let gap = |at: UVec2| {
        let (ours, theirs) = (picture.pixel(at.x, at.y), wanted.get_pixel_checked(at.x, at.y));
        theirs.map_or(255, |theirs| (0..4).map(|k| ours[k].abs_diff(theirs[k])).max().unwrap_or(0))
    };
    let gaps = (0..size.y)
        .flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)))
        .map(gap)
        .filter(|&gap| gap > tolerance);
    let cause = match gaps.fold((0, 0), |(count, widest), gap| (count + 1, gap.max(widest))) {
        _ if wanted.dimensions() != size.into() => {
            format!("it is {}x{}, but the picture is {}x{}", wanted.width(), wanted.height(), size.x, size.y)
        }
        (0, _) => return Ok(()),
        (count, widest) => format!("{count} pixels differ from it, by up to {widest}"),
    };

    let mut difference = picture.clone();
    difference.paste(UVec2::ZERO, size, |at| match (gap(at), picture.pixel(at.x, at.y)[1] / 3) {
        (gap, _) if gap > tolerance => [255, 0, 0, 255],
        (_, grey) => [grey, grey, grey, 255],
    });
    let path = output.filter(|path| *path != Path::new("-")).unwrap_or(golden).with_extension("diff.png");
    Destination::new(&path, inputs)?.write(|out| StillFormat::Png.encode(&difference, out))?;
    Err(Error::in_file(golden, format_args!("{cause}; see {}", path.display())))
}
