//! GeoTIFF elevation models: which band holds the heights, and what marks the holes.

use std::path::Path;

use glam::UVec2;
use tiff::tags::Tag;

use super::{
    geokeys,
    raster::{Raster, claim_size},
    sidecars,
    tiff_samples::{
        Fallible, MAX_CHUNK_BYTES, Tiff, read_band, short, take_as_grey, {self},
    },
};
use crate::{
    Error, Result,
    load::{Loader, Source},
    memory::cost,
};

const ADVICE: &str = "convert it with `gdal_translate -ot Float32 -co COMPRESS=DEFLATE IN.tif OUT.tif`";
/// The bit of `NewSubfileType` that marks a mask. Overviews have another.
const MASK: u32 = 4;
/// A mask follows the image and at most its overviews.
const MAX_IMAGES: usize = 64;

/// `band` is counted from 1.
pub fn read(source: Source, band: Option<u32>, loader: &mut Loader) -> Result<Raster> {
    let Source { path, bytes, .. } = source;
    let mut raster =
        decode(bytes.into(), band, &path, loader).map_err(|cause| Error::in_file(&path, cause))?;
    if let Some(mask) = sidecars::open(&path.with_added_extension("msk"), loader)? {
        let opened = tiff_samples::open(mask.bytes.into());
        opened
            .and_then(|mut tiff| mask_with_image(&mut raster, &mut tiff, 0))
            .map_err(|cause| Error::in_file(&mask.path, cause))?;
    }
    Ok(raster)
}

fn decode(bytes: Vec<u8>, wanted: Option<u32>, path: &Path, loader: &mut Loader) -> Fallible<Raster> {
    let mut tiff = tiff_samples::open(bytes)?;
    let (columns, rows) = tiff.dimensions()?;
    check_compression(&mut tiff)?;
    let bands = short(&mut tiff, Tag::SamplesPerPixel).map_or(1, usize::from);
    if wanted.is_none() && is_colour(&mut tiff) {
        return Err(
            "this is a colour picture, not an elevation model; --band chooses one of its bands".into()
        );
    }
    let band = wanted.unwrap_or(1);
    if !(1..=bands).contains(&(band as usize)) {
        return Err(format!("there is no band {band}: the file has {bands}, counted from 1").into());
    }
    let size = claim_size(columns.into(), rows.into(), &mut loader.budget)?;
    let chunk_samples =
        UVec2::from(tiff.chunk_dimensions()).min(size).as_u64vec2().element_product() * bands as u64;
    loader
        .budget
        .claim_scratch(5 * chunk_samples.saturating_mul(2).min(MAX_CHUNK_BYTES as u64), "its strips")?;

    // The extra samples are the last ones, and kinds 1 and 2 are alpha.
    let extras = tiff
        .get_tag_u16_vec(Tag::ExtraSamples)
        .ok()
        .or(short(&mut tiff, Tag::ExtraSamples).map(|kind| vec![kind]));
    let extras = extras.unwrap_or_default().into_iter().rev().zip((0..bands).rev());
    let alpha = extras
        .filter(|(kind, _)| matches!(kind, 1 | 2))
        .map(|(_, index)| index)
        .find(|&index| index + 1 != band as usize);
    if wanted.is_none() && bands - usize::from(alpha.is_some()) > 1 {
        loader.warn(Error::in_file(
            path,
            format_args!("it has {bands} bands, and the first is drawn; --band chooses another"),
        ));
    }
    let metadata = geokeys::read(&mut tiff, band, |cause| loader.warn(Error::in_file(path, cause)));
    take_as_grey(&mut tiff, 0)?;
    let mut raster = Raster { size, values: read_band(&mut tiff, size, band as usize - 1)?, metadata };
    if alpha.is_some() || tiff.more_images() {
        loader.budget.claim_scratch(size.as_u64vec2().element_product() * cost::HEIGHT, "its mask")?;
    }
    if let Some(alpha) = alpha {
        mask(&mut raster, &read_band(&mut tiff, size, alpha)?);
    }
    for index in 1..MAX_IMAGES {
        if !tiff.more_images() || tiff.next_image().is_err() {
            break;
        }
        if tiff.find_tag_unsigned(Tag::NewSubfileType)? == Some(MASK) {
            mask_with_image(&mut raster, &mut tiff, index)?;
        }
    }
    Ok(raster)
}

/// Whether a TIFF file is a photograph or a texture, and so no elevation model.
pub fn is_colour<R: std::io::Read + std::io::Seek>(tiff: &mut tiff::decoder::Decoder<R>) -> bool {
    // RGB, CMYK and YCbCr.
    matches!(tiff.find_tag_unsigned::<u16>(Tag::PhotometricInterpretation), Ok(Some(2 | 5 | 6)))
}

fn check_compression(tiff: &mut Tiff) -> Fallible<()> {
    let bits = short(tiff, Tag::BitsPerSample).unwrap_or(1);
    let name = match short(tiff, Tag::Compression).unwrap_or(1) {
        _ if ![1, 8, 16, 32, 64].contains(&bits) => {
            return Err(format!("samples of {bits} bits are not decoded; {ADVICE}").into());
        }
        // None, fax, LZW, JPEG, Deflate twice, and PackBits.
        1 | 4 | 5 | 7 | 8 | 32946 | 32773 => return Ok(()),
        50000 if cfg!(feature = "zstd") => return Ok(()),
        50000 => "ZSTD".into(),
        34887 => "LERC".into(),
        34925 => "LZMA".into(),
        34712 => "JPEG 2000".into(),
        50001 => "WebP".into(),
        50002 | 52546 => "JPEG XL".into(),
        code => format!("method {code}"),
    };
    Err(format!("it is compressed with {name}, which is not decoded; {ADVICE}").into())
}

/// Masks with the current image, which is number `index`.
fn mask_with_image(raster: &mut Raster, tiff: &mut Tiff, index: usize) -> Fallible<()> {
    if UVec2::from(tiff.dimensions()?) != raster.size {
        return Err("its mask has another size than the grid".into());
    }
    check_compression(tiff)?;
    take_as_grey(tiff, index)?;
    mask(raster, &read_band(tiff, raster.size, 0)?);
    Ok(())
}

/// Makes holes wherever `valid` is not above 0.
fn mask(raster: &mut Raster, valid: &[f32]) {
    for (value, &valid) in raster.values.iter_mut().zip(valid) {
        *value = if valid > 0.0 { *value } else { f32::NAN };
    }
}
