//! The perspective divide, and snapping to the subpixel grid.

use glam::{IVec2, Vec4};

use super::{
    clip::Clipper,
    grid::{SUBPIXEL_BITS, Tile},
    small::Snapped,
};
use crate::simd::*;

const SUBPIXELS: f32 = (1 << SUBPIXEL_BITS) as f32;

/// Sixteen projected vertices, in subpixels from the tile's corner.
#[derive(Clone, Copy)]
pub(super) struct ScreenVertices<S: Simd> {
    pub x: Ints<S>,
    pub y: Ints<S>,
    pub depth: Floats<S>,
}

impl<S: Simd> ScreenVertices<S> {
    #[inline(always)]
    pub fn project([x, y, z, w]: [Floats<S>; 4], tile: &Tile) -> Self {
        let scale = 1.0 / w;
        let origin = tile.origin << SUBPIXEL_BITS;
        Self {
            x: (x * scale * SUBPIXELS).round_ties_even().to_int::<Ints<S>>() - origin.x,
            y: (y * scale * SUBPIXELS).round_ties_even().to_int::<Ints<S>>() - origin.y,
            depth: z * scale,
        }
    }

    #[inline(always)]
    pub fn snapped(self, tile: &Tile) -> Snapped<S> {
        Snapped::new(self.x, self.y, self.depth, tile.samples)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> (IVec2, f32) {
        (IVec2::new(self.x[lane], self.y[lane]), self.depth[lane])
    }
}

/// [`ScreenVertices::project`] for one vertex. The arithmetic must be the same, or clipping opens cracks.
pub(super) fn project(point: Vec4, tile: &Tile, clipper: &Clipper) -> (IVec2, f32) {
    let scale = 1.0 / point.w;
    let snapped = (clipper.confine(point.truncate().truncate() * scale) * SUBPIXELS)
        .map(f32::round_ties_even)
        .as_ivec2();
    (snapped - (tile.origin << SUBPIXEL_BITS), point.z * scale)
}
