//! The formats that pictures are written in.

use std::path::Path;

/// A format of pictures or of animations.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FileFormat {
    /// One picture, or an animated PNG.
    Png,
    /// One picture. A transparent background becomes white.
    Jpeg,
    /// One picture, without loss.
    WebP,
    /// One picture of linear light, as floats, which no tone curve has changed.
    Exr,
    /// One picture, without loss. That of a map is a GeoTIFF.
    Tiff,
    /// An animation with one dithered palette.
    Gif,
    /// An animated PNG.
    Apng,
    /// Frames of red, green, blue and alpha bytes, with no header.
    Rgba,
}

impl FileFormat {
    /// Each format with its extensions. The first is the one that is written.
    pub const EXTENSIONS: &[(&str, Self)] = &[
        ("png", Self::Png),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
        ("webp", Self::WebP),
        ("exr", Self::Exr),
        ("tif", Self::Tiff),
        ("tiff", Self::Tiff),
        ("gif", Self::Gif),
        ("apng", Self::Apng),
        ("rgba", Self::Rgba),
    ];

    /// By the path's extension.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::EXTENSIONS
            .iter()
            .find(|(known, _)| extension.eq_ignore_ascii_case(known))
            .map(|&(_, format)| format)
    }

    /// Its usual extension.
    pub fn extension(self) -> &'static str {
        Self::EXTENSIONS.iter().find(|(_, format)| *format == self).map_or("", |(extension, _)| extension)
    }

    pub(crate) fn holds_stills(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg | Self::WebP | Self::Exr | Self::Tiff)
    }

    pub(crate) fn holds_animations(self) -> bool {
        !matches!(self, Self::Jpeg | Self::WebP | Self::Exr | Self::Tiff)
    }
}
