//! Sheen: the fibres of cloth stand up from it, and so shine where it is seen at a grazing angle.

use super::base::cover;
use crate::{
    shade::{
        brdf::{d_charlie, v_charlie},
        fragments::Fragments,
        light::with_brdf_table,
        lookups::Batch,
        material::Sheen,
    },
    simd::*,
};

/// Any smoother, and the lobe would be too narrow for the table of its albedo.
const LEAST_ROUGHNESS: f32 = 0.15;

/// Reads the sheen, dims what lies under it, and adds what it reflects of the environment.
#[simd]
#[inline(never)]
pub fn lay<S: Simd>(simd: S, Sheen { color, roughness }: &Sheen, batch: &mut Batch<S>) {
    for (fragments, color) in batch.with_colors(simd, &color.map, color.factor) {
        fragments.lobes.sheen_color = color.min(1.0);
    }
    for (fragments, roughness) in batch.with_channel(simd, &roughness.map, roughness.factor, 3) {
        fragments.lobes.sheen_roughness = roughness.max(LEAST_ROUGHNESS).min(1.0);
    }
    let table = with_brdf_table(
        simd,
        batch,
        #[inline(always)]
        |fragments| (fragments.point.n_dot_v, fragments.lobes.sheen_roughness),
    );
    // The lobe is broad, so it gathers about the light that the diffuse one does.
    for (fragments, entry) in table {
        let albedo = fragments.lobes.sheen_color * entry.rgb.z;
        cover(fragments, 1.0 - albedo.max_element());
        fragments.radiance.specular += albedo * fragments.radiance.diffuse;
    }
}

/// Its BRDF times N.L.
#[inline(always)]
pub fn lobe<S: Simd>(
    Fragments { point, lobes, .. }: &Fragments<S>,
    half: Vec3x16<S>,
    n_dot_l: Floats<S>,
) -> Vec3x16<S> {
    let alpha = lobes.sheen_roughness * lobes.sheen_roughness;
    let d = d_charlie(point.normal.dot(half).saturate(), alpha);
    lobes.sheen_color * (d * v_charlie(n_dot_l, point.n_dot_v.max(0.02), alpha) * n_dot_l)
}
