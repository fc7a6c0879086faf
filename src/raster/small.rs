//! Triangles under 124 pixels across, which is nearly all of them.
//!
//! Their edges fit 16-bit integers, so one multiply-add instruction evaluates an edge at sixteen
//! points. Two passes have a triangle in each lane: one drops those that cannot show, and one lists
//! the cells that the others may cover. A third, with a sample in each lane, runs down that list
//! without a branch to mispredict.

use super::{
    Cell, Culled, Samples, Sink, Tile,
    grid::{CELL_WIDTH_BITS, SUBPIXEL_BITS},
};
use crate::simd::*;

/// With a cell's width added, a sample is under 2^15 subpixels from a corner. An edge value is two
/// products of such numbers, so it stays below 2^31.
const MAX_EXTENT: i32 = 124 << SUBPIXEL_BITS;

/// A list entry is its cell's corner as a [`Pairs`] lane. That leaves the ten low bits of x free
/// for the triangle's number.
const CORNER_BITS: i32 = !(0x3ff << 16);

/// Sixteen corners of triangles.
#[derive(Clone, Copy)]
pub struct Snapped<S: Simd> {
    /// In subpixels from the tile's corner. It wraps, but differences within a small triangle hold.
    pub place: Pairs<S>,
    /// The first column and row of samples that are not left of it or above it, within 2^14.
    pub sample: Pairs<S>,
    pub depth: Floats<S>,
}

impl<S: Simd> Snapped<S> {
    #[inline(always)]
    pub fn new(x: Ints<S>, y: Ints<S>, depth: Floats<S>, samples: Samples) -> Self {
        let (bits, far) = (samples.pitch_bits(), 16_000);
        let (column, row) = ((x + ((1 << (bits - 1)) - 1)) >> bits, (y + ((1 << (bits - 1)) - 1)) >> bits);
        let sample = Pairs::new(column.max(-far).min(far), row.max(-far).min(far));
        Self { place: Pairs::new(x, y), sample, depth }
    }
}

/// Sixteen triangles as the first pass leaves them.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Candidates {
    to_second: IntLanes,
    to_third: IntLanes,
    area: IntLanes,
    /// The corners of the first and the last cell of each box, and its number of cells.
    first: IntLanes,
    last: IntLanes,
    cells: IntLanes,
    most_cells: i32,
}

/// Sixteen triangles. With `w1` and `w2` the weights of the second and third corners, scaled by the
/// area, a sample is inside if `w1 > floor1`, `w2 > floor2` and `w1 + w2 < ceiling`.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Packet {
    origin: IntLanes,
    edge1: IntLanes,
    edge2: IntLanes,
    floor1: IntLanes,
    floor2: IntLanes,
    ceiling: IntLanes,
    /// The first corner's depth, and its rise with each weight.
    depth: FloatLanes,
    slope1: FloatLanes,
    slope2: FloatLanes,
    id: IntLanes,
}

pub struct SmallTriangles {
    /// A wireframe needs the most: six triangles for each of a meshlet's, so 36 packets.
    packets: Box<[Packet; 64]>,
    candidates: Box<[Candidates; 64]>,
    packet_count: usize,
    entries: Vec<i32>,
    entry_count: usize,
}

impl Default for SmallTriangles {
    fn default() -> Self {
        Self {
            packets: bytemuck::zeroed_box(),
            candidates: bytemuck::zeroed_box(),
            packet_count: 0,
            entries: vec![0; 4096],
            entry_count: 0,
        }
    }
}

/// -1 if samples exactly on the edge with this inward normal are inside, else 0. That is the
/// top-left rule: a left edge, or a horizontal one on top.
#[inline(always)]
fn floor_of<S: Simd>(normal: Pairs<S>) -> Ints<S> {
    normal.dot(Pairs::splat(normal.0.simd, -32_767, -1)) >> 31
}

impl SmallTriangles {
    pub fn clear(&mut self) {
        (self.packet_count, self.entry_count) = (0, 0);
    }

