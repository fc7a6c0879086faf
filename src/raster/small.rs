//! Triangles under 124 pixels across, which is nearly all of them.
//!
//! Their edges fit 16-bit integers, so one multiply-add instruction evaluates an edge at sixteen
//! points. A first pass, with a triangle in each lane, lists the cells that each may cover. A
//! second, with a sample in each lane, runs down that list without a branch to mispredict.

use super::{
    Cell, Culled, Samples, Sink,
    grid::{CELL_WIDTH_BITS, SUBPIXEL_BITS},
    setup::Corners,
};
use crate::simd::*;

/// With a cell's width added, a sample is under 2^15 subpixels from a corner. An edge value is two
/// products of such numbers, so it stays below 2^31.
pub const MAX_SMALL_EXTENT: i32 = 124 << SUBPIXEL_BITS;

/// A list entry is its cell's corner as a [`Pairs`] lane. That leaves the ten low bits of x free
/// for the triangle's number.
const CORNER_BITS: i32 = !(0x3ff << 16);

/// Sixteen triangles. With `w1` and `w2` the weights of the second and third corners, scaled by the
/// area, a sample is inside if `w1 > floor1`, `w2 > floor2` and `w1 + w2 < ceiling`.
#[derive(Clone, Copy, Default)]
struct Packet {
    origin: IntLanes,
    edge1: IntLanes,
    edge2: IntLanes,
    floor1: IntLanes,
    floor2: IntLanes,
    ceiling: IntLanes,
    depth: FloatLanes,
    slope1: FloatLanes,
    slope2: FloatLanes,
    first_id: i32,
}

pub struct SmallTriangles {
    /// A wireframe needs the most: six triangles for each of a meshlet's, so 36 packets.
    packets: Box<[Packet; 64]>,
    packet_count: usize,
    entries: Vec<i32>,
    entry_count: usize,
}

impl Default for SmallTriangles {
    fn default() -> Self {
        Self {
            packets: Box::new([Packet::default(); _]),
            packet_count: 0,
            entries: vec![0; 4096],
            entry_count: 0,
        }
    }
}

/// -1 if samples exactly on the edge with this inward normal are inside, else 0. That is the
/// top-left rule: a left edge, or a horizontal one on top.
#[inline(always)]
fn floor_of<S: Simd>(x: Ints<S>, y: Ints<S>) -> Ints<S> {
    -((x << 16) + y) >> 31
}

impl SmallTriangles {
    pub fn clear(&mut self) {
        (self.packet_count, self.entry_count) = (0, 0);
    }

