//! A packet is whatever fills the sixteen lanes of a vector. Here that is sixteen of a meshlet's triangles.

use crate::{geometry::Meshlet, simd::*};

/// Sixteen triangles of a meshlet, on their way to being listed.
#[derive(Clone, Copy)]
pub(super) struct Packet<'a, S: Simd> {
    pub number: usize,
    pub words: &'a IntLanes,
    pub live: Mask<S>,
    pub first_id: i32,
    pub paint_order: Option<Floats<S>>,
}

impl<'a, S: Simd> Packet<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, meshlet: &Meshlet<'a>, number: usize, first_id: i32) -> Self {
        let first = (number * LANES) as i32;
        let live = lane_numbers(simd).simd_lt(meshlet.triangle_count as i32 - first);
        Self {
            number,
            words: &meshlet.triangles[number],
            live,
            first_id: first_id + first,
            paint_order: None,
        }
    }
}
