//! Iridescence: the light from the two sides of a thin film interferes, at each wavelength differently.

use std::f32::consts::TAU;

use crate::{
    shade::{
        brdf::{f_thin_film, snell_cosines},
        fragments::Fragments,
        lookups::Batch,
        material::Iridescence,
    },
    simd::*,
};

/// Nanometres of red, green and blue.
const WAVELENGTHS: [f32; 3] = [612.0, 549.0, 465.0];
/// Each colour is a band of wavelengths, whose fringes blur into each other in a thick film. This is
/// the difference in path, in nanometres, that halves their contrast.
const COHERENCE: f32 = 1900.0;

/// Puts the film's reflectance in place of the dielectric's and the metal's.
#[simd]
#[inline(never)]
pub fn apply<S: Simd>(simd: S, film: &Iridescence, batch: &mut Batch<S>) {
    let (thinnest, thickest) = film.thickness;
    for (Fragments { point, lobes, .. }, share) in batch.with_channel(simd, &film.thickness_map, 1.0, 1) {
        let (_, inside) = snell_cosines(point.n_dot_v, film.ior);
        lobes.held = (share * (thickest - thinnest) + thinnest) * inside * (2.0 * film.ior);
    }
    for (Fragments { material, lobes, .. }, weight) in
        batch.with_channel(simd, &film.weight.map, film.weight.factor, 0)
    {
        let path = lobes.held;
        let contrast = (path * path * (-1.0 / (COHERENCE * COHERENCE))).exp2();
        let [red, green, blue] = WAVELENGTHS;
        let cosines = Vec3x16::new(
            cosine_of_turns(path / red),
            cosine_of_turns(path / green),
            cosine_of_turns(path / blue),
        ) * contrast;
        for f0 in [&mut material.f0, &mut lobes.metal_f0] {
            let filmed = Vec3x16::new(
                reflectance(f0.x, film.ior, cosines.x),
                reflectance(f0.y, film.ior, cosines.y),
                reflectance(f0.z, film.ior, cosines.z),
            );
            *f0 = f0.lerp(filmed, weight.saturate());
        }
    }
}

/// That of a film on a base which would reflect `f0` without it.
#[inline(always)]
fn reflectance<S: Simd>(f0: Floats<S>, ior: f32, cosine: Floats<S>) -> Floats<S> {
    let amplitude = f0.max(0.0).min(0.998).sqrt();
    let base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    f_thin_film((1.0 - ior) / (1.0 + ior), (ior - base_ior) / (base_ior + ior), cosine)
}

/// cos(2 pi `turns`), within 2e-3.
#[inline(always)]
fn cosine_of_turns<S: Simd>(turns: Floats<S>) -> Floats<S> {
    // It is the sine of an angle from -pi / 2 to pi / 2, by Taylor's series.
    let angle = (0.25 - (turns - (turns + 0.5).floor()).abs()) * TAU;
    angle * (angle * angle).polynomial([1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0])
}
