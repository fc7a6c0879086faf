//! Elevation grids, and the relief maps made from them.

mod asc;
mod geotiff;
mod palette;
mod raw;
mod topo;

use glam::{DVec2, UVec2, Vec2};

pub use self::palette::Palette;
use super::{Kind, Loader, MeshOptions, Model, Part, Source};
use crate::{
    Result,
    geometry::{GridFaces, GridNormals, Terrain},
    limits,
    shade::Material,
};

/// The length of a degree on a sphere of the Earth's mean radius.
const METRES_PER_DEGREE: f64 = 111_195.0;
const METRES_PER_FOOT: f64 = 0.3048;

/// How a grid becomes a surface.
#[derive(Clone, Debug, Default)]
pub struct ReliefOptions {
    pub exaggeration: Option<f32>,
    /// Metres between points, instead of what the file says.
    pub cell_size: Option<f32>,
    pub normals: GridNormals,
    pub faces: GridFaces,
    pub palette: Option<Palette>,
    pub draped: bool,
}

/// What there is to say about a relief map.
#[derive(Clone, Debug)]
pub struct Relief {
    /// Points from west to east, and from north to south.
    pub size: UVec2,
    /// Metres from the first point to the last, east and south.
    pub extent: Vec2,
    /// The lowest and highest elevation in metres.
    pub range: (f32, f32),
    pub palette: Palette,
}

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let (name, path, relief) = (source.stem(), source.path.clone(), &options.relief);
    let (mut grid, own_palette) = match source.extension().as_str() {
        "asc" => (asc::read(&source.into_text()?, loader)?, None),
        "topo" => topo::read(&source.into_text()?)?,
        "hgt" => (raw::read_hgt(source)?, None),
        "png" => (raw::read_png(source)?, None),
        _ => (geotiff::read(source)?, None),
    };
    let range = grid
        .heights
        .iter()
        .fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &height| (low.min(height), high.max(height)));
    if range.0 > range.1 {
        return Err(crate::Error::in_file(
            &path,
            "there is nothing to draw in it: every cell is marked as no data",
        ));
    }
    if let Some(size) = relief.cell_size {
        grid.spacing = Vec2::splat(size);
    } else if !(grid.spacing.is_finite() && grid.spacing.min_element() > 0.0) {
        // The file has no scale, so make the hills a tenth as high as the grid is long.
        grid.spacing =
            Vec2::splat(10.0 * (range.1 - range.0).max(1.0) / (grid.size.max_element() - 1) as f32);
    }

    let palette = relief.palette.clone().or(own_palette).unwrap_or_else(|| Palette::natural(range));
    let (exaggeration, color) = (relief.exaggeration.unwrap_or(1.0), &palette.lookup(range, options.space));
    let terrain = Terrain {
        grid: &grid,
        exaggeration,
        normals: relief.normals,
        faces: relief.faces,
        color,
        draped: relief.draped,
    };
    let parts = vec![Part::new(
        name,
        terrain.geometry(),
        Some(Material { double_sided: true, ..Material::default() }),
    )];
    let extent = (grid.size - 1).as_vec2() * grid.spacing;
    Ok(Model {
        parts,
        kind: Kind::Relief(Relief { size: grid.size, extent, range, palette: palette.clone() }),
        ..Model::default()
    })
}

/// Checks a grid's columns and rows before anything is allocated for them.
fn checked_size(columns: f64, rows: f64) -> Result<UVec2, String> {
    let most = limits::TRIANGLES / 2;
    if !(columns >= 2.0 && rows >= 2.0 && columns.fract() == 0.0 && rows.fract() == 0.0) {
        Err(format!("a grid needs whole numbers of at least 2 columns and 2 rows, not {columns} and {rows}"))
    } else if columns * rows > most as f64 {
        Err(format!("a grid of {columns} x {rows} is past the limit of {most} points"))
    } else {
        Ok(UVec2::new(columns as u32, rows as u32))
    }
}

/// Metres for a step in degrees of longitude and latitude, at this latitude.
fn metres(degrees: DVec2, latitude: f64) -> Vec2 {
    (degrees.abs() * DVec2::new(libm::cos(latitude.to_radians()), 1.0) * METRES_PER_DEGREE).as_vec2()
}

/// A hole for the file's no-data value, and for the huge ones that stand for it when it has none.
fn height_or_hole(value: f32, no_data: Option<f32>) -> f32 {
    if Some(value) == no_data || value.abs() > 1e30 { f32::NAN } else { value }
}
