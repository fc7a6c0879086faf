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
        self.layer.touch(cell);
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
        self.nearest.layer.touch(cell);
    }
}

/// Keeps the next few layers behind `last`, in order.
pub struct NextLayers<'a, S: Simd> {
    pub layers: &'a mut [Box<Layer>],
    pub last: &'a Layer,
    pub opaque: &'a Layer,
    pub ties: &'a Ties<'a>,
    /// Not 0 in any lane that has had a sample behind `last`.
    pub found: Ints<S>,
    /// As [`FirstLayer::left_over`].
    pub left_over: Ints<S>,
}

impl<S: Simd> Sink<S> for NextLayers<'_, S> {
    fn threshold(&self) -> &Layer {
        self.opaque
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let (simd, last_depth) = (depth.simd, self.last.depths[cell.index()].load(depth.simd));
        let other = self.last.ids[cell.index()].load(simd).simd_ne(id);
        let depth = (covered & other & depth.simd_le(last_depth)).select(depth, floats(simd, NOWHERE));
        if depth.simd_eq(NOWHERE).all_true() {
            return;
        }
        let mut tied = depth.simd_eq(last_depth);
        for layer in self.layers.iter() {
            tied |= depth.simd_eq(layer.depths[cell.index()].load(simd));
        }
        let [found, left_over] = if tied.any_true() {
            std::hint::cold_path();
            insert_tied(simd, self.layers, self.last, self.ties, cell, &depth.into(), id)
        } else {
            insert(
                self.layers,
                cell,
                depth,
                id,
                #[inline(always)]
                |layer| depth.simd_gt(layer.depths[cell.index()].load(simd)),
            )
        };
        (self.found, self.left_over) = (self.found | found, self.left_over | left_over);
    }
}

/// An insertion sort: each layer that the sample is `in_front` of hands its own on to the next.
/// Returns the ids that went in, and those that fell out at the end.
#[inline(always)]
fn insert<S: Simd>(
    layers: &mut [Box<Layer>],
    cell: Cell,
    mut depth: Floats<S>,
    id: i32,
    in_front: impl Fn(&Layer) -> Mask<S>,
) -> [Ints<S>; 2] {
    let simd = depth.simd;
    let new = depth.simd_eq(NOWHERE).select(ints(simd, 0), ints(simd, id));
    let mut id = new;
    layers[0].touch(cell);
    for layer in layers {
        let moves = in_front(layer);
        let (depths, ids) = (&mut layer.depths[cell.index()], &mut layer.ids[cell.index()]);
        let (own_depth, own_id) = (depths.load(simd), ids.load(simd));
        depths.store(moves.select(depth, own_depth));
        ids.store(moves.select(id, own_id));
        (depth, id) = (moves.select(own_depth, depth), moves.select(own_id, id));
    }
    [new, id]
}

/// [`insert`] where a depth equals one of a layer's.
#[simd]
#[inline(never)]
fn insert_tied<S: Simd>(
    simd: S,
    layers: &mut [Box<Layer>],
    last: &Layer,
    ties: &Ties,
    cell: Cell,
    depth: &FloatLanes,
    id: i32,
) -> [Ints<S>; 2] {
    let depth = depth.load(simd);
    let depth = ties.in_front(last, cell, depth, id).select(floats(simd, NOWHERE), depth);
    insert(
        layers,
        cell,
        depth,
        id,
        #[inline(always)]
        |layer| ties.in_front(layer, cell, depth, id),
    )
}
