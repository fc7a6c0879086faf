//! A shadow catcher: an invisible surface that shows only the shadows on it.

use glam::Vec3;

use crate::{
    shade::{
        fragments::Fragments,
        light::{Lighting, look_up_shadows},
    },
    simd::*,
};

/// Makes the fragments black, and transparent as far as every light reaches them.
#[simd]
#[inline(never)]
pub fn catch_shadows<S: Simd>(simd: S, lighting: &Lighting, fragments: &mut [Fragments<S>]) {
    let mut visibilities = [floats(simd, 1.0); BATCH_PACKETS];
    for light in lighting.lights.iter().filter(|light| !light.shadows.is_empty()) {
        look_up_shadows(simd, lighting, light, u64::MAX, fragments);
        for (visibility, fragments) in visibilities.iter_mut().zip(fragments.iter()) {
            *visibility *= fragments.light.visibility;
        }
    }
    for (Fragments { material, .. }, &visibility) in fragments.iter_mut().zip(&visibilities) {
        material.base.rgb = Vec3x16::splat(simd, Vec3::ZERO);
        material.base.alpha *= (1.0 - visibility).saturate();
    }
}
