//! The depth tests for depth peeling (Everitt, "Interactive Order-Independent Transparency", 2001),
//! which takes translucent meshes apart layer by layer. Samples behind the opaque layer may be kept or not.

use super::{
    depth_test::{DepthTest, KeepNearest, NOWHERE},
    grid::Cell,
    ties::TieBreaker,
    visibility_buffer::VisibilityBuffer,
};
use crate::simd::*;

/// A shortcut: keeps only ids, which is right if no two triangles meet at a sample.
pub struct OnlyLayer<'a, S: Simd> {
    pub layer: &'a mut VisibilityBuffer,
    pub opaque: &'a VisibilityBuffer,
    /// Not 0 in any lane where they did.
    pub left_over: Ints<S>,
}

impl<S: Simd> DepthTest<S> for OnlyLayer<'_, S> {
    fn threshold(&self) -> &VisibilityBuffer {
        self.opaque
    }

    #[inline(always)]
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let simd = depth.simd;
        let ids = &mut self.layer.ids[cell.index()];
        self.left_over |= covered.select(ids.load(simd), ints(simd, 0));
        ids.store(ids.load(simd) | covered.select(ints(simd, id), ints(simd, 0)));
        *self.layer.mark(cell) = 1;
    }
}

/// [`KeepNearest`] for the first layer. It notes whether another follows.
pub struct FirstLayer<'a, S: Simd> {
    pub nearest: KeepNearest<'a>,
    pub opaque: &'a VisibilityBuffer,
    /// Not 0 in any lane where a sample has found no room.
    pub left_over: Ints<S>,
}

impl<S: Simd> DepthTest<S> for FirstLayer<'_, S> {
    fn threshold(&self) -> &VisibilityBuffer {
        self.opaque
    }

    #[inline(always)]
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let simd = depth.simd;
        let layer = &*self.nearest.layer;
        self.left_over |= covered.select(layer.ids[cell.index()].load(simd), ints(simd, 0));
        self.nearest.test_cell(cell, covered, depth, id);
        *self.nearest.layer.mark(cell) = 1;
    }
}

/// Keeps the next few layers behind `last`, in order.
pub struct NextLayers<'a> {
    pub layers: &'a mut [VisibilityBuffer],
    pub last: &'a VisibilityBuffer,
    pub opaque: &'a VisibilityBuffer,
    pub ties: &'a TieBreaker<'a>,
    /// Whether any sample has been behind `last`, and whether any has found no room.
    pub found: bool,
    pub left_over: bool,
}

impl<S: Simd> DepthTest<S> for NextLayers<'_> {
    fn threshold(&self) -> &VisibilityBuffer {
        self.opaque
    }

    #[inline(always)]
    fn test_cell(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let simd = depth.simd;
        let Self { last, ties, .. } = &*self;
        let nowhere = floats(simd, NOWHERE);
        let other = covered & last.ids[cell.index()].load(simd).simd_ne(id);
        let behind = other & !ties.in_front(last, cell, other.select(depth, nowhere), id);
        if behind.any_true() {
            let count = self.make_room(simd, cell, behind);
            self.insert(cell, count, behind.select(depth, nowhere), id);
            self.found = true;
        }
    }
}

impl NextLayers<'_> {
    /// Gives the cell one more layer if any of these lanes is full. Returns how many it has.
    #[inline(always)]
    fn make_room<S: Simd>(&mut self, simd: S, cell: Cell, lanes: Mask<S>) -> usize {
        let used = *self.layers[0].mark(cell) as usize;
        let full = lanes & self.layers[used.max(1) - 1].ids[cell.index()].load(simd).simd_ne(0);
        let needed = used + usize::from(full.any_true() | (used == 0));
        let count = needed.min(self.layers.len());
        self.left_over |= needed > count;
        *self.layers[count - 1].mark(cell) = 1;
        *self.layers[0].mark(cell) = count as i32;
        count
    }

    /// A step of an insertion sort in each lane. Meshlets come near to far, so it starts at the back.
    #[inline(always)]
    fn insert<S: Simd>(&mut self, cell: Cell, count: usize, depth: Floats<S>, id: i32) {
        let simd = depth.simd;
        let k = cell.index();
        let mut rest = &mut self.layers[..count];
        let mut passes = self.ties.in_front(&rest[count - 1], cell, depth, id);
        while let [before @ .., layer] = rest {
            let nearer = before.last().unwrap_or(self.last);
            let further = self.ties.in_front(nearer, cell, depth, id);
            let own_depth = passes.select(depth, layer.depths[k].load(simd));
            let own_id = passes.select(ints(simd, id), layer.ids[k].load(simd));
            layer.depths[k].store(further.select(nearer.depths[k].load(simd), own_depth));
            layer.ids[k].store(further.select(nearer.ids[k].load(simd), own_id));
            if !further.any_true() {
                break;
            }
            rest = before;
            passes = further;
        }
    }
}
