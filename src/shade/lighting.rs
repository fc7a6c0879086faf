//! The lighting equation: Lambert's diffuse term and Blinn's highlight (1977).
//!
//! ```text
//! colour = base * (ambient + sum of E * max(N.L, 0)) + specular * sum of E * max(N.H, 0)^shininess
//! ```
//!
//! E is the light that arrives, N the normal, L and V the directions to the light and to the eye,
//! and H the direction halfway between those two. The stages here build the two sums.

use glam::Vec3;

use super::{Shading, Surface, ViewLight, fragments::Fragments, light::Origin, pbr};
use crate::simd::*;

/// Starts the sums, and brings N and V to unit length.
#[simd]
#[inline(never)]
pub fn begin<S: Simd>(simd: S, surface: &Surface, ambient: Vec3, fragments: &mut [Fragments<S>]) {
    let needs_eye = surface.has_highlights() || surface.reflects();
    for fragments in fragments {
        fragments.normal = fragments.normal.normalize();
        fragments.diffuse = Vectors::splat(simd, ambient);
        if needs_eye {
            fragments.to_eye = fragments.to_eye.normalize();
            fragments.n_dot_v = fragments.normal.dot(fragments.to_eye);
            fragments.specular = Vectors::splat(simd, Vec3::ZERO);
        }
    }
}

/// Adds one light to the sums. If `filtered`, each fragment's `arriving` share of it counts.
#[simd]
#[inline(never)]
pub fn add_light<S: Simd>(
    simd: S,
    surface: &Surface,
    light: &ViewLight,
    filtered: bool,
    fragments: &mut [Fragments<S>],
) {
    let (pbr, highlights) = (surface.shading == Shading::Pbr, surface.has_highlights());
    // Below this (N.H)^2 the highlight is under e^-12, which no 8-bit picture shows.
    let faintest = (0..3).fold((1.0 - 3.0 / surface.material.shininess).max(0.0), |power, _| power * power);
    let mut shining = 0;
    for (packet, fragments) in fragments.iter_mut().enumerate() {
        let mut power = Vectors::splat(simd, light.power);
        if filtered {
            power = power * fragments.arriving;
        }
        let to_light = match light.origin {
            Origin::Direction(direction) => Vectors::splat(simd, direction),
            Origin::Position(position) => {
                let offset = Vectors::splat(simd, position) - fragments.position;
                if !offset.dot(fragments.normal).simd_gt(0.0).any_true() {
                    continue;
                }
                let falloff = 1.0 / (offset.dot(offset) + 1e-30);
                power = power * falloff;
                offset * falloff.sqrt()
            }
        };
        let n_dot_l = fragments.normal.dot(to_light);
        fragments.diffuse += power * n_dot_l.max(0.0);
        if pbr {
            fragments.specular += power * pbr::highlight(fragments, to_light, n_dot_l);
        } else if highlights {
            // N.H = (N.L + N.V) / |L + V|, and |L + V|^2 = 2 + 2 L.V, so H itself is never needed.
            let sum = n_dot_l + fragments.n_dot_v;
            let (square, length_squared) =
                (sum * sum * 0.5, (to_light.dot(fragments.to_eye) + 1.0).max(1e-12));
            let bright = n_dot_l.min(sum).simd_gt(0.0) & square.simd_gt(length_squared * faintest);
            (fragments.arriving, fragments.n_dot_h_squared) =
                (power, bright.select(square / length_squared, floats(simd, 0.0)));
            shining |= u64::from(bright.any_true()) << packet;
        }
    }
    // The power is dear and most packets have no highlight, so it has a loop of its own.
    for packet in set_bits(shining) {
        let Fragments { specular, arriving: power, n_dot_h_squared, .. } = &mut fragments[packet];
        let strength = (n_dot_h_squared.min(1.0).log2() * (surface.material.shininess / 2.0)).exp2();
        *specular += *power * n_dot_h_squared.simd_gt(0.0).select(strength, floats(simd, 0.0));
    }
}
