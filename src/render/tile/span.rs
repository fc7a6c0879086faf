//! Fragments of one meshlet in one block of 4 x 4 pixels: the unit in which they are shaded and composited.

use crate::{
    raster::{Block, TRIANGLE_BITS, VisibilityBuffer},
    simd::*,
};

/// Fragments of one meshlet in one block, at most one for each pixel.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(8))]
pub struct Span {
    /// Its `cell` holds the fragments' ids, pixel by pixel.
    pub block: Block,
    /// A bit for each pixel.
    pub pixels: u32,
}

impl Span {
    /// Each fragment's multisample coverage: a mask in the low four bits, and above those its count.
    /// `mixed` holds that of the blocks with more than one triangle.
    #[inline(always)]
    pub fn samples<S: Simd>(self, simd: S, mixed: &[IntLanes]) -> Ints<S> {
        const ALL: &IntLanes = &IntLanes([4 << 4 | 0b1111; LANES]);
        std::hint::select_unpredictable(self.block.is_mixed(), &mixed[self.block.cell()], ALL).load(simd)
    }

    /// The slot of its first fragment.
    #[inline(always)]
    pub fn slot(self, layer: &VisibilityBuffer) -> usize {
        (layer.ids[self.block.cell()].0[self.pixels.trailing_zeros() as usize % LANES] as u32
            >> TRIANGLE_BITS) as usize
    }
}
