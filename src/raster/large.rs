//! Triangles of any size: set up one at a time in 64 bits, then walked row by row in 32.

use glam::{DVec2, I64Vec2, IVec2};

use super::{Cell, Culled, Sink, TILE, Tile, grid::SUBPIXEL_BITS};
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
    let (last, mut whole) = ((tile.size - 1) & IVec2::new(-4, -4 / tile.samples as i32), true);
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
    pub fn new([a, b, c]: [(IVec2, f32); 3], id: i32, culled: Culled, slope_bias: f32) -> Option<Self> {
        let (to_b, to_c) = ((b.0 - a.0).as_dvec2(), (c.0 - a.0).as_dvec2());
        // Exact, as the factors are below 2^23.
        let area = to_b.perp_dot(to_c);
        if !culled.keeps(area < 0.0, area > 0.0) {
            return None;
        }
        let (rise_b, rise_c) = (f64::from(b.1) - f64::from(a.1), f64::from(c.1) - f64::from(a.1));
        let slope = (to_b * rise_c - to_c * rise_b).perp() * (f64::from(1 << SUBPIXEL_BITS) / area);
        let depth = f64::from(a.1) - f64::from(slope_bias) * slope.abs().element_sum();
        Some(Self { corners: if area > 0.0 { [a.0, b.0, c.0] } else { [a.0, c.0, b.0] }, depth, slope, id })
    }

    #[inline(always)]
    fn edges<S: Simd>(&self, simd: S, tile: &Tile) -> [Edge<S>; 3] {
        let ([a, b, c], offsets) = (self.corners, tile.samples.eighths(simd));
        [Edge::new(a, b, offsets), Edge::new(b, c, offsets), Edge::new(c, a, offsets)]
    }

    #[inline(always)]
    pub fn overlap<S: Simd>(&self, simd: S, tile: &Tile) -> Overlap {
        overlap(&self.edges(simd, tile), tile)
    }

    #[simd]
    #[inline(never)]
    pub fn fill<S: Simd, K: Sink<S>>(&self, simd: S, tile: &Tile, sink: K) -> K {
        let mut sink = sink;
        let ([a, b, c], offsets, edges) = (self.corners, tile.samples.eighths(simd), self.edges(simd, tile));
        let (top, bottom) =
            (a.y.min(b.y).min(c.y).max(0), a.y.max(b.y).max(c.y).min((tile.size.y << SUBPIXEL_BITS) - 1));
        let in_tile = (1 << (tile.size.x as u32).div_ceil(4)) - 1;

        let slope = self.slope.as_vec2();
        let rise = (offsets[0].to_float::<Floats<S>>() * slope.x
            + offsets[1].to_float::<Floats<S>>() * slope.y)
            * 0.125;
        let first_corner = a.as_dvec2() / f64::from(1 << SUBPIXEL_BITS);

        let row_bits = tile.samples.cell_height_bits();
        let whole = match overlap(&edges, tile) {
            Overlap::None => return sink,
            overlap => overlap == Overlap::Whole,
        };
        for row in top >> row_bits..=bottom >> row_bits {
            // The cells that pass every edge at their most favourable sample form one run.
            let (y, mut touched) = (row << (row_bits - SUBPIXEL_BITS), if whole { in_tile } else { 0 });
            for half in [0, LANES as i32].into_iter().take_while(|_| !whole) {
                let signs = edges[0].best(half, y) | edges[1].best(half, y) | edges[2].best(half, y);
                touched |= signs.simd_ge(0).to_bitmask() << half;
            }
            touched &= in_tile;
            let columns = touched.trailing_zeros()..64 - touched.leading_zeros();
            if columns.is_empty() {
                continue;
            }

            let x = 4 * columns.start as i32;
            let start =
                rise + (self.depth + self.slope.dot(IVec2::new(x, y).as_dvec2() - first_corner)) as f32;
            let (mut pixels, row) = (floats(simd, 0.0), row as u32);
            if whole {
                for column in columns {
                    sink.cover(
                        Cell { column, row },
                        Mask::splat(simd, true),
                        start + pixels * slope.x,
                        self.id,
                    );
                    pixels += 4.0;
                }
                continue;
            }
            let mut values = [edges[0].at(x, y), edges[1].at(x, y), edges[2].at(x, y)];
            for column in columns {
                let covered = (values[0] | values[1] | values[2]).simd_ge(0);
                sink.cover(Cell { column, row }, covered, start + pixels * slope.x, self.id);
                for (value, edge) in values.iter_mut().zip(&edges) {
                    *value += 4 * edge.normal.x;
                }
                pixels += 4.0;
            }
        }
        sink
    }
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
    /// The highest of those, moved along by 0 to 15 cells.
    highest: Ints<S>,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn new(from: IVec2, to: IVec2, [x, y]: [Ints<S>; 2]) -> Self {
        let normal = (to - from).perp();
        let top_left = normal.x > 0 || (normal.x == 0 && normal.y > 0);
        let to_middle = I64Vec2::splat(i64::from(MIDDLE) << SUBPIXEL_BITS) - from.as_i64vec2();
        let value = normal.as_i64vec2().dot(to_middle) - i64::from(!top_left);
        let (whole, eighths) =
            ((value >> SUBPIXEL_BITS).clamp(-(1 << 30), 1 << 30) as i32, (value >> 5 & 7) as i32);
        let middle = ((x * normal.x + y * normal.y + eighths) >> 3) + whole;
        Self { normal, middle, highest: lane_numbers(x.simd) * (4 * normal.x) + middle.reduce_max() }
    }

    /// The values in the cell whose corner is this pixel.
    #[inline(always)]
    fn at(&self, x: i32, y: i32) -> Ints<S> {
        self.middle + self.normal.dot(IVec2::new(x, y) - MIDDLE)
    }

    /// The highest value in each of sixteen cells of a row.
    #[inline(always)]
    fn best(&self, first_column: i32, y: i32) -> Ints<S> {
        self.highest + self.normal.dot(IVec2::new(4 * first_column, y) - MIDDLE)
    }
}
