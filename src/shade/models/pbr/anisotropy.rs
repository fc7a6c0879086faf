//! Anisotropy: grooves make a surface rougher across them than along them, which stretches its highlights.

use glam::{Vec2, Vec3, Vec4};

use crate::{
    shade::{
        brdf::dv_anisotropic_ggx,
        fragments::Fragments,
        light::{Lighting, dominant_lobe, sample_rough_environment},
        lookups::Batch,
        material::{Anisotropy, Mapped, Surface, tangent_frame},
    },
    simd::*,
    texture::Colors,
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

/// Leaves in `lookups.texels` the environment, blurred more along the rough direction than across it.
///
/// The long lobe is taken as a row of round ones, each about a normal that is tilted that way.
#[simd]
#[inline(never)]
pub fn sample_environment<S: Simd>(simd: S, lighting: &Lighting, batch: &mut Batch<S>) {
    /// The middles of the five equally likely fifths of GGX's slopes, for an alpha of 1.
    const SLOPES: [f32; 5] = [0.0, -0.436, 0.436, -1.333, 1.333];
    let mut sums = [Colors::splat(simd, Vec4::ZERO); BATCH_PACKETS];
    for slope in SLOPES {
        sample_rough_environment(
            simd,
            lighting,
            batch,
            #[inline(always)]
            |fragments| tilted_lobe(fragments, slope),
        );
        for ((sum, fragments), incoming) in
            sums.iter_mut().zip(batch.fragments.iter()).zip(&batch.lookups.texels)
        {
            let weight = tilted_lobe(fragments, slope).0.dot(fragments.point.normal).max(1e-3);
            *sum = *sum + Colors { rgb: incoming.rgb * weight, alpha: weight };
        }
    }
    for (texels, sum) in batch.lookups.texels.iter_mut().zip(&sums[..batch.fragments.len()]) {
        texels.rgb = sum.rgb * (1.0 / sum.alpha);
    }
}

#[inline(always)]
fn tilted_lobe<S: Simd>(
    Fragments { point, material, lobes, .. }: &Fragments<S>,
    slope: f32,
) -> (Vec3x16<S>, Floats<S>) {
    let across = material.roughness * material.roughness;
    let along = across.lerp(floats(across.simd, 1.0), lobes.anisotropy * lobes.anisotropy);
    let stretch = (along * along - across * across).max(0.0).sqrt();
    let normal = (point.normal + lobes.anisotropy_direction * (stretch * slope)).normalize();
    // Each is wide enough to meet the next.
    dominant_lobe(normal, point.to_eye, across.max(stretch * 0.25))
}