    /// Takes the live triangles that are small. Returns a bit for each large one near the tile.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        tile: &Tile,
        [a, b, c]: [Snapped<S>; 3],
        live: Mask<S>,
        first_id: i32,
        culled: Culled,
    ) -> u64 {
        let (simd, bits, height_bits) =
            (a.depth.simd, tile.samples.pitch_bits(), tile.samples.cell_height_bits());
        let (packet, candidates) =
            (&mut self.packets[self.packet_count], &mut self.candidates[self.packet_count]);
        packet.depth.store(a.depth);
        packet.slope1.store(b.depth - a.depth);
        packet.slope2.store(c.depth - a.depth);
        packet.origin.store(a.place.0);
        packet.id.store(lane_numbers(simd) + first_id);

        let (to_second, to_third) = (b.place.minus(a.place), c.place.minus(a.place));
        let area = to_third.swapped().dot(to_second.times(Pairs::splat(simd, 1, -1)));
        (candidates.to_second, candidates.to_third, candidates.area) =
            (to_second.0.into(), to_third.0.into(), area.into());

        // Many triangles of a dense mesh have no sample in their box. One on its right or bottom side is outside.
        let (first, end) = (a.sample.min(b.sample).min(c.sample), a.sample.max(b.sample).max(c.sample));
        let (most, size) = ((MAX_EXTENT >> bits) - 1, tile.size << (SUBPIXEL_BITS - bits));
        let small = Pairs::splat(simd, most, most).minus(end.minus(first)).not_negative();
        let first = first.max(Pairs::splat(simd, 0, 0));
        let last = end.min(Pairs::splat(simd, size.x, size.y)).minus(Pairs::splat(simd, 1, 1));
        let live = live & last.minus(first).not_negative();

        let corner = Pairs::splat(simd, -1 << CELL_WIDTH_BITS, -1 << height_bits).0;
        let (first, last) = (first.0 << bits & corner, last.0 << bits & corner);
        let (columns, rows) =
            ((last - first) >> (16 + CELL_WIDTH_BITS), ((last - first) & 0xffff) >> height_bits);
        let cells =
            (live & small & culled.keeps_areas(area)).select((columns + 1) * (rows + 1), ints(simd, 0));
        (candidates.first, candidates.last, candidates.cells) = (first.into(), last.into(), cells.into());
        candidates.most_cells = cells.reduce_max();
        self.packet_count += 1;
        (live & !small).to_bitmask()
    }

    /// Sets up the triangles that were taken, and lists their cells.
    #[simd]
    #[inline(never)]
    pub fn list<S: Simd>(&mut self, simd: S, samples: Samples, slope_bias: f32) {
        let (mut live, mut room) = (0, LANES);
        for (number, candidates) in self.candidates[..self.packet_count].iter().enumerate() {
            live |= u64::from(candidates.most_cells > 0) << number;
            room += candidates.most_cells as usize * LANES;
        }
        if self.entries.len() < room {
            self.entries.resize(room.next_power_of_two(), 0);
        }
        let (entries, mut count) = (&mut self.entries[..], 0);
        for number in set_bits(live) {
            self.packets[number].set_up(simd, &self.candidates[number], slope_bias);
        }
        for number in set_bits(live) {
            let (packet, candidates) = (&self.packets[number], &self.candidates[number]);
            count += packet.walk(simd, candidates, samples, number, &mut entries[count..]);
        }
        self.entry_count = count;
    }

    #[simd]
    #[inline(never)]
    pub fn fill<S: Simd, K: Sink<S>>(&self, simd: S, samples: Samples, sink: K) -> K {
        let ([x, y], mut sink) = (samples.eighths(simd), sink);
        let offsets = Pairs::new(x << (SUBPIXEL_BITS - 3), y << (SUBPIXEL_BITS - 3));
        let row_shift = samples.cell_height_bits();
        for &entry in &self.entries[..self.entry_count] {
            let (packet, lane) = (&self.packets[(entry >> 20) as usize % 64], (entry >> 16) as usize % LANES);
            let corner =
                Pairs(ints(simd, entry & CORNER_BITS)).minus(Pairs(ints(simd, packet.origin.0[lane])));
            let from_origin = offsets.plus(corner);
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
            sink.cover(cell, covered, rise + packet.depth.0[lane], packet.id.0[lane]);
        }
        sink
    }
}

