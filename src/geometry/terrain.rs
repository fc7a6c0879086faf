//! A grid of elevations as a surface. x runs east, y up, and z south from the north-west point.
//!
//! A grid needs no searching for neighbours, so it goes straight into meshlets.

use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use serde::Deserialize;

use super::{Cluster, Geometry, Vertex, cluster::Source, grid::Grid, newell::newell};

/// The cells of one meshlet: 9 x 7 points and 96 triangles.
const PIECE: UVec2 = UVec2::new(8, 6);

/// How a grid point's normal is found from its neighbours.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum GridNormals {
    /// The cross product of the north-south and west-east chords.
    #[default]
    CrossProduct,
    /// Newell's method on the polygon of the neighbours.
    Newell,
}

/// What a grid's cells are drawn as.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum GridFaces {
    /// Two triangles each.
    #[default]
    Triangles,
    /// One face each: a wireframe has no diagonals, and flat shading has one normal a cell.
    Quadrilaterals,
}

#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub grid: &'a Grid,
    pub exaggeration: f32,
    pub normals: GridNormals,
    pub faces: GridFaces,
    /// The colour of an elevation.
    pub color: &'a (dyn Fn(f32) -> Vec4 + Sync),
    /// Whether to add texture coordinates, which lay one picture over the whole grid.
    pub draped: bool,
    /// The elevation of a sheet of water. With one, the geometry is that sheet, wherever the ground dips under it.
    pub water: Option<f32>,
}

impl Terrain<'_> {
    pub fn geometry(&self) -> Geometry {
        let cells = self.grid.size - 1;
        let clusters = (cells + 4 * PIECE - 1) / (4 * PIECE);
        let cluster = |number: u32| {
            let first = UVec2::new(number % clusters.x, number / clusters.x) * 4;
            let pieces = (0..16).map(|k| self.piece((first + UVec2::new(k % 4, k / 4)) * PIECE));
            Some(Cluster::new(self, pieces.filter(|piece| !piece.is_empty())))
                .filter(|cluster| cluster.len > 0)
        };
        let clusters = (0..clusters.element_product()).into_par_iter().filter_map(cluster).collect();
        let numbered = 2 * self.grid.heights.len();
        Geometry {
            paired: self.faces == GridFaces::Quadrilaterals,
            ..Geometry::from_clusters(clusters, numbered, self.grid.heights.len())
        }
    }

    /// The triangles of the whole cells in one piece. A cell has the number of its north-west point.
    fn piece(&self, first: UVec2) -> Vec<u32> {
        let end = (first + PIECE).min(self.grid.size - 1);
        let width = self.grid.size.x;
        let cells = (first.y..end.y).flat_map(|row| (first.x..end.x).map(move |column| row * width + column));
        let whole = |cell: &u32| {
            let heights = [0, 1, width, width + 1].map(|step| self.grid.heights[(cell + step) as usize]);
            !heights.iter().any(|height| height.is_nan())
                && self.water.is_none_or(|level| heights.iter().any(|&height| height < level))
        };
        let mut triangles = Vec::with_capacity(2 * PIECE.element_product() as usize);
        triangles.extend(cells.filter(whole).flat_map(|cell| [2 * cell, 2 * cell + 1]));
        triangles
    }

    pub(super) fn point(&self, at: IVec2) -> Option<Vec3> {
        let height = self.grid.height(at)?;
        Some(Vec3::new(
            at.x as f32 * self.grid.spacing.x,
            height * self.exaggeration,
            at.y as f32 * self.grid.spacing.y,
        ))
    }
}

