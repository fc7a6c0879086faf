//! Ambient occlusion, from shadow maps: how much of the sky and the ambient light reaches a point.
//!
//! The sky is sampled by a few dozen directional lights with shadows. Lighting by those alone would be
//! noisy. So only the ratio of their shadowed to their unshadowed light is taken, and multiplies the
//! smooth result (Heitz, Hill and McGuire, 2018). An open surface then has a ratio of exactly 1.

use glam::Vec3;

use super::{
    lighting::{Lighting, Origin},
    shadow::look_up_shadows,
};
use crate::{
    shade::{
        fragments::{Fragments, LightSample},
        material::Surface,
    },
    simd::{packets, *},
};

/// Sets each fragment's `openness` to that ratio.
#[simd]
#[inline(never)]
pub fn find_openness<S: Simd>(simd: S, lighting: &Lighting, fragments: &mut [Fragments<S>]) {
    // Starting both sums above zero leaves open a surface that no sample faces.
    let mut sums = [[floats(simd, 1e-6); 2]; BATCH_PACKETS];
    // Each sample is one direction. It is their sum that is soft.
    let lighting = &Lighting { penumbra: None, ..*lighting };
    for sample in lighting.sky_samples {
        let Origin::Direction(direction) = sample.origin else { continue };
        let to_light = Vec3x16::splat(simd, direction);
        let mut facing = 0;
        for (packet, Fragments { point, light, .. }) in fragments.iter_mut().enumerate() {
            light.unnormalized_n_dot_l = point.normal.dot(to_light).max(0.0) * sample.power.x;
            facing |= u64::from(light.unnormalized_n_dot_l.simd_gt(0.0).any_true()) << packet;
        }
        look_up_shadows(simd, lighting, sample, facing, fragments);
        for packet in packets(facing) {
            let LightSample { unnormalized_n_dot_l: weight, visibility, .. } = fragments[packet].light;
            sums[packet][0] += weight * visibility;
            sums[packet][1] += weight;
        }
    }
    for (fragments, &[shadowed, unshadowed]) in fragments.iter_mut().zip(&sums) {
        fragments.point.openness = shadowed / unshadowed;
    }
}

/// Takes from the diffuse radiance the ambient light that does not arrive.
#[simd]
#[inline(never)]
pub fn occlude_ambient<S: Simd>(
    simd: S,
    surface: &Surface,
    lighting: &Lighting,
    fragments: &mut [Fragments<S>],
) {
    for Fragments { point, material, radiance, .. } in fragments {
        let albedo = if surface.has_plain_color() {
            Vec3x16::splat(simd, surface.material.color)
        } else {
            material.base.rgb
        };
        radiance.diffuse += (with_bounces(point.openness, albedo) - Vec3::ONE) * lighting.ambient;
    }
}

/// Openness, raised by the light that bounces between neighbours of this albedo (Jimenez et al., 2016).
#[inline(always)]
pub fn with_bounces<S: Simd>(openness: Floats<S>, albedo: Vec3x16<S>) -> Vec3x16<S> {
    #[inline(always)]
    fn channel<S: Simd>(open: Floats<S>, albedo: Floats<S>) -> Floats<S> {
        let cubic = ((albedo * 2.0404 - 0.3324) * open + (0.6417 - albedo * 4.7951)) * open
            + (albedo * 2.7552 + 0.6903);
        (cubic * open).max(open).min(1.0)
    }
    Vec3x16::new(channel(openness, albedo.x), channel(openness, albedo.y), channel(openness, albedo.z))
}

/// The share of a GGX lobe that is open, estimated from that of the whole hemisphere (Lagarde and
/// de Rousiers, 2014).
#[inline(always)]
pub fn specular_occlusion<S: Simd>(openness: Floats<S>, n_dot_v: Floats<S>, alpha: Floats<S>) -> Floats<S> {
    let power = (alpha * -16.0 - 1.0).exp2();
    (((n_dot_v.max(1e-4) + openness).log2() * power).exp2() - 1.0 + openness).saturate()
}
