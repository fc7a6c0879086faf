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

/// Which packets' two sums have been written. Storing what they start with would cost as much as a light.
pub struct Sums<S: Simd> {
    diffuse: Sum<S>,
    specular: Sum<S>,
}

struct Sum<S: Simd> {
    start: Vectors<S>,
    written: u64,
}

impl<S: Simd> Sum<S> {
    #[inline(always)]
    fn add(&self, packet: usize, sum: &mut Vectors<S>, light: Vectors<S>) {
        *sum = *std::hint::select_unpredictable(self.written >> packet & 1 == 1, &*sum, &self.start) + light;
    }
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn new(simd: S, ambient: Vec3) -> Self {
        Self {
            diffuse: Sum { start: Vectors::splat(simd, ambient), written: 0 },
            specular: Sum { start: Vectors::splat(simd, Vec3::ZERO), written: 0 },
        }
    }

    /// Writes the sums that no light has.
    #[inline(always)]
    pub fn complete(&mut self, surface: &Surface, fragments: &mut [Fragments<S>]) {
        let all = (1 << fragments.len()) - 1;
        for packet in set_bits(all & !std::mem::replace(&mut self.diffuse.written, all)) {
            fragments[packet].diffuse = self.diffuse.start;
        }
        if surface.is_shiny() {
            for packet in set_bits(all & !std::mem::replace(&mut self.specular.written, all)) {
                fragments[packet].specular = self.specular.start;
            }
        }
    }
}

/// Finds V.
#[simd]
#[inline(never)]
pub fn begin<S: Simd>(
    _simd: S,
    surface: &Surface,
    fragments: &mut [Fragments<S>],
    to_eye: impl Fn(&Fragments<S>) -> Vectors<S>,
) {
    if surface.is_shiny() {
        for fragments in fragments.iter_mut() {
            fragments.to_eye = to_eye(fragments).normalize();
            fragments.n_dot_v = fragments.normal.dot(fragments.to_eye);
        }
    }
}

/// A bit for each packet that may face the light. It must come before [`add_light`].
#[simd]
#[inline(never)]
pub fn facing<S: Simd>(simd: S, light: &ViewLight, filtered: bool, fragments: &mut [Fragments<S>]) -> u64 {
    let mut facing = 0;
    match light.origin {
        // Finding out costs more than it saves, unless the lookups are those of a soft shadow.
        Origin::Direction(_) if !(filtered && light.soft) => facing = (1 << fragments.len()) - 1,
        Origin::Direction(direction) => {
            for (packet, fragments) in fragments.iter().enumerate() {
                facing |=
                    u64::from(fragments.normal.dot(Vectors::splat(simd, direction)).simd_gt(0.0).any_true())
                        << packet;
            }
        }
        Origin::Position(position) => {
            for (packet, fragments) in fragments.iter_mut().enumerate() {
                let offset = Vectors::splat(simd, position) - fragments.position;
                (fragments.rise, fragments.nearness) = (offset.dot(fragments.normal), offset.dot(offset));
                facing |= u64::from(fragments.rise.simd_gt(0.0).any_true()) << packet;
            }
            for packet in set_bits(facing) {
                fragments[packet].nearness = 1.0 / (fragments[packet].nearness + 1e-30).sqrt();
            }
        }
    }
    facing
}

/// Adds one light to the sums of the packets that are [`facing`] it. If `filtered`, only what
/// arrives at each fragment counts.
#[simd]
#[inline(never)]
pub fn add_light<S: Simd>(
    simd: S,
    surface: &Surface,
    light: &ViewLight,
    filtered: bool,
    facing: u64,
    sums: &mut Sums<S>,
    fragments: &mut [Fragments<S>],
) {
    let lamp = Lamp { surface, light, filtered };
    match light.origin {
        Origin::Direction(direction) => {
            let to_light = Vectors::splat(simd, direction);
            lamp.shine::<S, false>(
                facing,
                sums,
                fragments,
                #[inline(always)]
                |fragments| (to_light, fragments.normal.dot(to_light), to_light.dot(fragments.to_eye)),
            );
        }
        Origin::Position(position) => lamp.shine::<S, true>(
            facing,
            sums,
            fragments,
            #[inline(always)]
            |&Fragments { position: at, to_eye, rise, nearness, .. }| {
                let offset = Vectors::splat(simd, position) - at;
                (offset * nearness, rise * nearness, offset.dot(to_eye) * nearness)
            },
        ),
    }
}

/// One light on one surface.
struct Lamp<'a> {
    surface: &'a Surface<'a>,
    light: &'a ViewLight,
    filtered: bool,
}

impl Lamp<'_> {
    /// E times `strength`. A `POINT` light weakens with the square of its distance.
    #[inline(always)]
    fn scaled<S: Simd, const POINT: bool>(
        &self,
        fragments: &Fragments<S>,
        strength: Floats<S>,
    ) -> Vectors<S> {
        let strength = if POINT { strength * (fragments.nearness * fragments.nearness) } else { strength };
        let light = Vectors::splat(strength.simd, self.light.power) * strength;
        if self.filtered { beam::arriving(self.light, fragments, light) } else { light }
    }

    /// Adds to the sums of the packets whose bits are set. `aim` gives L, N.L and L.V.
    #[inline(always)]
    fn shine<S: Simd, const POINT: bool>(
        &self,
        packets: u64,
        sums: &mut Sums<S>,
        fragments: &mut [Fragments<S>],
        aim: impl Fn(&Fragments<S>) -> (Vectors<S>, Floats<S>, Floats<S>),
    ) {
        let (pbr, highlights) = (self.surface.shading == Shading::Pbr, self.surface.has_highlights());
        if pbr || !highlights {
            for packet in set_bits(packets) {
                let fragments = &mut fragments[packet];
                let (to_light, n_dot_l, _) = aim(fragments);
                let light = self.scaled::<S, POINT>(fragments, n_dot_l.max(0.0));
                sums.diffuse.add(packet, &mut fragments.diffuse, light);
                if pbr {
                    let power = self.scaled::<S, POINT>(fragments, floats(n_dot_l.simd, 1.0));
                    fragments.specular += power * pbr::highlight(fragments, to_light, n_dot_l);
                }
            }
            sums.diffuse.written |= packets;
            return;
        }
        let (exponent, mut shining) = (Exponent::new(self.surface.material.shininess / 2.0), 0);
        for packet in set_bits(packets) {
            let fragments = &mut fragments[packet];
            let (_, n_dot_l, l_dot_v) = aim(fragments);
            let light = self.scaled::<S, POINT>(fragments, n_dot_l.max(0.0));
            sums.diffuse.add(packet, &mut fragments.diffuse, light);
            // N.H = (N.L + N.V) / |L + V|, and |L + V|^2 = 2 + 2 L.V, so H itself is never needed.
            let (sum, zero) = (n_dot_l + fragments.n_dot_v, floats(n_dot_l.simd, 0.0));
            let (above, below) = (n_dot_l.min(sum).simd_gt(0.0).select(sum * sum, zero), l_dot_v + 1.0);
            fragments.n_dot_h_squared = above / (below + below).max(1e-12);
            shining |= u64::from(above.simd_gt(below * (1.999 * exponent.faintest)).any_true()) << packet;
        }
        // The power is dear and most packets have no highlight, so it has a loop of its own.
        for packet in set_bits(shining) {
            let fragments = &mut fragments[packet];
            let light = self.scaled::<S, POINT>(fragments, exponent.raise(fragments.n_dot_h_squared));
            sums.specular.add(packet, &mut fragments.specular, light);
        }
        sums.diffuse.written |= packets;
        sums.specular.written |= shining;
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
