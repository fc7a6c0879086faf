//! The Blinn-Phong model: Lambert's diffuse term and Blinn's highlight (1977).
//!
//! ```text
//! colour = base * (ambient + sum of E * max(N.L, 0)) + specular * sum of E * max(N.H, 0)^shininess
//! ```
//!
//! E is the light that arrives, N the normal, L and V the directions to the light and to the eye,
//! and H the direction halfway between those two. This file builds the two sums.

use glam::Vec3;

use super::exponent::Exponent;
use crate::{
    shade::{
        fragments::Fragments,
        light::{Incident, Lighting, Reflector, add_lights},
        lookups::Batch,
        material::Surface,
    },
    simd::*,
};

/// Sets the diffuse and the specular radiance from the ambient light and every punctual one.
#[inline(always)]
pub fn shade_blinn_phong<S: Simd>(
    simd: S,
    surface: &Surface,
    lighting: &Lighting,
    is_unshadowed: bool,
    batch: &mut Batch<S>,
) {
    let mut model = BlinnPhong::new(simd, surface, lighting.ambient);
    add_lights(simd, &mut model, lighting, is_unshadowed, batch);
    model.finish(batch.fragments);
}

/// The model, while it lights one batch.
pub struct BlinnPhong<S: Simd> {
    /// Nothing if the surface has no highlights.
    shininess: Option<f32>,
    diffuse: LazySum<S>,
    specular: LazySum<S>,
}

impl<S: Simd> BlinnPhong<S> {
    #[inline(always)]
    pub fn new(simd: S, surface: &Surface, ambient: Vec3) -> Self {
        Self {
            shininess: surface.has_highlights().then_some(surface.material.shininess),
            diffuse: LazySum { start: Vec3x16::splat(simd, ambient), written: 0 },
            specular: LazySum { start: Vec3x16::splat(simd, Vec3::ZERO), written: 0 },
        }
    }

    /// Writes the sums of the packets that no light has reached.
    #[inline(always)]
    pub fn finish(&self, fragments: &mut [Fragments<S>]) {
        let all = (1 << fragments.len()) - 1;
        for packet in set_bits(all & !self.diffuse.written) {
            fragments[packet].radiance.diffuse = self.diffuse.start;
        }
        if self.shininess.is_some() {
            for packet in set_bits(all & !self.specular.written) {
                fragments[packet].radiance.specular = self.specular.start;
            }
        }
    }

    /// Adds E * max(N.L, 0), and returns N.L.
    #[inline(always)]
    fn lambert<const POINT: bool>(
        &self,
        light: Incident<POINT>,
        packet: usize,
        fragments: &mut Fragments<S>,
    ) -> Floats<S> {
        let n_dot_l = light.n_dot_l(fragments);
        let irradiance = light.irradiance(fragments, n_dot_l.max(0.0));
        self.diffuse.add(packet, &mut fragments.radiance.diffuse, irradiance);
        n_dot_l
    }
}

impl<S: Simd> Reflector<S> for BlinnPhong<S> {
    #[inline(always)]
    fn reflect<const POINT: bool>(
        &mut self,
        light: Incident<POINT>,
        packets: u64,
        fragments: &mut [Fragments<S>],
    ) {
        let Some(shininess) = self.shininess else {
            for packet in set_bits(packets) {
                self.lambert(light, packet, &mut fragments[packet]);
            }
            self.diffuse.written |= packets;
            return;
        };
        // N.H is found squared, so the exponent is halved.
        let exponent = Exponent::new(shininess / 2.0);
        let mut highlighted = 0;
        for packet in set_bits(packets) {
            let fragments = &mut fragments[packet];
            let l_dot_v = light.l_dot_v(fragments);
            let n_dot_l = self.lambert(light, packet, fragments);
            // N.H = (N.L + N.V) / |L + V|, and |L + V|^2 = 2 + 2 L.V, so H itself is never needed.
            let sum = n_dot_l + fragments.point.n_dot_v;
            let numerator = n_dot_l.min(sum).simd_gt(0.0).select(sum * sum, floats(sum.simd, 0.0));
            let half_denominator = l_dot_v + 1.0;
            fragments.light.n_dot_h_squared = numerator / (half_denominator + half_denominator).max(1e-12);
            highlighted |=
                u64::from(numerator.simd_gt(half_denominator * (1.999 * exponent.faintest)).any_true())
                    << packet;
        }
        // The power is slow and most packets have no highlight, so it has a loop of its own.
        for packet in set_bits(highlighted) {
            let fragments = &mut fragments[packet];
            let highlight = light.irradiance(fragments, exponent.raise(fragments.light.n_dot_h_squared));
            self.specular.add(packet, &mut fragments.radiance.specular, highlight);
        }
        self.diffuse.written |= packets;
        self.specular.written |= highlighted;
    }
}

/// A sum for each packet, which is first written with its first term. Storing what it starts with
/// beforehand would cost as much as a light.
struct LazySum<S: Simd> {
    start: Vec3x16<S>,
    /// A bit for each packet.
    written: u64,
}

impl<S: Simd> LazySum<S> {
    #[inline(always)]
    fn add(&self, packet: usize, sum: &mut Vec3x16<S>, term: Vec3x16<S>) {
        *sum = *std::hint::select_unpredictable(self.written >> packet & 1 == 1, &*sum, &self.start) + term;
    }
}
