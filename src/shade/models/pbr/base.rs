//! The base of the material: a GGX specular lobe over a Lambert one, which metal lacks.

use glam::Vec3;

use super::anisotropy;
use crate::{
    shade::{
        brdf::{d_ggx, f_schlick, v_smith_ggx},
        fragments::Fragments,
        light::{Lighting, dominant_lobe, gather_irradiance, sample_rough_environment, with_brdf_table},
        lookups::Batch,
        material::{Effects, Mapped, Material, Specular},
    },
    simd::*,
    texture::Colors,
};

/// Any smoother, and a highlight would fall between the pixels.
pub const LEAST_ROUGHNESS: f32 = 0.045;
/// That of glass and most plastics. It reflects 4% head-on.
pub const USUAL_IOR: f32 = 1.5;

/// Sets the metalness, the roughness, and the reflectances of the dielectric and of the metal.
#[simd]
#[inline(never)]
pub fn sample<S: Simd>(simd: S, material: &Material, effects: &Effects, batch: &mut Batch<S>) {
    let ior = effects.lobes.ior.unwrap_or(USUAL_IOR);
    let amplitude = (ior - 1.0) / (ior + 1.0);
    let f0 = Vec3::splat(amplitude * amplitude);
    let factors = Vec3::new(0.0, material.roughness, material.metallic);
    for (Fragments { material, lobes, .. }, values) in
        batch.with_colors(simd, &effects.metallic_roughness_map, factors)
    {
        material.metallic = values.z.saturate();
        material.roughness = values.y.max(LEAST_ROUGHNESS).min(1.0);
        material.f0 = Vec3x16::splat(simd, f0);
        material.f90 = floats(simd, 1.0);
        lobes.metal_f0 = material.base.rgb;
    }
    if let Some(Mapped { factor, map }) = &effects.lobes.glossiness {
        for (fragments, glossiness) in batch.with_channel(simd, map, *factor, 3) {
            fragments.material.roughness = (1.0 - glossiness).max(LEAST_ROUGHNESS).min(1.0);
        }
    }
    if let Some(Specular { weight, color }) = &effects.lobes.specular {
        for (fragments, f0) in batch.with_colors(simd, &color.map, color.factor * f0) {
            fragments.material.f0 = f0.min(1.0);
        }
        for (Fragments { material, .. }, weight) in batch.with_channel(simd, &weight.map, weight.factor, 3) {
            material.f0 = material.f0 * weight;
            material.f90 = weight;
        }
    }
}

/// Finds how much of the light the specular lobe reflects, and leaves the rest to the diffuse one.
#[simd]
#[inline(never)]
pub fn share_energy<S: Simd>(simd: S, single_scattering: bool, batch: &mut Batch<S>) {
    let table = with_brdf_table(
        simd,
        batch,
        #[inline(always)]
        |fragments| (fragments.point.n_dot_v, fragments.material.roughness),
    );
    for (Fragments { material, lobes, .. }, Colors { rgb: entry, .. }) in table {
        // GGX loses the light that bounces between facets. This much is put back (Turquin, 2019).
        let lost = if single_scattering { floats(simd, 0.0) } else { 1.0 / (entry.x + entry.y) - 1.0 };
        let dielectric_scale = material.f0 * lost + Vec3::ONE;
        let metal_scale = lobes.metal_f0 * lost + Vec3::ONE;
        let dielectric = (material.f0 * entry.x + Vec3x16::grey(material.f90 * entry.y)) * dielectric_scale;
        let metal = (lobes.metal_f0 * entry.x + Vec3x16::grey(entry.y)) * metal_scale;
        material.diffuse_share = (1.0 - material.metallic) * (1.0 - dielectric.max_element()).max(0.0);
        material.specular_albedo = dielectric.lerp(metal, material.metallic);
        material.specular_scale = dielectric_scale.lerp(metal_scale, material.metallic);
        material.f0 = material.f0.lerp(lobes.metal_f0, material.metallic);
        material.f90 = material.f90.lerp(floats(simd, 1.0), material.metallic);
    }
}

/// Image-based lighting: starts the radiance with the ambient light and the sky's.
#[simd]
#[inline(never)]
pub fn reflect_environment<S: Simd>(
    simd: S,
    lighting: &Lighting,
    is_anisotropic: bool,
    batch: &mut Batch<S>,
) {
    if is_anisotropic {
        anisotropy::sample_environment(simd, lighting, batch);
    } else {
        sample_rough_environment(
            simd,
            lighting,
            batch,
            #[inline(always)]
            |Fragments { point, material, .. }| {
                dominant_lobe(point.normal, point.to_eye, material.roughness * material.roughness)
            },
        );
    }
    for (Fragments { material, radiance, .. }, incoming) in
        batch.fragments.iter_mut().zip(&batch.lookups.texels)
    {
        radiance.specular = material.specular_albedo * incoming.rgb;
    }
    gather_irradiance(simd, lighting, batch);
}

/// Lets only this share of the light through a layer above the base.
#[inline(always)]
pub fn cover<S: Simd>(Fragments { material, radiance, .. }: &mut Fragments<S>, share: Floats<S>) {
    material.diffuse_share *= share;
    material.specular_scale = material.specular_scale * share;
    radiance.specular = radiance.specular * share;
}

/// The specular BRDF times N.L.
#[inline(always)]
pub fn specular_lobe<S: Simd>(
    fragments: &Fragments<S>,
    to_light: Vec3x16<S>,
    half: Vec3x16<S>,
    n_dot_l: Floats<S>,
    is_anisotropic: bool,
) -> Vec3x16<S> {
    let Fragments { point, material, .. } = fragments;
    let alpha = material.roughness * material.roughness;
    let dv = match is_anisotropic {
        true => anisotropy::dv(fragments, to_light, half),
        false => {
            d_ggx(point.normal.dot(half).saturate(), alpha)
                * v_smith_ggx(n_dot_l, point.n_dot_v.max(1e-4), alpha)
        }
    };
    f_schlick(material.f0, material.f90, point.to_eye.dot(half).saturate())
        * material.specular_scale
        * (dv * n_dot_l)
}
