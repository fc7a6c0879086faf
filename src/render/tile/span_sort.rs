//! Sorts a tile's visible samples by meshlet, so that each can be shaded on its own.
//!
//! An id is a *slot*, which is the meshlet's place among the tile's bin entries counted from 1, followed
//! by seven bits for the triangle. Slot 0 is the background.
//!
//! What a block holds cannot be predicted, so nothing here branches on it. Work that may be needed
//! is always written to the end of a list, and the list grows only if it is.

use std::ops::Range;

use super::{composite::Compositor, span::Span};
use crate::{
    raster::{BLOCKS, Block, Blocks, Samples, TRIANGLE_BITS, VisibilityBuffer},
    simd::*,
};

/// One for each sample of a tile.
const MOST_SPANS: usize = 1 << 16;

/// A span, with its key and the number of those with that key that came before it.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Ranked {
    span: Span,
    key: u32,
    before: u32,
}

pub struct Spans {
    /// Spans whose fragments may belong to several slots: those being split, and what is left of them.
    unsplit: [Box<[Span; 8192]>; 2],
    /// Blocks with more than one triangle.
    edges: Blocks,
    /// With four samples, those that the fragments in each cell of a mixed block stand for.
    pub samples: Box<[IntLanes; 4 * BLOCKS]>,
    found: Box<[Ranked; MOST_SPANS]>,
    sorted: Box<[Span; MOST_SPANS]>,
    /// Where the spans of each key start in `sorted`, and then their total. Each slot from
    /// `first_slot` on has two keys, so that its whole blocks come first and fill a packet each.
    starts: Vec<u32>,
    first_slot: usize,
}

impl Default for Spans {
    fn default() -> Self {
        Self {
            unsplit: [bytemuck::zeroed_box(), bytemuck::zeroed_box()],
            edges: Blocks::default(),
            samples: bytemuck::zeroed_box(),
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
        let start = |slot: usize| self.starts[2 * (slot - self.first_slot)] as usize;
        &self.sorted[start(slots.start)..start(slots.end)]
    }

    /// Finds the spans of these blocks, and returns whether there is any. `slots` must hold every
    /// slot there, but may leave out the background's. What `in_front` hides is left out too.
    ///
    /// With four samples this rewrites the layer's ids, so that each cell holds one for each pixel.
    #[simd]
    #[inline(never)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        layer: &mut VisibilityBuffer,
        blocks: &[Block],
        samples: Samples,
        slots: Range<usize>,
        in_front: Option<&Compositor>,
    ) -> bool {
        let least = i32::from(slots.start > 0);
        let mut count = match samples {
            Samples::One => {
                let mut list = List::new(&mut *self.unsplit[0]);
                for &block in blocks {
                    let pixels = layer.ids[block.cell()].load(simd).simd_ge(least).to_bitmask() as u32;
                    list.push_if(pixels != 0, Span { block, pixels });
                }
                list.into_slice().len()
            }
            Samples::Four => self.merge_samples(simd, layer, blocks, least),
        };
        if let Some(in_front) = in_front {
            let [all, kept] = &mut self.unsplit;
            let mut list = List::new(&mut **kept);
            for &span in &all[..count] {
                list.push_if(in_front.is_open(simd, span, &*self.samples), span);
            }
            count = list.into_slice().len();
            self.unsplit.reverse();
        }

        self.first_slot = slots.start;
        self.starts.clear();
        self.starts.resize(2 * slots.len() + 1, 0);
        let mut total = 0;
        while count > 0 {
            let [spans, rest] = &mut self.unsplit;
            let found = &mut self.found[total..total + count];
            total += count;
            count = split(simd, layer, &spans[..count], slots.start, &mut self.starts, found, rest);
            self.unsplit.reverse();
        }
        sort(&self.found[..total], &mut self.starts, &mut self.sorted);
        total > 0
    }

    /// Makes one fragment of the samples that a triangle has in a pixel. Returns the number of spans.
    #[inline(always)]
    fn merge_samples<S: Simd>(
        &mut self,
        simd: S,
        layer: &mut VisibilityBuffer,
        blocks: &[Block],
        least: i32,
    ) -> usize {
        let mut list = List::new(&mut *self.unsplit[0]);
        let mut edges = List::new(self.edges.room());
        for &block in blocks {
            let cells = layer.four_ids(block);
            let first = cells[0].0[0];
            let mut others = ints(simd, 0);
            for cell in cells {
                others |= cell.load(simd) ^ first;
            }
            // Most blocks lie within one triangle, and then their ids are right as they are.
            let plain = others.simd_eq(0).all_true();

            list.push_if(plain & (first >= least), Span { block, pixels: 0xffff });
            edges.push_if(!plain, block.mixed());
        }
        for &block in edges.into_slice() {
            let mut cells = [floats(simd, 0.0); 4];
            for (cell, ids) in cells.iter_mut().zip(layer.four_ids(block)) {
                *cell = ids.load(simd).bitcast();
            }
            let [a, b, c, d] = transpose_quarters(cells);
            let mut left: [Ints<S>; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
            // Each round takes, from every pixel, the samples with the highest id that is left.
            // Those become -1, below every id.
            for block in (0..4).map(|round| block.part(round)) {
                let ids = left[0].max(left[1]).max(left[2].max(left[3]));
                let mut samples = ints(simd, 0);
                for (sample, left) in left.iter_mut().enumerate() {
                    let same = left.simd_eq(ids);
                    samples = same.select(samples + (1 << 4 | 1 << sample), samples);
                    *left = same.select(ints(simd, -1), *left);
                }
                layer.ids[block.cell()] = ids.into();
                self.samples[block.cell()] = samples.into();
                let pixels = ids.simd_ge(least).to_bitmask() as u32;
                list.push_if(pixels != 0, Span { block, pixels });
            }
        }
        list.into_slice().len()
    }
}

/// Takes from each span the fragments of its first one's slot, and counts them by their key.
/// Returns the number of spans that have fragments left, which are put in `rest`.
#[simd]
#[inline(never)]
fn split<S: Simd>(
    simd: S,
    layer: &VisibilityBuffer,
    spans: &[Span],
    first_slot: usize,
    counts: &mut [u32],
    found: &mut [Ranked],
    rest: &mut [Span; 8192],
) -> usize {
    for (&span, found) in spans.iter().zip(&mut *found) {
        let slot = span.slot(layer);
        let own = (layer.ids[span.block.cell()].load(simd) >> TRIANGLE_BITS).simd_eq(slot as i32).to_bitmask()
            as u32;
        found.span.pixels = own;
        found.key = slot as u32;
    }
    let mut rest = List::new(rest);
    for (&Span { block, pixels }, found) in spans.iter().zip(found) {
        let own = found.span.pixels;
        let key = 2 * (found.key as usize - first_slot) + usize::from(pixels & own != 0xffff);
        *found = Ranked { span: Span { block, pixels: pixels & own }, key: key as u32, before: counts[key] };
        counts[key] += 1;
        rest.push_if(pixels & !own != 0, Span { block, pixels: pixels & !own });
    }
    rest.into_slice().len()
}

/// The rest of a counting sort: turns the keys' counts into their starts, and moves the spans there.
#[inline(never)]
fn sort(found: &[Ranked], starts: &mut [u32], sorted: &mut [Span; MOST_SPANS]) {
    let mut next = 0;
    for start in starts.iter_mut() {
        next += std::mem::replace(start, next);
    }
    for &Ranked { span, key, before } in found {
        sorted[(starts[key as usize] + before) as usize % MOST_SPANS] = span;
    }
}
