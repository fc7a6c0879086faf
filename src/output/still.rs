//! One picture as PNG, JPEG, WebP, TIFF or OpenEXR.

use std::{
    io::{
        Write, {self},
    },
    path::Path,
};

use image::{
    ExtendedColorType,
    codecs::{jpeg::JpegEncoder, webp::WebPEncoder},
};

use super::{Destination, FileFormat};
use crate::{Error, ErrorKind, Result, render::Picture};

/// The quality of a JPEG picture where none is given.
pub const JPEG_QUALITY: u8 = 92;

/// Any format that is not JPEG, WebP, TIFF or OpenEXR gives a PNG picture.
pub fn write_still(
    picture: &Picture,
    format: FileFormat,
    jpeg_quality: u8,
    out: &mut dyn Write,
) -> io::Result<()> {
    let size = picture.size();
    let pixels = picture.pixels();
    match format {
        FileFormat::Jpeg => {
            // JPEG has no alpha, so a transparent background becomes white.
            let over_white =
                |value: u8, alpha: u8| 255 - ((255 - u16::from(value)) * u16::from(alpha) / 255) as u8;
            let opaque = |&[red, green, blue, alpha]: &[u8; 4]| {
                [red, green, blue].map(|value| over_white(value, alpha))
            };
            let rgb: Vec<[u8; 3]> = pixels.iter().map(opaque).collect();
            let mut encoder = JpegEncoder::new_with_quality(out, jpeg_quality);
            encoder
                .encode(rgb.as_flattened(), size.x, size.y, ExtendedColorType::Rgb8)
                .map_err(io::Error::other)
        }
        FileFormat::Exr => {
            let light: Vec<[f32; 4]> = picture.light().map(Into::into).collect();
            // The encoder seeks, which a pipe cannot.
            let mut file = io::Cursor::new(Vec::new());
            let encoder = image::codecs::openexr::OpenExrEncoder::new(&mut file);
            image::ImageEncoder::write_image(
                encoder,
                bytemuck::cast_slice(&light),
                size.x,
                size.y,
                ExtendedColorType::Rgba32F,
            )
            .map_err(io::Error::other)?;
            out.write_all(file.get_ref())
        }
        FileFormat::Tiff => super::write_tiff(picture, None, out),
        FileFormat::WebP => {
            let encoder = WebPEncoder::new_lossless(out);
            encoder
                .encode(pixels.as_flattened(), size.x, size.y, ExtendedColorType::Rgba8)
                .map_err(io::Error::other)
        }
        _ => {
            let mut writer = png_encoder(out, size, png::ColorType::Rgba).write_header()?;
            writer.write_image_data(pixels.as_flattened())?;
            Ok(writer.finish()?)
        }
    }
}

pub(super) fn png_encoder(
    out: &mut dyn Write,
    size: glam::UVec2,
    color: png::ColorType,
) -> png::Encoder<'static, &mut dyn Write> {
    let mut encoder = png::Encoder::new(out, size.x, size.y);
    encoder.set_color(color);
    // Many times as fast as the default, for somewhat larger files.
    encoder.set_compression(png::Compression::Fast);
    encoder
}

impl Picture {
    /// Writes the picture as PNG, JPEG, WebP, TIFF or OpenEXR, by the path's extension.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_to(Destination::new(path.as_ref()))
    }

    pub(crate) fn save_to(&self, destination: Destination) -> Result<()> {
        let name = &destination.name;
        let format = if name.extension().is_some() { FileFormat::of(name) } else { Some(FileFormat::Png) };
        let misnamed = || {
            Error::in_file(name, "a picture's name must end in .png, .jpg, .webp, .tif or .exr")
                .with_kind(ErrorKind::Output)
        };
        let format = format.filter(|format| format.holds_stills()).ok_or_else(misnamed)?;
        destination.write(|out| write_still(self, format, JPEG_QUALITY, out))
    }
}
