//! The depth test (Catmull, 1974): a sample keeps the nearest triangle that covers it.
//!
//! Depth is reversed: it is 1 at the near plane and falls towards 0, so nearer is greater.

use fearless_simd::u32x16;

use super::{grid::Cell, ties::TieBreaker, visibility_buffer::VisibilityBuffer};
use crate::simd::*;

/// The depth of a sample that is not covered: behind even an empty layer.
pub(super) const NOWHERE: f32 = -1.0;

/// One kind of depth test. It takes the cells that triangles cover, in any order.
///
/// It is passed by value and handed back, which lets its fields stay in registers.
pub trait DepthTest<S: Simd> {
    /// Triangle `id` covers these samples of `cell`. Depths mean nothing in the other lanes.
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32);

    /// The depths that a sample must reach to have any effect.
    fn threshold(&self) -> &VisibilityBuffer;
}

/// Keeps the nearest triangle: the depth buffer.
pub struct KeepNearest<'a> {
    pub layer: &'a mut VisibilityBuffer,
    pub ties: &'a TieBreaker<'a>,
}

impl<S: Simd> DepthTest<S> for KeepNearest<'_> {
    fn threshold(&self) -> &VisibilityBuffer {
        self.layer
    }

    #[inline(always)]
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let [offered, stored] = keep_nearer(self.layer, cell, covered, depth, id);
        let tied = offered.simd_eq(stored);
        if tied.any_true() {
            std::hint::cold_path();
            self.ties.settle(depth.simd, tied.to_bitmask(), &mut self.layer.ids[cell.index()], id);
        }
    }
}

/// The depth test. Returns the depths that it compared.
#[inline(always)]
fn keep_nearer<S: Simd>(
    layer: &mut VisibilityBuffer,
    cell: Cell,
    covered: Mask<S>,
    depth: Floats<S>,
    id: i32,
) -> [Floats<S>; 2] {
    let simd = depth.simd;
    let depths = &mut layer.depths[cell.index()];
    let ids = &mut layer.ids[cell.index()];
    let offered = covered.select(depth, floats(simd, NOWHERE));
    let stored = depths.load(simd);
    depths.store(offered.max(stored));
    ids.store(offered.simd_gt(stored).select(ints(simd, id), ids.load(simd)));
    [offered, stored]
}

/// Keeps only the nearest depth, for shadow maps.
pub struct DepthOnly<'a>(pub &'a mut VisibilityBuffer);

impl<S: Simd> DepthTest<S> for DepthOnly<'_> {
    fn threshold(&self) -> &VisibilityBuffer {
        self.0
    }

    #[inline(always)]
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, _id: i32) {
        let stored = &mut self.0.depths[cell.index()];
        stored.store(covered.select(depth, floats(depth.simd, 0.0)).max(stored.load(depth.simd)));
    }
}

/// A shortcut: [`KeepNearest`] that only notes whether any depths were equal, and breaks no ties.
pub struct KeepNearestUntied<'a, S: Simd> {
    layer: &'a mut VisibilityBuffer,
    /// 0 in any lane where a depth has tied with the stored one.
    differences: u32x16<S>,
}

impl<'a, S: Simd> KeepNearestUntied<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, layer: &'a mut VisibilityBuffer) -> Self {
        Self { layer, differences: u32x16::splat(simd, 1) }
    }

    /// If so, the same triangles must be offered again, to [`KeepNearest`].
    #[inline(always)]
    pub fn met_a_tie(&self) -> bool {
        self.differences.simd_eq(0).any_true()
    }
}

impl<S: Simd> DepthTest<S> for KeepNearestUntied<'_, S> {
    fn threshold(&self) -> &VisibilityBuffer {
        self.layer
    }

    #[inline(always)]
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let [offered, stored] = keep_nearer(self.layer, cell, covered, depth, id);
        self.differences = self.differences.min(offered.to_bits() ^ stored.to_bits());
    }
}
