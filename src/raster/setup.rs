//! Triangle setup: from a meshlet to triangles on the sample grid. Transform, clip, cull, and sort by size.

use glam::{IVec2, Vec4};

use super::{
    clip::{Outcoded, outcodes},
    depth_test::DepthTest,
    grid::Tile,
    large::{LargeTriangle, Overlap},
    lines,
    packet::Packet,
    project::{ScreenVertices, project},
    small::{SmallTriangles, Snapped},
    state::{CullMode, RasterState},
};
use crate::{
    geometry::{MAX_TRIANGLES, Meshlet, ScreenProjection, Topology},
    simd::*,
};

/// The triangles of one meshlet that may cover a sample of one tile.
#[derive(Default)]
pub struct Setup {
    /// Each vertex's x, y, z and w, for clipping and for lines.
    unprojected: Table,
    /// Each vertex as [`Snapped`] has it, and its outcode.
    projected: Table,
    /// Each vertex's whole x and y, for large triangles.
    positions: [[IntLanes; 4]; 2],
    /// The corners of each packet of triangles.
    rows: [[RowList; 3]; MAX_TRIANGLES / LANES],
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
        state: &RasterState,
        meshlet: &Meshlet,
        first_id: i32,
        clipped: bool,
    ) {
        self.small.clear();
        self.large.clear();
        let solid = state.topology == Topology::Triangles && !state.wireframe;
        self.transform(simd, tile, state, meshlet, clipped || !solid);
        for (rows, words) in self.rows.iter_mut().zip(meshlet.triangles) {
            *rows = RowList::of_bytes(words.load(simd));
        }
        if solid && !clipped && state.shown == u32::MAX && state.paint_order.is_none() {
            for number in 0..meshlet.triangles.len() {
                self.push_solid(simd, tile, state, Packet::new(simd, meshlet, number, first_id));
            }
        } else {
            self.push_unusual(simd, tile, state, meshlet, first_id, clipped);
        }
        self.small.list(simd, tile.samples, if solid { state.slope_bias } else { 0.0 });
    }

    /// The loop of [`Setup::prepare`] with every option.
    #[simd]
    #[inline(never)]
    fn push_unusual<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        state: &RasterState,
        meshlet: &Meshlet,
        first_id: i32,
        clipped: bool,
    ) {
        for (number, sources) in meshlet.sources.iter().enumerate() {
            let mut packet = Packet::new(simd, meshlet, number, first_id);
            if state.shown != u32::MAX {
                packet.live &= sources.load(simd).simd_lt(state.shown.min(i32::MAX as u32) as i32);
            }
            if let Some(all) = state.paint_order {
                packet.paint_order =
                    Some(Floats::load_array(simd, sources.0.map(|source| all[source as usize])));
            }
            if state.topology != Topology::Triangles || state.wireframe {
                self.push_lines(simd, tile, state, &packet, clipped);
                continue;
            }
            if clipped {
                let mut all = ints(simd, -1);
                let mut any = ints(simd, 0);
                for rows in &self.rows[number] {
                    let codes: Ints<S> = self.projected.lookup(simd, Rows::Listed(rows))[3].bitcast();
                    all &= codes;
                    any |= codes;
                }
                packet.live &= all.simd_eq(0);
                let crossing = packet.live & (any & 0xff).simd_ne(0);
                for lane in set_bits(crossing.to_bitmask()) {
                    self.push_clipped(simd, tile, state, &packet, lane);
                }
                packet.live &= !crossing;
            }
            self.push_solid(simd, tile, state, packet);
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

    /// Gives `test` each cell that a listed triangle may cover.
    #[inline(always)]
    pub fn fill<S: Simd, K: DepthTest<S>>(&self, simd: S, tile: &Tile, test: K) -> K {
        let mut test = self.small.fill(simd, tile.samples, test);
        for triangle in &self.large {
            test = triangle.fill(simd, tile, test);
        }
        test
    }

    #[inline(always)]
    fn transform<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        state: &RasterState,
        meshlet: &Meshlet,
        keep_unprojected: bool,
    ) {
        let rows = state.screen_from_model.transpose();
        for (packet, positions) in meshlet.positions.iter().enumerate() {
            let at = Vec3x16::load(simd, positions);
            let points = [
                at.dot_homogeneous(rows.x_axis),
                at.dot_homogeneous(rows.y_axis),
                at.dot_homogeneous(rows.z_axis),
                at.dot_homogeneous(rows.w_axis),
            ];
            let mut codes = ints(simd, 0);
            if keep_unprojected {
                // The low byte says what to clip at. The tile's sides only serve to reject.
                let sides = ScreenProjection::side_planes(
                    tile.origin.as_vec2() - 1.0,
                    (tile.origin + tile.size).as_vec2() + 1.0,
                );
                codes = outcodes(&state.clipper.planes, points) | outcodes(&sides, points) << 8;
                self.unprojected.store(packet, points);
            }
            let ScreenVertices { x, y, depth } = ScreenVertices::project(points, tile);
            let Snapped { position, sample, .. } = Snapped::new(x, y, depth, tile.samples);
            self.projected.store(packet, [position.0.bitcast(), sample.0.bitcast(), depth, codes.bitcast()]);
            self.positions[0][packet % 4] = x.into();
            self.positions[1][packet % 4] = y.into();
        }
    }

    /// Takes the live ones among sixteen of the meshlet's own triangles.
    #[inline(always)]
    fn push_solid<S: Simd>(&mut self, simd: S, tile: &Tile, state: &RasterState, packet: Packet<S>) {
        let [a, b, c] = &self.rows[packet.number];
        let corners =
            [self.snapped(simd, a, &packet), self.snapped(simd, b, &packet), self.snapped(simd, c, &packet)];
        for lane in set_bits(self.small.push(tile, corners, packet.live, packet.first_id, state.cull_mode)) {
            let id = packet.first_id + lane as i32;
            let rank = packet.paint_order.map(|paint_order| paint_order[lane]);
            self.push_large(simd, state, packet.words.0[lane], id, rank);
        }
    }

    #[inline(always)]
    fn snapped<S: Simd>(&self, simd: S, rows: &RowList, packet: &Packet<S>) -> Snapped<S> {
        let [position, sample, depth, _] = self.projected.lookup(simd, Rows::Listed(rows));
        Snapped {
            position: Pairs(position.bitcast()),
            sample: Pairs(sample.bitcast()),
            depth: packet.paint_order.unwrap_or(depth),
        }
    }

    #[cold]
    #[inline(never)]
    fn push_large<S: Simd>(&mut self, simd: S, state: &RasterState, word: i32, id: i32, rank: Option<f32>) {
        let [a, b, c, _] = word.to_le_bytes().map(usize::from);
        let corners = [a, b, c].map(|row| {
            let position = self.positions.each_ref().map(|axis| axis[row / LANES].0[row % LANES]);
            (IVec2::from(position), rank.unwrap_or(self.projected.row(simd, row)[2]))
        });
        self.large.extend(LargeTriangle::new(corners, id, state.cull_mode, state.slope_bias));
    }

    /// Takes the strokes of sixteen triangles, lines or points.
    #[simd]
    #[inline(never)]
    fn push_lines<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        state: &RasterState,
        packet: &Packet<S>,
        clipped: bool,
    ) {
        let [a, b, c] = &self.rows[packet.number];
        let table = &self.unprojected;
        let points = [
            table.lookup(simd, Rows::Listed(a)),
            table.lookup(simd, Rows::Listed(b)),
            table.lookup(simd, Rows::Listed(c)),
        ];
        lines::widen(
            simd,
            tile,
            state,
            packet,
            points,
            clipped,
            #[inline(always)]
            |corners, live| self.push_strokes(tile, corners, Packet { live, ..*packet }),
        );
    }

    /// Takes the live ones among sixteen triangles of strokes.
    #[inline(always)]
    fn push_strokes<S: Simd>(&mut self, tile: &Tile, mut corners: [ScreenVertices<S>; 3], packet: Packet<S>) {
        if let Some(paint_order) = packet.paint_order {
            corners[0].depth = paint_order;
            corners[1].depth = paint_order;
            corners[2].depth = paint_order;
        }
        let [a, b, c] = corners;
        let snapped = [a.snapped(tile), b.snapped(tile), c.snapped(tile)];
        for lane in set_bits(self.small.push(tile, snapped, packet.live, packet.first_id, CullMode::None)) {
            let corners = [a.lane(lane), b.lane(lane), c.lane(lane)];
            self.large.extend(LargeTriangle::new(
                corners,
                packet.first_id + lane as i32,
                CullMode::None,
                0.0,
            ));
        }
    }

    #[cold]
    fn push_clipped<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        state: &RasterState,
        packet: &Packet<S>,
        lane: usize,
    ) {
        let word = packet.words.0[lane];
        let id = packet.first_id + lane as i32;
        let [polygon, scratch] = &mut self.polygon;
        polygon.clear();
        polygon.extend(word.to_le_bytes()[..3].iter().map(|&row| {
            let point = Vec4::from(self.unprojected.row(simd, row.into()));
            (point.as_dvec4(), self.projected.row(simd, row.into())[3].to_bits())
        }));
        if !polygon.iter().all(|(point, _)| point.is_finite()) {
            return;
        }
        state.clipper.clip(polygon, scratch);
        let corner = |k: usize| {
            let (point, depth) = project(polygon[k].0.as_vec4(), tile, state.clipper);
            (point, packet.paint_order.map_or(depth, |paint_order| paint_order[lane]))
        };
        for k in 2..polygon.len() {
            let corners = [corner(0), corner(k - 1), corner(k)];
            self.large.extend(LargeTriangle::new(corners, id, state.cull_mode, state.slope_bias));
        }
    }
}
