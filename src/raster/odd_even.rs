//! Filling polygons by the odd-even rule, a row of samples at a time.
//!
//! A sample is inside if a ray from it to the left crosses the outline an odd number of times. A
//! tile's row is 128 bits, so each crossing flips all the samples to its right in one operation.
//! Vertices are snapped as a triangle's are, and an edge counts from its top down to just above its
//! bottom, which makes a triangle cover exactly the same samples either way.

use glam::{IVec2, Mat4, Vec3};

use super::{
    Clipper,
    clip::Outcoded,
    grid::{Cell, SUBPIXEL_BITS, TILE, Tile},
    project::project,
};

const ROWS: usize = 4 * TILE as usize;

/// The samples of one tile that lie in any of some polygons.
pub struct OddEven {
    /// For each row of samples, a bit for each pixel.
    filled: Box<[u128; ROWS]>,
    /// The same for the polygon being added. All zero between polygons.
    parity: Box<[u128; ROWS]>,
    outline: [Vec<Outcoded>; 2],
}

impl Default for OddEven {
    fn default() -> Self {
        Self { filled: Box::new([0; _]), parity: Box::new([0; _]), outline: Default::default() }
    }
}

impl OddEven {
    pub fn clear(&mut self, tile: &Tile) {
        self.filled[..tile.size.y as usize * tile.samples as usize].fill(0);
    }

    pub fn add(&mut self, corners: &[Vec3], screen_from_model: &Mat4, clipper: &Clipper, tile: &Tile) {
        let [outline, scratch] = &mut self.outline;
        outline.clear();
        outline.extend(
            corners
                .iter()
                .map(|corner| clipper.outcoded((*screen_from_model * corner.extend(1.0)).as_dvec4())),
        );
        clipper.clip(outline, scratch);

        let snapped =
            outline.iter().chain(outline.first()).map(|(point, _)| project(point.as_vec4(), tile, clipper).0);
        let mut previous = None;
        let mut first_row = ROWS;
        let mut end_row = 0;
        for to in snapped {
            let Some(from) = previous.replace(to) else { continue };
            let (top, bottom) = if from.y < to.y { (from, to) } else { (to, from) };
            let rows = row_from(top.y, tile)..row_from(bottom.y, tile);
            first_row = first_row.min(rows.start);
            end_row = end_row.max(rows.end);
            for row in rows {
                self.parity[row] ^= u128::MAX.unbounded_shl(first_pixel_past(top, bottom, row, tile));
            }
        }
        for row in first_row..end_row {
            self.filled[row] |= std::mem::take(&mut self.parity[row]);
        }
    }

    /// A bit for each lane of the cell.
    pub fn mask(&self, cell: Cell) -> u16 {
        let rows = &self.filled[4 * cell.row as usize..][..4];
        rows.iter().rev().fold(0, |mask, row| mask << 4 | (row >> (4 * cell.column)) as u16 & 0xf)
    }
}

/// The first of the tile's sample rows at or below `y`.
fn row_from(y: i32, tile: &Tile) -> usize {
    let bits = tile.samples.pitch_bits();
    ((y + (1 << (bits - 1)) - 1) >> bits).clamp(0, tile.size.y * tile.samples as i32) as usize
}

/// The first pixel whose sample in `row` is on the edge or to its right.
fn first_pixel_past(top: IVec2, bottom: IVec2, row: usize, tile: &Tile) -> u32 {
    let sample =
        IVec2::new(tile.samples.row_offset(row), (2 * row as i32 + 1) << (tile.samples.pitch_bits() - 1));
    let along = (bottom - top).as_i64vec2();
    let from_top = (sample - top).as_i64vec2();
    let shortfall = along.perp_dot(from_top);
    let per_pixel = along.y << SUBPIXEL_BITS;
    (shortfall.max(0) as u64).div_ceil(per_pixel as u64).min(TILE.into()) as u32
}
