//! A picture with its place on the Earth: in TIFF's own tags (OGC GeoTIFF 1.1), or in files beside it.

use std::{
    io::{
        Write, {self},
    },
    path::{Path, PathBuf},
};

use glam::DVec2;
use tiff::{
    TiffResult,
    encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, colortype::RGBA8},
    tags::Tag,
};

use crate::{
    georeference::{GeoKeys, Georeference, System},
    render::Picture,
};

const MODEL_TYPE: u16 = 1024;

const PIXEL_IS_AREA: u16 = 1;
const GEOGRAPHIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;

const USER_DEFINED: u16 = 32767;
const STRAIGHT_ALPHA: u16 = 2;

/// The `place` must be north up.
pub fn write_tiff(picture: &Picture, place: Option<&Georeference>, out: &mut dyn Write) -> io::Result<()> {
    // The encoder seeks, which a pipe cannot.
    let mut file = io::Cursor::new(Vec::new());
    encode(picture, place, &mut file).map_err(io::Error::other)?;
    out.write_all(file.get_ref())
}

fn encode(picture: &Picture, place: Option<&Georeference>, file: &mut io::Cursor<Vec<u8>>) -> TiffResult<()> {
    let mut encoder = TiffEncoder::new(file)?
        .with_compression(Compression::Deflate(DeflateLevel::Fast))
        .with_predictor(Predictor::Horizontal);
    let mut image = encoder.new_image::<RGBA8>(picture.size().x, picture.size().y)?;
    let tags = image.encoder();
    tags.write_tag(Tag::ExtraSamples, STRAIGHT_ALPHA)?;
    if let Some(Georeference { map_from_cell, system }) = place {
        let corner = map_from_cell.translation;
        tags.write_tag(Tag::ModelPixelScaleTag, &[map_from_cell.x_axis.x, -map_from_cell.y_axis.y, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0][..])?;
        let GeoKeys { entries, doubles, text } = keys_of(system);
        tags.write_tag(Tag::GeoKeyDirectoryTag, &entries[..])?;
        if !doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &doubles[..])?;
        }
        if !text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, &text[..])?;
        }
    }
    image.write_data(picture.pixels().as_flattened())
}

fn keys_of(system: &System) -> GeoKeys {
    let mut keys = system.keys.clone().unwrap_or_default();
    let mut entries = keys.horizontal_entries();
    match (&system.keys, system.epsg, &system.wkt) {
        (None, Some(code), _) if system.is_geographic() => {
            entries.extend([[MODEL_TYPE, 0, 1, 2], [GEOGRAPHIC_CRS, 0, 1, code]])
        }
        (None, Some(code), _) => entries.extend([[MODEL_TYPE, 0, 1, 1], [PROJECTED_CRS, 0, 1, code]]),
        // This is how ArcGIS and GDAL put well-known text in a TIFF file.
        (None, None, Some(wkt)) => {
            keys.text = format!("ESRI PE String = {wkt}|");
            let citation = [PROJECTED_CITATION, Tag::GeoAsciiParamsTag.to_u16(), keys.text.len() as u16, 0];
            entries.extend([[MODEL_TYPE, 0, 1, USER_DEFINED], citation]);
        }
        _ => {}
    }
    entries.push([GeoKeys::RASTER_TYPE, 0, 1, PIXEL_IS_AREA]);
    entries.sort_unstable();
    keys.entries = [&[1, 1, 0, entries.len() as u16], entries.as_flattened()].concat();
    keys.text = keys.text.replace(|letter: char| !letter.is_ascii() || letter == '\0', "?");
    keys
}

/// The names and the texts of the files that place a picture of another format: a world file, and GDAL's
/// note of the system.
pub fn sidecars(
    picture: &Path,
    Georeference { map_from_cell, system }: &Georeference,
) -> Vec<(PathBuf, String)> {
    let extension = match picture.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("png") => "pgw",
        Some("jpg" | "jpeg") => "jgw",
        _ => "wld",
    };
    let DVec2 { x, y } = map_from_cell.transform_point2(DVec2::splat(0.5));
    let world = format!("{}\n0\n0\n{}\n{x}\n{y}\n", map_from_cell.x_axis.x, map_from_cell.y_axis.y);
    let note = system.wkt.clone().or(system.name()).map(|text| {
        let xml = format!("<PAMDataset><SRS>{}</SRS></PAMDataset>\n", quick_xml::escape::escape(text));
        (picture.with_added_extension("aux.xml"), xml)
    });
    [(picture.with_extension(extension), world)].into_iter().chain(note).collect()
}
