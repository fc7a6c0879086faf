//! The parts of a relief model: the ground, and what stands under it or lies on it.

use std::path::Path;

use glam::{Affine3A, DAffine2, DVec2, Vec3, Vec3A, Vec4};

use super::{drape::drape, tracks::read_track};
use crate::{
    Error, Result,
    geometry::{Geometry, Grid, Terrain},
    limits,
    load::{Kind, Loader, MeshOptions, Model, Part, Relief},
    memory::cost,
    shade::{Material, Shading},
};

/// A grid with no more points than this is never averaged down.
const SMALL: u32 = 1 << 20;
/// The points along the longer side of a grid that is too large to be a mesh, where no picture sets them.
const USUAL_POINTS: u32 = 4096;
/// Every fifth contour is an index contour, which is heavier.
const INDEX_EVERY: i64 = 5;
const SHALLOWS: Vec3 = Vec3::new(0.45, 0.7, 0.82);
const DEEPS: Vec3 = Vec3::new(0.13, 0.36, 0.6);
const ROCK: Vec3 = Vec3::new(0.62, 0.55, 0.47);
const CONTOUR_INK: Vec3 = Vec3::new(0.32, 0.21, 0.12);
const TRACK_INK: Vec3 = Vec3::new(0.9, 0.1, 0.15);

pub fn model(
    name: &str,
    path: &Path,
    grid: Grid,
    mut relief: Relief,
    options: &MeshOptions,
    loader: &mut Loader,
) -> Result<Model> {
    let style = &options.relief.style;
    let space = options.space;
    let (grid, cell_from_point) = resampled(grid, options);
    let mut claim = |bytes: u64, what: &str| {
        loader.budget.claim(bytes, what).map_err(|cause| Error::in_file(path, cause))
    };
    let (columns, rows) = grid.size.into();
    let what = format!("a grid of {columns} x {rows}");
    if grid.heights.len() > limits::TRIANGLES / 2 {
        let limit = limits::TRIANGLES / 2;
        return Err(Error::in_file(
            path,
            format_args!("{what} is past the limit of {limit} points in a mesh; give a smaller --size"),
        ));
    }
    // A narrow grid fills its meshlets and their clusters poorly.
    let mesh_bytes = (grid.size + 8).as_u64vec2().element_product() * cost::GRID_POINT;
    claim(mesh_bytes * (1 + u64::from(style.water.is_some())), &what)?;
    if let Some(interval) = style.contours {
        let lines = grid.contour_crossings(interval);
        claim(lines.saturating_mul(cost::TRIANGLE + cost::VERTEX), &format!("a contour every {interval} m"))?;
    }

    let palette = options.relief.palette.as_ref();
    let lookup = palette.filter(|_| style.drape.is_none()).map(|palette| palette.lookup(relief.range, space));
    let exaggeration = options.relief.exaggeration.unwrap_or(1.0);
    let terrain = Terrain {
        grid: &grid,
        exaggeration,
        normals: options.relief.normals,
        faces: options.relief.faces,
        color: &|height| lookup.as_ref().map_or(Vec4::ONE, |lookup| lookup(height)),
        draped: options.relief.draped || style.drape.is_some(),
        water: None,
    };
    let texture =
        style.drape.as_ref().map(|picture| drape(picture, &grid, cell_from_point, &relief, options, loader));
    let ground = Material { double_sided: true, texture: texture.transpose()?, ..Material::default() };
    let mut parts = vec![Part::new(name, terrain.geometry(), Some(ground))];

    let dressing = Material { double_sided: true, is_dressing: true, ..Material::default() };
    let (low, high) = relief.range;
    let water = style.water.filter(|&level| level > low);
    if let Some(level) = water {
        let color = &|height: f32| {
            space.decode(SHALLOWS.lerp(DEEPS, ((level - height) / (level - low)).max(0.0).sqrt())).extend(1.0)
        };
        let surface = Terrain { water, color, draped: false, ..terrain }.geometry();
        parts.push(Part::new("water", surface, Some(Material { casts_shadow: false, ..dressing.clone() })));
    }
    relief.levels = (low * exaggeration, high.max(water.unwrap_or(high)) * exaggeration);
    if style.base == Some(true) {
        relief.levels.0 -= 0.025 * relief.extent.max_element();
        let colors = [ROCK, DEEPS].map(|color| space.decode(color).extend(1.0));
        let base = Terrain { water, ..terrain }.base(relief.levels.0, colors);
        parts.push(Part::new("base", Geometry::new(base), Some(dressing.clone())));
    }

    // Lines keep their weight on a larger sheet.
    let sheet = style.points.filter(|&points| points < u32::MAX).unwrap_or(if style.map {
        grid.size.max_element()
    } else {
        0
    });
    let weight = (sheet as f32 / 1600.0).clamp(1.0, 8.0);
    let lines = |name, geometry, color, width: f32| {
        let ink = Material {
            shading: Shading::Unlit,
            color: space.decode(color),
            line_width: width * weight,
            casts_shadow: false,
            ..dressing.clone()
        };
        Part { depth_bias: 1.5 + width * weight, ..Part::new(name, Geometry::new(geometry), Some(ink)) }
    };
    if let Some(interval) = style.contours {
        for (is_index, width) in [(false, 0.5), (true, 1.1)] {
            let is_drawn = |step: i64| {
                (step % INDEX_EVERY == 0) == is_index
                    && water.is_none_or(|level| step as f32 * interval > level)
            };
            parts.push(lines("contours", terrain.contours(interval, &is_drawn), CONTOUR_INK, width));
        }
    }
    for track in &style.tracks {
        let mesh = read_track(track, &Terrain { water, ..terrain }, cell_from_point, &relief, loader)?;
        parts.push(lines("track", mesh, TRACK_INK, 3.0));
    }

    let ground_from_part =
        relief.ground_from_cell * cell_from_point * DAffine2::from_scale(grid.spacing.as_dvec2().recip());
    let level = |along: DVec2| Vec3A::new(along.x as f32, 0.0, along.y as f32);
    // What is left of a zero after rounding must not count as a turn or a shift.
    let tidy = |along: DVec2| level((along * 1e6).round() / 1e6 + 0.0);
    let model_from_part = Affine3A::from_cols(
        tidy(ground_from_part.x_axis),
        Vec3A::Y,
        tidy(ground_from_part.y_axis),
        tidy(ground_from_part.translation),
    );
    parts.iter_mut().for_each(|part| part.model_from_part = model_from_part);
    Ok(Model { parts, kind: Kind::Relief(Box::new(relief)), ..Model::default() })
}

/// The grid that is drawn, and the way from its points to the columns and rows of the file's.
fn resampled(mut grid: Grid, options: &MeshOptions) -> (Grid, DAffine2) {
    let style = &options.relief.style;
    let points = style.points.or((grid.heights.len() > limits::TRIANGLES / 2).then_some(USUAL_POINTS));
    let most = grid.size.min_element() / 2;
    let step = points
        .filter(|_| grid.size.element_product() > SMALL)
        .map_or(1, |points| (grid.size.max_element() / points.max(1)).clamp(1, most));
    if step > 1 {
        grid = grid.averaged(step);
    }
    // Points are the middles of cells, so without a further ring the mesh would stop short of a map's edge.
    if style.map {
        grid = grid.padded();
    }
    let first = DVec2::splat(if style.map { -0.5 } else { 0.5 });
    (grid, DAffine2::from_scale(DVec2::splat(step.into())) * DAffine2::from_translation(first))
}
