//! From a meshlet to triangles on the sample grid: project, clip, reject, and sort by size.

use glam::{IVec2, Mat4, Vec4, Vec4Swizzles};

use super::{
    Clipper, Sink, Tile,
    clip::{Outcoded, outcodes},
    grid::SUBPIXEL_BITS,
    large::LargeTriangle,
    lines,
    small::{MAX_SMALL_EXTENT, SmallTriangles},
};
use crate::{
    geometry::{Lens, Meshlet, Topology, corner_rows},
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
}

/// How the meshlets of one draw become samples.
pub struct Placement<'a> {
    pub screen_from_model: &'a Mat4,
    pub clipper: &'a Clipper,
    pub culled: Culled,
    pub topology: Topology,
    /// Draws only the edges of triangles.
    pub wireframe: bool,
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
pub(super) struct Packet<S: Simd> {
    pub words: Ints<S>,
    pub live: Mask<S>,
    pub first_id: i32,
    pub turns: Option<Floats<S>>,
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
    fn from_columns([x, y, depth, _]: [Floats<S>; 4]) -> Self {
        Self { x: x.bitcast(), y: y.bitcast(), depth }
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
    /// Each vertex's snapped x and y, depth and outcode.
    projected: Table,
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

        for (packet, words) in meshlet.triangles.iter().enumerate() {
            let (words, first) = (words.load(simd), (packet * LANES) as i32);
            let mut live = lane_numbers(simd).simd_lt(meshlet.triangle_count as i32 - first);
            if placement.shown != u32::MAX {
                live &=
                    meshlet.sources[packet].load(simd).simd_lt(placement.shown.min(i32::MAX as u32) as i32);
            }
            let mut turns = None;
            if let Some(all) = placement.turns {
                turns = Some(Floats::load_array(
                    simd,
                    meshlet.sources[packet].0.map(|source| all[source as usize]),
                ));
            }
            let packet = Packet { words, live, first_id: first_id + first, turns };
            if !solid {
                lines::prepare(simd, self, tile, placement, &packet, clipped);
                continue;
            }
            let [a, b, c] = corner_rows(words);
            let (a, b, c) = (
                self.projected.lookup(simd, a),
                self.projected.lookup(simd, b),
                self.projected.lookup(simd, c),
            );
            if clipped {
                let codes: [Ints<S>; 3] = [a[3].bitcast(), b[3].bitcast(), c[3].bitcast()];
                live &= (codes[0] & codes[1] & codes[2]).simd_eq(0);
                let crossing = live & ((codes[0] | codes[1] | codes[2]) & 0xff).simd_ne(0);
                for lane in set_bits(crossing.to_bitmask()) {
                    self.push_clipped(simd, tile, placement, &packet, lane);
                }
                live &= !crossing;
            }
            let corners = [Corners::from_columns(a), Corners::from_columns(b), Corners::from_columns(c)];
            self.push(tile, corners, Packet { live, ..packet }, placement.culled, placement.slope_bias);
        }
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
            self.projected.store(packet, [x.bitcast(), y.bitcast(), depth, codes.bitcast()]);
        }
    }

    /// Lists the live ones among sixteen triangles.
    #[inline(always)]
    pub(super) fn push<S: Simd>(
        &mut self,
        tile: &Tile,
        mut corners: [Corners<S>; 3],
        Packet { live, first_id, turns, .. }: Packet<S>,
        culled: Culled,
        slope_bias: f32,
    ) {
        if let Some(turns) = turns {
            (corners[0].depth, corners[1].depth, corners[2].depth) = (turns, turns, turns);
        }
        // Most triangles of a dense mesh have no sample in their box.
        let [a, b, c] = corners;
        let (left, right) = (a.x.min(b.x).min(c.x), a.x.max(b.x).max(c.x));
        let (top, bottom) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
        let columns = samples_between(left, right, tile.size.x, tile);
        let rows = samples_between(top, bottom, tile.size.y, tile);
        let live = live & columns[0].simd_le(columns[1]) & rows[0].simd_le(rows[1]);

        let small = (right - left).max(bottom - top).simd_lt(MAX_SMALL_EXTENT);
        for lane in set_bits((live & !small).to_bitmask()) {
            let corners = [a.lane(lane), b.lane(lane), c.lane(lane)];
            self.large.extend(LargeTriangle::new(corners, first_id + lane as i32, culled, slope_bias));
        }
        self.small.push(tile.samples, corners, live & small, [columns, rows], first_id, culled, slope_bias);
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
        let (word, id) = (packet.words[lane], packet.first_id + lane as i32);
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

/// The first and last column, or row, of the tile's samples between two coordinates, as subpixels
/// at the start of that column.
#[inline(always)]
fn samples_between<S: Simd>(low: Ints<S>, high: Ints<S>, tile_pixels: i32, tile: &Tile) -> [Ints<S>; 2] {
    let pitch = 1 << tile.samples.pitch_bits();
    let (first, last) = ((low + (pitch / 2 - 1)) & -pitch, (high - pitch / 2) & -pitch);
    [first.max(0), last.min((tile_pixels << SUBPIXEL_BITS) - pitch)]
}
