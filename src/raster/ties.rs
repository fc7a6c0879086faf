//! Which of two triangles shows where their depths are equal.

use std::ops::Range;

use super::{
    grid::Cell,
    visibility_buffer::{TRIANGLE_BITS, VisibilityBuffer},
};
use crate::simd::*;

/// Settles equal depths: the later entity is on top, then the later triangle.
///
/// Ids rise with the entity, but packing a mesh into meshlets reorders its triangles. So two ids of
/// one draw are compared by the triangles' numbers in their file.
pub struct TieBreaker<'a> {
    /// The ids of the current draw.
    pub draw: Range<i32>,
    pub source: &'a dyn Fn(i32) -> u32,
}

impl TieBreaker<'_> {
    /// Those of the `tied` lanes where triangle `id` is on top of the `others`.
    #[inline(always)]
    fn wins<S: Simd>(&self, simd: S, tied: u64, others: &IntLanes, id: i32) -> u64 {
        let ids = others.load(simd);
        // Within a meshlet, ids rise with the triangles' numbers.
        let same_meshlet = (ids ^ id).simd_lt(1 << TRIANGLE_BITS);
        let earlier = (ids.simd_lt(self.draw.start) | same_meshlet & ids.simd_lt(id)).to_bitmask();
        let unknown = tied & !earlier & (ids.simd_lt(self.draw.end) & !same_meshlet).to_bitmask();
        tied & earlier | if unknown == 0 { 0 } else { self.earlier(unknown, others, id) }
    }

    /// Where triangle `id`, at `depth`, is in front of what `layer` holds.
    #[inline(always)]
    pub(super) fn in_front<S: Simd>(
        &self,
        layer: &VisibilityBuffer,
        cell: Cell,
        depth: Floats<S>,
        id: i32,
    ) -> Mask<S> {
        let simd = depth.simd;
        let stored = layer.depths[cell.index()].load(depth.simd);
        let tied = depth.simd_eq(stored);
        if tied.any_true() {
            std::hint::cold_path();
            return depth.simd_gt(stored)
                | Mask::from_bitmask(simd, self.wins(simd, tied.to_bitmask(), &layer.ids[cell.index()], id));
        }
        depth.simd_gt(stored)
    }

    /// Gives triangle `id` the `tied` lanes that it wins.
    #[simd]
    #[inline(never)]
    pub(super) fn settle<S: Simd>(&self, simd: S, tied: u64, ids: &mut IntLanes, id: i32) {
        let tied = tied & ids.load(simd).simd_ne(id).to_bitmask();
        let wins = Mask::from_bitmask(simd, self.wins(simd, tied, ids, id));
        ids.store(wins.select(ints(simd, id), ids.load(simd)));
    }

    #[inline(never)]
    fn earlier(&self, lanes: u64, others: &IntLanes, id: i32) -> u64 {
        let own = (self.source)(id);
        // Neighbouring samples nearly always hold one triangle, which is looked up once.
        let mut last = (0, false);
        set_bits(lanes).fold(0, |bits, lane| {
            if others.0[lane] != last.0 {
                last = (others.0[lane], (self.source)(others.0[lane]) < own);
            }
            bits | u64::from(last.1) << lane
        })
    }
}
