//! The visibility buffer (Burns and Hunt, 2013): a depth buffer that also keeps the id of the triangle
//! at each sample. Shading needs nothing else, and waits until the whole tile is known.

use super::grid::{BLOCK_COLUMNS, BLOCKS, Cell, PixelRect, STRIDE, Samples, TILE};
use crate::simd::*;

/// The low bits of an id, which number a triangle within its meshlet.
pub const TRIANGLE_BITS: u32 = 7;
/// The spare cells keep a sample's depth and id out of one cache set.
const CELLS: usize = 4 * BLOCKS + 9;

/// Two indices in one word: a block's in the low half, and in the high half that of one of its cells in
/// a [`VisibilityBuffer`].
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Block(u32);

impl Block {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize & 0x7fff
    }

    /// The same block, marked as having more than one triangle among its samples.
    #[inline(always)]
    pub fn mixed(self) -> Self {
        Self(self.0 | 0x8000)
    }

    #[inline(always)]
    pub fn is_mixed(self) -> bool {
        self.0 & 0x8000 != 0
    }

    #[inline(always)]
    pub fn cell(self) -> usize {
        self.0 as usize >> 16
    }

    /// The same block, `k` cells further down.
    #[inline(always)]
    pub fn part(self, k: usize) -> Self {
        Self(self.0 + ((k * STRIDE) << 16) as u32)
    }

    /// The x and y in the tile of each of its pixels, a byte each.
    #[inline(always)]
    pub fn pixels<S: Simd>(self, simd: S) -> Ints<S> {
        static CORNERS: [i32; BLOCKS] = {
            let mut corners = [0; BLOCKS];
            let mut k = 0;
            while k < BLOCKS {
                corners[k] = 4 * (k % STRIDE + k / STRIDE * 256) as i32;
                k += 1;
            }
            corners
        };
        let lanes = lane_numbers(simd);
        ((lanes & 3) | (lanes >> 2) << 8) + CORNERS[self.index()]
    }
}

/// Room to list any of a tile's blocks.
pub struct Blocks(Box<[Block; BLOCKS]>);

impl Default for Blocks {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl Blocks {
    pub fn room(&mut self) -> &mut [Block] {
        &mut *self.0
    }

    /// The blocks that `rect` touches, each with its first cell.
    #[inline(always)]
    pub fn within<S: Simd>(&mut self, simd: S, rect: PixelRect, samples: Samples) -> &[Block] {
        let (first, end) = (rect.columns().start as i32, rect.columns().end as i32);
        self.list(
            simd,
            rect,
            samples,
            #[inline(always)]
            |columns, _| columns.simd_ge(first) & columns.simd_lt(end),
        )
    }

    /// The blocks in the rows of `rect` that have a [`mark`](VisibilityBuffer::mark), which is then forgotten.
    #[inline(always)]
    pub fn touched<S: Simd>(
        &mut self,
        simd: S,
        rect: PixelRect,
        samples: Samples,
        layer: &mut VisibilityBuffer,
    ) -> &[Block] {
        self.list(
            simd,
            rect,
            samples,
            #[inline(always)]
            |_, first| {
                let mut any = ints(simd, 0);
                for row in first.row..first.row + samples as u32 {
                    any |= std::mem::take(&mut layer.touched[row as usize][first.column as usize / LANES])
                        .load(simd);
                }
                any.simd_gt(0)
            },
        )
    }

