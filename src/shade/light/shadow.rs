//! Shadow maps (Williams, 1978): a point is lit if nothing is nearer to the light along its ray.

use super::{
    lighting::{Lighting, ViewLight},
    pcf::{SOFT_TEXELS, pcf_2x2, pcf_8x8},
    pcss::pcss,
};
use crate::{
    shade::fragments::{Fragments, LightSample},
    simd::*,
};

/// Sets each fragment's `visibility` to the share of `light` that no caster blocks, in the packets
/// with a bit in `wanted`.
///
/// A light may have several maps: cascades, or the faces of a cube. A fragment uses the first that it falls in.
#[inline(always)]
pub fn look_up_shadows<S: Simd>(
    simd: S,
    lighting: &Lighting,
    light: &ViewLight,
    wanted: u64,
    fragments: &mut [Fragments<S>],
) {
    match light.soft {
        true => look_up::<S, true>(simd, lighting, light, wanted, fragments),
        false => look_up::<S, false>(simd, lighting, light, wanted, fragments),
    }
}

#[simd]
#[inline(never)]
fn look_up<S: Simd, const SOFT: bool>(
    simd: S,
    lighting: &Lighting,
    light: &ViewLight,
    wanted: u64,
    fragments: &mut [Fragments<S>],
) {
    let views = &lighting.shadows[light.shadows.clone()];
    let maps = &lighting.maps[light.shadows.clone()];
    let before = if SOFT { SOFT_TEXELS as i32 / 2 } else { 0 };
    let first = before as f32;
    // The lanes of each packet that have yet to fall in a map, and the packets that have any.
    let mut pending = [u16::MAX; BATCH_PACKETS];
    let mut unplaced = wanted & ((1 << fragments.len()) - 1);
    for fragments in fragments.iter_mut() {
        fragments.light.visibility = floats(simd, 1.0);
    }
    for (view, map) in views.iter().zip(maps) {
        let last = map.size.as_vec2() - 1.0 - first;
        let mut within = [0; BATCH_PACKETS];
        let mut hits = 0;
        for packet in packets(unplaced) {
            let at = view.project(fragments[packet].point.position);
            fragments[packet].light.shadow_coordinates = at;
            let inside = at.x.min(at.y).simd_ge(first) & at.x.simd_lt(last.x) & at.y.simd_lt(last.y);
            within[packet] = inside.to_bitmask() as u16 & pending[packet];
            pending[packet] &= !within[packet];
            hits |= u64::from(within[packet] != 0) << packet;
            unplaced &= !(u64::from(pending[packet] == 0) << packet);
        }

        // The texels of the whole batch are asked for before any is needed.
        for packet in packets(hits) {
            let LightSample { shadow_coordinates: Vec3x16 { x, y, .. }, shadow_texels: texels, .. } =
                &mut fragments[packet].light;
            let (column, row): (Ints<S>, Ints<S>) = (x.to_int(), y.to_int());
            let start = (row - before) * map.stride as i32 + column - before;
            // Starts are clamped so that the filter's last read, this far on, stays in the map.
            *texels = Starts::new(&map.depths()[if SOFT { 7 * map.stride + 4 } else { map.stride }..], start);
            (*x, *y) = (*x - column.to_float::<Floats<S>>(), *y - row.to_float::<Floats<S>>());
        }
        for packet in packets(hits) {
            fragments[packet].light.shadow_texels.prefetch(map.rows());
        }
        for packet in packets(hits) {
            let position = fragments[packet].point.position;
            let LightSample {
                shadow_coordinates: Vec3x16 { x, y, z },
                shadow_texels: texels,
                visibility,
                ..
            } = &mut fragments[packet].light;
            let mut share = if SOFT {
                pcf_8x8(map, texels, *x, *y, z.max(0.0))
            } else {
                pcf_2x2(map, texels, *x, *y, z.max(0.0))
            };
            if let Some(turn) = lighting.penumbra.filter(|_| !SOFT) {
                share = pcss(simd, map, view, turn, view.project(position), share);
            }
            *visibility = Mask::from_bitmask(simd, within[packet].into()).select(share, *visibility);
        }
    }
}
