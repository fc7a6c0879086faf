//! From a meshlet to triangles on the sample grid: project, clip, reject, and sort by size.

use glam::{IVec2, Mat4, Vec4, Vec4Swizzles};

use super::{
    Clipper, Sink, Tile,
    clip::{Outcoded, outcodes},
    grid::SUBPIXEL_BITS,
    large::{LargeTriangle, Overlap},
    lines,
    small::{SmallTriangles, Snapped},
};
use crate::{
    geometry::{Lens, MAX_TRIANGLES, Meshlet, Topology},
    simd::*,
};

const SUBPIXELS: f32 = (1 << SUBPIXEL_BITS) as f32;

/// The triangles to drop, by their winding as the viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Culled {
    Neither,
    Clockwise,
    CounterClockwise,
}

impl Culled {
    /// The lanes to keep, given which areas are below and above zero. As y runs down the screen,
    /// clockwise triangles have positive areas.
    #[inline(always)]
    pub(super) fn keeps<T: std::ops::BitOr<Output = T>>(self, negative: T, positive: T) -> T {
        match self {
            Self::Neither => negative | positive,
            Self::Clockwise => negative,
            Self::CounterClockwise => positive,
        }
    }

    /// The same for integer areas, without a branch.
    #[inline(always)]
    pub(super) fn keeps_areas<S: Simd>(self, areas: Ints<S>) -> Mask<S> {
        let below = if self == Self::CounterClockwise { i32::MIN } else { 0 };
        areas.simd_lt(below) | areas.simd_gt(if self == Self::Clockwise { i32::MAX } else { 0 })
    }
}

/// How the meshlets of one draw become samples.
pub struct Placement<'a> {
    pub screen_from_model: &'a Mat4,
    pub clipper: &'a Clipper,
    pub culled: Culled,
    pub topology: Topology,
    /// Draws only the edges of triangles.
    pub wireframe: bool,
    /// Whether drawing a sample twice would show.
    pub blended: bool,
    /// The width of lines and points in pixels.
    pub line_width: f32,
    /// Pushes each triangle back by this many pixels' worth of its own slope, for shadow maps.
    pub slope_bias: f32,
    /// Only triangles with lower numbers than this are drawn.
    pub shown: u32,
    /// Each triangle's turn, by its number, if the last one painted wins instead of the nearest.
    /// The turn then takes the place of depth.
    pub turns: Option<&'a [f32]>,
}

/// Sixteen triangles of a meshlet, on their way to being listed.
#[derive(Clone, Copy)]
pub(super) struct Packet<'a, S: Simd> {
    pub number: usize,
    pub words: &'a IntLanes,
    pub live: Mask<S>,
    pub first_id: i32,
    pub turns: Option<Floats<S>>,
}

impl<'a, S: Simd> Packet<'a, S> {
    #[inline(always)]
    fn new(simd: S, meshlet: &Meshlet<'a>, number: usize, first_id: i32) -> Self {
        let first = (number * LANES) as i32;
        let live = lane_numbers(simd).simd_lt(meshlet.triangle_count as i32 - first);
        Self { number, words: &meshlet.triangles[number], live, first_id: first_id + first, turns: None }
    }
}

/// Sixteen projected vertices, in subpixels from the tile's corner.
#[derive(Clone, Copy)]
pub(super) struct Corners<S: Simd> {
    pub x: Ints<S>,
    pub y: Ints<S>,
    pub depth: Floats<S>,
}

impl<S: Simd> Corners<S> {
    #[inline(always)]
    pub fn project([x, y, z, w]: [Floats<S>; 4], tile: &Tile) -> Self {
        let (scale, origin) = (1.0 / w, tile.origin << SUBPIXEL_BITS);
        Self {
            x: (x * scale * SUBPIXELS).round_ties_even().to_int::<Ints<S>>() - origin.x,
            y: (y * scale * SUBPIXELS).round_ties_even().to_int::<Ints<S>>() - origin.y,
            depth: z * scale,
        }
    }

