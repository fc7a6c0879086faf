//! A shortcut: proves that no shadow falls on a large face within one tile, from a few of its points.

use glam::Vec2;

use super::{
    lighting::{Lighting, ViewLight},
    pcf::SOFT_TEXELS,
    pcss::PENUMBRA_TEXELS,
};
use crate::{shade::fragments::Fragments, simd::*};

/// Searching more texels than this costs more than looking up a tile of pixels.
const MOST_SEARCHED: u32 = 1 << 17;

/// Whether it is certain that no shadow of `light` falls between some points of one plane.
#[simd]
#[inline(never)]
fn misses<S: Simd>(_simd: S, lighting: &Lighting, light: &ViewLight, points: &Vec3x16<S>) -> bool {
    for (view, map) in
        lighting.shadows[light.shadows.clone()].iter().zip(&lighting.maps[light.shadows.clone()])
    {
        let rows = &view.rows;
        let w = points.dot_homogeneous(view.rows.w_axis);
        let at = Vec3x16::new(
            points.dot_homogeneous(rows.x_axis),
            points.dot_homogeneous(rows.y_axis),
            points.dot_homogeneous(rows.z_axis),
        ) * (1.0 / w);
        if !(w.simd_gt(0.0) & at.dot(at).is_finite()).all_true() {
            return false;
        }
        let reach = if lighting.penumbra.is_some() { PENUMBRA_TEXELS + 2.0 } else { SOFT_TEXELS };
        let first = (Vec2::new(at.x.reduce_min(), at.y.reduce_min()) - reach).as_uvec2().min(map.size);
        let end = (Vec2::new(at.x.reduce_max(), at.y.reduce_max()) + reach).as_uvec2().min(map.size);
        if (end - first).element_product() > MOST_SEARCHED {
            return false;
        }
        // Depths are not negative, so their bits are in the same order.
        let farthest = at.z.reduce_min().max(0.0).to_bits() as i32;
        for row in map.depths().chunks(map.stride).take(end.y as usize).skip(first.y as usize) {
            let mut nearest = 0;
            for depth in &row[first.x as usize..end.x as usize] {
                nearest = nearest.max(depth.to_bits() as i32);
            }
            if nearest > farthest {
                return false;
            }
        }
    }
    true
}

/// Takes a packet for each triangle, with points of its plane from corner to corner of the tile.
#[simd]
pub fn is_unshadowed<S: Simd>(simd: S, lighting: &Lighting, planes: &[Fragments<S>]) -> bool {
    for Fragments { point, .. } in planes {
        // Past a plane's horizon its area is not positive, and its points mean nothing.
        let is_ahead = point.barycentrics.inverse_area.simd_lt(1e19).all_true();
        for light in lighting.lights.iter().filter(|light| light.may_be_occluded()) {
            if light.spot_cone.is_some()
                || light.range.is_some()
                || !(is_ahead && misses(simd, lighting, light, &point.position))
            {
                return false;
            }
        }
    }
    true
}
