//! Decodes pictures into textures.

use std::io::Cursor;

use glam::{UVec2, Vec4};
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::Source;
use crate::{
    Result, limits,
    texture::{ColorSpace, Texture},
};

/// Decodes a picture by its contents, whatever its name says.
pub fn decode(source: &Source) -> Result<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(&*source.bytes));
    // TGA is the one format with no signature.
    let format = image::guess_format(&source.bytes).ok().filter(ImageFormat::reading_enabled);
    let Some(format) = format.or((source.extension() == "tga").then_some(ImageFormat::Tga)) else {
        return Err(source
            .error("not a PNG, JPEG, TGA, BMP, WebP or Radiance HDR picture; convert it to one of those"));
    };
    reader.set_format(format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(|cause| source.error(cause))?;
    let (width, height) = decoder.dimensions();
    if width.min(height) == 0 || width.max(height) > limits::TEXTURE_SIDE {
        let limit = limits::TEXTURE_SIDE;
        return Err(source.error(format!(
            "the picture is {width} x {height}; each side must be from 1 to the limit of {limit}"
        )));
    }
    DynamicImage::from_decoder(decoder).map_err(|cause| source.error(cause))
}

/// A texture with the picture's colours brought into `space`, and then changed by `finish`.
pub fn texture(picture: DynamicImage, space: ColorSpace, finish: impl Fn(Vec4) -> Vec4 + Sync) -> Texture {
    let size = UVec2::new(picture.width(), picture.height());

    let decoded = |most: u32| {
        (0..=most).map(|value| space.decode_channel(value as f32 / most as f32)).collect::<Vec<_>>()
    };
    let look_up = |table: &[f32], [red, green, blue, alpha]: [usize; 4]| {
        finish(Vec4::new(table[red], table[green], table[blue], alpha as f32 / (table.len() - 1) as f32))
    };
    match picture.color() {
        // Floating-point pictures are linear already.
        ColorType::Rgb32F | ColorType::Rgba32F => {
            let pixels = picture.into_rgba32f();
            Texture::from_fn(size, |x, y| finish(pixels.get_pixel(x, y).0.into()))
        }
        ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16 => {
            let (pixels, table) = (picture.into_rgba16(), decoded(65535));
            Texture::from_fn(size, |x, y| look_up(&table, pixels.get_pixel(x, y).0.map(usize::from)))
        }
        _ => {
            let (mut pixels, table) = (picture.into_rgba8(), decoded(255));
            // Some writers add an alpha channel and leave it at 0.
            if pixels.pixels().all(|pixel| pixel[3] == 0) {
                pixels.pixels_mut().for_each(|pixel| pixel[3] = 255);
            }
            Texture::from_fn(size, |x, y| look_up(&table, pixels.get_pixel(x, y).0.map(usize::from)))
        }
    }
}
