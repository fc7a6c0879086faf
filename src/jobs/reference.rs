//! Holds a picture to a reference.

use std::path::Path;

use glam::UVec2;

use super::job::Reference;
use crate::{
    Error, ErrorKind, Result,
    load::{Source, picture},
    output::Guard,
    render::Picture,
};

/// If they differ, writes the picture dimmed with those pixels in red, beside `output` or the reference.
pub fn compare(
    picture: &Picture,
    reference: &Reference,
    output: Option<&Path>,
    guard: &mut Guard,
) -> Result<()> {
    let Reference { path: ref golden, tolerance } = *reference;
    let wanted = picture::decode(&Source::open(golden)?)?.into_rgba8();
    let size = picture.size();
    let gap = |at: UVec2| {
        let ours = picture.pixel(at.x, at.y);
        let theirs = wanted.get_pixel_checked(at.x, at.y);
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
    difference.save_to(guard.reserve(&path)?)?;
    Err(Error::in_file(golden, format_args!("{cause}; see {}", path.display()))
        .with_kind(ErrorKind::Mismatch))
}