impl Packet {
    #[inline(always)]
    fn set_up<S: Simd>(&mut self, simd: S, candidates: &Candidates, slope_bias: f32) {
        // Each edge's normal is the gradient of the opposite corner's weight. It points inwards,
        // whichever way the corners wind.
        let (area, zero) = (candidates.area.load(simd), Pairs::splat(simd, 0, 0));
        let turn = Pairs(area.simd_lt(0).select(Pairs::splat(simd, -1, 1).0, Pairs::splat(simd, 1, -1).0));
        let edge1 = Pairs(candidates.to_third.load(simd)).swapped().times(turn);
        let edge2 = Pairs(candidates.to_second.load(simd)).swapped().times(zero.minus(turn));
        (self.edge1, self.edge2) = (edge1.0.into(), edge2.0.into());
        (self.floor1, self.floor2) = (floor_of(edge1).into(), floor_of(edge2).into());
        self.ceiling.store(area.abs() - floor_of(zero.minus(edge1).minus(edge2)));

        let per_area = 1.0 / area.abs().to_float::<Floats<S>>();
        let (slope1, slope2) = (self.slope1.load(simd) * per_area, self.slope2.load(simd) * per_area);
        (self.slope1, self.slope2) = (slope1.into(), slope2.into());
        if slope_bias != 0.0 {
            let ([x1, y1], [x2, y2]) = (edge1.to_floats(), edge2.to_floats());
            let steepness = (slope1 * x1 + slope2 * x2).abs() + (slope1 * y1 + slope2 * y2).abs();
            self.depth.store(self.depth.load(simd) - steepness * (slope_bias * (1 << SUBPIXEL_BITS) as f32));
        }
    }

    /// Each lane walks the cells of its own box, row by row. Returns the number of entries made.
    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        candidates: &Candidates,
        samples: Samples,
        number: usize,
        entries: &mut [i32],
    ) -> usize {
        // A cell may be covered if each edge passes at the cell's most favourable sample.
        let (width, height) = (1 << CELL_WIDTH_BITS, 1 << samples.cell_height_bits());
        let (edge1, edge2) = (Pairs(self.edge1.load(simd)), Pairs(self.edge2.load(simd)));
        let pitch = 1 << samples.pitch_bits();
        let reach = Pairs::splat(simd, (width - pitch) / 2, (height - pitch) / 2);
        let lowest1 = self.floor1.load(simd) - edge1.abs().dot(reach);
        let lowest2 = self.floor2.load(simd) - edge2.abs().dot(reach);
        let highest = self.ceiling.load(simd) + edge1.plus(edge2).abs().dot(reach);

        let numbers = (lane_numbers(simd) + (number * LANES) as i32) << 16;
        let origin = Pairs(self.origin.load(simd)).plus(Pairs(numbers)).minus(Pairs::splat(
            simd,
            width / 2,
            height / 2,
        ));
        let (first, right) = (candidates.first.load(simd), candidates.last.load(simd) & !0xffff);
        let next_row = (first & !0xffff) - right + height;
        let (mut entry, mut cells, mut count) = (first | numbers, candidates.cells.load(simd), 0);
        for _ in 0..candidates.most_cells {
            let from_origin = Pairs(entry).minus(origin);
            let (w1, w2) = (from_origin.dot(edge1), from_origin.dot(edge2));
            let touched =
                cells.simd_gt(0) & w1.simd_gt(lowest1) & w2.simd_gt(lowest2) & (w1 + w2).simd_lt(highest);
            count += pack_where(entry, touched, entries[count..].first_chunk_mut().expect("room was made"));
            entry += entry.simd_lt(right).select(ints(simd, width << 16), next_row);
            cells -= 1;
        }
        count
    }
}
