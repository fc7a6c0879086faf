//! The lighting equation: Lambert's diffuse term and Blinn's highlight (1977).
//!
//! ```text
//! colour = base * (ambient + sum of E * max(N.L, 0)) + specular * sum of E * max(N.H, 0)^shininess
//! ```
//!
//! E is the light that arrives, N the normal, L and V the directions to the light and to the eye,
//! and H the direction halfway between those two. The stages here build the two sums.

use glam::Vec3;

use super::{Shading, Surface, ViewLight, beam, fragments::Fragments, light::Origin, pbr};
use crate::simd::*;

/// Starts the sums, and sets N and V to unit length.
#[simd]
#[inline(never)]
pub fn begin<S: Simd>(
    simd: S,
    surface: &Surface,
    ambient: Vec3,
    fragments: &mut [Fragments<S>],
    to_eye: impl Fn(&Fragments<S>) -> Vectors<S>,
) {
    let needs_eye = surface.has_highlights() || surface.reflects();
    for fragments in fragments.iter_mut() {
        fragments.normal = fragments.normal.normalize();
        fragments.diffuse = Vectors::splat(simd, ambient);
        if needs_eye {
            fragments.to_eye = to_eye(fragments).normalize();
            fragments.specular = Vectors::splat(simd, Vec3::ZERO);
        }
    }
    if needs_eye {
        for fragments in fragments {
            fragments.n_dot_v = fragments.normal.dot(fragments.to_eye);
        }
    }
}

/// Adds one light to the sums. If `filtered`, only what arrives at each fragment counts.
#[simd]
#[inline(never)]
pub fn add_light<S: Simd>(
    simd: S,
    surface: &Surface,
    light: &ViewLight,
    filtered: bool,
    fragments: &mut [Fragments<S>],
) {
    match light.origin {
        Origin::Direction(direction) => shine(
            surface,
            (1 << fragments.len()) - 1,
            fragments,
            #[inline(always)]
            |_| Vectors::splat(simd, direction),
            #[inline(always)]
            |fragments| filter(light, filtered, fragments, Vectors::splat(simd, light.power)),
        ),
        Origin::Position(position) => {
            let (position, mut facing) = (Vectors::splat(simd, position), 0);
            for (packet, fragments) in fragments.iter().enumerate() {
                let rise = (position - fragments.position).dot(fragments.normal);
                facing |= u64::from(rise.simd_gt(0.0).any_true()) << packet;
            }
            for packet in set_bits(facing) {
                let offset = position - fragments[packet].position;
                fragments[packet].nearness = 1.0 / (offset.dot(offset) + 1e-30).sqrt();
            }
            shine(
                surface,
                facing,
                fragments,
                #[inline(always)]
                |fragments| (position - fragments.position) * fragments.nearness,
                #[inline(always)]
                |fragments| {
                    let falloff = fragments.nearness * fragments.nearness;
                    filter(light, filtered, fragments, Vectors::splat(simd, light.power) * falloff)
                },
            );
        }
    }
}

#[inline(always)]
fn filter<S: Simd>(
    light: &ViewLight,
    filtered: bool,
    fragments: &Fragments<S>,
    power: Vectors<S>,
) -> Vectors<S> {
    if filtered { beam::arriving(light, fragments, power) } else { power }
}

/// Adds to the sums of the packets whose bits are set, given L and E.
#[inline(always)]
fn shine<S: Simd>(
    surface: &Surface,
    packets: u64,
    fragments: &mut [Fragments<S>],
    to_light: impl Fn(&Fragments<S>) -> Vectors<S>,
    power: impl Fn(&Fragments<S>) -> Vectors<S>,
) {
    let (pbr, highlights) = (surface.shading == Shading::Pbr, surface.has_highlights());
    let (exponent, mut shining) = (Exponent::new(surface.material.shininess / 2.0), 0);
    for packet in set_bits(packets) {
        let fragments = &mut fragments[packet];
        let (to_light, power) = (to_light(fragments), power(fragments));
        let n_dot_l = fragments.normal.dot(to_light);
        fragments.diffuse += power * n_dot_l.max(0.0);
        if pbr {
            fragments.specular += power * pbr::highlight(fragments, to_light, n_dot_l);
        } else if highlights {
            // N.H = (N.L + N.V) / |L + V|, and |L + V|^2 = 2 + 2 L.V, so H itself is never needed.
            let (sum, zero) = (n_dot_l + fragments.n_dot_v, floats(n_dot_l.simd, 0.0));
            let square = n_dot_l.min(sum).simd_gt(0.0).select(sum * sum, zero);
            fragments.n_dot_h_squared = square / (to_light.dot(fragments.to_eye) * 2.0 + 2.0).max(1e-12);
        }
    }
    if pbr || !highlights {
        return;
    }
    // The power is dear and most packets have no highlight, so it has a loop of its own.
    for packet in set_bits(packets) {
        shining |=
            u64::from(fragments[packet].n_dot_h_squared.simd_gt(exponent.faintest).any_true()) << packet;
    }
    for packet in set_bits(shining) {
        let fragments = &mut fragments[packet];
        fragments.specular += power(fragments) * exponent.raise(fragments.n_dot_h_squared);
    }
}

/// Raises numbers in 0..1 to one power.
struct Exponent {
    power: f32,
    /// Below this, the result is under e^-12, which no 8-bit picture shows.
    faintest: f32,
    /// The power is `2^squarings * root`, with the root in 1..2.
    squarings: i32,
    /// The binomial series of (1 + t)^root.
    series: [f32; 4],
}

impl Exponent {
    #[inline(always)]
    fn new(power: f32) -> Self {
        let faintest = (0..3).fold((1.0 - 1.5 / power).max(0.0), |base, _| base * base);
        let (squarings, root) =
            ((power.to_bits() >> 23) as i32 - 127, f32::from_bits(power.to_bits() & 0x7f_ffff | 127 << 23));
        let second = root * (root - 1.0) * 0.5;
        Self { power, faintest, squarings, series: [1.0, root, second, second * (root - 2.0) * (1.0 / 3.0)] }
    }

    #[inline(always)]
    fn raise<S: Simd>(&self, base: Floats<S>) -> Floats<S> {
        let clamped = base.max(self.faintest).min(1.0);
        // Here only bases near 1 count, and the series is within 2e-4. More squarings would add rounding.
        let result = if (3..=9).contains(&self.squarings) {
            let mut result = (clamped - 1.0).polynomial(self.series);
            for _ in 0..self.squarings {
                result *= result;
            }
            result
        } else {
            (clamped.log2() * self.power).exp2()
        };
        base.simd_gt(self.faintest).select(result, floats(base.simd, 0.0))
    }
}