    /// `wanted` is given sixteen blocks' columns, and the first one's first cell.
    #[inline(always)]
    fn list<S: Simd>(
        &mut self,
        simd: S,
        rect: PixelRect,
        samples: Samples,
        mut wanted: impl FnMut(Ints<S>, Cell) -> Mask<S>,
    ) -> &[Block] {
        let (words, mut count): (&mut [i32], _) = (bytemuck::cast_slice_mut(self.room()), 0);
        for row in rect.block_rows() {
            for column in [0, LANES as u32] {
                let index = Cell { column, row };
                let cell = Cell { column, row: row * samples as u32 };
                let blocks = lane_numbers(simd) * 0x1_0001 + (index.index() | cell.index() << 16) as i32;
                let room = words[count..].first_chunk_mut().expect("each row has a spare entry");
                count += pack_where(blocks, wanted(lane_numbers(simd) + column as i32, cell), room);
            }
        }
        &self.0[..count]
    }
}

/// The depth and id of the front triangle at each sample of a tile. Both are 0 where there is none.
#[derive(bytemuck::Zeroable)]
pub struct VisibilityBuffer {
    pub depths: [FloatLanes; CELLS],
    pub ids: [IntLanes; CELLS],
    touched: [[IntLanes; BLOCK_COLUMNS / LANES]; TILE as usize],
}

impl VisibilityBuffer {
    /// Whether every sample in `rect` is already nearer than `depth`.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, simd: S, rect: PixelRect, samples: Samples, depth: f32) -> bool {
        let (columns, rows) = (rect.columns(), rect.cell_rows(samples));
        // Three cells nearly always settle it for a meshlet that shows.
        let first = Cell { column: columns.start, row: rows.start }.index();
        let last = Cell { column: columns.end - 1, row: rows.end - 1 }.index();
        let middle =
            Cell { column: (columns.start + columns.end) / 2, row: (rows.start + rows.end) / 2 }.index();
        if self.depths[first]
            .load(simd)
            .min(self.depths[middle].load(simd))
            .min(self.depths[last].load(simd))
            .simd_le(depth)
            .any_true()
        {
            return false;
        }
        for row in rows {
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

    /// The ids of a block that has four samples a pixel.
    #[inline(always)]
    pub fn four_ids(&self, block: Block) -> [&IntLanes; 4] {
        let ids = &self.ids[block.cell()..][..=3 * STRIDE];
        [&ids[0], &ids[STRIDE], &ids[2 * STRIDE], &ids[3 * STRIDE]]
    }

    /// Above 0 if the cell may have samples. The first of several layers counts those that have.
    #[inline(always)]
    pub(super) fn mark(&mut self, Cell { column, row }: Cell) -> &mut i32 {
        let row: &mut [i32; BLOCK_COLUMNS] = bytemuck::cast_mut(&mut self.touched[(row % TILE) as usize]);
        &mut row[column as usize % BLOCK_COLUMNS]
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
                self.depths[cell] = FloatLanes::default();
                self.ids[cell] = IntLanes::default();
            }
        }
    }

    /// [`VisibilityBuffer::clear_blocks`] where no depth was written.
    #[inline(always)]
    pub fn clear_ids(&mut self, blocks: &[Block], samples: Samples) {
        for k in 0..samples as usize {
            blocks.iter().for_each(|block| self.ids[block.part(k).cell()] = IntLanes::default());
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
        let mut passed = ints(simd, 0);
        for k in 0..samples as usize {
            for cell in blocks.iter().map(|block| block.part(k).cell()) {
                let id = self.ids[cell].load(simd);
                let next_id = next.ids[cell].load(simd);
                let found = next_id.simd_gt(0);
                passed = (found & next.in_front(simd, self, cell)).select(id | passed, passed);
                self.depths[cell]
                    .store(found.select(next.depths[cell].load(simd), self.depths[cell].load(simd)));
                self.ids[cell].store(found.select(next_id, id));
            }
        }
        passed.simd_eq(0).all_true()
    }

    /// Where our samples are in front of those of `other`, which holds other draws.
    #[inline(always)]
    fn in_front<S: Simd>(&self, simd: S, other: &Self, cell: usize) -> Mask<S> {
        let depth = self.depths[cell].load(simd);
        let other_depth = other.depths[cell].load(simd);
        let later = self.ids[cell].load(simd).simd_gt(other.ids[cell].load(simd));
        depth.simd_gt(other_depth) | depth.simd_eq(other_depth) & later
    }
}
