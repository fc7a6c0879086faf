//! Sorts a tile's visible samples by meshlet, so that each can be shaded on its own.
//!
//! An id is a *slot*, which is the meshlet's place among the tile's items counted from 1, followed
//! by seven bits for the triangle. Slot 0 is the background.

use crate::{
    raster::{Cell, Layer, PixelRect, Samples},
    simd::*,
};

pub const TRIANGLE_BITS: u32 = 7;
const END: u32 = u32::MAX;

/// Fragments of one meshlet in one block, at most one for each pixel.
#[derive(Clone, Copy)]
pub struct Span {
    /// Sixteen bits, one a pixel, for each sample position.
    pub samples: u64,
    next: u32,
    column: u8,
    row: u8,
    /// The cell of the layer that holds the fragments' ids, pixel by pixel.
    pub ids: u16,
}

impl Span {
    #[inline(always)]
    pub fn block(&self) -> Cell {
        Cell { column: self.column.into(), row: self.row.into() }
    }

    #[inline(always)]
    pub fn pixels(&self) -> u16 {
        let pairs = self.samples | self.samples >> 32;
        (pairs | pairs >> 16) as u16
    }
}

/// A linked list of spans for each slot.
#[derive(Default)]
pub struct Spans {
    first: Vec<u32>,
    spans: Vec<Span>,
}

impl Spans {
    pub fn reset(&mut self, slots: usize) {
        self.first.clear();
        self.first.resize(slots, END);
    }

    /// Removes the list of one slot, and returns its spans.
    #[inline(always)]
    pub fn take(&mut self, slot: usize) -> Option<impl Iterator<Item = &Span>> {
        let first = self.spans.get(std::mem::replace(&mut self.first[slot], END) as usize)?;
        let spans = &self.spans;
        Some(std::iter::successors(Some(first), move |span| spans.get(span.next as usize)))
    }

    /// Lists the samples of the blocks that `rect` touches. With four samples this rewrites the
    /// layer's ids, so that each of a block's cells holds one id for each pixel. Without
    /// `background`, slot 0 may be left out.
    #[simd]
    #[inline(never)]
    pub fn collect<S: Simd>(
        &mut self,
        simd: S,
        layer: &mut Layer,
        rect: PixelRect,
        samples: Samples,
        background: bool,
    ) {
        self.spans.clear();
        self.first[0] = END;
        // Lists grow at their heads, so walking backwards leaves them in reading order.
        for row in rect.block_rows().rev() {
            for column in rect.columns().rev() {
                let block = Cell { column, row };
                match samples {
                    Samples::One if background => self.split(simd, layer, block, block, 0xffff),
                    Samples::One => {
                        let covered = layer.ids[block.index()].load(simd).simd_ne(0).to_bitmask();
                        self.split(simd, layer, block, block, covered)
                    }
                    Samples::Four => self.split_samples(simd, layer, block),
                }
            }
        }
    }

    /// Each round takes, from every pixel, the samples with the highest id that is left.
    #[inline(always)]
    fn split_samples<S: Simd>(&mut self, simd: S, layer: &mut Layer, block: Cell) {
        let mut cells = [floats(simd, 0.0); 4];
        for (k, cell) in cells.iter_mut().enumerate() {
            *cell = layer.ids[block.part(Samples::Four, k).index()].load(simd).bitcast();
        }
        let first = layer.ids[block.part(Samples::Four, 0).index()].0[0];
        let mut others = ints(simd, 0);
        for cell in &cells {
            others |= cell.bitcast::<Ints<S>>() ^ first;
        }
        // Most blocks lie within one triangle, and then their ids are right as they are.
        if others.simd_eq(0).all_true() {
            return self.push(first >> TRIANGLE_BITS, block, block.part(Samples::Four, 0), u64::MAX);
        }
        let [a, b, c, d] = transpose_quarters(cells);
        let mut left: [Ints<S>; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
        let mut pending = u64::MAX;
        for round in 0..4 {
            // A sample that is taken becomes -1, below every id.
            let (ids, mut taken) = (left[0].max(left[1]).max(left[2].max(left[3])), 0);
            for (sample, left) in left.iter_mut().enumerate() {
                let same = left.simd_eq(ids);
                taken |= same.to_bitmask() << (LANES * sample);
                *left = same.select(ints(simd, -1), *left);
            }
            let cell = block.part(Samples::Four, round);
            layer.ids[cell.index()].store(ids);
            self.split(simd, layer, block, cell, taken & pending);
            pending &= !taken;
            if pending == 0 {
                break;
            }
        }
    }

    /// Adds a span for each slot among the given samples, whose ids are in `cell`.
    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, layer: &Layer, block: Cell, cell: Cell, mut samples: u64) {
        let ids = &layer.ids[cell.index()];
        let slots = ids.load(simd) >> TRIANGLE_BITS;
        while samples != 0 {
            let slot = ids.0[samples.trailing_zeros() as usize % LANES] >> TRIANGLE_BITS;
            let own = samples & (slots.simd_eq(slot).to_bitmask() * 0x0001_0001_0001_0001);
            self.push(slot, block, cell, own);
            samples &= !own;
        }
    }

    #[inline(always)]
    fn push(&mut self, slot: i32, block: Cell, cell: Cell, samples: u64) {
        let next = std::mem::replace(&mut self.first[slot as usize], self.spans.len() as u32);
        self.spans.push(Span {
            samples,
            next,
            column: block.column as u8,
            row: block.row as u8,
            ids: cell.index() as u16,
        });
    }
}
