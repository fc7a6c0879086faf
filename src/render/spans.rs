//! Sorts a tile's visible samples by meshlet, so that each can be shaded on its own.
//!
//! An id is a *slot*, which is the meshlet's place among the tile's items counted from 1, followed
//! by seven bits for the triangle. Slot 0 is the background.
//!
//! What a block holds cannot be predicted, so nothing here branches on it. Work that may be needed
//! is always written to the end of a list, and the list grows only if it is.

use std::ops::Range;

use crate::{
    raster::{BLOCKS, Block, Blocks, Layer, Samples},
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
    /// Spans whose samples may belong to several slots: those being split, and what is left of them.
    unsplit: [Box<[Span; 4 * BLOCKS]>; 2],
    /// Blocks with more than one triangle.
    edges: Blocks,
    /// Each span, with the number of its slot's that came before it.
    found: Box<[(Span, u32); MOST_SPANS]>,
    sorted: Box<[Span; MOST_SPANS]>,
    /// Where the spans of each slot, from `first_slot` on, start in `sorted`. Then their total.
    starts: Vec<u32>,
    first_slot: usize,
}

impl Default for Spans {
    fn default() -> Self {
        Self {
            unsplit: [bytemuck::zeroed_box(), bytemuck::zeroed_box()],
            edges: Blocks::default(),
            found: bytemuck::zeroed_box(),
            sorted: bytemuck::zeroed_box(),
            starts: Vec::new(),
            first_slot: 0,
        }
    }
}

impl Spans {
    /// The spans of these slots, which must be among those that were looked for.
    #[inline(always)]
    pub fn of(&self, slots: Range<usize>) -> &[Span] {
        let start = |slot: usize| self.starts[slot - self.first_slot] as usize;
        &self.sorted[start(slots.start)..start(slots.end)]
    }

    /// Finds the spans among the `wanted` samples of these blocks, and returns whether there is any.
    /// `slots` must hold every slot there, but may leave out the background's.
    ///
    /// With four samples this rewrites the layer's ids, so that each cell holds one for each pixel.
    #[simd]
    #[inline(never)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        layer: &mut Layer,
        blocks: &[Block],
        samples: Samples,
        slots: Range<usize>,
        wanted: impl Fn(Block) -> u64,
    ) -> bool {
        let ([unsplit, spare], least) = (&mut self.unsplit, i32::from(slots.start > 0));
        let mut list = List::new(&mut **unsplit);
        if samples == Samples::One {
            for &block in blocks {
                let samples = layer.ids[block.cell()].load(simd).simd_ge(least).to_bitmask() & wanted(block);
                list.push_if(samples != 0, Span { samples, slot: 0, block });
            }
        } else {
            let mut edges = List::new(self.edges.room());
            for &block in blocks {
                let (first, mut others) = (layer.ids[block.cell()].0[0], ints(simd, 0));
                for k in 0..4 {
                    others |= layer.ids[block.part(k).cell()].load(simd) ^ first;
                }
                // Most blocks lie within one triangle, and then their ids are right as they are.
                let (plain, samples) = (others.simd_eq(0).all_true(), wanted(block));
                list.push_if(plain & (first >= least) & (samples != 0), Span { samples, slot: 0, block });
                edges.push_if(!plain, block);
            }
            for &block in edges.into_slice() {
                split_samples(simd, layer, block, least, wanted(block), &mut list);
            }
        }

        // In each round a span keeps the samples of its first one's slot. This begins a counting sort.
        self.starts.clear();
        self.starts.resize(slots.len() + 1, 0);
        let (counts, mut left, mut total) = (&mut self.starts[..], list.into_slice().len(), 0);
        while left > 0 {
            let mut rest = List::new(&mut **spare);
            for (&Span { samples, block, .. }, found) in unsplit[..left].iter().zip(&mut self.found[total..])
            {
                let ids = &layer.ids[block.cell()];
                let slot = ids.0[samples.trailing_zeros() as usize % LANES] >> TRIANGLE_BITS;
                let own =
                    (ids.load(simd) >> TRIANGLE_BITS).simd_eq(slot).to_bitmask() * 0x0001_0001_0001_0001;
                let count = &mut counts[slot as usize - slots.start];
                *found = (Span { samples: samples & own, slot: slot as u32, block }, *count);
                *count += 1;
                rest.push_if(samples & !own != 0, Span { samples: samples & !own, slot: 0, block });
            }
            (total, left) = (total + left, rest.into_slice().len());
            std::mem::swap(unsplit, spare);
        }
        self.sort(slots.start, total);
        total > 0
    }

    /// Turns the slots' counts into their starts, and moves the spans there.
    #[inline(never)]
    fn sort(&mut self, first_slot: usize, total: usize) {
        let (starts, sorted, mut next) = (&mut self.starts[..], &mut *self.sorted, 0);
        for start in starts.iter_mut() {
            next += std::mem::replace(start, next);
        }
        for (span, before) in &self.found[..total] {
            sorted[(starts[span.slot as usize - first_slot] + before) as usize % MOST_SPANS] = *span;
        }
        self.first_slot = first_slot;
    }
}

/// Each round takes, from every pixel, the samples with the highest id that is left.
#[inline(always)]
fn split_samples<S: Simd>(
    simd: S,
    layer: &mut Layer,
    block: Block,
    least: i32,
    wanted: u64,
    found: &mut List<Span>,
) {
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
        found.push_if(
            samples & wanted != 0,
            Span { samples: samples & wanted, slot: 0, block: block.part(round) },
        );
    }
}
