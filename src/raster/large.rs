//! Coverage by edge functions, for triangles of any size: set up one at a time in 64 bits, then
//! walked row by row in 32.

use glam::{DVec2, I64Vec2, IVec2};

use super::{
    depth_test::DepthTest,
    grid::{BLOCK_COLUMNS, Cell, SUBPIXEL_BITS, TILE, Tile},
    state::CullMode,
};
use crate::simd::*;

/// Edges are measured from the tile's middle, so that a sample is at most 64 pixels away.
const MIDDLE: i32 = TILE as i32 / 2;

pub struct LargeTriangle {
    /// In subpixels from the tile's corner, wound so that the area is positive.
    corners: [IVec2; 3],
    /// The depth at the first corner, and its change per pixel.
    depth: f64,
    slope: DVec2,
    pub id: i32,
}

/// How much of a tile a triangle covers.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlap {
    None,
    /// Any of it, or perhaps none.
    Part,
    Whole,
}

#[inline(always)]
fn overlap<S: Simd>(edges: &[Edge<S>; 3], tile: &Tile) -> Overlap {
    let last = (tile.size - 1) & IVec2::new(-4, -4 / tile.samples as i32);
    let mut whole = true;
    for edge in edges {
        // The tile's corner cells that are farthest outside and inside the edge.
        let worst = IVec2::select(edge.normal.cmplt(IVec2::ZERO), last, IVec2::ZERO);
        if edge.at(last.x - worst.x, last.y - worst.y).simd_lt(0).all_true() {
            return Overlap::None;
        }
        whole &= edge.at(worst.x, worst.y).simd_ge(0).all_true();
    }
    if whole { Overlap::Whole } else { Overlap::Part }
}

impl LargeTriangle {
    /// Takes each corner with its depth. Returns nothing if the triangle is culled or has no area.
    pub fn new([a, b, c]: [(IVec2, f32); 3], id: i32, cull_mode: CullMode, slope_bias: f32) -> Option<Self> {
        let (to_b, to_c) = ((b.0 - a.0).as_dvec2(), (c.0 - a.0).as_dvec2());
        // Exact, as the factors are below 2^23.
        let area = to_b.perp_dot(to_c);
        if !cull_mode.keeps(area < 0.0, area > 0.0) {
            return None;
        }
        let (rise_b, rise_c) = (f64::from(b.1) - f64::from(a.1), f64::from(c.1) - f64::from(a.1));
        let slope = (to_b * rise_c - to_c * rise_b).perp() * (f64::from(1 << SUBPIXEL_BITS) / area);
        let depth = f64::from(a.1) - f64::from(slope_bias) * slope.abs().element_sum();
        Some(Self { corners: if area > 0.0 { [a.0, b.0, c.0] } else { [a.0, c.0, b.0] }, depth, slope, id })
    }

    #[inline(always)]
    fn edges<S: Simd>(&self, simd: S, tile: &Tile) -> [Edge<S>; 3] {
        let [a, b, c] = self.corners;
        let offsets = tile.samples.eighths(simd);
        [Edge::new(a, b, offsets), Edge::new(b, c, offsets), Edge::new(c, a, offsets)]
    }

    #[inline(always)]
    pub fn overlap<S: Simd>(&self, simd: S, tile: &Tile) -> Overlap {
        overlap(&self.edges(simd, tile), tile)
    }

    #[simd]
    #[inline(never)]
    pub fn fill<S: Simd, K: DepthTest<S>>(&self, simd: S, tile: &Tile, test: K) -> K {
        let edges = self.edges(simd, tile);
        let mut test = test;
        let whole = match overlap(&edges, tile) {
            Overlap::None => return test,
            overlap => overlap == Overlap::Whole,
        };
        let [x, y] = tile.samples.eighths(simd);
        let slope = self.slope.as_vec2();
        let rise = (x.to_float::<Floats<S>>() * slope.x + y.to_float::<Floats<S>>() * slope.y) * 0.125;

        let [a, b, c] = self.corners;
        let row_bits = tile.samples.cell_height_bits();
        let top = a.y.min(b.y).min(c.y).max(0) >> row_bits;
        let bottom = a.y.max(b.y).max(c.y).min((tile.size.y << SUBPIXEL_BITS) - 1) >> row_bits;
        for top in (top..bottom + 1).step_by(LANES) {
            let runs = &self.runs(simd, &edges, tile, top);
            let lengths =
                (lane_numbers(simd) + top).simd_le(bottom).select(runs.lengths.load(simd), ints(simd, 0));
            // Most of a sliver's runs have one cell. Taking all first cells first leaves little to mispredict.
            for k in set_bits(lengths.simd_gt(0).to_bitmask()).map(|k| k % LANES) {
                let cell = Cell { column: runs.columns.0[k] as u32, row: top as u32 + k as u32 };
                test.test_cell(cell, inside(runs.values(&edges, k)), rise + runs.depths.0[k], self.id);
            }
            for k in set_bits(lengths.simd_gt(1).to_bitmask()).map(|k| k % LANES) {
                let first = runs.columns.0[k] as u32;
                let row = top as u32 + k as u32;
                let columns = first + 1..first + runs.lengths.0[k] as u32;
                let start = rise + runs.depths.0[k];
                let mut values = runs.values(&edges, k);
                let mut pixels = floats(simd, 0.0);
                if whole {
                    for column in columns {
                        pixels += 4.0;
                        test.test_cell(
                            Cell { column, row },
                            Mask::splat(simd, true),
                            start + pixels * slope.x,
                            self.id,
                        );
                    }
                    continue;
                }
                for column in columns {
                    for (value, edge) in values.iter_mut().zip(&edges) {
                        *value += 4 * edge.normal.x;
                    }
                    pixels += 4.0;
                    test.test_cell(Cell { column, row }, inside(values), start + pixels * slope.x, self.id);
                }
            }
        }
        test
    }

