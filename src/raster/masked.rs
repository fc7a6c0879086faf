//! Holds covered samples back from the depth test until an alpha test, or a shape's inside test, has
//! decided which of them count.

use super::{depth_test::DepthTest, grid::Cell, visibility_buffer::VisibilityBuffer};
use crate::simd::*;

/// Some samples of a triangle, a bit for each lane.
#[derive(Clone, Copy, Default)]
pub struct CoverageMask {
    pub cell: Cell,
    pub id: i32,
    pub lanes: u16,
}

/// The masks that a [`MaskedTest`] has yet to decide, and their depths.
#[derive(Default)]
pub struct PendingMasks {
    masks: [CoverageMask; Self::MOST],
    depths: [FloatLanes; Self::MOST],
    len: usize,
}

impl PendingMasks {
    pub const MOST: usize = 16;
}

/// Passes on only the lanes that `decide` leaves in each mask. Cut-outs and exact curves use it.
pub struct MaskedTest<'a, K> {
    pub test: K,
    pub pending: &'a mut PendingMasks,
    pub decide: &'a mut dyn FnMut(&mut [CoverageMask]),
}

impl<K> MaskedTest<'_, K> {
    /// Decides what is waiting. It must be called at the end.
    #[simd]
    #[inline(never)]
    pub fn flush<S: Simd>(&mut self, simd: S)
    where
        K: DepthTest<S>,
    {
        let PendingMasks { masks, depths, len } = self.pending;
        let masks = &mut masks[..std::mem::take(len)];
        (self.decide)(masks);
        for (&CoverageMask { cell, id, lanes }, depth) in masks.iter().zip(depths) {
            self.test.test_cell(cell, Mask::from_bitmask(simd, lanes.into()), depth.load(simd), id);
        }
    }
}

impl<S: Simd, K: DepthTest<S>> DepthTest<S> for MaskedTest<'_, K> {
    fn threshold(&self) -> &VisibilityBuffer {
        self.test.threshold()
    }

    #[inline(always)]
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        // Deciding is slow, and in foliage most samples are hidden.
        let shows = covered & depth.simd_ge(self.threshold().depths[cell.index()].load(depth.simd));
        let PendingMasks { masks, depths, len } = &mut *self.pending;
        let lanes = shows.to_bitmask() as u16;
        masks[*len] = CoverageMask { cell, id, lanes };
        depths[*len] = depth.into();
        *len += usize::from(lanes != 0);
        if *len == PendingMasks::MOST {
            self.flush(depth.simd);
        }
    }
}