impl Source for Terrain<'_> {
    fn triangle(&self, number: u32) -> ([u32; 3], u8) {
        let (north, south) = (number / 2, number / 2 + self.grid.size.x);
        let corners =
            if number.is_multiple_of(2) { [south, north + 1, north] } else { [north + 1, south, south + 1] };
        // The diagonal is the first edge of both.
        (corners, u8::from(self.faces == GridFaces::Quadrilaterals))
    }

    fn vertex(&self, index: u32) -> Vertex {
        let at = UVec2::new(index % self.grid.size.x, index / self.grid.size.x);
        let position = self.point(at.as_ivec2()).unwrap_or_default();
        // The point stands in for a missing neighbour, which leaves three at an edge and two at a corner.
        let neighbour = |step: IVec2| self.point(at.as_ivec2() + step).unwrap_or(position);
        let [north, west, south, east] =
            [neighbour(IVec2::NEG_Y), neighbour(IVec2::NEG_X), neighbour(IVec2::Y), neighbour(IVec2::X)];
        let normal = match self.normals {
            GridNormals::CrossProduct => (south - north).cross(east - west),
            GridNormals::Newell => newell([north, west, south, east]),
        };
        // A hair lower, so that a shore that is exactly at its level stays dry.
        let sheet = |level: f32| position.with_y(level * self.exaggeration - 1e-3 * self.grid.spacing.x);
        let (position, normal) = self.water.map_or((position, normal), |level| (sheet(level), Vec3::Y));
        let across = at.as_vec2() / (self.grid.size - 1).as_vec2();
        let uv = self.draped.then_some(Vec2::new(across.x, 1.0 - across.y));
        Vertex { position, normal, uv, color: Some((self.color)(self.grid.heights[index as usize])) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the normal at each point of a 9 x 9 grid whose points are 2 apart.
    fn check(height: fn(Vec2) -> f32, wanted: fn(Vec3) -> Vec3, tolerance: fn(bool) -> f32) {
        let heights =
            (0..81).map(|index| height(Vec2::new((index % 9) as f32, (index / 9) as f32) * 2.0)).collect();
        let grid = Grid { size: UVec2::splat(9), spacing: Vec2::splat(2.0), heights };
        for normals in [GridNormals::CrossProduct, GridNormals::Newell] {
            let terrain = Terrain {
                grid: &grid,
                exaggeration: 1.0,
                normals,
                faces: GridFaces::Triangles,
                color: &|_| Vec4::ONE,
                draped: false,
                water: None,
            };
            for index in 0..81 {
                let Vertex { position, normal, .. } = terrain.vertex(index);
                let inner = (1..8).contains(&(index % 9)) && (1..8).contains(&(index / 9));
                assert!(
                    normal.normalize().abs_diff_eq(wanted(position).normalize(), tolerance(inner)),
                    "{normals:?} at {position}"
                );
            }
        }
    }

    #[test]
    fn a_plane_has_its_own_normal_inside_on_edges_and_at_corners() {
        check(|_| 5.0, |_| Vec3::Y, |_| 1e-6);
        check(|at| 0.5 * at.x - 2.0 * at.y, |_| Vec3::new(-0.5, 1.0, 2.0), |_| 1e-6);
    }

    #[test]
    fn a_sphere_cap_has_normals_along_its_radii() {
        // At the rim the chord is one-sided, so it is off by half a step: 1 / 40.
        let tolerance = |inner| if inner { 5e-4 } else { 0.027 };
        check(
            |at| (1600.0 - (at - 8.0).length_squared()).sqrt(),
            |at| at - Vec3::new(8.0, 0.0, 8.0),
            tolerance,
        );
    }

    #[test]
    fn newells_quadrilateral_with_a_repeated_point_is_the_triangle() {
        let [a, b, c] = [Vec3::new(1.0, 2.0, 3.0), Vec3::new(4.0, 0.0, -1.0), Vec3::new(2.0, 5.0, 7.0)];
        for quadrilateral in [[a, a, b, c], [a, b, b, c], [a, b, c, c], [a, b, c, a]] {
            assert_eq!(newell(quadrilateral), Vec3::new(4.0, -16.0, 11.0));
        }
        assert_eq!((b - a).cross(c - a), Vec3::new(4.0, -16.0, 11.0));
    }
}