    /// The runs of the rows from `top` down.
    #[inline(always)]
    fn runs<S: Simd>(&self, simd: S, edges: &[Edge<S>; 3], tile: &Tile, top: i32) -> Runs {
        let y = (lane_numbers(simd) + top) << (tile.samples.cell_height_bits() - SUBPIXEL_BITS);
        let (mut first, mut last) = (floats(simd, 0.0), floats(simd, ((tile.size.x - 1) / 4) as f32));
        for edge in edges {
            let (from, to) = edge.columns(y);
            (first, last) = (first.max(from), last.min(to));
        }
        let (columns, last): (Ints<S>, Ints<S>) =
            (first.min(BLOCK_COLUMNS as f32).ceil().to_int(), last.max(-1.0).floor().to_int());

        let mut runs =
            Runs { columns: columns.into(), lengths: (last + 1 - columns).into(), ..Runs::default() };
        for (offsets, edge) in runs.offsets.iter_mut().zip(edges) {
            offsets.store(edge.offsets(columns * 4, y));
        }
        let corner = self.corners[0].as_dvec2() / f64::from(1 << SUBPIXEL_BITS);
        for ((depth, &column), &y) in runs.depths.0.iter_mut().zip(&runs.columns.0).zip(y.as_slice()) {
            *depth = (self.depth + self.slope.dot(IVec2::new(4 * column, y).as_dvec2() - corner)) as f32;
        }
        runs
    }
}

/// In each of sixteen rows, the cells that pass every edge at their most favourable sample.
#[derive(Default)]
struct Runs {
    columns: IntLanes,
    lengths: IntLanes,
    /// At the first cell's corner: each edge's [`Edge::offsets`], and the depth.
    offsets: [IntLanes; 3],
    depths: FloatLanes,
}

impl Runs {
    /// The edges' values in the first cell of run `k`.
    #[inline(always)]
    fn values<S: Simd>(&self, [a, b, c]: &[Edge<S>; 3], k: usize) -> [Ints<S>; 3] {
        [a.middle + self.offsets[0].0[k], b.middle + self.offsets[1].0[k], c.middle + self.offsets[2].0[k]]
    }
}

#[inline(always)]
fn inside<S: Simd>([a, b, c]: [Ints<S>; 3]) -> Mask<S> {
    (a | b | c).simd_ge(0)
}

/// An edge function divided by 256 and rounded down. That keeps its sign, because cells lie whole
/// pixels apart, and it is not negative at the samples inside.
///
/// The guard band keeps each part of the normal below 1.51 * 2^22, so within a tile the value moves
/// by less than 2^30. An edge that is farther away than that is brought nearer, which changes no
/// sign. So every value fits 32 bits.
struct Edge<S: Simd> {
    normal: IVec2,
    /// The values at the samples of the cell that starts at the tile's middle.
    middle: Ints<S>,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn new(from: IVec2, to: IVec2, [x, y]: [Ints<S>; 2]) -> Self {
        let normal = (to - from).perp();
        let top_left = normal.x > 0 || (normal.x == 0 && normal.y > 0);
        let to_middle = I64Vec2::splat(i64::from(MIDDLE) << SUBPIXEL_BITS) - from.as_i64vec2();
        let value = normal.as_i64vec2().dot(to_middle) - i64::from(!top_left);
        let whole = (value >> SUBPIXEL_BITS).clamp(-(1 << 30), 1 << 30) as i32;
        let eighths = (value >> 5 & 7) as i32;
        let middle = ((x * normal.x + y * normal.y + eighths) >> 3) + whole;
        Self { normal, middle }
    }

    /// The values in the cell whose corner is this pixel.
    #[inline(always)]
    fn at(&self, x: i32, y: i32) -> Ints<S> {
        self.middle + self.normal.dot(IVec2::new(x, y) - MIDDLE)
    }

    /// How much higher than `middle` the values are in the cells with these corners.
    #[inline(always)]
    fn offsets(&self, x: Ints<S>, y: Ints<S>) -> Ints<S> {
        (x - MIDDLE) * self.normal.x + (y - MIDDLE) * self.normal.y
    }

    /// In the rows that start at these pixels, the range of columns that may have a sample inside.
    #[inline(always)]
    fn columns(&self, y: Ints<S>) -> (Floats<S>, Floats<S>) {
        let best = self.offsets(ints(y.simd, 0), y) + self.middle.reduce_max();
        // A level edge is taken to lean by too little to matter, and the slack outweighs any rounding.
        let crossing = best.to_float::<Floats<S>>() * (-0.25 / (self.normal.x as f32 + 1e-9));
        let (before, after) = if self.normal.x < 0 { (f32::MAX, 1e-3) } else { (1e-3, f32::MAX) };
        (crossing - before, crossing + after)
    }
}
