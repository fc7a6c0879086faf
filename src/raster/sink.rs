//! What happens to a covered sample: the depth tests.

use std::ops::Range;

use super::{Cell, Layer};
use crate::simd::*;

/// Takes the cells that triangles cover, in any order.
///
/// It is passed by value and handed back, which lets its fields stay in registers.
pub trait Sink<S: Simd> {
    /// Triangle `id` covers these samples of `cell`. Depths mean nothing in the other lanes.
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32);

    /// The depths that a sample must reach to have any effect.
    fn threshold(&self) -> &Layer;
}

/// Passes on only the samples that `keep` gives a bit for. Cut-outs and exact curves use it.
pub struct Masked<'a, K> {
    pub sink: K,
    pub keep: &'a mut dyn FnMut(Cell, i32) -> u16,
}

impl<S: Simd, K: Sink<S>> Sink<S> for Masked<'_, K> {
    fn threshold(&self) -> &Layer {
        self.sink.threshold()
    }
    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        // Deciding is dear, and in foliage most samples are hidden.
        let shows = covered & depth.simd_ge(self.threshold().depths[cell.index()].load(depth.simd));
        let kept = if shows.any_true() { (self.keep)(cell, id) } else { 0 };
        if kept != 0 {
            self.sink.cover(cell, covered & Mask::from_bitmask(depth.simd, kept.into()), depth, id);
        }
    }
}

/// Keeps only the nearest depth, for shadow maps.
pub struct DepthOnly<'a>(pub &'a mut Layer);

impl<S: Simd> Sink<S> for DepthOnly<'_> {
    fn threshold(&self) -> &Layer {
        self.0
    }
    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, _id: i32) {
        let stored = &mut self.0.depths[cell.index()];
        stored.store(covered.select(depth, floats(depth.simd, 0.0)).max(stored.load(depth.simd)));
    }
}

/// Settles equal depths: the later entity is on top, then the later triangle.
///
/// Ids rise with the entity, but packing a mesh into meshlets reorders its triangles. So two ids of
/// one draw are compared by the triangles' numbers in their file.
pub struct Ties<'a> {
    /// The ids of the current draw.
    pub draw: Range<i32>,
    pub source: &'a dyn Fn(i32) -> u32,
}

impl Ties<'_> {
    /// Those of the `tied` lanes where triangle `id` is on top of the `others`.
    #[inline(always)]
    fn wins<S: Simd>(&self, simd: S, tied: u64, others: &IntLanes, id: i32) -> u64 {
        let earlier_draw = others.load(simd).simd_lt(self.draw.start).to_bitmask();
        let same_draw = tied & !earlier_draw & others.load(simd).simd_lt(self.draw.end).to_bitmask();
        tied & earlier_draw | if same_draw == 0 { 0 } else { self.earlier(same_draw, others, id) }
    }

    /// Gives triangle `id` the `tied` lanes that it wins.
    #[simd]
    #[inline(never)]
    fn settle<S: Simd>(&self, simd: S, tied: u64, ids: &mut IntLanes, id: i32) {
        let wins = Mask::from_bitmask(simd, self.wins(simd, tied, ids, id));
        ids.store(wins.select(ints(simd, id), ids.load(simd)));
    }

    #[inline(never)]
    fn earlier(&self, lanes: u64, others: &IntLanes, id: i32) -> u64 {
        let own = (self.source)(id);
        set_bits(lanes)
            .filter(|&lane| (self.source)(others.0[lane]) < own)
            .fold(0, |bits, lane| bits | 1 << lane)
    }
}

/// Keeps the nearest triangle: the depth buffer.
pub struct Nearest<'a> {
    pub layer: &'a mut Layer,
    pub ties: &'a Ties<'a>,
}

impl<S: Simd> Sink<S> for Nearest<'_> {
    fn threshold(&self) -> &Layer {
        self.layer
    }
    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let (simd, depths, ids) =
            (depth.simd, &mut self.layer.depths[cell.index()], &mut self.layer.ids[cell.index()]);
        let (depth, stored) = (covered.select(depth, floats(simd, -1.0)), depths.load(simd));
        depths.store(depth.max(stored));
        ids.store(depth.simd_gt(stored).select(ints(simd, id), ids.load(simd)));
        let tied = depth.simd_eq(stored);
        if tied.any_true() {
            std::hint::cold_path();
            self.ties.settle(simd, tied.to_bitmask(), ids, id);
        }
    }
}

/// [`Nearest`] for one layer of a translucent mesh, which is taken apart layer by layer (Everitt,
/// "Interactive Order-Independent Transparency"). It notes whether another layer follows.
pub struct Peel<'a, S: Simd> {
    nearest: Nearest<'a>,
    opaque: &'a Layer,
    /// The ids that were there already, joined by OR.
    met: Ints<S>,
}

impl<'a, S: Simd> Peel<'a, S> {
    /// Samples behind `opaque` may be kept or not.
    #[inline(always)]
    pub fn new(simd: S, nearest: Nearest<'a>, opaque: &'a Layer) -> Self {
        Self { nearest, opaque, met: ints(simd, 0) }
    }

    /// Whether two triangles met at one sample.
    #[inline(always)]
    pub fn overlapped(&self) -> bool {
        self.met.simd_ne(0).any_true()
    }

    /// The same for a layer after the first.
    #[inline(always)]
    pub fn behind(self, last: &'a Layer) -> Behind<'a, S> {
        Behind { found: ints(self.met.simd, 0), peel: self, last }
    }
}

impl<S: Simd> Sink<S> for Peel<'_, S> {
    fn threshold(&self) -> &Layer {
        self.opaque
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let (simd, layer) = (depth.simd, &mut *self.nearest.layer);
        layer.touch(cell);
        self.met |= covered.select(layer.ids[cell.index()].load(simd), ints(simd, 0));
        self.nearest.cover(cell, covered, depth, id);
    }
}

/// Passes on only the samples behind the last layer.
pub struct Behind<'a, S: Simd> {
    pub peel: Peel<'a, S>,
    last: &'a Layer,
    found: Ints<S>,
}

impl<S: Simd> Behind<'_, S> {
    /// Whether there was any.
    #[inline(always)]
    pub fn found(&self) -> bool {
        self.found.simd_ne(0).any_true()
    }
}

impl<S: Simd> Sink<S> for Behind<'_, S> {
    fn threshold(&self) -> &Layer {
        self.peel.threshold()
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let (simd, ids) = (depth.simd, &self.last.ids[cell.index()]);
        let last_depth = self.last.depths[cell.index()].load(simd);
        let mut behind = covered & ids.load(simd).simd_ne(id) & !depth.simd_gt(last_depth);
        let tied = behind & depth.simd_eq(last_depth);
        if tied.any_true() {
            std::hint::cold_path();
            behind &=
                !Mask::from_bitmask(simd, self.peel.nearest.ties.wins(simd, tied.to_bitmask(), ids, id));
        }
        self.found = behind.select(ints(simd, 1), self.found);
        self.peel.cover(cell, behind, depth, id);
    }
}