    #[inline(always)]
    fn snapped(self, tile: &Tile) -> Snapped<S> {
        Snapped::new(self.x, self.y, self.depth, tile.samples)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> (IVec2, f32) {
        (IVec2::new(self.x[lane], self.y[lane]), self.depth[lane])
    }
}

/// [`Corners::project`] for one vertex. The arithmetic must be the same, or clipping opens cracks.
pub(super) fn project(point: Vec4, tile: &Tile, clipper: &Clipper) -> (IVec2, f32) {
    let scale = 1.0 / point.w;
    let snapped = (clipper.confine(point.xy() * scale) * SUBPIXELS).map(f32::round_ties_even).as_ivec2();
    (snapped - (tile.origin << SUBPIXEL_BITS), point.z * scale)
}

/// The triangles of one meshlet that may cover a sample of one tile.
#[derive(Default)]
pub struct Setup {
    /// Each vertex's x, y, z and w, for clipping and for lines.
    pub(super) unprojected: Table,
    /// Each vertex as [`Snapped`] has it, and its outcode.
    projected: Table,
    /// Each vertex's whole x and y, for large triangles.
    places: [[IntLanes; 4]; 2],
    /// The corners of each packet of triangles.
    pub(super) rows: [[RowList; 3]; MAX_TRIANGLES / LANES],
    small: SmallTriangles,
    large: Vec<LargeTriangle>,
    polygon: [Vec<Outcoded>; 2],
}

impl Setup {
    /// Lists a meshlet's triangles, with ids from `first_id` up. `clipped` says that the meshlet
    /// may cross one of the clipper's planes.
    #[simd]
    #[inline(never)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        placement: &Placement,
        meshlet: &Meshlet,
        first_id: i32,
        clipped: bool,
    ) {
        self.small.clear();
        self.large.clear();
        let solid = placement.topology == Topology::Triangles && !placement.wireframe;
        self.transform(simd, tile, placement, meshlet, clipped || !solid);
        for (rows, words) in self.rows.iter_mut().zip(meshlet.triangles) {
            *rows = RowList::of_bytes(words.load(simd));
        }
        if solid && !clipped && placement.shown == u32::MAX && placement.turns.is_none() {
            for number in 0..meshlet.triangles.len() {
                self.push_solid(simd, tile, placement, Packet::new(simd, meshlet, number, first_id));
            }
        } else {
            self.push_unusual(simd, tile, placement, meshlet, first_id, clipped);
        }
        self.small.list(simd, tile.samples, if solid { placement.slope_bias } else { 0.0 });
    }

