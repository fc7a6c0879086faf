//! The stages for mirrors, chrome and glass. Each trades part of a fragment's own colour for what a
//! further view of the scene shows, or without one the environment.

use glam::Vec3;

use super::{
    capture::{CaptureKind, capture_coordinates, cube_map_coordinates},
    environment::sample_environment,
    lighting::Lighting,
};
use crate::{
    shade::{
        brdf::{f_dielectric, snell_cosines},
        fragments::{Fragments, Radiance, SurfacePoint},
        lookups::{Batch, Lookups},
        material::{Effects, Surface},
    },
    simd::*,
};

/// Screen-space refraction: looks along the bent rays in a view of the scene behind the glass.
#[simd]
#[inline(never)]
pub fn refract<S: Simd>(simd: S, surface: &Surface, lighting: &Lighting, batch: &mut Batch<S>) {
    let Some(&Effects { refraction: Some(ior), reflectivity, .. }) = surface.material.effects.as_deref()
    else {
        return;
    };
    let Batch { fragments, lookups, .. } = batch;
    if let Some((map, CaptureKind::Behind { projection, ray_length, .. })) =
        lighting.capture(surface.captured.behind)
    {
        for (coordinates, Fragments { point, .. }) in lookups.coordinates.iter_mut().zip(fragments.iter()) {
            let end = point.position + refracted(point, ior) * Vec3::splat(ray_length);
            *coordinates = capture_coordinates(&projection, end);
        }
        lookups.colors_at_own(simd, map, fragments.len());
    } else {
        sample_environment(
            simd,
            lighting,
            fragments,
            lookups,
            #[inline(always)]
            |fragments| refracted(&fragments.point, ior),
        );
    }
    for (Fragments { point, material, radiance, .. }, behind) in fragments.iter_mut().zip(&lookups.texels) {
        let transmitted = (1.0 - f_dielectric(point.n_dot_v, ior)) * (1.0 - reflectivity);
        radiance.emission += behind.rgb * material.base.rgb * transmitted;
        radiance.diffuse_weight = floats(simd, 0.0);
    }
}

/// Environment mapping: looks along the reflected rays in a cube map, drawn from the mesh's middle.
#[simd]
#[inline(never)]
pub fn reflect<S: Simd>(simd: S, surface: &Surface, lighting: &Lighting, batch: &mut Batch<S>) {
    let Some(&Effects { refraction, reflectivity, .. }) = surface.material.effects.as_deref() else { return };
    let Batch { fragments, lookups, .. } = batch;
    if let Some((map, CaptureKind::CubeMap { center, radius })) = lighting.capture(surface.captured.cube_map)
    {
        for (coordinates, Fragments { point, .. }) in lookups.coordinates.iter_mut().zip(fragments.iter()) {
            // Parallax correction: guess how far off the ray ends, and look there from the middle.
            let end = point.position + point.reflected() * Vec3::splat(2.0 * radius);
            *coordinates = cube_map_coordinates(end.transform_points(lighting.world_from_view) - center);
        }
        lookups.colors_at_own(simd, map, fragments.len());
    } else {
        reflect_environment(simd, lighting, fragments, lookups);
    }
    for (Fragments { point, material, radiance, .. }, around) in fragments.iter_mut().zip(&lookups.texels) {
        radiance.emission += around.rgb * material.base.rgb * Vec3::splat(reflectivity);
        if let Some(ior) = refraction {
            radiance.emission += around.rgb * (f_dielectric(point.n_dot_v, ior) * (1.0 - reflectivity));
        }
        radiance.diffuse_weight *= 1.0 - reflectivity;
    }
}

/// Planar reflection: where the mesh lies in the mirror's plane, shows the mirrored view.
#[simd]
#[inline(never)]
pub fn mirror<S: Simd>(simd: S, surface: &Surface, lighting: &Lighting, batch: &mut Batch<S>) {
    let Some(effects) = surface.material.effects.as_deref() else { return };
    let Batch { fragments, lookups, .. } = batch;
    let share = floats(simd, effects.mirror);
    let Some((map, CaptureKind::Mirror { projection, plane })) = lighting.capture(surface.captured.mirror)
    else {
        // Past the last bounce there is no image, and the mirror shows only what is far away.
        reflect_environment(simd, lighting, fragments, lookups);
        for (fragments, sky) in fragments.iter_mut().zip(&lookups.texels) {
            replace(&mut fragments.radiance, sky.rgb, share);
        }
        return;
    };
    for (coordinates, Fragments { point, .. }) in lookups.coordinates.iter_mut().zip(fragments.iter()) {
        // Bumps shift the image, as ripples do on water.
        let mut at = point.position;
        if effects.bends_normals() {
            at += (point.normal - plane.truncate()) * (at.z * -0.05);
        }
        *coordinates = capture_coordinates(&projection, at);
    }
    let images = lookups.colors_at_own(simd, map, fragments.len());
    for (Fragments { point, radiance, .. }, image) in fragments.iter_mut().zip(images) {
        let distance = point.position.dot(point.position).sqrt();
        let is_in_plane = point.position.dot_homogeneous(plane).abs().simd_le(distance * 1e-3);
        replace(radiance, image.rgb, is_in_plane.select(share, floats(simd, 0.0)));
    }
}

#[simd]
#[inline(never)]
fn reflect_environment<S: Simd>(
    simd: S,
    lighting: &Lighting,
    fragments: &[Fragments<S>],
    lookups: &mut Lookups<S>,
) {
    sample_environment(
        simd,
        lighting,
        fragments,
        lookups,
        #[inline(always)]
        |fragments| fragments.point.reflected(),
    );
}

/// Replaces a share of all the radiance by `color`.
#[inline(always)]
fn replace<S: Simd>(radiance: &mut Radiance<S>, color: Vec3x16<S>, share: Floats<S>) {
    radiance.diffuse_weight *= 1.0 - share;
    radiance.specular = radiance.specular * (1.0 - share);
    radiance.emission = radiance.emission * (1.0 - share) + color * share;
}

/// The direction in which the ray from the eye goes on inside the glass.
#[inline(always)]
pub fn refracted<S: Simd>(point: &SurfacePoint<S>, ior: f32) -> Vec3x16<S> {
    let (outside, inside) = snell_cosines(point.n_dot_v, ior);
    point.normal * (outside / ior - inside) - point.to_eye * Vec3::splat(ior.recip())
}
