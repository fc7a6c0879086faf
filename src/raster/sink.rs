//! What happens to a covered sample: the depth tests.

use std::ops::Range;

use fearless_simd::u32x16;

use super::{Cell, Layer};
use crate::simd::*;

/// The low bits of an id, which number a triangle within its meshlet.
pub const TRIANGLE_BITS: u32 = 7;

/// The depth of a sample that is not covered: behind even an empty layer.
pub(super) const NOWHERE: f32 = -1.0;

/// Takes the cells that triangles cover, in any order.
///
/// It is passed by value and handed back, which lets its fields stay in registers.
pub trait Sink<S: Simd> {
    /// Triangle `id` covers these samples of `cell`. Depths mean nothing in the other lanes.
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32);

    /// The depths that a sample must reach to have any effect.
    fn threshold(&self) -> &Layer;
}

/// Some samples of a triangle, a bit for each lane.
#[derive(Clone, Copy, Default)]
pub struct Offer {
    pub cell: Cell,
    pub id: i32,
    pub lanes: u16,
}

/// The offers that a [`Masked`] sink has yet to decide, and their depths.
#[derive(Default)]
pub struct Undecided {
    offers: [Offer; Self::MOST],
    depths: [FloatLanes; Self::MOST],
    len: usize,
}

impl Undecided {
    pub const MOST: usize = 16;
}

/// Passes on only the lanes that `decide` leaves in each offer. Cut-outs and exact curves use it.
pub struct Masked<'a, K> {
    pub sink: K,
    pub undecided: &'a mut Undecided,
    pub decide: &'a mut dyn FnMut(&mut [Offer]),
}

impl<K> Masked<'_, K> {
    /// Decides what is waiting. It must be called at the end.
    #[simd]
    #[inline(never)]
    pub fn flush<S: Simd>(&mut self, simd: S)
    where
        K: Sink<S>,
    {
        let Undecided { offers, depths, len } = self.undecided;
        let offers = &mut offers[..std::mem::take(len)];
        (self.decide)(offers);
        for (&Offer { cell, id, lanes }, depth) in offers.iter().zip(depths) {
            self.sink.cover(cell, Mask::from_bitmask(simd, lanes.into()), depth.load(simd), id);
        }
    }
}

impl<S: Simd, K: Sink<S>> Sink<S> for Masked<'_, K> {
    fn threshold(&self) -> &Layer {
        self.sink.threshold()
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        // Deciding is dear, and in foliage most samples are hidden.
        let shows = covered & depth.simd_ge(self.threshold().depths[cell.index()].load(depth.simd));
        let (Undecided { offers, depths, len }, lanes) = (&mut *self.undecided, shows.to_bitmask() as u16);
        (offers[*len], depths[*len]) = (Offer { cell, id, lanes }, depth.into());
        *len += usize::from(lanes != 0);
        if *len == Undecided::MOST {
            self.flush(depth.simd);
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
        let ids = others.load(simd);
        // Within a meshlet, ids rise with the triangles' numbers.
        let same_meshlet = (ids ^ id).simd_lt(1 << TRIANGLE_BITS);
        let earlier = (ids.simd_lt(self.draw.start) | same_meshlet & ids.simd_lt(id)).to_bitmask();
        let unknown = tied & !earlier & (ids.simd_lt(self.draw.end) & !same_meshlet).to_bitmask();
        tied & earlier | if unknown == 0 { 0 } else { self.earlier(unknown, others, id) }
    }

    /// Where triangle `id`, at `depth`, is in front of what `layer` holds.
    #[inline(always)]
    pub(super) fn in_front<S: Simd>(&self, layer: &Layer, cell: Cell, depth: Floats<S>, id: i32) -> Mask<S> {
        let (simd, stored) = (depth.simd, layer.depths[cell.index()].load(depth.simd));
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
    fn settle<S: Simd>(&self, simd: S, tied: u64, ids: &mut IntLanes, id: i32) {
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
        let [offered, stored] = keep_nearer(self.layer, cell, covered, depth, id);
        let tied = offered.simd_eq(stored);
        if tied.any_true() {
            std::hint::cold_path();
            self.ties.settle(depth.simd, tied.to_bitmask(), &mut self.layer.ids[cell.index()], id);
        }
    }
}

/// [`Nearest`] in the hope that no depths are equal, which saves a fifth of its time.
pub struct Untied<'a, S: Simd> {
    layer: &'a mut Layer,
    /// 0 in any lane where two were.
    differences: u32x16<S>,
}

impl<'a, S: Simd> Untied<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, layer: &'a mut Layer) -> Self {
        Self { layer, differences: u32x16::splat(simd, 1) }
    }

    /// If so, the same triangles must be offered again, to [`Nearest`].
    #[inline(always)]
    pub fn met_a_tie(&self) -> bool {
        self.differences.simd_eq(0).any_true()
    }
}

impl<S: Simd> Sink<S> for Untied<'_, S> {
    fn threshold(&self) -> &Layer {
        self.layer
    }

    #[inline(always)]
    fn cover(&mut self, cell: Cell, covered: Mask<S>, depth: Floats<S>, id: i32) {
        let [offered, stored] = keep_nearer(self.layer, cell, covered, depth, id);
        self.differences = self.differences.min(offered.to_bits() ^ stored.to_bits());
    }
}

/// The depth test. Returns the depths that it compared.
#[inline(always)]
fn keep_nearer<S: Simd>(
    layer: &mut Layer,
    cell: Cell,
    covered: Mask<S>,
    depth: Floats<S>,
    id: i32,
) -> [Floats<S>; 2] {
    let (simd, depths, ids) = (depth.simd, &mut layer.depths[cell.index()], &mut layer.ids[cell.index()]);
    let (offered, stored) = (covered.select(depth, floats(simd, NOWHERE)), depths.load(simd));
    depths.store(offered.max(stored));
    ids.store(offered.simd_gt(stored).select(ints(simd, id), ids.load(simd)));
    [offered, stored]
}
