//! Takes translucent meshes apart layer by layer (Everitt, "Interactive Order-Independent
//! Transparency"). Samples behind the opaque layer may be kept or not.

use super::{Cell, Layer, Nearest, Sink, Ties, sink::NOWHERE};
use crate::simd::*;

/// Keeps only ids, in the hope that no two triangles meet at a sample.
pub struct OnlyLayer<'a, S: Simd> {
    pub layer: &'a mut Layer,
    pub opaque: &'a Layer,
    /// Not 0 in any lane where they did.
    pub left_over: Ints<S>,
}

impl<S: Simd> Sink<S> for OnlyLayer<'_, S> {
    fn threshold(&self) -> &Layer {
        self.opaque
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let (simd, ids) = (depth.simd, &mut self.layer.ids[cell.index()]);
        self.left_over |= covered.select(ids.load(simd), ints(simd, 0));
        ids.store(ids.load(simd) | covered.select(ints(simd, id), ints(simd, 0)));
        *self.layer.mark(cell) = 1;
    }
}

/// [`Nearest`] for the first layer. It notes whether another follows.
pub struct FirstLayer<'a, S: Simd> {
    pub nearest: Nearest<'a>,
    pub opaque: &'a Layer,
    /// Not 0 in any lane where a sample has found no room.
    pub left_over: Ints<S>,
}

impl<S: Simd> Sink<S> for FirstLayer<'_, S> {
    fn threshold(&self) -> &Layer {
        self.opaque
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let (simd, layer) = (depth.simd, &*self.nearest.layer);
        self.left_over |= covered.select(layer.ids[cell.index()].load(simd), ints(simd, 0));
        self.nearest.cover(cell, covered, depth, id);
        *self.nearest.layer.mark(cell) = 1;
    }
}

/// Keeps the next few layers behind `last`, in order.
pub struct NextLayers<'a> {
    pub layers: &'a mut [Layer],
    pub last: &'a Layer,
    pub opaque: &'a Layer,
    pub ties: &'a Ties<'a>,
    /// Whether any sample has been behind `last`, and whether any has found no room.
    pub found: bool,
    pub left_over: bool,
}

impl<S: Simd> Sink<S> for NextLayers<'_> {
    fn threshold(&self) -> &Layer {
        self.opaque
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let (simd, Self { last, ties, .. }) = (depth.simd, &*self);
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
        let (simd, k, mut rest) = (depth.simd, cell.index(), &mut self.layers[..count]);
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
            (rest, passes) = (before, further);
        }
    }
}
