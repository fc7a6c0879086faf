//! Decides, before the depth test, which samples of a triangle count.

use glam::{DMat3, DVec2, DVec3, Mat3, Vec2, Vec4, Vec4Swizzles};

use super::{
    items::{PassData, Tools},
    spans::TRIANGLE_BITS,
};
use crate::{
    geometry::{Inside, Lens, Meshlet, shapes::Polygon},
    raster::{Masked, OddEven, Offer, Placement, Sink, Tile},
    shade::{AlphaTest, Cutout, Shading, Surface},
    simd::*,
};

/// A meshlet of an exact shape, of a cut-out, or of both.
pub struct Masking<'a> {
    pub pass: &'a PassData<'a>,
    pub placement: &'a Placement<'a>,
    pub meshlet: &'a Meshlet<'a>,
    pub draw: usize,
    pub tile: &'a Tile,
    pub cutout: Option<AlphaTest>,
}

impl Masking<'_> {
    /// [`Setup::fill`](crate::raster::Setup::fill) for only the samples that count.
    #[simd]
    #[inline(never)]
    pub fn fill<S: Simd, K: Sink<S>>(
        &self,
        simd: S,
        Tools { setup, polygons: filled, undecided }: &mut Tools,
        sink: K,
    ) -> K {
        let (tile, surface) =
            (self.tile, Surface { shading: Shading::Unlit, blended: true, ..self.pass.surface(self.draw) });
        let mut cutout = None;
        if let Some(test) = self.cutout {
            cutout =
                Some(Cutout::new(simd, &surface, test, self.meshlet, &self.pass.pass.view.lens, tile.origin));
        }
        let (ellipse, polygons) = match &surface.geometry.inside {
            Some(Inside::Ellipse { outer, inner }) => {
                (Some(Ellipse::new(*outer, *inner, self.placement, tile)), None)
            }
            Some(Inside::Polygons(polygons)) => (None, Some(self.scan(polygons, filled))),
            None => (None, None),
        };
        let decide = &mut |offers: &mut [Offer]| {
            if let Some(polygons) = polygons {
                offers.iter_mut().for_each(|offer| offer.lanes &= polygons.mask(offer.cell));
            }
            if let Some(ellipse) = &ellipse {
                ellipse.keep_inside(simd, offers, tile);
            }
            if let Some(cutout) = &mut cutout {
                keep_solid(simd, cutout, offers, tile);
            }
        };
        let mut masked = setup.fill(simd, tile, Masked { sink, undecided, decide });
        masked.flush(simd);
        masked.sink
    }

    fn scan<'f>(&self, polygons: &[Polygon], filled: &'f mut OddEven) -> &'f OddEven {
        let (tile, Placement { screen_from_model, clipper, .. }) = (self.tile, self.placement);
        let sides = Lens::side_planes(tile.origin.as_vec2() - 1.0, (tile.origin + tile.size).as_vec2() + 1.0);
        let sides = sides.map(|side| screen_from_model.transpose() * side);
        filled.clear(tile);
        for polygon in
            polygons.iter().filter(|polygon| sides.iter().all(|&side| polygon.bounds.reach(side) >= 0.0))
        {
            filled.add(&polygon.corners, screen_from_model, clipper, tile);
        }
        filled
    }
}

#[simd]
fn keep_solid<S: Simd>(simd: S, cutout: &mut Cutout<S>, offers: &mut [Offer], tile: &Tile) {
    for (packet, offer) in offers.iter().enumerate() {
        cutout.aim(
            packet,
            offer.id as usize % (1 << TRIANGLE_BITS),
            tile.samples.positions(simd, offer.cell),
        );
    }
    cutout.look_up(simd, offers.len());
    for (packet, offer) in offers.iter_mut().enumerate() {
        offer.lanes &= cutout.solid(packet);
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
    fn keep_inside<S: Simd>(&self, simd: S, offers: &mut [Offer], tile: &Tile) {
        for offer in offers {
            let [x, y] = tile.samples.positions(simd, offer.cell);
            let point = Vectors::new(x, y, floats(simd, 1.0)).turned(&self.plane_from_tile.into());
            let (x, y, limit) = (point.x * point.x, point.y * point.y, point.z * point.z);
            let mut inside = (x + y).simd_le(limit);
            if let Some(hole) = self.hole {
                inside &= (x * (hole.x * hole.x) + y * (hole.y * hole.y)).simd_gt(limit);
            }
            offer.lanes &= inside.to_bitmask() as u16;
        }
    }
}
