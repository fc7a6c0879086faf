//! A tile's depths and ids, and the work that is done on them a block at a time.

use super::{
    Cell, PixelRect, Samples,
    grid::{BLOCK_COLUMNS, BLOCKS, STRIDE},
};
use crate::simd::*;

/// The spare cells keep a sample's depth and id out of one cache set.
const CELLS: usize = 4 * BLOCKS + 9;

/// A block's entry in arrays of blocks, and one of its cells' entry in a [`Layer`].
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(align(4))]
pub struct Block {
    index: u16,
    cell: u16,
}

impl Block {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.index.into()
    }

    #[inline(always)]
    pub fn cell(self) -> usize {
        self.cell.into()
    }

    /// The same block, `k` cells further down.
    #[inline(always)]
    pub fn part(self, k: usize) -> Self {
        Self { cell: self.cell + (k * STRIDE) as u16, ..self }
    }

    /// The x and y in the tile of each of its pixels, a byte each.
    #[inline(always)]
    pub fn pixels<S: Simd>(self, simd: S) -> Ints<S> {
        let (lanes, row) = (lane_numbers(simd), i32::from(self.index / STRIDE as u16));
        ((lanes & 3) | (lanes >> 2) << 8) + 4 * (i32::from(self.index) + row * (256 - STRIDE as i32))
    }
}

/// Room to list any of a tile's blocks.
pub struct Blocks(Box<[Block; BLOCK_COLUMNS * BLOCK_COLUMNS + 1]>);

impl Default for Blocks {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl Blocks {
    pub fn room(&mut self) -> &mut [Block] {
        &mut *self.0
    }

    /// The blocks that `rect` touches and that are wanted, each with its first cell.
    #[inline(always)]
    pub fn list(&mut self, rect: PixelRect, samples: Samples, wanted: impl Fn(Block) -> bool) -> &[Block] {
        let mut list = List::new(self.room());
        for row in rect.block_rows() {
            for column in rect.columns() {
                let (index, cell) = (Cell { column, row }, Cell { column, row: row * samples as u32 });
                let block = Block { index: index.index() as u16, cell: cell.index() as u16 };
                list.push_if(wanted(block), block);
            }
        }
        list.into_slice()
    }
}

/// The depth and id of the front triangle at each sample of a tile. Both are 0 where there is none.
#[derive(bytemuck::Zeroable)]
pub struct Layer {
    pub depths: [FloatLanes; CELLS],
    pub ids: [IntLanes; CELLS],
}

impl Layer {
    /// Whether every sample in `rect` is already nearer than `depth`.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, simd: S, rect: PixelRect, samples: Samples, depth: f32) -> bool {
        let columns = rect.columns();
        for row in rect.cell_rows(samples) {
            let mut farthest = floats(simd, f32::INFINITY);
            for cell in &self.depths[Cell { column: columns.start, row }.index()..][..columns.len()] {
                farthest = farthest.min(cell.load(simd));
            }
            if farthest.simd_le(depth).any_true() {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    pub fn has_samples<S: Simd>(&self, simd: S, block: Block, samples: Samples) -> bool {
        let mut ids = self.ids[block.cell()].load(simd);
        if samples == Samples::Four {
            for k in 1..4 {
                ids |= self.ids[block.part(k).cell()].load(simd);
            }
        }
        !ids.simd_eq(0).all_true()
    }

    /// Empties the blocks that `rect` touches.
    #[inline(always)]
    pub fn clear(&mut self, rect: PixelRect, samples: Samples) {
        let (columns, rows) = (rect.columns(), rect.block_rows());
        for row in rows.start * samples as u32..rows.end * samples as u32 {
            let first = Cell { column: columns.start, row }.index();
            self.depths[first..first + columns.len()].fill(FloatLanes::default());
            self.ids[first..first + columns.len()].fill(IntLanes::default());
        }
    }

    #[inline(always)]
    pub fn clear_blocks(&mut self, blocks: &[Block], samples: Samples) {
        for k in 0..samples as usize {
            for cell in blocks.iter().map(|block| block.part(k).cell()) {
                (self.depths[cell], self.ids[cell]) = Default::default();
            }
        }
    }

    /// Drops the samples of these blocks that lie behind those of `front`.
    #[inline(always)]
    pub fn hide_behind<S: Simd>(&mut self, simd: S, front: &Self, blocks: &[Block], samples: Samples) {
        for k in 0..samples as usize {
            for cell in blocks.iter().map(|block| block.part(k).cell()) {
                let shows = self.in_front(simd, front, cell);
                self.ids[cell].store(shows.select(self.ids[cell].load(simd), ints(simd, 0)));
            }
        }
    }

    /// Takes over the samples that `next` has in these blocks. Returns whether they all lie behind ours.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, next: &Self, blocks: &[Block], samples: Samples) -> bool {
        let mut in_front = Mask::splat(simd, false);
        for k in 0..samples as usize {
            for cell in blocks.iter().map(|block| block.part(k).cell()) {
                let (id, next_id) = (self.ids[cell].load(simd), next.ids[cell].load(simd));
                let found = next_id.simd_gt(0);
                in_front |= found & id.simd_gt(0) & next.in_front(simd, self, cell);
                self.depths[cell]
                    .store(found.select(next.depths[cell].load(simd), self.depths[cell].load(simd)));
                self.ids[cell].store(found.select(next_id, id));
            }
        }
        !in_front.any_true()
    }

    /// Where our samples are in front of those of `other`, which holds other draws.
    #[inline(always)]
    fn in_front<S: Simd>(&self, simd: S, other: &Self, cell: usize) -> Mask<S> {
        let (depth, other_depth) = (self.depths[cell].load(simd), other.depths[cell].load(simd));
        let later = self.ids[cell].load(simd).simd_gt(other.ids[cell].load(simd));
        depth.simd_gt(other_depth) | depth.simd_eq(other_depth) & later
    }
}
