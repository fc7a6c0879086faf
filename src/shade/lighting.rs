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
    let highlight = surface.has_highlights().then(|| Highlight::new(surface.material.shininess));
    for fragments in fragments {
        let mut power = Vectors::splat(simd, light.power);
        let to_light = match light.origin {
            Origin::Direction(direction) => Vectors::splat(simd, direction),
            Origin::Position(position) => {
                let offset = Vectors::splat(simd, position) - fragments.position;
                let falloff = 1.0 / (offset.dot(offset) + 1e-30);
                power = power * falloff;
                offset * falloff.sqrt()
            }
        };
        if filtered {
            power = power * fragments.arriving;
        }
        let n_dot_l = fragments.normal.dot(to_light);
        fragments.diffuse += power * n_dot_l.max(0.0);
        if surface.shading == Shading::Pbr {
            fragments.specular += power * pbr::highlight(fragments, to_light, n_dot_l);
        } else if let Some(highlight) = &highlight
            && let Some(strength) = highlight.strength(fragments, to_light, n_dot_l)
        {
            fragments.specular += power * strength;
        }
    }
}

struct Highlight {
    half_shininess: f32,
    /// Below this (N.H)^2 the highlight is under e^-12, which no 8-bit picture shows.
    faintest: f32,
}

impl Highlight {
    fn new(shininess: f32) -> Self {
        Self { half_shininess: shininess / 2.0, faintest: libm::expf(-24.0 / shininess) }
    }

    /// (N.H)^shininess, or nothing if that is 0 in every lane.
    #[inline(always)]
    fn strength<S: Simd>(
        &self,
        fragments: &Fragments<S>,
        to_light: Vectors<S>,
        n_dot_l: Floats<S>,
    ) -> Option<Floats<S>> {
        // N.H = (N.L + N.V) / |L + V|, and |L + V|^2 = 2 + 2 L.V, so H itself is never needed.
        let sum = n_dot_l + fragments.normal.dot(fragments.to_eye);
        let (square, length_squared) = (sum * sum, (to_light.dot(fragments.to_eye) * 2.0 + 2.0).max(1e-12));
        let bright = n_dot_l.min(sum).simd_gt(0.0) & square.simd_gt(length_squared * self.faintest);
        if !bright.any_true() {
            return None;
        }
        let strength = ((square / length_squared).min(1.0).log2() * self.half_shininess).exp2();
        Some(bright.select(strength, floats(sum.simd, 0.0)))
    }
}
