//! KTX2 textures that are compressed with Basis Universal, as ETC1S or UASTC.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::UVec2;
use image::{DynamicImage, RgbaImage};

use super::{Source, decoder::decoded};

const SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

/// Its size, and the bytes that its largest level unpacks to, if it is a KTX2 file.
pub fn header(bytes: &[u8]) -> Option<(UVec2, u64)> {
    let field = |offset: usize| bytes.get(offset..).filter(|_| bytes.starts_with(SIGNATURE));
    let [width, height] = [20, 24].map(|offset| Some(u32::from_le_bytes(*field(offset)?.first_chunk()?)));
    Some((UVec2::new(width?, height?), u64::from_le_bytes(*field(96)?.first_chunk()?)))
}

/// Only the largest level is read, since the others are made in linear light.
pub fn decode(source: &Source, size: UVec2) -> crate::Result<DynamicImage> {
    let transcode = || Transcoder::new(&source.bytes)?.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
    let pixels = decoded("ETC1S or UASTC data", transcode).map_err(|cause| source.error(cause))?;
    let picture = RgbaImage::from_raw(size.x, size.y, pixels);
    Ok(picture.ok_or_else(|| source.error("its texels do not fill its size"))?.into())
}
