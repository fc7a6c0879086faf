//! A spot light's cone, and the texture that it may project: its slide, also called a cookie or gobo.

use super::{lighting::Lighting, source::SpotCone};
use crate::{
    shade::{fragments::Fragments, lookups::Lookups},
    simd::*,
    texture::TexCoords,
};

/// Multiplies each fragment's visibility by the cone's falloff, and reads the slide if there is one.
#[simd]
#[inline(never)]
pub fn apply_cone<S: Simd>(
    simd: S,
    lighting: &Lighting,
    cone: &SpotCone,
    fragments: &mut [Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    let zero = floats(simd, 0.0);
    let one = floats(simd, 1.0);
    let count = fragments.len();
    for (fragments, place) in fragments.iter_mut().zip(&mut lookups.coordinates) {
        // Across the cone, x and y run from -1 to 1. Points behind the light would land there too.
        let at = fragments.point.position.transform_points(&cone.spot_from_space);
        let ahead = at.z.simd_lt(-1e-18);
        let shrink = 1.0 / (-at.z).max(1e-18);
        let x = (at.x * shrink / cone.half_extent.x).max(-2.0).min(2.0);
        let y = (at.y * shrink / cone.half_extent.y).max(-2.0).min(2.0);
        let share = if cone.slide.is_some() {
            let pixel = (if lighting.projection.perspective { -fragments.point.position.z } else { one })
                / lighting.projection.scale.y
                * shrink;
            let (ddx, ddy) =
                ([pixel * (0.5 / cone.half_extent.x), zero], [zero, pixel * (0.5 / cone.half_extent.y)]);
            *place = TexCoords { at: [x * 0.5 + 0.5, y * 0.5 + 0.5], ddx, ddy };
            x.abs().max(y.abs()).simd_le(1.0).select(one, zero)
        } else if let Some([outer, inner]) = cone.cosines {
            let cosine = 1.0 / ((x * x + y * y) * (cone.half_extent.y * cone.half_extent.y) + 1.0).sqrt();
            let inwards = ((cosine - outer) / (inner - outer).max(1e-3)).saturate();
            inwards * inwards
        } else {
            let inwards = ((1.0 - (x * x + y * y).sqrt()) / cone.blend.max(1e-6)).saturate();
            inwards * inwards * (3.0 - inwards * 2.0)
        };
        fragments.light.visibility *= ahead.select(share, zero);
    }
    if let Some(slide) = &cone.slide {
        for (fragments, texels) in fragments.iter_mut().zip(lookups.colors_at_own(simd, slide, count)) {
            fragments.light.slide = texels.rgb;
        }
    }
}
