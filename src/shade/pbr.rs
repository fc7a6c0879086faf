//! The metallic-roughness model of glTF: GGX microfacets over a Lambert base.
//!
//! An intensity of 1 lights a white matt surface to white, as in the other modes, so the usual
//! factor of 1 / pi is left out of both terms.

use glam::Vec3;

use super::{Lighting, Surface, fragments::Fragments, maps::Textured, surroundings};
use crate::simd::*;

/// Any smoother, and a highlight would fall between the pixels.
const LEAST_ROUGHNESS: f32 = 0.045;

/// What a surface reflects head-on: 4% for paint, and its own colour for metal.
#[inline(always)]
fn reflectance<S: Simd>(fragments: &Fragments<S>) -> Vectors<S> {
    let paint = fragments.kept * 0.04;
    fragments.base.rgb * (1.0 - fragments.kept) + Vectors::new(paint, paint, paint)
}

/// The light that one light's highlight sends to the eye, for each unit that arrives.
#[inline(always)]
pub fn highlight<S: Simd>(fragments: &Fragments<S>, to_light: Vectors<S>, n_dot_l: Floats<S>) -> Vectors<S> {
    let half = (to_light + fragments.to_eye).normalize();
    let (n_dot_l, n_dot_v) = (n_dot_l.max(0.0), fragments.n_dot_v.max(1e-4));
    let (n_dot_h, v_dot_h) = (fragments.normal.dot(half).saturate(), fragments.to_eye.dot(half).saturate());
    let alpha = fragments.roughness * fragments.roughness;

    // How many facets face along H (Walter et al., 2007).
    let facets = alpha / (1.0 - n_dot_h * n_dot_h + (n_dot_h * alpha) * (n_dot_h * alpha));
    // How few of those are hidden by others (Heitz, 2014, in Hammon's approximation of 2017).
    let visible = 0.5 / (n_dot_l * n_dot_v * 2.0).lerp(n_dot_l + n_dot_v, alpha);
    // How much each reflects (Schlick, 1994).
    let grazing = (1.0 - v_dot_h) * (1.0 - v_dot_h);
    let grazing = grazing * grazing * (1.0 - v_dot_h);
    let fresnel = reflectance(fragments) * (1.0 - grazing) + Vectors::new(grazing, grazing, grazing);
    fresnel * (facets * facets * visible * n_dot_l)
}

/// Sets each fragment's metalness and roughness, and starts its sums with the ambient and sky light.
#[simd]
#[inline(never)]
pub fn begin<S: Simd>(simd: S, surface: &Surface, lighting: &Lighting, batch: &mut Textured<S>) {
    let (material, effects) = (surface.material, surface.material.effects.as_deref());
    let map = effects.and_then(|effects| effects.metallic_roughness_map.as_ref());
    if let Some(map) = map {
        batch.lookups.colors(simd, map, batch.uvs);
    }
    for ((fragments, texels), place) in
        batch.fragments.iter_mut().zip(&batch.lookups.texels).zip(&mut batch.lookups.places)
    {
        let factors = if map.is_some() { texels.rgb } else { Vectors::splat(simd, Vec3::ONE) };
        fragments.kept = 1.0 - (factors.z * material.metallic).saturate();
        fragments.roughness = (factors.y * material.roughness).max(LEAST_ROUGHNESS).min(1.0);
        if let Some(sky) = lighting.sky {
            // A rougher surface reads a blurrier level of the sky.
            let blur = fragments.roughness * fragments.roughness * 1.6;
            *place = surroundings::sky_place(lighting, fragments.reflected(), blur);
            fragments.diffuse += sky.irradiance(fragments.normal.turned(&lighting.world_from_view.matrix3));
        }
    }

    if let Some(sky) = lighting.sky {
        batch.lookups.colors_at_places(simd, &sky.map, batch.fragments.len());
    }
    for (fragments, texels) in batch.fragments.iter_mut().zip(&batch.lookups.texels) {
        let ambient = Vectors::splat(simd, lighting.ambient);
        fragments.specular =
            reflected_share(fragments) * if lighting.sky.is_some() { texels.rgb + ambient } else { ambient };
    }

    if let Some(map) = effects.and_then(|effects| effects.occlusion_map.as_ref()) {
        for (fragments, texels) in batch.fragments.iter_mut().zip(batch.lookups.colors(simd, map, batch.uvs))
        {
            (fragments.diffuse, fragments.specular) =
                (fragments.diffuse * texels.rgb.x, fragments.specular * texels.rgb.x);
        }
    }
}

/// The highlight summed over light from all sides (Karis, "Physically Based Shading on Mobile", 2014).
#[inline(always)]
fn reflected_share<S: Simd>(fragments: &Fragments<S>) -> Vectors<S> {
    let (roughness, n_dot_v) = (fragments.roughness, fragments.n_dot_v.saturate());
    let smoothness = 1.0 - roughness;
    let edge =
        (smoothness * smoothness).min((n_dot_v * -9.28).exp2()) * smoothness + (0.0425 - roughness * 0.0275);
    let (scale, bias) = (1.04 - roughness * 0.572 - edge * 1.04, edge * 1.04 + (roughness * 0.022 - 0.04));
    reflectance(fragments) * scale + Vectors::new(bias, bias, bias)
}
