//! ESRI ASCII grids: lines of `key value`, then the elevations.

use std::collections::HashMap;

use glam::{DVec2, UVec2};

use super::{METRES_PER_FOOT, checked_size, height_or_hole, metres};
use crate::{
    Result,
    geometry::Grid,
    load::{
        Loader, Source,
        text::{Lines, finite, lines, number, quoted, without_comment, words},
    },
};

const KEYS: &str = "ncols nrows xllcorner yllcorner xllcenter yllcenter cellsize dx dy nodata_value";

pub fn read(source: &Source, loader: &mut Loader) -> Result<Grid> {
    let (mut rest, mut header, mut no_data) = (lines(&source.bytes), HashMap::new(), &b"-9999"[..]);
    while let Some((line, text)) = rest.clone().next() {
        let mut words = words(without_comment(text));
        let first = words.next();
        match first.map(|first| KEYS.split(' ').find(|key| first.eq_ignore_ascii_case(key.as_bytes()))) {
            Some(Some("nodata_value")) => no_data = words.next().unwrap_or_default(),
            Some(Some(key)) => {
                let value =
                    finite(words.next().unwrap_or_default()).map_err(|cause| source.error_at(line, cause))?;
                header.insert(key, (line, value));
            }
            Some(None) if header.is_empty() => {
                return Err(source.error_at(
                    line,
                    format_args!("expected `ncols`, found {}", quoted(first.unwrap_or_default())),
                ));
            }
            Some(None) => break,
            None => {}
        }
        rest.next();
    }
    let find = |keys: &[&str]| keys.iter().find_map(|key| header.get(key).copied());
    let require = |keys: &[&str]| {
        find(keys).ok_or_else(|| source.error(format_args!("the header has no `{}`", keys[0])))
    };
    let ((line, columns), (_, rows)) = (require(&["ncols"])?, require(&["nrows"])?);
    let size = checked_size(columns, rows).map_err(|cause| source.error_at(line, cause))?;
    let ((line, width), (_, height)) = (require(&["cellsize", "dx"])?, require(&["cellsize", "dy"])?);
    if width.min(height) <= 0.0 {
        return Err(source.error_at(line, "the cell size must be above 0"));
    }
    let [west, south] = [["xllcorner", "xllcenter"], ["yllcorner", "yllcenter"]]
        .map(|keys| find(&keys).map_or(0.0, |found| found.1));

    // The units are in a `.prj` file beside the grid, if anywhere.
    let projection = loader.find_side_file(
        &source.path,
        &source.path,
        &source.path.with_extension("prj").file_name().unwrap_or_default().to_string_lossy(),
    );
    let projection = projection
        .and_then(|path| loader.open(&path))
        .ok()
        .map(|file| String::from_utf8_lossy(&file.bytes).to_uppercase());
    let (cell, latitude) = (DVec2::new(width, height), south + height * rows / 2.0);
    let looks_geographic =
        width < 0.1 && west.abs() <= 360.0 && latitude.abs() < 90.0 && (west, south) != (0.0, 0.0);
    let in_degrees =
        projection.as_ref().map_or(looks_geographic, |text| text.contains("GEOG") && !text.contains("PROJC"));
    if in_degrees && projection.is_none() {
        loader.warn(source.error_at(
            line,
            "there is no .prj file, and the cell size looks like degrees, so it is read as degrees",
        ));
    }
    let in_feet =
        projection.is_some_and(|text| !in_degrees && (text.contains("FOOT") || text.contains("FEET")));
    let unit = if in_feet { METRES_PER_FOOT } else { 1.0 };
    let spacing = if in_degrees { metres(cell, latitude) } else { (cell * unit).as_vec2() };
    Ok(Grid { size, spacing, heights: read_heights(source, rest, size, no_data, unit)? })
}

/// Reads all the remaining words as a grid of `size`, however they are spread over lines.
pub fn read_heights(
    source: &Source,
    lines: Lines,
    size: UVec2,
    no_data: &[u8],
    metres_per_unit: f64,
) -> Result<Vec<f32>> {
    let (count, no_data_value) =
        (size.element_product() as usize, number(no_data).ok().map(|value| value as f32));
    let (mut heights, mut last_line) = (Vec::with_capacity(count.min(lines.rest.len() / 2 + 1)), 1);
    let wrong_count = |line, found: &str| {
        source.error_at(line, format_args!("{} x {} elevations were announced, but {found}", size.x, size.y))
    };
    for (line, text) in lines {
        for word in words(without_comment(text)) {
            if heights.len() == count {
                return Err(wrong_count(line, "there are more"));
            }
            let value = if word.eq_ignore_ascii_case(no_data) {
                f64::NAN
            } else {
                number(word).map_err(|cause| source.error_at(line, cause))?
            };
            heights.push(height_or_hole(value as f32, no_data_value) * metres_per_unit as f32);
        }
        last_line = line;
    }
    if heights.len() < count {
        Err(wrong_count(last_line, &format!("the file ends after {}", heights.len())))
    } else {
        Ok(heights)
    }
}
