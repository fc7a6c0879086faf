//! A shadow catcher: an invisible surface that shows only the shadows on it.
//!
//! It is black, and as opaque as the share of its light that the scene takes away (differential
//! rendering: Debevec, 1998). A light of no intensity lights nothing, but its shadow still counts.
//! Such lights make contact shadows, and stand in for the occlusion of the sky.

use glam::Vec3;

use crate::{
    shade::{
        fragments::Fragments,
        light::{
            Incident, Lighting, Reflector, add_light, attenuate, facing_packets, find_openness,
            gather_irradiance, look_up_shadows,
        },
        lookups::Batch,
    },
    simd::*,
};

#[simd]
#[inline(never)]
pub fn catch_shadows<S: Simd>(simd: S, lighting: &Lighting, batch: &mut Batch<S>) {
    let contact_lights =
        || lighting.lights.iter().filter(|light| light.power == Vec3::ZERO && !light.shadows.is_empty());
    let contacts = contact_lights().count();

    // The diffuse sum takes all the light, and the specular sum what is lost of it.
    gather_irradiance(simd, lighting, batch);
    find_openness(
        simd,
        &Lighting { sky_samples: if contacts == 0 { lighting.sky_samples } else { &[] }, ..*lighting },
        batch.fragments,
    );
    for Fragments { point, radiance, .. } in batch.fragments.iter_mut() {
        radiance.specular = radiance.diffuse * (1.0 - point.openness);
    }
    for light in lighting.lights.iter().filter(|light| light.power != Vec3::ZERO) {
        let facing = facing_packets(simd, light, true, batch.fragments);
        // The long shadow of a studio's lamp would run off the picture, and turn with the camera.
        let is_caught = contacts == 0 || !light.follows_camera;
        look_up_shadows(simd, lighting, light, if is_caught { facing } else { 0 }, batch.fragments);
        for Fragments { light, lobes, .. } in batch.fragments.iter_mut() {
            lobes.held = 1.0 - std::mem::replace(&mut light.visibility, floats(simd, 1.0));
        }
        attenuate(simd, lighting, light, batch.fragments, batch.lookups);
        add_light(simd, &mut LostLight, light, true, facing, batch.fragments);
    }

    let mut touched = [floats(simd, 0.0); BATCH_PACKETS];
    for light in contact_lights() {
        look_up_shadows(simd, lighting, light, u64::MAX, batch.fragments);
        for (touched, fragments) in touched.iter_mut().zip(batch.fragments.iter()) {
            *touched += (1.0 - fragments.light.visibility) / contacts as f32;
        }
    }
    let white = Vec3x16::splat(simd, Vec3::ONE);
    for (Fragments { material, radiance, .. }, &touched) in batch.fragments.iter_mut().zip(&touched) {
        let lost = radiance.specular.dot(white) * radiance.diffuse.dot(white).recip_or_zero();
        material.base.rgb = Vec3x16::splat(simd, Vec3::ZERO);
        material.base.alpha *= (1.0 - (1.0 - lost) * (1.0 - touched)).saturate();
    }
}

/// Adds up a light's irradiance, and the share of it in `lobes.held`.
struct LostLight;

impl<S: Simd> Reflector<S> for LostLight {
    #[inline(always)]
    fn reflect<const POINT: bool>(
        &mut self,
        light: Incident<POINT>,
        packets: u64,
        fragments: &mut [Fragments<S>],
    ) {
        for packet in set_bits(packets) {
            let fragments = &mut fragments[packet];
            let irradiance = light.irradiance(fragments, light.n_dot_l(fragments).max(0.0));
            fragments.radiance.diffuse += irradiance;
            fragments.radiance.specular += irradiance * fragments.lobes.held;
        }
    }
}
