//! Where a tile's samples are, and how they are stored.
//!
//! A *cell* is the sixteen samples of one vector. With one sample a pixel it is 4 x 4 pixels. With
//! four it is 4 x 1 pixels, sample by sample. The rasterizer only sees a different table of
//! offsets, so multisampling has no code of its own there. A *block* is always 4 x 4 pixels.

use glam::{IVec2, U8Vec2};

use crate::simd::*;

/// A tile's side in pixels.
pub const TILE: u32 = 128;
/// Blocks and cells across a tile.
pub const BLOCK_COLUMNS: usize = TILE as usize / 4;
/// Rows are one cell longer than they need be, so that a column does not share one cache set.
const STRIDE: usize = BLOCK_COLUMNS + 1;
/// The length of an array with an entry for each block.
pub const BLOCKS: usize = STRIDE * BLOCK_COLUMNS;
const CELLS: usize = 4 * BLOCKS;

/// Coordinates are snapped to 2^-8 of a pixel.
pub(super) const SUBPIXEL_BITS: u32 = 8;
/// A cell's width is 2^10 subpixels.
pub(super) const CELL_WIDTH_BITS: u32 = SUBPIXEL_BITS + 2;

/// Samples in each pixel.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Samples {
    #[default]
    One = 1,
    Four = 4,
}

impl Samples {
    /// Each lane's x and y from its cell's top left corner, in eighths of a pixel.
    #[inline(always)]
    pub fn eighths<S: Simd>(self, simd: S) -> [Ints<S>; 2] {
        let [x, y] = self.offsets();
        [Ints::load_array(simd, x), Ints::load_array(simd, y)]
    }

    #[inline(always)]
    fn offsets(self) -> [[i32; LANES]; 2] {
        match self {
            Self::One => [
                [4, 12, 20, 28, 4, 12, 20, 28, 4, 12, 20, 28, 4, 12, 20, 28],
                [4, 4, 4, 4, 12, 12, 12, 12, 20, 20, 20, 20, 28, 28, 28, 28],
            ],
            Self::Four => [
                [3, 11, 19, 27, 7, 15, 23, 31, 1, 9, 17, 25, 5, 13, 21, 29],
                [1, 1, 1, 1, 3, 3, 3, 3, 5, 5, 5, 5, 7, 7, 7, 7],
            ],
        }
    }

    /// Where a cell's samples are, in pixels from the tile's corner.
    #[inline(always)]
    pub fn positions<S: Simd>(self, simd: S, cell: Cell) -> [Floats<S>; 2] {
        let [x, y] = self.eighths(simd);
        let (left, top) = (32 * cell.column as i32, (32 / self as u32 * cell.row) as i32);
        [(x + left).to_float::<Floats<S>>() * 0.125, (y + top).to_float::<Floats<S>>() * 0.125]
    }

    /// Subpixels from a pixel's left side to its sample in this row of samples.
    pub(super) fn row_offset(self, row: usize) -> i32 {
        self.offsets()[0][4 * (row % 4)] << (SUBPIXEL_BITS - 3)
    }

    /// Samples lie in the middle of columns and rows that are 2^this subpixels wide.
    #[inline(always)]
    pub(super) fn pitch_bits(self) -> u32 {
        match self {
            Self::One => SUBPIXEL_BITS,
            Self::Four => SUBPIXEL_BITS - 2,
        }
    }

    /// A cell is four rows of samples high.
    #[inline(always)]
    pub(super) fn cell_height_bits(self) -> u32 {
        self.pitch_bits() + 2
    }
}

/// The part of a picture that one thread draws at a time.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub origin: IVec2,
    /// [`TILE`], or less at the picture's right and bottom edges.
    pub size: IVec2,
    pub samples: Samples,
}

/// A cell's, or a block's, place in its tile.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub column: u32,
    pub row: u32,
}

impl Cell {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.row as usize * STRIDE + self.column as usize
    }

    /// The `k`th cell of this block.
    #[inline(always)]
    pub fn part(self, samples: Samples, k: usize) -> Self {
        Self { row: self.row * samples as u32 + k as u32, ..self }
    }
}

/// Pixels of a tile, both corners included.
#[derive(Clone, Copy, Debug)]
pub struct PixelRect {
    pub first: U8Vec2,
    pub last: U8Vec2,
}

impl PixelRect {
    pub const EMPTY: Self = Self { first: U8Vec2::MAX, last: U8Vec2::ZERO };

    pub fn whole(tile: &Tile) -> Self {
        Self { first: U8Vec2::ZERO, last: (tile.size - 1).as_u8vec2() }
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// The columns of the cells and blocks that the rectangle touches.
    #[inline(always)]
    pub fn columns(self) -> std::ops::Range<u32> {
        u32::from(self.first.x / 4)..u32::from(self.last.x / 4) + 1
    }

    #[inline(always)]
    pub fn block_rows(self) -> std::ops::Range<u32> {
        self.cell_rows(Samples::One)
    }

    #[inline(always)]
    fn cell_rows(self, samples: Samples) -> std::ops::Range<u32> {
        let shift = samples.cell_height_bits() - SUBPIXEL_BITS;
        u32::from(self.first.y >> shift)..u32::from(self.last.y >> shift) + 1
    }
}

/// The depth and id of the front triangle at each sample of a tile. Both are 0 where there is none.
pub struct Layer {
    pub depths: Box<[FloatLanes; CELLS]>,
    pub ids: Box<[IntLanes; CELLS]>,
}

impl Default for Layer {
    fn default() -> Self {
        Self { depths: bytemuck::zeroed_box(), ids: bytemuck::zeroed_box() }
    }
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

    /// Empties the blocks that `rect` touches.
    #[inline(always)]
    pub fn clear(&mut self, rect: PixelRect, samples: Samples) {
        for cells in block_cells(rect, samples) {
            self.depths[cells.clone()].fill(FloatLanes::default());
            self.ids[cells].fill(IntLanes::default());
        }
    }

    /// Takes over the samples that `next` has in `rect`. Returns whether they all lie behind ours.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, next: &Self, rect: PixelRect, samples: Samples) -> bool {
        let mut in_front = Mask::splat(simd, false);
        for cells in block_cells(rect, samples) {
            for cell in cells {
                let (depth, id) = (self.depths[cell].load(simd), self.ids[cell].load(simd));
                let (next_depth, next_id) = (next.depths[cell].load(simd), next.ids[cell].load(simd));
                let found = next_id.simd_ne(0);
                in_front |= id.simd_ne(0)
                    & (next_depth.simd_gt(depth) | next_depth.simd_eq(depth) & next_id.simd_gt(id));
                self.depths[cell].store(found.select(next_depth, depth));
                self.ids[cell].store(found.select(next_id, id));
            }
        }
        !in_front.any_true()
    }
}

/// The indices, row by row, of the cells of the blocks that `rect` touches.
#[inline(always)]
fn block_cells(rect: PixelRect, samples: Samples) -> impl Iterator<Item = std::ops::Range<usize>> {
    let (columns, rows) = (rect.columns(), rect.block_rows());
    (rows.start * samples as u32..rows.end * samples as u32).map(move |row| {
        let first = Cell { column: columns.start, row }.index();
        first..first + columns.len()
    })
}
