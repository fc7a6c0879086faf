//! Sorts a tile's visible samples by meshlet, so that each can be shaded on its own.
//!
//! An id is a *slot*, which is the meshlet's place among the tile's items counted from 1, followed
//! by seven bits for the triangle. Slot 0 is the background.
//!
//! What a block holds cannot be predicted, so nothing here branches on it. Work that may be needed
//! is always written to the end of a list, and the list grows only if it is.

use std::ops::Range;

use crate::{
    raster::{Block, Blocks, Layer, Samples},
    simd::*,
};

pub const TRIANGLE_BITS: u32 = 7;
/// One for each sample of a tile.
const MOST_SPANS: usize = 1 << 16;

/// Fragments of one meshlet in one block, at most one for each pixel.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Span {
    /// Sixteen bits, one a pixel, for each sample position.
    pub samples: u64,
    pub slot: u32,
    /// Its `cell` holds the fragments' ids, pixel by pixel.
    pub block: Block,
}

impl Span {
    #[inline(always)]
    pub fn pixels(&self) -> u16 {
        let pairs = self.samples | self.samples >> 32;
        (pairs | pairs >> 16) as u16
    }
}

pub struct Spans {
    found: Box<[Span; MOST_SPANS + 1]>,
    len: usize,
    /// Blocks with more than one triangle.
    edges: Blocks,
    sorted: Box<[Span; MOST_SPANS]>,
    /// Where the spans of each slot, from `first_slot` on, start in `sorted`. Then their total.
    starts: Vec<u32>,
    first_slot: usize,
}

impl Default for Spans {
    fn default() -> Self {
        Self {
            found: bytemuck::zeroed_box(),
            len: 0,
            edges: Blocks::default(),
            sorted: bytemuck::zeroed_box(),
            starts: Vec::new(),
            first_slot: 0,
        }
    }
}

impl Spans {
    /// The spans of these slots, which must be among those that were sorted.
    #[inline(always)]
    pub fn of(&self, slots: Range<usize>) -> &[Span] {
        let start = |slot: usize| self.starts[slot - self.first_slot] as usize;
        &self.sorted[start(slots.start)..start(slots.end)]
    }

    /// Finds the spans of these blocks, and with `background` those of slot 0 too. With four
    /// samples this rewrites the layer's ids, so that each cell holds one id for each pixel.
    #[simd]
    #[inline(never)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        layer: &mut Layer,
        blocks: &[Block],
        samples: Samples,
        background: bool,
    ) {
        let (mut found, least) = (List::new(&mut *self.found), i32::from(!background));
        if samples == Samples::One {
            for &block in blocks {
                let samples = layer.ids[block.cell()].load(simd).simd_ge(least).to_bitmask();
                found.push_if(samples != 0, Span { samples, slot: 0, block });
            }
        } else {
            let mut edges = List::new(self.edges.room());
            for &block in blocks {
                let (first, mut others) = (layer.ids[block.cell()].0[0], ints(simd, 0));
                for k in 0..4 {
                    others |= layer.ids[block.part(k).cell()].load(simd) ^ first;
                }
                // Most blocks lie within one triangle, and then their ids are right as they are.
                let plain = others.simd_eq(0).all_true();
                found.push_if(plain & (first >= least), Span { samples: u64::MAX, slot: 0, block });
                edges.push_if(!plain, block);
            }
            for &block in edges.into_slice() {
                split_samples(simd, layer, block, least, &mut found);
            }
        }

        // Each span keeps the samples of its first one's slot, and the others become a new span.
        let mut next = 0;
        while let Some(span) = found.as_slice().get_mut(next) {
            let (Span { samples, block, .. }, ids) = (*span, &layer.ids[span.block.cell()]);
            let slot = ids.0[samples.trailing_zeros() as usize % LANES] >> TRIANGLE_BITS;
            let own = (ids.load(simd) >> TRIANGLE_BITS).simd_eq(slot).to_bitmask() * 0x0001_0001_0001_0001;
            (span.samples, span.slot) = (samples & own, slot as u32);
            found.push_if(samples & !own != 0, Span { samples: samples & !own, slot: 0, block });
            next += 1;
        }
        self.len = next;
    }

    /// Drops the spans that were found but are not wanted.
    #[inline(always)]
    pub fn retain(&mut self, mut wanted: impl FnMut(&Span) -> bool) {
        let mut kept = 0;
        for next in 0..self.len {
            self.found[kept] = self.found[next];
            kept += usize::from(wanted(&self.found[next]));
        }
        self.len = kept;
    }

    /// A counting sort of what was found, which must lie in `slots`. Returns whether there is any.
    pub fn sort(&mut self, slots: Range<usize>) -> bool {
        let (found, starts, first) = (&self.found[..self.len], &mut self.starts, slots.start);
        self.first_slot = first;
        starts.clear();
        starts.resize(slots.len() + 2, 0);
        let starts = &mut starts[..];
        found.iter().for_each(|span| starts[span.slot as usize - first + 2] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        for span in found {
            let start = &mut starts[span.slot as usize - first + 1];
            self.sorted[*start as usize % MOST_SPANS] = *span;
            *start += 1;
        }
        !found.is_empty()
    }
}

/// Each round takes, from every pixel, the samples with the highest id that is left.
#[inline(always)]
fn split_samples<S: Simd>(simd: S, layer: &mut Layer, block: Block, least: i32, found: &mut List<Span>) {
    let mut cells = [floats(simd, 0.0); 4];
    for (k, cell) in cells.iter_mut().enumerate() {
        *cell = layer.ids[block.part(k).cell()].load(simd).bitcast();
    }
    let [a, b, c, d] = transpose_quarters(cells);
    let mut left: [Ints<S>; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
    for round in 0..4 {
        // A sample that is taken becomes -1, below every id.
        let (ids, mut samples) = (left[0].max(left[1]).max(left[2].max(left[3])).max(least), 0);
        for (sample, left) in left.iter_mut().enumerate() {
            let same = left.simd_eq(ids);
            samples |= same.to_bitmask() << (LANES * sample);
            *left = same.select(ints(simd, -1), *left);
        }
        layer.ids[block.part(round).cell()].store(ids);
        found.push_if(samples != 0, Span { samples, slot: 0, block: block.part(round) });
    }
}
