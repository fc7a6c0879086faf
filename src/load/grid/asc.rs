//! ESRI ASCII grids: lines of `key value`, then the elevations.

use std::collections::HashMap;

use glam::{DVec2, UVec2};

use super::raster::{Metadata, Raster, claim_size, north_up};
use crate::{
    Result,
    load::{
        Source,
        text::{Lines, finite, lines, number, quoted, without_comment, words},
    },
    memory::Budget,
};

const KEYS: &str = "ncols nrows xllcorner yllcorner xllcenter yllcenter cellsize dx dy nodata_value";

pub fn read(source: &Source, budget: &mut Budget) -> Result<Raster> {
    let mut rest = lines(&source.bytes);
    let mut header = HashMap::new();
    let mut no_data = &b"-9999"[..];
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
    let (line, columns) = require(&["ncols"])?;
    let (_, rows) = require(&["nrows"])?;
    let size = claim_size(columns, rows, budget).map_err(|cause| source.error_at(line, cause))?;
    let (line, width) = require(&["cellsize", "dx"])?;
    let (_, height) = require(&["cellsize", "dy"])?;
    if width.min(height) <= 0.0 {
        return Err(source.error_at(line, "the cell size must be above 0"));
    }
    let edge = |corner, middle, cell: f64| {
        find(&[corner]).map(|found| found.1).or(find(&[middle]).map(|found| found.1 - cell / 2.0))
    };
    let west = edge("xllcorner", "xllcenter", width).unwrap_or(0.0);
    let south = edge("yllcorner", "yllcenter", height).unwrap_or(0.0);

    let map_from_cell = Some(north_up(DVec2::new(west, south + height * rows), DVec2::new(width, height)));
    let metadata = Metadata {
        map_from_cell,
        no_data: number(no_data).ok().map(|value| value as f32),
        ..Metadata::default()
    };
    Ok(Raster { size, values: read_values(source, rest, size, no_data)?, metadata })
}

/// Reads all the remaining words as a grid of `size`, however they are spread over lines.
pub fn read_values(source: &Source, lines: Lines, size: UVec2, no_data: &[u8]) -> Result<Vec<f32>> {
    let count = size.element_product() as usize;
    let mut heights = Vec::with_capacity(count.min(lines.rest.len() / 2 + 1));
    let mut last_line = 1;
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
            heights.push(value as f32);
        }
        last_line = line;
    }
    if heights.len() < count {
        Err(wrong_count(last_line, &format!("the file ends after {}", heights.len())))
    } else {
        Ok(heights)
    }
}
