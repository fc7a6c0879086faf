//! Grids with no header of their own: SRTM tiles and grey PNG pictures.

use glam::DVec2;

use super::raster::{Metadata, Raster, claim_size, geographic};
use crate::{
    Result,
    load::{Source, picture},
    memory::Budget,
};

/// One square degree of big-endian 16-bit metres. A name such as `N36W085` gives the south-west corner.
pub fn read_hgt(source: Source, budget: &mut Budget) -> Result<Raster> {
    let length = source.bytes.len();
    let side = (source.bytes.len() / 2).isqrt();
    if 2 * side * side != length {
        return Err(source.error(format_args!(
            "{length} bytes are not a square of 16-bit elevations; the file may be cut short"
        )));
    }
    let size = claim_size(side as f64, side as f64, budget).map_err(|cause| source.error(cause))?;
    let south = source.stem().to_ascii_uppercase().as_bytes().windows(4).find_map(|name| match *name {
        [sign @ (b'N' | b'S'), tens @ b'0'..=b'8', ones @ b'0'..=b'9', b'E' | b'W'] => {
            Some(f64::from(10 * (tens - b'0') + ones - b'0') * if sign == b'N' { 1.0 } else { -1.0 })
        }
        _ => None,
    });
    let cell = DVec2::splat(1.0 / (side - 1) as f64);
    let west = source.stem().to_ascii_uppercase().as_bytes().windows(5).find_map(|name| match name {
        [b'0'..=b'9', sign @ (b'E' | b'W'), digits @ ..] => {
            Some(str::from_utf8(digits).ok()?.parse::<f64>().ok()? * if *sign == b'E' { 1.0 } else { -1.0 })
        }
        _ => None,
    });
    let north = south.map_or(0.5, |south| south + 1.0) + cell.y / 2.0;
    let metadata = Metadata {
        no_data: Some(i16::MIN.into()),
        ..geographic(DVec2::new(west.unwrap_or(0.0) - cell.x / 2.0, north), cell)
    };
    let values = source.bytes.as_chunks().0.iter().map(|&bytes| i16::from_be_bytes(bytes).into()).collect();
    Ok(Raster { size, values, metadata })
}

/// Each grey value is an elevation, and a transparent pixel is a hole.
pub fn read_png(source: Source, budget: &mut Budget) -> Result<Raster> {
    let picture::Header { size, scratch_bytes } = picture::header(&source)?;
    let widened = 8 * size.as_u64vec2().element_product();
    budget
        .claim_scratch(scratch_bytes + widened, format_args!("a grid of {} x {}", size.x, size.y))
        .map_err(|cause| source.error(cause))?;
    claim_size(size.x.into(), size.y.into(), budget).map_err(|cause| source.error(cause))?;
    let picture = picture::decode(&source)?;
    // Widening 8 bits to 16 multiplies them by 257.
    let per_unit =
        if picture.color().bytes_per_pixel() == picture.color().channel_count() { 257.0 } else { 1.0 };
    let pixels = picture.into_rgba16();
    if pixels.pixels().any(|pixel| pixel[0] != pixel[1] || pixel[1] != pixel[2]) {
        return Err(source.error("this picture is in colour; a height map must be grey"));
    }
    let values = pixels
        .pixels()
        .map(|pixel| if pixel[3] == 0 { f32::NAN } else { f32::from(pixel[0]) / per_unit })
        .collect();
    Ok(Raster { size, values, metadata: Metadata::default() })
}