    /// `spans` holds the first and last sample column, then row, of each triangle's box.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "the vectors must stay in registers")]
    pub fn push<S: Simd>(
        &mut self,
        samples: Samples,
        [a, b, c]: [Corners<S>; 3],
        live: Mask<S>,
        spans: [[Ints<S>; 2]; 2],
        first_id: i32,
        culled: Culled,
        slope_bias: f32,
    ) {
        // Each edge's normal is the gradient of the opposite corner's weight.
        let (x1, y1, x2, y2) = (c.y - a.y, a.x - c.x, a.y - b.y, b.x - a.x);
        let area = x1 * y2 - y1 * x2;
        let live = live & culled.keeps(area.simd_lt(0), area.simd_gt(0));
        if !live.any_true() {
            return;
        }
        // Turn the normals inwards, whichever way the corners wind.
        let flip = area.simd_lt(0);
        let (x1, y1, x2, y2) =
            (flip.select(-x1, x1), flip.select(-y1, y1), flip.select(-x2, x2), flip.select(-y2, y2));
        let (x0, y0, area) = (-(x1 + x2), -(y1 + y2), area.abs());
        let (origin, edge1, edge2) = (Pairs::new(a.x, a.y), Pairs::new(x1, y1), Pairs::new(x2, y2));
        let (floor1, floor2, ceiling) = (floor_of(x1, y1), floor_of(x2, y2), area - floor_of(x0, y0));

        let per_area = 1.0 / area.to_float::<Floats<S>>();
        let (slope1, slope2) = ((b.depth - a.depth) * per_area, (c.depth - a.depth) * per_area);
        let mut depth = a.depth;
        if slope_bias != 0.0 {
            let per_x = slope1 * x1.to_float::<Floats<S>>() + slope2 * x2.to_float::<Floats<S>>();
            let per_y = slope1 * y1.to_float::<Floats<S>>() + slope2 * y2.to_float::<Floats<S>>();
            depth -= (per_x.abs() + per_y.abs()) * (slope_bias * (1 << SUBPIXEL_BITS) as f32);
        }
        self.packets[self.packet_count] = Packet {
            origin: origin.0.into(),
            edge1: edge1.0.into(),
            edge2: edge2.0.into(),
            floor1: floor1.into(),
            floor2: floor2.into(),
            ceiling: ceiling.into(),
            depth: depth.into(),
            slope1: slope1.into(),
            slope2: slope2.into(),
            first_id,
        };

        // A cell may be covered if each edge passes at the cell's most favourable sample.
        let (simd, height) = (area.simd, 1 << samples.cell_height_bits());
        let (width, pitch) = (1 << CELL_WIDTH_BITS, 1 << samples.pitch_bits());
        let reach = Pairs::new(ints(simd, (width - pitch) / 2), ints(simd, (height - pitch) / 2));
        let lowest1 = floor1 - edge1.abs().dot(reach);
        let lowest2 = floor2 - edge2.abs().dot(reach);
        let highest = ceiling + Pairs::new(x0, y0).abs().dot(reach);
        let origin = origin.minus(Pairs::new(ints(simd, width / 2), ints(simd, height / 2)));

        // Each lane walks the cells of its own box, row by row.
        let [[left, right], [top, bottom]] = spans;
        let (left, right) = ((left & -width) << 16, (right & -width) << 16);
        let (mut x, mut y, mut live) = (left, top & -height, live);
        let numbers = (lane_numbers(simd) + (self.packet_count * LANES) as i32) << 16;
        let mut count = self.entry_count;
        loop {
            let from_origin = Pairs(x | y).minus(origin);
            let (w1, w2) = (from_origin.dot(edge1), from_origin.dot(edge2));
            let touched = live & w1.simd_gt(lowest1) & w2.simd_gt(lowest2) & (w1 + w2).simd_lt(highest);
            if count + LANES > self.entries.len() {
                self.grow();
            }
            (x | y | numbers).compress(touched).store_slice(&mut self.entries[count..][..LANES]);
            count += touched.to_bitmask().count_ones() as usize;

            let row_ends = x.simd_eq(right);
            (x, y) = (row_ends.select(left, x + (width << 16)), row_ends.select(y + height, y));
            live &= y.simd_le(bottom);
            if !live.any_true() {
                break;
            }
        }
        (self.packet_count, self.entry_count) = (self.packet_count + 1, count);
    }

    #[cold]
    fn grow(&mut self) {
        self.entries.resize(2 * self.entries.len(), 0);
    }

    #[simd]
    #[inline(never)]
    pub fn fill<S: Simd, K: Sink<S>>(&self, simd: S, samples: Samples, sink: K) -> K {
        let mut sink = sink;
        let [x, y] = samples.eighths(simd);
        let offsets = Pairs::new(x << (SUBPIXEL_BITS - 3), y << (SUBPIXEL_BITS - 3));
        let row_shift = samples.cell_height_bits();
        for &entry in &self.entries[..self.entry_count] {
            let (packet, lane) = (&self.packets[(entry >> 20) as usize % 64], (entry >> 16) as usize % LANES);
            let from_origin =
                Pairs(offsets.0 + (entry & CORNER_BITS)).minus(Pairs(ints(simd, packet.origin.0[lane])));
            let w1 = from_origin.dot(Pairs(ints(simd, packet.edge1.0[lane])));
            let w2 = from_origin.dot(Pairs(ints(simd, packet.edge2.0[lane])));
            let covered = w1.simd_gt(packet.floor1.0[lane])
                & w2.simd_gt(packet.floor2.0[lane])
                & (w1 + w2).simd_lt(packet.ceiling.0[lane]);
            let rise = w1.to_float::<Floats<S>>() * packet.slope1.0[lane]
                + w2.to_float::<Floats<S>>() * packet.slope2.0[lane];
            let cell = Cell {
                column: entry as u32 >> (16 + CELL_WIDTH_BITS),
                row: (entry as u32 & 0xffff) >> row_shift,
            };
            sink.cover(cell, covered, rise + packet.depth.0[lane], packet.first_id + lane as i32);
        }
        sink
    }
}
