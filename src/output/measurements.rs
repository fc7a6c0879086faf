//! Depths, normals and masks, as NumPy arrays or 16-bit PNG.

use std::{
    io::{
        Write, {self},
    },
    path::Path,
};

use glam::{UVec2, Vec3};

use super::still::png_encoder;
use crate::load::has_extension;

pub fn is_npy(path: &Path) -> bool {
    has_extension(path, "npy")
}

/// As `float32`, or with `png_scale` as whole numbers of that many to a unit. Depths too great for
/// those become 0, like no depth.
pub fn write_depth(
    size: UVec2,
    depths: impl Iterator<Item = f32>,
    png_scale: Option<f32>,
    out: &mut dyn Write,
) -> io::Result<()> {
    match png_scale {
        None => write_npy(&[size.y, size.x], depths, out),
        Some(scale) => write_png(
            size,
            png::ColorType::Grayscale,
            depths.map(|depth| u16::try_from((depth * scale).round() as u32).unwrap_or(0)),
            out,
        ),
    }
}

/// As `float32`, or with -1 to 1 spread over 16 bits.
pub fn write_normals(
    size: UVec2,
    normals: impl Iterator<Item = Vec3>,
    npy: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let values = normals.flat_map(|normal| normal.to_array());
    match npy {
        true => write_npy(&[size.y, size.x, 3], values, out),
        false => {
            write_png(size, png::ColorType::Rgb, values.map(|value| (value * 32767.0 + 32768.5) as u16), out)
        }
    }
}

pub fn write_mask(size: UVec2, ids: impl Iterator<Item = u16>, out: &mut dyn Write) -> io::Result<()> {
    write_png(size, png::ColorType::Grayscale, ids, out)
}

/// Version 1.0 of NumPy's format, whose header is padded to 64 bytes.
fn write_npy(shape: &[u32], values: impl Iterator<Item = f32>, out: &mut dyn Write) -> io::Result<()> {
    let shape: Vec<String> = shape.iter().map(u32::to_string).collect();
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}", shape.join(", "));
    out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
    writeln!(out, "{header:117}")?;
    let mut bytes = values.map(f32::to_le_bytes).peekable();
    while bytes.peek().is_some() {
        out.write_all(bytes.by_ref().take(1 << 14).collect::<Vec<_>>().as_flattened())?;
    }
    Ok(())
}

fn write_png(
    size: UVec2,
    color: png::ColorType,
    values: impl Iterator<Item = u16>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut encoder = png_encoder(out, size, color);
    encoder.set_depth(png::BitDepth::Sixteen);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(values.map(u16::to_be_bytes).collect::<Vec<_>>().as_flattened())?;
    Ok(writer.finish()?)
}
