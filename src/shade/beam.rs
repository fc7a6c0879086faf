//! How much of a light arrives: what its shadows, its cone and its slide let through.

use super::{Lighting, ViewLight, fragments::Fragments, light::Beam, lookups::Lookups, shadow};
use crate::{simd::*, texture::Coordinates};

/// Sets each fragment's `lit`, and its `slide` if the light has one. Only the packets with a
/// bit in `wanted` need be right.
#[inline(always)]
pub fn find_arriving<S: Simd>(
    simd: S,
    lighting: &Lighting,
    light: &ViewLight,
    wanted: u64,
    fragments: &mut [Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    shadow::find_lit(simd, lighting, light, wanted, fragments);
    if let Some(beam) = &light.beam {
        narrow(simd, lighting, beam, fragments, lookups);
    }
}

/// What is left of `light` at fragments that [`find_arriving`] has seen.
#[inline(always)]
pub fn arriving<S: Simd>(source: &ViewLight, fragments: &Fragments<S>, light: Vectors<S>) -> Vectors<S> {
    match &source.beam {
        Some(Beam { slide: Some(_), .. }) => light * fragments.lit * fragments.slide,
        _ => light * fragments.lit,
    }
}

#[simd]
#[inline(never)]
fn narrow<S: Simd>(
    simd: S,
    lighting: &Lighting,
    beam: &Beam,
    fragments: &mut [Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    let (zero, one, count) = (floats(simd, 0.0), floats(simd, 1.0), fragments.len());
    for (fragments, place) in fragments.iter_mut().zip(&mut lookups.places) {
        // Across the beam, x and y run from -1 to 1. Points behind the light would land there too.
        let at = fragments.position.moved(&beam.beam_from_space);
        let (ahead, shrink) = (at.z.simd_lt(-1e-18), 1.0 / (-at.z).max(1e-18));
        let (x, y) = (
            (at.x * shrink / beam.reach.x).max(-2.0).min(2.0),
            (at.y * shrink / beam.reach.y).max(-2.0).min(2.0),
        );
        let share = if beam.slide.is_some() {
            let pixel = (if lighting.lens.perspective { -fragments.position.z } else { one })
                / lighting.lens.scale.y
                * shrink;
            let (per_x, per_y) = ([pixel * (0.5 / beam.reach.x), zero], [zero, pixel * (0.5 / beam.reach.y)]);
            *place = Coordinates { at: [x * 0.5 + 0.5, y * 0.5 + 0.5], per_x, per_y };
            x.abs().max(y.abs()).simd_le(1.0).select(one, zero)
        } else {
            let inwards = ((1.0 - (x * x + y * y).sqrt()) / beam.blend.max(1e-6)).saturate();
            inwards * inwards * (3.0 - inwards * 2.0)
        };
        fragments.lit *= ahead.select(share, zero);
    }
    if let Some(slide) = &beam.slide {
        for (fragments, texels) in fragments.iter_mut().zip(lookups.colors_at_places(simd, slide, count)) {
            fragments.slide = texels.rgb;
        }
    }
}
