//! Wireframes, lines and points, each drawn as a parallelogram of two triangles.
//!
//! A segment is widened along the axis on which it moves least. At a width of one pixel that covers
//! one pixel in each column or row, as Bresenham's algorithm does.

use super::{
    clip::distance,
    grid::{SUBPIXEL_BITS, Tile},
    packet::Packet,
    project::ScreenVertices,
    state::{CullMode, RasterState},
};
use crate::{
    geometry::{INNER_EDGES, REPEATED_EDGES, Topology},
    simd::*,
};

type Points<S> = [Floats<S>; 4];

/// Gives `push` the triangles of the strokes of one packet, whose corners are `points` in screen space.
#[inline(always)]
pub fn widen<S: Simd>(
    simd: S,
    tile: &Tile,
    state: &RasterState,
    packet: &Packet<S>,
    points: [Points<S>; 3],
    clipped: bool,
    mut push: impl FnMut([ScreenVertices<S>; 3], Mask<S>),
) {
    let words = packet.words.load(simd);
    let mut live = packet.live;
    let triangles = state.topology == Topology::Triangles;
    if triangles && state.cull_mode != CullMode::None {
        let area = signed_area(points);
        live &= state.cull_mode.keeps(area.simd_lt(0.0), area.simd_gt(0.0));
    }

    let half_width = (state.line_width * (1 << (SUBPIXEL_BITS - 1)) as f32) as i32;
    // An edge that two triangles share is drawn once, if both are sure to be drawn alike.
    let once =
        triangles && state.cull_mode == CullMode::None && !state.blended && packet.paint_order.is_none();
    let skipped = 1 << INNER_EDGES | i32::from(once) << REPEATED_EDGES;
    for edge in 0..if triangles { 3 } else { 1 } {
        let mut live = live & (words & skipped << edge).simd_eq(0);
        let mut ends = [points[edge], points[(edge + 1) % 3]];
        if clipped {
            live &= clip(state, &mut ends);
        }
        if !live.any_true() {
            continue;
        }
        let (mut from, mut to) =
            (ScreenVertices::project(ends[0], tile), ScreenVertices::project(ends[1], tile));
        if clipped {
            live &= in_range(from) & in_range(to);
        }
        if state.topology == Topology::Points {
            from.x -= half_width;
            to.x += half_width;
        }
        let steep = (to.y - from.y).abs().simd_gt((to.x - from.x).abs());
        let across = steep.select(ints(simd, half_width), ints(simd, 0));
        let down = half_width - across;
        let from_low = shifted(from, -across, -down);
        let from_high = shifted(from, across, down);
        let to_low = shifted(to, -across, -down);
        let to_high = shifted(to, across, down);
        for &half in &[[from_low, from_high, to_high], [from_low, to_high, to_low]] {
            push(half, live);
        }
    }
}

#[inline(always)]
fn shifted<S: Simd>(corners: ScreenVertices<S>, x: Ints<S>, y: Ints<S>) -> ScreenVertices<S> {
    ScreenVertices { x: corners.x + x, y: corners.y + y, ..corners }
}

/// Rounding can throw the clipped end of an absurdly long segment anywhere.
#[inline(always)]
fn in_range<S: Simd>(corners: ScreenVertices<S>) -> Mask<S> {
    const LIMIT: i32 = (super::GUARD_BAND as i32 + 8192 + 64) << SUBPIXEL_BITS;
    corners.x.min(corners.y).simd_gt(-LIMIT)
        & corners.x.max(corners.y).simd_lt(LIMIT)
        & corners.depth.is_finite()
}

/// A multiple of the area on the screen that keeps its sign behind the eye (Olano and Greer, 1997).
#[inline(always)]
fn signed_area<S: Simd>([a, b, c]: [Points<S>; 3]) -> Floats<S> {
    let a = Vec3x16::new(a[0], a[1], a[3]);
    let b = Vec3x16::new(b[0], b[1], b[3]);
    let c = Vec3x16::new(c[0], c[1], c[3]);
    a.dot((b - a).cross(c - a))
}

/// Shortens segments to the part inside the clipper's planes, and returns those that have one.
#[inline(always)]
fn clip<S: Simd>(state: &RasterState, [from, to]: &mut [Points<S>; 2]) -> Mask<S> {
    let mut live = Mask::splat(from[0].simd, true);
    for &plane in &state.clipper.planes {
        let from_distance = distance(plane, *from);
        let to_distance = distance(plane, *to);
        let keep_from = from_distance.simd_ge(0.0);
        let keep_to = to_distance.simd_ge(0.0);
        live &= keep_from | keep_to;
        // Measuring from the inner end keeps the precision there.
        let share = keep_from.select(from_distance, to_distance) / (from_distance - to_distance).abs();
        for (from, to) in from.iter_mut().zip(to.iter_mut()) {
            let cut = keep_from.select(*from, *to).lerp(keep_from.select(*to, *from), share);
            (*from, *to) = (keep_from.select(*from, cut), keep_to.select(*to, cut));
        }
    }
    live
}
