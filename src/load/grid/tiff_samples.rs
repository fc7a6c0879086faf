//! The numbers in one band of a TIFF file.

use std::{error::Error, io::Cursor};

use glam::UVec2;
use tiff::{
    decoder::{ChunkType, Decoder, DecodingResult, Limits},
    tags::{ByteOrder, Tag},
};

pub type Tiff = Decoder<Cursor<Vec<u8>>>;
pub type Fallible<T> = Result<T, Box<dyn Error>>;

/// The most bytes of one strip or tile.
pub const MAX_CHUNK_BYTES: usize = 900 << 20;

pub fn open(bytes: Vec<u8>) -> Fallible<Tiff> {
    // One strip may be the whole grid, and nothing in the directory can be larger than the file.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_CHUNK_BYTES;
    limits.intermediate_buffer_size = bytes.len().max(1 << 20);
    Ok(Decoder::new(Cursor::new(bytes))?.with_limits(limits))
}

pub fn short(tiff: &mut Tiff, tag: Tag) -> Option<u16> {
    tiff.get_tag_u16_vec(tag).ok()?.first().copied().or_else(|| tiff.find_tag_unsigned(tag).ok()?)
}

/// Has the current image, which is number `index`, read as plain grey. Its numbers are wanted as
/// they are, but the decoder refuses masks and palettes, and inverts white-is-zero.
pub fn take_as_grey(tiff: &mut Tiff, index: usize) -> Fallible<()> {
    let in_order = |value: u16, order| {
        if order == ByteOrder::BigEndian { value.to_be_bytes() } else { value.to_le_bytes() }
    };
    let order = tiff.byte_order();
    let directory = tiff.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
    let bytes = tiff.inner().get_mut();
    // The sizes of the count of entries, of an entry, and of what comes before an entry's value.
    let (count, entry, before) = if bytes[2..4] == in_order(43, order) { (8, 20, 12) } else { (2, 12, 8) };
    let tag = in_order(Tag::PhotometricInterpretation.to_u16(), order);
    // Entries are sorted by their tags, and few come before this one.
    let entries = bytes.get_mut(directory + count..).unwrap_or_default().chunks_exact_mut(entry);
    if let Some(entry) = entries.take(8).find(|entry| entry[..4] == [tag, in_order(3, order)].concat()) {
        entry[before..before + 2].copy_from_slice(&in_order(1, order));
    }
    Ok(tiff.seek_to_image(index)?)
}

/// One band, counted from 0. It is read a strip or tile at a time, since a sparse file leaves out
/// those with no data. They are NaN.
pub fn read_band(tiff: &mut Tiff, size: UVec2, band: usize) -> Fallible<Vec<f32>> {
    let is_tiled = tiff.get_chunk_type() == ChunkType::Tile;
    let offsets = tiff.get_tag_u64_vec(if is_tiled { Tag::TileOffsets } else { Tag::StripOffsets })?;
    let length = tiff.inner().get_ref().len() as u64;
    if let Some(offset) = offsets.iter().find(|&&offset| offset >= length) {
        return Err(format!(
            "data is said to be at offset {offset}, past the end of the file; it may be cut short"
        )
        .into());
    }
    let chunk = UVec2::from(tiff.chunk_dimensions()).clamp(UVec2::ONE, size);
    let across = size.x.div_ceil(chunk.x);
    let count = across * size.y.div_ceil(chunk.y);
    let is_planar = short(tiff, Tag::PlanarConfiguration) == Some(2);
    let bands = if is_planar { 1 } else { short(tiff, Tag::SamplesPerPixel).map_or(1, usize::from) };
    let (first_chunk, band) = if is_planar { (band * count as usize, 0) } else { (0, band) };
    let bits = short(tiff, Tag::BitsPerSample).unwrap_or(1);

    // The grid's pages are touched only as chunks decode, so a damaged file ends before it has taken much.
    let mut values = Vec::new();
    for number in 0..count {
        let index = first_chunk + number as usize;
        let offset = *offsets.get(index).ok_or("there are too few strips or tiles for the grid's size")?;
        if offset == 0 {
            continue;
        }
        let samples =
            tiff.read_chunk(index as u32).map_err(|cause| format!("at offset {offset}: {cause}"))?;
        let corner = UVec2::new(number % across, number / across) * chunk;
        let filled = chunk.min(size - corner);
        let row_length = bands * filled.x as usize;
        let samples = as_floats(samples, bits, row_length);
        if samples.len() < row_length * filled.y as usize || band >= bands {
            return Err("its samples are not whole numbers or floats of 8 to 64 bits".into());
        }
        values.reserve_exact(size.element_product() as usize - values.len());
        values.resize(values.len().max(((corner.y + filled.y) * size.x) as usize), f32::NAN);
        for (y, samples) in (corner.y..corner.y + filled.y).zip(samples.chunks(row_length)) {
            let row = &mut values[(y * size.x + corner.x) as usize..];
            row.iter_mut()
                .zip(samples[band..].iter().step_by(bands))
                .for_each(|(value, sample)| *value = *sample);
        }
    }
    values.resize(size.element_product() as usize, f32::NAN);
    Ok(values)
}

/// Nothing for sizes of sample that are not read.
fn as_floats(samples: DecodingResult, bits: u16, row_length: usize) -> Vec<f32> {
    macro_rules! convert {
        ($($kind:ident),*) => {
            match samples {
                // Each row of single bits starts a new byte.
                DecodingResult::U8(bytes) if bits == 1 => {
                    let bit = |row: &[u8], x: usize| f32::from(row.get(x / 8).map_or(0, |byte| byte >> (7 - x % 8) & 1));
                    bytes.chunks(row_length.div_ceil(8)).flat_map(|row| (0..row_length).map(move |x| bit(row, x))).collect()
                }
                _ if bits < 8 || !bits.is_power_of_two() => Vec::new(),
                DecodingResult::F32(values) => values,
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f32).collect(),)*
            }
        };
    }
    convert!(U8, U16, U32, U64, I8, I16, I32, I64, F64)
}