    /// The loop of [`Setup::prepare`] with every option.
    #[simd]
    #[inline(never)]
    fn push_unusual<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        placement: &Placement,
        meshlet: &Meshlet,
        first_id: i32,
        clipped: bool,
    ) {
        for (number, sources) in meshlet.sources.iter().enumerate() {
            let mut packet = Packet::new(simd, meshlet, number, first_id);
            if placement.shown != u32::MAX {
                packet.live &= sources.load(simd).simd_lt(placement.shown.min(i32::MAX as u32) as i32);
            }
            if let Some(all) = placement.turns {
                packet.turns = Some(Floats::load_array(simd, sources.0.map(|source| all[source as usize])));
            }
            if placement.topology != Topology::Triangles || placement.wireframe {
                lines::prepare(simd, self, tile, placement, &packet, clipped);
                continue;
            }
            if clipped {
                let (mut all, mut any) = (ints(simd, -1), ints(simd, 0));
                for rows in &self.rows[number] {
                    let codes: Ints<S> = self.projected.lookup(simd, Rows::Listed(rows))[3].bitcast();
                    (all, any) = (all & codes, any | codes);
                }
                packet.live &= all.simd_eq(0);
                let crossing = packet.live & (any & 0xff).simd_ne(0);
                for lane in set_bits(crossing.to_bitmask()) {
                    self.push_clipped(simd, tile, placement, &packet, lane);
                }
                packet.live &= !crossing;
            }
            self.push_solid(simd, tile, placement, packet);
        }
    }

    /// The id of the only listed triangle in the tile, if it covers every sample.
    #[simd]
    pub fn sole_triangle<S: Simd>(&self, simd: S, tile: &Tile) -> Option<i32> {
        let mut sole = None;
        for triangle in &self.large {
            match triangle.overlap(simd, tile) {
                Overlap::None => {}
                Overlap::Whole if sole.is_none() => sole = Some(triangle.id),
                _ => return None,
            }
        }
        sole.filter(|_| self.small.is_empty())
    }

    /// Offers `sink` each cell that a listed triangle may cover.
    #[inline(always)]
    pub fn fill<S: Simd, K: Sink<S>>(&self, simd: S, tile: &Tile, sink: K) -> K {
        let mut sink = self.small.fill(simd, tile.samples, sink);
        for triangle in &self.large {
            sink = triangle.fill(simd, tile, sink);
        }
        sink
    }

    #[inline(always)]
    fn transform<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        placement: &Placement,
        meshlet: &Meshlet,
        keep_unprojected: bool,
    ) {
        let rows = placement.screen_from_model.transpose();
        for (packet, positions) in meshlet.positions.iter().enumerate() {
            let at = Vectors::load(simd, positions);
            let points =
                [at.apply(rows.x_axis), at.apply(rows.y_axis), at.apply(rows.z_axis), at.apply(rows.w_axis)];
            let mut codes = ints(simd, 0);
            if keep_unprojected {
                // The low byte says what to clip at. The tile's sides only serve to reject.
                let sides =
                    Lens::side_planes(tile.origin.as_vec2() - 1.0, (tile.origin + tile.size).as_vec2() + 1.0);
                codes = outcodes(&placement.clipper.planes, points) | outcodes(&sides, points) << 8;
                self.unprojected.store(packet, points);
            }
            let Corners { x, y, depth } = Corners::project(points, tile);
            let Snapped { place, sample, .. } = Snapped::new(x, y, depth, tile.samples);
            self.projected.store(packet, [place.0.bitcast(), sample.0.bitcast(), depth, codes.bitcast()]);
            (self.places[0][packet % 4], self.places[1][packet % 4]) = (x.into(), y.into());
        }
    }

    /// Takes the live ones among sixteen of the meshlet's own triangles.
    #[inline(always)]
    fn push_solid<S: Simd>(&mut self, simd: S, tile: &Tile, placement: &Placement, packet: Packet<S>) {
        let [a, b, c] = &self.rows[packet.number];
        let corners =
            [self.snapped(simd, a, &packet), self.snapped(simd, b, &packet), self.snapped(simd, c, &packet)];
        for lane in set_bits(self.small.push(tile, corners, packet.live, packet.first_id, placement.culled)) {
            let (id, turn) = (packet.first_id + lane as i32, packet.turns.map(|turns| turns[lane]));
            self.push_large(simd, placement, packet.words.0[lane], id, turn);
        }
    }

    #[inline(always)]
    fn snapped<S: Simd>(&self, simd: S, rows: &RowList, packet: &Packet<S>) -> Snapped<S> {
        let [place, sample, depth, _] = self.projected.lookup(simd, Rows::Listed(rows));
        Snapped {
            place: Pairs(place.bitcast()),
            sample: Pairs(sample.bitcast()),
            depth: packet.turns.unwrap_or(depth),
        }
    }

    #[cold]
    #[inline(never)]
    fn push_large<S: Simd>(&mut self, simd: S, placement: &Placement, word: i32, id: i32, turn: Option<f32>) {
        let [a, b, c, _] = word.to_le_bytes().map(usize::from);
        let corners = [a, b, c].map(|row| {
            let place = self.places.each_ref().map(|axis| axis[row / LANES].0[row % LANES]);
            (IVec2::from(place), turn.unwrap_or(self.projected.row(simd, row)[2]))
        });
        self.large.extend(LargeTriangle::new(corners, id, placement.culled, placement.slope_bias));
    }

    /// Takes the live ones among sixteen triangles of strokes.
    #[inline(always)]
    pub(super) fn push_strokes<S: Simd>(
        &mut self,
        tile: &Tile,
        mut corners: [Corners<S>; 3],
        packet: Packet<S>,
    ) {
        if let Some(turns) = packet.turns {
            (corners[0].depth, corners[1].depth, corners[2].depth) = (turns, turns, turns);
        }
        let [a, b, c] = corners;
        let snapped = [a.snapped(tile), b.snapped(tile), c.snapped(tile)];
        for lane in set_bits(self.small.push(tile, snapped, packet.live, packet.first_id, Culled::Neither)) {
            let corners = [a.lane(lane), b.lane(lane), c.lane(lane)];
            self.large.extend(LargeTriangle::new(
                corners,
                packet.first_id + lane as i32,
                Culled::Neither,
                0.0,
            ));
        }
    }

    #[cold]
    fn push_clipped<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        placement: &Placement,
        packet: &Packet<S>,
        lane: usize,
    ) {
        let (word, id) = (packet.words.0[lane], packet.first_id + lane as i32);
        let [polygon, scratch] = &mut self.polygon;
        polygon.clear();
        polygon.extend(word.to_le_bytes()[..3].iter().map(|&row| {
            let point = Vec4::from(self.unprojected.row(simd, row.into()));
            (point.as_dvec4(), self.projected.row(simd, row.into())[3].to_bits())
        }));
        if !polygon.iter().all(|(point, _)| point.is_finite()) {
            return;
        }
        placement.clipper.clip(polygon, scratch);
        let corner = |k: usize| {
            let (point, depth) = project(polygon[k].0.as_vec4(), tile, placement.clipper);
            (point, packet.turns.map_or(depth, |turns| turns[lane]))
        };
        for k in 2..polygon.len() {
            let corners = [corner(0), corner(k - 1), corner(k)];
            self.large.extend(LargeTriangle::new(corners, id, placement.culled, placement.slope_bias));
        }
    }
}
