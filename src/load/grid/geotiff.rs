//! GeoTIFF elevation models, with GDAL's tags for no-data values, scale and offset.

use std::{error::Error, io::Cursor};

use glam::{DVec2, UVec2, Vec2};
use tiff::{
    decoder::{ChunkType, Decoder, DecodingResult, Limits},
    tags::Tag,
};

use super::{METRES_PER_FOOT, checked_size, height_or_hole, metres};
use crate::{Result, geometry::Grid, load::Source};

const GDAL_METADATA: Tag = Tag::Unknown(42112);
// Keys and values of the GeoKey directory (OGC GeoTIFF 1.1).
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_UNITS: u16 = 4099;
const FEET: [u16; 2] = [9002, 9003];

type Tiff<'a> = Decoder<Cursor<&'a [u8]>>;
type Fallible<T> = Result<T, Box<dyn Error>>;

pub fn read(source: Source) -> Result<Grid> {
    decode(&source.bytes).map_err(|cause| source.error(cause))
}

fn decode(bytes: &[u8]) -> Fallible<Grid> {
    // One strip may be the whole grid, and nothing in the directory can be larger than the file.
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (900 << 20, bytes.len().max(1 << 20));
    let mut tiff = Decoder::new(Cursor::new(bytes))?.with_limits(limits);
    let (columns, rows) = tiff.dimensions()?;
    let size = checked_size(columns.into(), rows.into())?;
    if tiff.find_tag_unsigned::<u16>(Tag::SamplesPerPixel)?.is_some_and(|bands| bands > 2) {
        return Err("this is a colour picture, not an elevation model with one band".into());
    }

    let keys = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let key = |wanted| {
        keys.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[..2] == [wanted, 0]).map(|entry| entry[3])
    };
    let unit =
        |code: Option<u16>| if code.is_some_and(|code| FEET.contains(&code)) { METRES_PER_FOOT } else { 1.0 };
    let metadata = tiff.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let item =
        |role: &str| Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split('<').next()?.trim());
    let vertical = match item("unittype") {
        Some(name) => unit(name.to_lowercase().contains('f').then_some(FEET[0])),
        None => unit(key(VERTICAL_UNITS).or(key(LINEAR_UNITS))),
    };
    let [scale, offset] = [("scale", 1.0), ("offset", 0.0)].map(|(role, usual)| {
        (item(role).and_then(|text| text.parse().ok()).unwrap_or(usual) * vertical) as f32
    });

    let mut heights = read_samples(&mut tiff, size, bytes.len())?;
    let no_data = tiff
        .get_tag_ascii_string(Tag::GdalNodata)
        .ok()
        .and_then(|text| text.trim().parse().ok())
        .or(Some(i16::MIN.into()));
    heights
        .iter_mut()
        .for_each(|height| *height = height_or_hole(height_or_hole(*height, no_data) * scale + offset, None));

    let Some((step, first_latitude)) = placement(&mut tiff) else {
        return Ok(Grid { size, spacing: Vec2::NAN, heights });
    };
    if step.y > 0.0 {
        heights = heights.rchunks(size.x as usize).flatten().copied().collect();
    }
    let spacing = match key(MODEL_TYPE) == Some(GEOGRAPHIC) {
        true => metres(step, first_latitude + step.y * f64::from(rows) / 2.0),
        false => (step.abs() * unit(key(LINEAR_UNITS))).as_vec2(),
    };
    Ok(Grid { size, spacing, heights })
}

/// The map's x and y from one column and row to the next, and the y of the first row.
fn placement(tiff: &mut Tiff) -> Option<(DVec2, f64)> {
    if let Ok([a, b, _, _, e, f, _, north, ..]) = tiff.get_tag_f64_vec(Tag::ModelTransformationTag).as_deref()
    {
        return Some((
            DVec2::new(DVec2::new(*a, *e).length(), DVec2::new(*b, *f).length().copysign(*f)),
            *north,
        ));
    }
    let (scale, tie) = (
        tiff.get_tag_f64_vec(Tag::ModelPixelScaleTag).ok()?,
        tiff.get_tag_f64_vec(Tag::ModelTiepointTag).unwrap_or_default(),
    );
    let step = DVec2::new(*scale.first()?, -*scale.get(1)?);
    Some((step, tie.get(4).map_or(0.0, |y| y - tie[1] * step.y)))
}

/// The first band, a strip or tile at a time, since a sparse file leaves out those with no data.
fn read_samples(tiff: &mut Tiff, size: UVec2, file_length: usize) -> Fallible<Vec<f32>> {
    let tiled = tiff.get_chunk_type() == ChunkType::Tile;
    let offsets = tiff.get_tag_u64_vec(if tiled { Tag::TileOffsets } else { Tag::StripOffsets })?;
    if let Some(offset) = offsets.iter().find(|&&offset| offset >= file_length as u64) {
        return Err(format!(
            "data is said to be at offset {offset}, past the end of the file; it may be cut short"
        )
        .into());
    }
    let chunk = UVec2::from(tiff.chunk_dimensions()).clamp(UVec2::ONE, size);
    let across = size.x.div_ceil(chunk.x);
    // The grid grows as chunks decode, so a header alone cannot claim its memory.
    let mut heights = Vec::new();
    for number in 0..across * size.y.div_ceil(chunk.y) {
        if *offsets.get(number as usize).ok_or("there are too few strips or tiles for the grid's size")? == 0
        {
            continue;
        }
        let samples = as_floats(
            tiff.read_chunk(number)
                .map_err(|cause| format!("at offset {}: {cause}", offsets[number as usize]))?,
        );
        let (first, filled) = (
            UVec2::new(number % across, number / across) * chunk,
            UVec2::from(tiff.chunk_data_dimensions(number)),
        );
        let bands = samples.len() / filled.element_product().max(1) as usize;
        if bands == 0 || (first + filled).cmpgt(size).any() {
            return Err("its samples are not whole numbers or floats of 8 to 64 bits".into());
        }
        heights.resize(heights.len().max(((first.y + filled.y) * size.x) as usize), f32::NAN);
        for (row, samples) in (first.y..first.y + filled.y).zip(samples.chunks(bands * filled.x as usize)) {
            let row = &mut heights[(row * size.x + first.x) as usize..];
            row.iter_mut().zip(samples.iter().step_by(bands)).for_each(|(height, sample)| *height = *sample);
        }
    }
    if !heights.is_empty() {
        heights.resize(size.element_product() as usize, f32::NAN);
    }
    Ok(heights)
}

fn as_floats(samples: DecodingResult) -> Vec<f32> {
    macro_rules! convert {
        ($($kind:ident),*) => {
            match samples {
                DecodingResult::F32(values) => values,
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f32).collect(),)*
            }
        };
    }
    convert!(U8, U16, U32, U64, I8, I16, I32, I64, F64)
}
