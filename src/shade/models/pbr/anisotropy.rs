//! Anisotropy: grooves make a surface rougher across them than along them, which stretches its highlights.

use glam::{Vec2, Vec3};

use crate::{
    shade::{
        brdf::dv_anisotropic_ggx,
        fragments::Fragments,
        lookups::Batch,
        material::{Anisotropy, Mapped, Surface, tangent_frame},
    },
    simd::*,
};

#[simd]
#[inline(never)]
pub fn orient<S: Simd>(simd: S, surface: &Surface, anisotropy: &Anisotropy, batch: &mut Batch<S>) {
    let Mapped { factor, map } = &anisotropy.strength;
    let rotation = Vec2::from_angle(anisotropy.rotation.to_radians());
    // Without a map, the direction is the tangent.
    let factors = Vec3::new(1.0, if map.is_some() { 1.0 } else { 0.5 }, *factor);
    let uvs = batch.uvs;
    for ((Fragments { point, lobes, .. }, values), uvs) in batch.with_colors(simd, map, factors).zip(uvs) {
        let (x, y) = (values.x * 2.0 - 1.0, values.y * 2.0 - 1.0);
        let [tangent, bitangent] = tangent_frame(surface, point, uvs);
        let direction =
            tangent * (x * rotation.x - y * rotation.y) + bitangent * (x * rotation.y + y * rotation.x);
        lobes.anisotropy_direction = direction.normalize();
        lobes.anisotropy = values.z.saturate();
    }
}

/// The base's D times V.
#[inline(always)]
pub fn dv<S: Simd>(
    Fragments { point, material, lobes, .. }: &Fragments<S>,
    to_light: Vec3x16<S>,
    half: Vec3x16<S>,
) -> Floats<S> {
    let bitangent = point.normal.cross(lobes.anisotropy_direction).normalize();
    let frame = [bitangent.cross(point.normal), bitangent, point.normal];
    let alpha = material.roughness * material.roughness;
    let alphas = [alpha.lerp(floats(alpha.simd, 1.0), lobes.anisotropy * lobes.anisotropy), alpha];
    dv_anisotropic_ggx(within(&frame, to_light), within(&frame, point.to_eye), within(&frame, half), alphas)
}

#[inline(always)]
fn within<S: Simd>([x, y, z]: &[Vec3x16<S>; 3], direction: Vec3x16<S>) -> Vec3x16<S> {
    Vec3x16::new(direction.dot(*x), direction.dot(*y), direction.dot(*z).max(1e-4))
}

/// A normal that stretches the reflection of the environment in the same way (McAuley, 2015).
#[inline(always)]
pub fn bent_normal<S: Simd>(Fragments { point, material, lobes, .. }: &Fragments<S>) -> Vec3x16<S> {
    let groove = point.normal.cross(lobes.anisotropy_direction);
    let facing = groove.cross(point.to_eye).cross(groove).normalize();
    let kept = 1.0 - lobes.anisotropy * (1.0 - material.roughness);
    facing.lerp(point.normal, (kept * kept) * (kept * kept)).normalize()
}
