//! Physically based shading by glTF's metallic-roughness model: a GGX specular lobe over a Lambert
//! base, which metal lacks. `brdf.rs` has the terms.

use glam::Vec3;

use crate::{
    shade::{
        brdf::{d_ggx, environment_brdf, f_schlick, v_smith_ggx},
        fragments::{Fragments, MaterialSample},
        light::{Incident, Lighting, Reflector, add_lights, sky_coordinates},
        lookups::Batch,
        material::{Material, Surface},
    },
    simd::*,
};

/// Any smoother, and a highlight would fall between the pixels.
const LEAST_ROUGHNESS: f32 = 0.045;

/// Sets the diffuse and the specular radiance from the environment and every punctual light.
#[inline(always)]
pub fn shade_pbr<S: Simd>(
    simd: S,
    surface: &Surface,
    lighting: &Lighting,
    is_unshadowed: bool,
    batch: &mut Batch<S>,
) {
    sample_material(simd, surface.material, batch);
    light_by_environment(simd, surface.material, lighting, batch);
    add_lights(simd, &mut MetallicRoughness, lighting, is_unshadowed, batch);
}

/// F0, the reflectance head-on: 4% for a dielectric, and the base colour for metal.
#[inline(always)]
fn f0<S: Simd>(material: &MaterialSample<S>) -> Vec3x16<S> {
    let grey = material.dielectric * 0.04;
    material.base.rgb * (1.0 - material.dielectric) + Vec3x16::new(grey, grey, grey)
}

/// Sets each fragment's metalness and roughness.
#[simd]
#[inline(never)]
fn sample_material<S: Simd>(simd: S, material: &Material, batch: &mut Batch<S>) {
    let map = material.effects.as_ref().and_then(|effects| effects.metallic_roughness_map.as_ref());
    if let Some(map) = map {
        batch.lookups.colors(simd, map, batch.uvs);
    }
    for (fragments, texels) in batch.fragments.iter_mut().zip(&batch.lookups.texels) {
        let factors = if map.is_some() { texels.rgb } else { Vec3x16::splat(simd, Vec3::ONE) };
        fragments.material.dielectric = 1.0 - (factors.z * material.metallic).saturate();
        fragments.material.roughness = (factors.y * material.roughness).max(LEAST_ROUGHNESS).min(1.0);
    }
}

/// Image-based lighting: starts the radiance with the ambient light and the sky's.
#[simd]
#[inline(never)]
fn light_by_environment<S: Simd>(simd: S, material: &Material, lighting: &Lighting, batch: &mut Batch<S>) {
    let ambient = Vec3x16::splat(simd, lighting.ambient);
    for (Fragments { point, material, radiance, .. }, coordinates) in
        batch.fragments.iter_mut().zip(&mut batch.lookups.coordinates)
    {
        radiance.diffuse = ambient;
        if let Some(sky) = lighting.sky {
            // A rougher surface reads a blurrier level of the sky.
            *coordinates =
                sky_coordinates(lighting, point.reflected(), material.roughness * material.roughness * 1.6);
            radiance.diffuse +=
                sky.irradiance(point.normal.transform_vectors(&lighting.world_from_view.matrix3));
        }
    }
    if let Some(sky) = lighting.sky {
        batch.lookups.colors_at_own(simd, &sky.map, batch.fragments.len());
    }
    for (Fragments { point, material, radiance, .. }, sky) in
        batch.fragments.iter_mut().zip(&batch.lookups.texels)
    {
        let incoming = if lighting.sky.is_some() { sky.rgb + ambient } else { ambient };
        radiance.specular =
            environment_brdf(f0(material), material.roughness, point.n_dot_v.saturate()) * incoming;
    }
    if let Some(map) = material.effects.as_ref().and_then(|effects| effects.occlusion_map.as_ref()) {
        for (Fragments { radiance, .. }, occlusion) in batch.with_texels(simd, map) {
            radiance.diffuse = radiance.diffuse * occlusion.rgb.x;
            radiance.specular = radiance.specular * occlusion.rgb.x;
        }
    }
}

struct MetallicRoughness;

impl<S: Simd> Reflector<S> for MetallicRoughness {
    #[inline(always)]
    fn reflect<const POINT: bool>(
        &mut self,
        light: Incident<POINT>,
        packets: u64,
        fragments: &mut [Fragments<S>],
    ) {
        for packet in set_bits(packets) {
            let fragments = &mut fragments[packet];
            let n_dot_l = light.n_dot_l(fragments).max(0.0);
            let diffuse = light.irradiance(fragments, n_dot_l);
            let specular = specular_lobe(fragments, light.direction(fragments), n_dot_l);
            let specular = light.irradiance(fragments, floats(n_dot_l.simd, 1.0)) * specular;
            fragments.radiance.diffuse += diffuse;
            fragments.radiance.specular += specular;
        }
    }
}

/// The specular BRDF times N.L.
#[inline(always)]
fn specular_lobe<S: Simd>(
    Fragments { point, material, .. }: &Fragments<S>,
    to_light: Vec3x16<S>,
    n_dot_l: Floats<S>,
) -> Vec3x16<S> {
    let half = (to_light + point.to_eye).normalize();
    let alpha = material.roughness * material.roughness;
    let d = d_ggx(point.normal.dot(half).saturate(), alpha);
    let v = v_smith_ggx(n_dot_l, point.n_dot_v.max(1e-4), alpha);
    let f = f_schlick(f0(material), point.to_eye.dot(half).saturate());
    f * (d * v * n_dot_l)
}
