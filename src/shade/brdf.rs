//! The terms of the BRDF, which says how much of the light from one direction leaves in another.
//!
//! A microfacet surface is made of tiny mirrors. Only those that face along H, halfway between the
//! light and the eye, reflect one to the other. So its specular BRDF (Cook and Torrance, 1982) is
//!
//! ```text
//! D * V * F = how many facets face along H * how few of them are hidden * how much each reflects
//! ```
//!
//! The diffuse BRDF is Lambert's: the base colour itself. An intensity of 1 lights a white matt
//! surface to white, so the usual factor of 1 / pi is left out of both.

use crate::simd::*;

/// D: the GGX distribution of normals (Walter et al., 2007). `alpha` is the roughness squared.
#[inline(always)]
pub fn d_ggx<S: Simd>(n_dot_h: Floats<S>, alpha: Floats<S>) -> Floats<S> {
    let root = alpha / (1.0 - n_dot_h * n_dot_h + (n_dot_h * alpha) * (n_dot_h * alpha));
    root * root
}

/// V: Smith's height-correlated masking and shadowing over 4 N.L N.V (Heitz, 2014), in Hammon's
/// approximation (2017).
#[inline(always)]
pub fn v_smith_ggx<S: Simd>(n_dot_l: Floats<S>, n_dot_v: Floats<S>, alpha: Floats<S>) -> Floats<S> {
    0.5 / (n_dot_l * n_dot_v * 2.0).lerp(n_dot_l + n_dot_v, alpha)
}

/// F: Fresnel reflectance, which rises from `f0` head-on to 1 at a grazing angle (Schlick, 1994).
#[inline(always)]
pub fn f_schlick<S: Simd>(f0: Vec3x16<S>, v_dot_h: Floats<S>) -> Vec3x16<S> {
    let square = (1.0 - v_dot_h) * (1.0 - v_dot_h);
    let fifth = square * square * (1.0 - v_dot_h);
    f0 * (1.0 - fifth) + Vec3x16::new(fifth, fifth, fifth)
}

/// The specular BRDF integrated over light from all sides: the second half of the split sum, in
/// Karis's fit ("Physically Based Shading on Mobile", 2014).
#[inline(always)]
pub fn environment_brdf<S: Simd>(f0: Vec3x16<S>, roughness: Floats<S>, n_dot_v: Floats<S>) -> Vec3x16<S> {
    let smoothness = 1.0 - roughness;
    let edge =
        (smoothness * smoothness).min((n_dot_v * -9.28).exp2()) * smoothness + (0.0425 - roughness * 0.0275);
    let scale = 1.04 - roughness * 0.572 - edge * 1.04;
    let bias = edge * 1.04 + (roughness * 0.022 - 0.04);
    f0 * scale + Vec3x16::new(bias, bias, bias)
}

/// The cosines of a ray's angles to the normal, outside and inside a dielectric (Snell's law).
#[inline(always)]
pub fn snell_cosines<S: Simd>(n_dot_v: Floats<S>, ior: f32) -> (Floats<S>, Floats<S>) {
    let outside = n_dot_v.abs().max(0.02).min(1.0);
    (outside, (1.0 - (1.0 - outside * outside) / (ior * ior)).max(0.0).sqrt())
}

/// The share of unpolarised light that a smooth dielectric reflects (Fresnel's equations).
#[inline(always)]
pub fn f_dielectric<S: Simd>(n_dot_v: Floats<S>, ior: f32) -> Floats<S> {
    let (outside, inside) = snell_cosines(n_dot_v, ior);
    let perpendicular = (outside - inside * ior) / (outside + inside * ior);
    let parallel = (outside * ior - inside) / (outside * ior + inside);
    (perpendicular * perpendicular + parallel * parallel) * 0.5
}
