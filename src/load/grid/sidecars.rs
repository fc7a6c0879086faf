//! The files that GIS tools keep beside a grid: its system, its place, and GDAL's notes on it.

use std::path::Path;

use glam::{DAffine2, DVec2};
use quick_xml::{Reader, events::Event};

use super::{
    crs::{Crs, named_unit},
    raster::Metadata,
};
use crate::{
    Result,
    georeference::System,
    load::{
        Loader, Source,
        text::{finite, words},
    },
};

/// Opens the file that has the name of `path`, if there is one.
pub fn open(path: &Path, loader: &mut Loader) -> Result<Option<Source>> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    loader.find_side_file(path, path, &name).ok().map(|path| loader.open(&path)).transpose()
}

/// A grid's own metadata with that of the files beside it. As in GDAL, an `.aux.xml` file wins over
/// the grid, and the grid over a world file.
pub fn complete(own: Metadata, grid: &Path, band: u32, loader: &mut Loader) -> Result<Metadata> {
    let mut text = |path: &Path| open(path, loader)?.map(Source::into_text).transpose();
    let notes = text(&grid.with_added_extension("aux.xml"))?;
    let mut metadata = notes
        .map(|notes| gdal_notes(&String::from_utf8_lossy(&notes.bytes), band))
        .unwrap_or_default()
        .or(own);
    if let Some(system) = text(&grid.with_extension("prj"))? {
        metadata = metadata.or(of_system(&String::from_utf8_lossy(&system.bytes)));
    }
    let extension = grid.extension().unwrap_or_default().to_string_lossy();
    let short = extension.chars().next().into_iter().chain(extension.chars().last()).collect::<String>();
    for extension in [format!("{short}w"), format!("{extension}w"), "wld".into()] {
        if metadata.map_from_cell.is_none() {
            metadata.map_from_cell =
                text(&grid.with_extension(extension))?.as_ref().map(world_file).transpose()?;
        }
    }
    Ok(metadata)
}

fn of_system(text: &str) -> Metadata {
    let system = System::of_text(text);
    Metadata {
        crs: Crs::of_text(text).or(system.epsg.and_then(Crs::of_epsg).unwrap_or_default()),
        system,
        ..Metadata::default()
    }
}

/// Six numbers: the step from column to column, that from row to row, and the first cell's middle.
fn world_file(source: &Source) -> Result<DAffine2> {
    let numbers = words(&source.bytes)
        .take(6)
        .map(finite)
        .collect::<Result<Vec<_>, _>>()
        .map_err(|cause| source.error(cause))?;
    let columns = numbers[..].try_into().map_err(|_| source.error("a world file has six numbers"))?;
    Ok(DAffine2::from_cols_array(columns) * DAffine2::from_translation(DVec2::splat(-0.5)))
}

/// What GDAL's XML says of one band: an `.aux.xml` file, or the metadata tag of a TIFF file.
pub fn gdal_notes(xml: &str, band: u32) -> Metadata {
    let mut metadata = Metadata::default();
    let mut reader = Reader::from_str(xml);
    let mut current_band = band;
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
        let Event::Start(element) = event else { continue };
        let tag = crate::load::xml::Tag(&element);
        current_band = tag
            .parsed("band")
            .or(tag.parsed("sample").map(|sample: u32| sample.saturating_add(1)))
            .unwrap_or(current_band);
        let role = tag.get("role").unwrap_or(tag.name().to_lowercase());
        let start = reader.buffer_position() as usize;
        let raw = xml.get(start..).and_then(|rest| rest.split('<').next()).unwrap_or_default().trim();
        let text = quick_xml::escape::unescape(raw).unwrap_or(raw.into());
        match role.as_str() {
            "srs" => metadata = metadata.or(of_system(&text)),
            "geotransform" => {
                let numbers: Vec<f64> =
                    text.split(',').map_while(|number| number.trim().parse().ok()).collect();
                if let [west, a, b, north, d, e] = numbers[..] {
                    metadata.map_from_cell = Some(DAffine2::from_cols_array(&[a, d, b, e, west, north]));
                }
            }
            _ if current_band != band => {}
            "nodatavalue" => metadata.no_data = text.parse().ok(),
            "scale" => metadata.scale = text.parse().ok(),
            "offset" => metadata.offset = text.parse().ok(),
            "unittype" => metadata.crs.vertical = named_unit(&text).or(metadata.crs.vertical),
            _ => {}
        }
    }
    metadata
}
