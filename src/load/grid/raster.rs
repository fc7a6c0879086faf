//! A grid as its file has it, and how that becomes heights in metres with north at the top.

use glam::{DAffine2, DMat2, DVec2, UVec2, Vec2};

use super::crs::{Crs, Horizontal};
use crate::{
    geometry::Grid,
    georeference::{Georeference, System},
    limits,
    memory::{Budget, cost},
};

/// What programs write for no data, often without saying so.
const USUAL_VOIDS: [f32; 10] =
    [-999_999.0, -99_999.0, -32_768.0, -32_767.0, -9999.0, -8888.0, -999.0, 9999.0, 32_767.0, 65_535.0];
/// Such a value is a void only if it lies this far from all the others. The sea floor has -9999 too.
const VOID_GAP: f32 = 500.0;

/// What a file, or a file beside it, says about a grid's values and its place.
#[derive(Clone, Default)]
pub struct Metadata {
    /// From a column and a row to the map's x and y.
    pub map_from_cell: Option<DAffine2>,
    pub crs: Crs,
    pub system: System,
    pub no_data: Option<f32>,
    /// A value is multiplied by the scale, and then the offset is added.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
}

impl Metadata {
    /// What this leaves open is taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            map_from_cell: self.map_from_cell.or(other.map_from_cell),
            crs: self.crs.or(other.crs),
            system: self.system.or(other.system),
            no_data: self.no_data.or(other.no_data),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
        }
    }
}

pub struct Raster {
    pub size: UVec2,
    /// Row by row. NaN is a hole.
    pub values: Vec<f32>,
    pub metadata: Metadata,
}

impl Raster {
    /// Whether it declares no system, and its coordinates can hardly be anything but degrees.
    pub fn looks_geographic(&self) -> bool {
        let Some(map_from_cell) = self.metadata.map_from_cell else { return false };
        let step = map_from_cell.matrix2.abs() * DVec2::ONE;
        let [first, last] =
            [DVec2::ZERO, self.size.as_dvec2()].map(|cell| map_from_cell.transform_point2(cell));
        let (min, max) = (first.min(last), first.max(last));
        let is_global = (max.x - min.x - 360.0).abs() < 1.5 * step.x && min.y < 0.0;
        // Grids in local metres start at the origin.
        let is_local = min.abs().cmple(step).all() || first.abs().cmple(step).all();
        self.metadata.crs.horizontal.is_none()
            && min.abs().max(max.abs()).cmple(DVec2::new(360.0, 90.0) + step).all()
            && (is_global || step.x < 0.1 && !is_local)
    }

    pub fn take_as_geographic(&mut self) {
        self.metadata.crs.horizontal = Some(Horizontal::Angles(1.0));
        self.metadata.system = System::WGS84;
    }

    /// Makes holes of the usual values for no data, where they stand apart from the rest.
    pub fn find_undeclared_voids(&mut self) {
        let mut seen = false;
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        for &value in self.values.iter().filter(|&&value| is_height(value, self.metadata.no_data)) {
            if value.abs() >= 999.0 && USUAL_VOIDS.contains(&value) {
                seen = true;
            } else {
                (low, high) = (low.min(value), high.max(value));
            }
        }
        for value in self.values.iter_mut().take_while(|_| seen) {
            if !(low - VOID_GAP..=high + VOID_GAP).contains(value) {
                *value = f32::NAN;
            }
        }
    }

    /// The grid, the turn from its own east and south to the map's, and its place. Its spacing is NaN if the
    /// file has no scale.
    pub fn into_grid(self) -> (Grid, DMat2, Option<Georeference>) {
        let Self { size, mut values, metadata } = self;
        let [scale, offset] = [metadata.scale.unwrap_or(1.0), metadata.offset.unwrap_or(0.0)]
            .map(|part| (part * metadata.crs.metres_up()) as f32);
        for value in &mut values {
            let height = *value * scale + offset;
            *value = if is_height(*value, metadata.no_data) && is_height(height, None) {
                height
            } else {
                f32::NAN
            };
        }
        let Some(mut map_from_cell) =
            metadata.map_from_cell.filter(|map| map.is_finite() && map.matrix2.determinant() != 0.0)
        else {
            return (Grid { size, spacing: Vec2::NAN, heights: values }, DMat2::IDENTITY, None);
        };
        let middle = map_from_cell.transform_point2(size.as_dvec2() / 2.0);
        let east_and_south = metadata.crs.metres_per_unit(middle.y) * DVec2::new(1.0, -1.0);
        let mut steps = DMat2::from_diagonal(east_and_south) * map_from_cell.matrix2;
        let mirror = |axes: DVec2| {
            DAffine2::from_scale_angle_translation(1.0 - 2.0 * axes, 0.0, axes * size.as_dvec2())
        };
        if steps.y_axis.y < 0.0 {
            map_from_cell *= mirror(DVec2::ONE);
            // This turns the grid half round, and the next step mirrors it back if need be.
            values.reverse();
            steps = -steps;
        }
        if steps.x_axis.x < 0.0 {
            values.chunks_mut(size.x as usize).for_each(<[f32]>::reverse);
            steps.x_axis = -steps.x_axis;
            map_from_cell *= mirror(DVec2::X);
        }
        let spacing = DVec2::new(steps.x_axis.length(), steps.y_axis.length());
        let turn = DMat2::from_cols(steps.x_axis / spacing.x, steps.y_axis / spacing.y);
        (
            Grid { size, spacing: spacing.as_vec2(), heights: values },
            if turn.is_finite() { turn } else { DMat2::IDENTITY },
            Some(Georeference { map_from_cell, system: metadata.system }),
        )
    }
}

/// The largest floats stand for no data whether or not a file says so.
fn is_height(value: f32, no_data: Option<f32>) -> bool {
    Some(value) != no_data && value.abs() <= 1e30
}

/// Checks a grid's columns and rows, and claims the memory of its heights.
pub fn claim_size(columns: f64, rows: f64, budget: &mut Budget) -> Result<UVec2, String> {
    let most = limits::GRID_POINTS;
    if !(columns >= 2.0 && rows >= 2.0 && columns.fract() == 0.0 && rows.fract() == 0.0) {
        return Err(format!(
            "a grid needs whole numbers of at least 2 columns and 2 rows, not {columns} and {rows}"
        ));
    }
    if columns * rows > most as f64 {
        return Err(format!("a grid of {columns} x {rows} is past the limit of {most} points"));
    }
    budget.claim((columns * rows) as u64 * cost::HEIGHT, format_args!("a grid of {columns} x {rows}"))?;
    Ok(UVec2::new(columns as u32, rows as u32))
}

/// A north-up grid whose first cell's corner is at `north_west`, with cells of this width and height.
pub fn north_up(north_west: DVec2, cell: DVec2) -> DAffine2 {
    DAffine2::from_cols(DVec2::X * cell.x, DVec2::NEG_Y * cell.y, north_west)
}

/// The metadata of a grid in degrees.
pub fn geographic(north_west: DVec2, cell: DVec2) -> Metadata {
    let crs = Crs { horizontal: Some(Horizontal::Angles(1.0)), ..Crs::default() };
    Metadata {
        map_from_cell: Some(north_up(north_west, cell)),
        crs,
        system: System::WGS84,
        ..Metadata::default()
    }
}
