//! Decides, before the depth test, which samples of a triangle count.

use glam::{DMat3, DVec2, DVec3, Mat3, Vec2, Vec4, Vec4Swizzles};

use crate::{
    geometry::{Inside, Lens},
    raster::{Cell, Masked, OddEven, Placement, Setup, Sink, Tile},
    simd::*,
};

#[derive(Default)]
pub struct Stencil {
    polygons: OddEven,
}

impl Stencil {
    /// [`Setup::fill`] for only the samples that are inside a flat shape.
    #[inline(never)]
    pub fn fill_shape<S: Simd>(
        &mut self,
        simd: S,
        inside: &Inside,
        setup: &Setup,
        placement: &Placement,
        tile: &Tile,
        sink: &mut impl Sink,
    ) {
        match inside {
            Inside::Ellipse { outer, inner } => {
                let ellipse = Ellipse::new(*outer, *inner, placement, tile);
                setup.fill(
                    simd,
                    tile,
                    &mut Masked { sink, keep: &mut |cell, _| ellipse.mask(simd, cell, tile) },
                );
            }
            Inside::Polygons(polygons) => {
                let sides =
                    Lens::side_planes(tile.origin.as_vec2() - 1.0, (tile.origin + tile.size).as_vec2() + 1.0);
                let sides = sides.map(|side| placement.screen_from_model.transpose() * side);
                self.polygons.clear(tile);
                for polygon in polygons
                    .iter()
                    .filter(|polygon| sides.iter().all(|&side| polygon.bounds.reach(side) >= 0.0))
                {
                    self.polygons.add(&polygon.corners, placement.screen_from_model, placement.clipper, tile);
                }
                setup.fill(simd, tile, &mut Masked { sink, keep: &mut |cell, _| self.polygons.mask(cell) });
            }
        }
    }
}

/// The test (x / a)^2 + (y / b)^2 <= 1, at the point of the shape's plane that a sample shows.
struct Ellipse {
    /// From pixels of the tile to homogeneous points of the plane, with the outer radii as units.
    plane_from_tile: Mat3,
    /// The outer radii over the inner, if there is a hole.
    hole: Option<Vec2>,
}

impl Ellipse {
    fn new(outer: Vec2, inner: Vec2, placement: &Placement, tile: &Tile) -> Self {
        let (matrix, column) = (placement.screen_from_model, |axis: Vec4| axis.xyw().as_dvec3());
        let (x, y) = (column(matrix.x_axis * outer.x), column(matrix.y_axis * outer.y));
        let plane_from_screen = DMat3::from_cols(x, y, column(matrix.w_axis)).inverse();
        let plane_from_tile = plane_from_screen * DMat3::from_translation(DVec2::from(tile.origin));
        // Any multiple is the same map. This one keeps its squares within range.
        let scale = (plane_from_tile * DVec3::new(64.0, 64.0, 1.0)).abs().max_element();
        Self {
            plane_from_tile: (plane_from_tile / scale).as_mat3(),
            hole: (inner.min_element() > 0.0).then(|| outer / inner),
        }
    }

    #[simd]
    fn mask<S: Simd>(&self, simd: S, cell: Cell, tile: &Tile) -> u16 {
        let [x, y] = tile.samples.positions(simd, cell);
        let point = Vectors::new(x, y, floats(simd, 1.0)).turned(&self.plane_from_tile.into());
        let (x, y, limit) = (point.x * point.x, point.y * point.y, point.z * point.z);
        let mut inside = (x + y).simd_le(limit);
        if let Some(hole) = self.hole {
            inside &= (x * (hole.x * hole.x) + y * (hole.y * hole.y)).simd_gt(limit);
        }
        inside.to_bitmask() as u16
    }
}
