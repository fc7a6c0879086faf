//! Normal mapping and bump mapping. The tangent frame is the mesh's own, or else comes from
//! screen-space derivatives.

use glam::Vec3;

use super::surface::Surface;
use crate::{
    shade::{
        fragments::{Fragments, SurfacePoint},
        lookups::Batch,
    },
    simd::*,
    texture::{Map, TexCoords},
};

/// Applies the material's normal map, and then its bump map.
#[inline(always)]
pub fn normal_maps<S: Simd>(simd: S, surface: &Surface, batch: &mut Batch<S>) {
    let Some(effects) = surface.material.effects.as_deref() else { return };
    if let Some((map, strength)) = &effects.normal_map {
        normal_map(simd, surface, map, *strength, false, batch);
    }
    if let Some((map, height)) = &effects.bump_map {
        bump_map(simd, map, *height, batch);
    }
}

/// Reads normals in tangent space, where x runs along u and y along v: the base's, or the `clearcoat`'s.
#[simd]
#[inline(never)]
pub fn normal_map<S: Simd>(
    simd: S,
    surface: &Surface,
    map: &Map,
    strength: f32,
    clearcoat: bool,
    batch: &mut Batch<S>,
) {
    let uvs = batch.uvs;
    for ((Fragments { point, lobes, .. }, texels), uvs) in batch.with_texels(simd, map).zip(uvs) {
        let local = (texels.rgb * Vec3::splat(2.0) - Vec3::ONE) * Vec3::new(strength, strength, 1.0);
        let [tangent, bitangent] = tangent_frame(surface, point, &uvs.transformed(&map.transform));
        let normal = (tangent * local.x + bitangent * local.y + point.normal * local.z).normalize();
        *if clearcoat { &mut lobes.clearcoat_normal } else { &mut point.normal } = normal;
    }
}

/// The unit tangent and bitangent. On the back of a surface both are reversed, as its normal is.
#[inline(always)]
pub fn tangent_frame<S: Simd>(
    surface: &Surface,
    point: &SurfacePoint<S>,
    uvs: &TexCoords<S>,
) -> [Vec3x16<S>; 2] {
    let normal = point.normal;
    let one = floats(normal.x.simd, 1.0);
    if surface.interpolates_tangents() {
        let tangent = (point.tangent - normal * normal.dot(point.tangent)).normalize();
        return [tangent * point.side, normal.cross(tangent) * one.copysign(point.handedness)];
    }
    let [dp_du, dp_dv] = tangents(point, uvs);
    let tangent = (dp_du - normal * normal.dot(dp_du)).normalize();
    let across = normal.cross(tangent);
    [tangent * point.side, across * (one.copysign(across.dot(dp_dv)) * point.side)]
}

/// Tilts each normal as if the surface were raised by a picture's heights (Blinn, 1978; in the form
/// of Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU", 2010).
#[simd]
#[inline(never)]
fn bump_map<S: Simd>(simd: S, map: &Map, height: f32, batch: &mut Batch<S>) {
    let slopes = Map { texture: map.texture.slopes().clone(), ..*map };
    let scale = map.texture.size().as_vec2() * height;
    let uvs = batch.uvs;
    for ((Fragments { point, .. }, texels), uvs) in batch.with_texels(simd, &slopes).zip(uvs) {
        let uvs = uvs.transformed(&map.transform);
        let dh_du = (texels.rgb.x - texels.rgb.z) * scale.x * map.wrap[0].slope(uvs.at[0]);
        let dh_dv = (texels.rgb.y - texels.rgb.z) * scale.y * map.wrap[1].slope(uvs.at[1]);
        let [dp_du, dp_dv] = tangents(point, &uvs);
        let across_v = dp_dv.cross(point.normal);
        let across_u = point.normal.cross(dp_du);
        let gradient = (across_v * dh_du + across_u * dh_dv) * dp_du.dot(across_v).recip_or_zero();
        point.normal = (point.normal - gradient).normalize();
    }
}

/// How the position changes with u and with v, from how all three change across the screen.
#[inline(always)]
fn tangents<S: Simd>(point: &SurfacePoint<S>, uvs: &TexCoords<S>) -> [Vec3x16<S>; 2] {
    let (ddx, ddy) = (point.position_ddx, point.position_ddy);
    let [du_dx, dv_dx] = uvs.ddx;
    let [du_dy, dv_dy] = uvs.ddy;
    let scale = (du_dx * dv_dy - du_dy * dv_dx).recip_or_zero();
    [(ddx * dv_dy - ddy * dv_dx) * scale, (ddy * du_dx - ddx * du_dy) * scale]
}
