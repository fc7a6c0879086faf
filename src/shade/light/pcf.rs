//! Shadow filtering: percentage-closer filtering, or PCF (Reeves, Salesin and Cook, 1987).
//!
//! Averaging a shadow map's depths would mean nothing. So each nearby texel is compared with the
//! fragment's depth first, and the answers are averaged. `right` and `down` are the fragment's place
//! between four texel centres, from 0 to 1.

use super::shadow_map::ShadowMap;
use crate::simd::{Starts, gather_at, *};

/// About how many texels wide a soft edge is.
pub const SOFT_TEXELS: f32 = 6.0;

/// Compares `depth` with the four nearest texels, and blends the answers (Reeves et al., 1987).
#[inline(always)]
pub fn pcf_2x2<S: Simd>(
    map: &ShadowMap,
    texels: &Starts,
    right: Floats<S>,
    down: Floats<S>,
    depth: Floats<S>,
) -> Floats<S> {
    let zero = floats(depth.simd, 0.0);
    let mut rows = [zero; 2];
    for (lit, depths) in rows.iter_mut().zip(map.rows()) {
        let [a, b, ..] = gather_at(depth.simd, depths, texels);
        *lit = depth.simd_ge(a).select(1.0 - right, zero) + depth.simd_ge(b).select(right, zero);
    }
    rows[0].lerp(rows[1], down)
}

/// The same over 8 x 8 texels, whose weights fall to 0 at a distance of four.
#[inline(always)]
pub fn pcf_8x8<S: Simd>(
    map: &ShadowMap,
    texels: &Starts,
    right: Floats<S>,
    down: Floats<S>,
    depth: Floats<S>,
) -> Floats<S> {
    let depths = map.depths();
    let zero = floats(depth.simd, 0.0);
    let mut sum = zero;
    for line in 0..8 {
        let mut lit = zero;
        for half in [0, 4] {
            let row = &depths[line as usize * map.stride + half as usize..];
            for (&texel, k) in gather_at(depth.simd, row, texels).iter().zip(half..) {
                lit += depth.simd_ge(texel).select(4.0 - (right + (3 - k) as f32).abs(), zero);
            }
        }
        sum += lit * (4.0 - (down + (3 - line) as f32).abs());
    }
    sum * (1.0 / 256.0)
}
