//! Light from far away in every direction: the sky as an equirectangular environment map.

use std::f32::consts::{PI, TAU};

use super::lighting::Lighting;
use crate::{
    shade::{fragments::Fragments, interpolate::on_sphere, lookups::Lookups},
    simd::*,
    texture::TexCoords,
};

/// Where a direction of the view lies in the sky's picture, blurred over `angle` radians.
#[inline(always)]
pub fn sky_coordinates<S: Simd>(
    lighting: &Lighting,
    direction: Vec3x16<S>,
    angle: Floats<S>,
) -> TexCoords<S> {
    // A panorama is seen from inside, with its middle towards -Z.
    let Vec3x16 { x, y, z } = direction.transform_vectors(&lighting.world_from_view.matrix3);
    let zero = floats(angle.simd, 0.0);
    TexCoords { at: on_sphere(Vec3x16::new(x, y, -z)), ddx: [angle / TAU, zero], ddy: [zero, angle / PI] }
}

/// Leaves in `lookups.texels` what lies far away in each fragment's `direction`.
#[inline(always)]
pub fn sample_environment<S: Simd>(
    simd: S,
    lighting: &Lighting,
    fragments: &[Fragments<S>],
    lookups: &mut Lookups<S>,
    direction: impl Fn(&Fragments<S>) -> Vec3x16<S>,
) {
    let Some(sky) = lighting.sky else {
        return lookups
            .texels
            .iter_mut()
            .for_each(|texels| texels.rgb = Vec3x16::splat(simd, lighting.background));
    };
    let pixel =
        floats(simd, if lighting.projection.perspective { lighting.projection.scale.y.recip() } else { 0.0 });
    for (place, fragments) in lookups.coordinates.iter_mut().zip(fragments) {
        *place = sky_coordinates(lighting, direction(fragments), pixel);
    }
    lookups.colors_at_own(simd, &sky.map, fragments.len());
}
