//! Elevation grids, and the relief maps made from them.

mod asc;
mod crs;
mod geokeys;
mod geotiff;
mod raster;
mod raw;
mod sidecars;
mod tiff_samples;
mod topo;
mod wkt;

use glam::{Affine3A, DMat2, DVec2, Vec2, Vec3A};

pub use self::geotiff::is_colour;
use super::{Kind, Loader, MeshOptions, Model, Palette, Part, Relief, Source};
use crate::{Error, Result, geometry::Terrain, shade::Material};

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let name = source.stem();
    let path = source.path.clone();
    let relief = &options.relief;
    let extension = source.extension();
    let has_sidecars = !source.built_in && !matches!(extension.as_str(), "topo" | "hgt");
    if relief.band.is_some_and(|band| band != 1) && !extension.starts_with("tif") {
        return Err(source.error("it has only one band"));
    }
    let (mut raster, own_palette) = match extension.as_str() {
        "asc" => (asc::read(&source.into_text()?, &mut loader.budget)?, None),
        "topo" => topo::read(&source.into_text()?, &mut loader.budget)?,
        "hgt" => (raw::read_hgt(source, &mut loader.budget)?, None),
        "png" => (raw::read_png(source, &mut loader.budget)?, None),
        _ => (geotiff::read(source, relief.band, loader)?, None),
    };
    if has_sidecars {
        raster.metadata = sidecars::complete(raster.metadata, &path, relief.band.unwrap_or(1), loader)?;
    }
    if raster.looks_geographic() && relief.cell_size.is_none() {
        raster.take_as_geographic();
        loader.warn(Error::in_file(
            &path,
            "it has no system and no .prj file, and its cells look like degrees, so they are read as degrees",
        ));
    }
    // A picture uses its whole range, and a typed file says what it means.
    if !matches!(extension.as_str(), "png" | "topo") {
        raster.find_undeclared_voids();
    }
    let (mut grid, turn) = raster.into_grid();

    let widen = |(low, high): (f32, f32), &height: &f32| (low.min(height), high.max(height));
    let range = grid.heights.iter().fold((f32::INFINITY, f32::NEG_INFINITY), widen);
    if range.0 > range.1 {
        return Err(Error::in_file(&path, "there is nothing to draw in it: every cell is marked as no data"));
    }
    if let Some(size) = relief.cell_size {
        grid.spacing = Vec2::splat(size);
    } else if !(grid.spacing.is_finite() && grid.spacing.min_element() > 0.0) {
        // The file has no scale, so make the hills a tenth as high as the grid is long.
        grid.spacing =
            Vec2::splat(10.0 * (range.1 - range.0).max(1.0) / (grid.size.max_element() - 1) as f32);
        if extension.starts_with("tif") {
            loader.warn(Error::in_file(
                &path,
                "it has no cell size and no world file, so its proportions are made up",
            ));
        }
    }

    let palette = relief.palette.clone().or(own_palette).unwrap_or_else(|| Palette::natural(range));
    let terrain = Terrain {
        grid: &grid,
        exaggeration: relief.exaggeration.unwrap_or(1.0),
        normals: relief.normals,
        faces: relief.faces,
        color: &palette.lookup(range, options.space),
        draped: relief.draped,
    };
    let extent = (grid.size - 1).as_vec2() * grid.spacing;
    let material = Material { double_sided: true, ..Material::default() };
    let part = Part {
        model_from_part: placement(turn, extent),
        ..Part::new(&name, terrain.geometry(), Some(material))
    };
    let relief = Relief { size: grid.size, extent, range, palette: palette.clone() };
    Ok(Model { parts: vec![part], kind: Kind::Relief(relief), ..Model::default() })
}

/// Turns a grid whose rows do not run east, and keeps its west and north edges at 0.
fn placement(turn: DMat2, extent: Vec2) -> Affine3A {
    let level = |along: DVec2| Vec3A::new(along.x as f32, 0.0, along.y as f32);
    let [across, down] = [level(turn.x_axis), level(turn.y_axis)];
    let corner = (across * extent.x).min(Vec3A::ZERO) + (down * extent.y).min(Vec3A::ZERO);
    Affine3A::from_cols(across, Vec3A::Y, down, Vec3A::ZERO - corner)
}
