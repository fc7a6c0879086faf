//! One picture as PNG or JPEG.

use std::{
    io::{self, Write},
    path::Path,
};

use image::{ExtendedColorType, codecs::jpeg::JpegEncoder};

use super::{Destination, Inputs};
use crate::{Picture, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum StillFormat {
    Png,
    Jpeg,
}

impl StillFormat {
    /// By the path's extension. Without one, as for standard output, it is PNG.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str()? {
            "png" | "" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Png { "png" } else { "jpg" }
    }

    pub fn encode(self, picture: &Picture, out: &mut dyn Write) -> io::Result<()> {
        let (size, pixels) = (picture.size(), picture.pixels());
        match self {
            Self::Png => {
                let mut writer = png_encoder(out, size, png::ColorType::Rgba).write_header()?;
                writer.write_image_data(pixels.as_flattened())?;
                Ok(writer.finish()?)
            }
            Self::Jpeg => {
                // JPEG has no alpha, so a transparent background becomes white.
                let over_white =
                    |value: u8, alpha: u8| 255 - ((255 - u16::from(value)) * u16::from(alpha) / 255) as u8;
                let rgb: Vec<[u8; 3]> = pixels
                    .iter()
                    .map(|&[red, green, blue, alpha]| {
                        [red, green, blue].map(|value| over_white(value, alpha))
                    })
                    .collect();
                JpegEncoder::new_with_quality(out, 92)
                    .encode(rgb.as_flattened(), size.x, size.y, ExtendedColorType::Rgb8)
                    .map_err(io::Error::other)
            }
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
    /// Writes the picture as PNG or JPEG, by the path's extension.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_sparing(path.as_ref(), &Inputs::default())
    }

    /// [`Picture::save`], but never over one of `inputs`.
    pub(crate) fn save_sparing(&self, path: &Path, inputs: &Inputs) -> Result<()> {
        let format = StillFormat::of(path)
            .ok_or_else(|| crate::Error::in_file(path, "a picture's name must end in .png or .jpg"))?;
        Destination::new(path, inputs)?.write(|out| format.encode(self, out))
    }
}
