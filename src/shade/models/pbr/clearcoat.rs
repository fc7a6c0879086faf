//! Clearcoat: a second GGX lobe, of clear varnish, over everything else.

use super::base::{LEAST_ROUGHNESS, cover};
use crate::{
    shade::{
        brdf::{d_ggx, schlick_weight, v_smith_ggx},
        fragments::Fragments,
        light::{Lighting, dominant_lobe, sample_rough_environment, with_brdf_table},
        lookups::Batch,
        material::{Clearcoat, Surface, normal_map},
    },
    simd::*,
};

/// The varnish's reflectance head-on.
const F0: f32 = 0.04;

#[simd]
#[inline(never)]
pub fn orient<S: Simd>(simd: S, surface: &Surface, clearcoat: &Clearcoat, batch: &mut Batch<S>) {
    if let Some((map, strength)) = &clearcoat.normal_map {
        return normal_map(simd, surface, map, *strength, true, batch);
    }
    for Fragments { point, lobes, .. } in batch.fragments.iter_mut() {
        lobes.clearcoat_normal = point.normal;
    }
}

/// Reads the coat, dims what lies under it, and adds what it reflects of the environment.
#[simd]
#[inline(never)]
pub fn lay<S: Simd>(
    simd: S,
    clearcoat: &Clearcoat,
    lighting: &Lighting,
    has_sheen: bool,
    batch: &mut Batch<S>,
) {
    let Clearcoat { weight, roughness, .. } = clearcoat;
    for (fragments, weight) in batch.with_channel(simd, &weight.map, weight.factor, 0) {
        fragments.lobes.clearcoat = weight.saturate();
    }
    for (fragments, roughness) in batch.with_channel(simd, &roughness.map, roughness.factor, 1) {
        fragments.lobes.clearcoat_roughness = roughness.max(LEAST_ROUGHNESS).min(1.0);
    }
    let table = with_brdf_table(
        simd,
        batch,
        #[inline(always)]
        |Fragments { point, lobes, .. }| {
            (lobes.clearcoat_normal.dot(point.to_eye), lobes.clearcoat_roughness)
        },
    );
    for (fragments, entry) in table {
        let albedo = fragments.lobes.clearcoat * (entry.rgb.x * F0 + entry.rgb.y);
        cover(fragments, 1.0 - albedo);
        if has_sheen {
            fragments.lobes.sheen_color = fragments.lobes.sheen_color * (1.0 - albedo);
        }
        fragments.lobes.held = albedo;
    }
    sample_rough_environment(
        simd,
        lighting,
        batch,
        #[inline(always)]
        |Fragments { point, lobes, .. }| {
            let alpha = lobes.clearcoat_roughness * lobes.clearcoat_roughness;
            dominant_lobe(lobes.clearcoat_normal, point.to_eye, alpha)
        },
    );
    for (Fragments { lobes, radiance, .. }, incoming) in batch.fragments.iter_mut().zip(&batch.lookups.texels)
    {
        radiance.specular += incoming.rgb * lobes.held;
    }
}

/// Its BRDF times N.L.
#[inline(always)]
pub fn lobe<S: Simd>(
    Fragments { point, lobes, .. }: &Fragments<S>,
    to_light: Vec3x16<S>,
    half: Vec3x16<S>,
) -> Floats<S> {
    let normal = lobes.clearcoat_normal;
    let alpha = lobes.clearcoat_roughness * lobes.clearcoat_roughness;
    let n_dot_l = normal.dot(to_light).max(0.0);
    let d = d_ggx(normal.dot(half).saturate(), alpha);
    let v = v_smith_ggx(n_dot_l, normal.dot(point.to_eye).max(1e-4), alpha);
    let f = schlick_weight(point.to_eye.dot(half).saturate()) * (1.0 - F0) + F0;
    // Light from behind the base reaches no lobe, so that skipping whole packets changes no lane.
    point
        .normal
        .dot(to_light)
        .simd_gt(1e-3)
        .select(lobes.clearcoat * d * v * f * n_dot_l, floats(d.simd, 0.0))
}
