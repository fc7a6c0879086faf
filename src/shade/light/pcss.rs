//! Percentage-closer soft shadows, or PCSS (Fernando, 2005).
//!
//! A real light has a size, so a shadow is sharp where its caster touches the ground, and blurs with
//! the gap between them. A search finds that gap, which then sets the radius of a PCF kernel.

use std::sync::LazyLock;

use glam::Vec2;

use super::{
    pcf::pcf_2x2,
    shadow_map::{ShadowMap, ShadowView},
};
use crate::simd::*;

/// The greatest radius of a penumbra, in texels.
pub const PENUMBRA_TEXELS: f32 = 24.0;
/// The tangent of every light's angular radius, 2.5 degrees.
const LIGHT_RADIUS: f32 = 0.0437;

/// Vogel's spiral, which covers the unit disk evenly.
static DISK: LazyLock<[Vec2; 24]> = LazyLock::new(|| {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    std::array::from_fn(|k| Vec2::from_angle(k as f32 * GOLDEN_ANGLE) * ((k as f32 + 0.5) / 24.0).sqrt())
});

/// The share of the light that reaches the places and depths `at`, given the `sharp` shadow there.
#[simd]
#[inline(never)]
pub fn pcss<S: Simd>(
    simd: S,
    map: &ShadowMap,
    view: &ShadowView,
    turn: Vec2,
    at: Vec3x16<S>,
    sharp: Floats<S>,
) -> Floats<S> {
    let zero = floats(simd, 0.0);
    let one = floats(simd, 1.0);
    let depth = at.z.max(1e-20);
    // The texels of penumbra for each step of depth between a caster and the fragment.
    let spread = (if view.perspective { one / depth } else { one }) * (view.texels_per_depth * LIGHT_RADIUS);
    let disk = &*DISK;

    // A texel matters only if its penumbra reaches the fragment, which also keeps a surface from
    // shadowing itself. Most penumbras are narrow, so the search is densest in its middle.
    let mut radii = zero;
    let mut blockers = zero;
    for &tap in disk {
        let offset = turn.rotate(tap) * (tap.length_squared() * tap.length() * PENUMBRA_TEXELS);
        let (texels, ..) = locate(map, at.x + (offset.x + 0.5), at.y + (offset.y + 0.5));
        let radius = (gather_at(simd, map.rows()[0], &texels)[0] - depth) * spread;
        let blocks = radius.simd_gt(0.7 * offset.length());
        radii += blocks.select(radius.min(PENUMBRA_TEXELS), zero);
        blockers += blocks.select(one, zero);
    }
    let is_blocked = blockers.simd_gt(0.0);
    if !is_blocked.any_true() {
        return sharp;
    }

    let radius = radii / blockers.max(1.0);
    let mut lit = zero;
    for &tap in disk {
        let offset = turn.rotate(tap);
        let (texels, right, down) = locate(map, at.x + radius * offset.x, at.y + radius * offset.y);
        let bias = radius / spread * (0.25 * tap.length());
        lit += pcf_2x2(map, &texels, right, down, depth + bias);
    }
    is_blocked.select(lit / disk.len() as f32, sharp)
}

/// The first of the four texels around a place, and how far right and down of its centre that is.
#[inline(always)]
fn locate<S: Simd>(map: &ShadowMap, x: Floats<S>, y: Floats<S>) -> (Starts, Floats<S>, Floats<S>) {
    let last = map.size.as_vec2() - 2.0;
    let (x, y) = (x.max(0.0).min(last.x), y.max(0.0).min(last.y));
    let (column, row): (Ints<S>, Ints<S>) = (x.to_int(), y.to_int());
    let texels = Starts::new(map.rows()[0], row * map.stride as i32 + column);
    (texels, x - column.to_float::<Floats<S>>(), y - row.to_float::<Floats<S>>())
}
