//! Cutting triangles at the near and far planes (Sutherland and Hodgman, 1974).
//!
//! The sides of the picture need no clipping, since the rasterizer only visits samples inside it.
//! Triangles are cut at a wider *guard band* only to keep its integers in range.

use glam::{DVec4, Vec2, Vec4};

use crate::{geometry::ScreenProjection, simd::*};

/// How far from the picture's middle, in pixels, an unclipped vertex may lie.
pub const GUARD_BAND: f32 = 12288.0;

/// The planes, in homogeneous screen space, that triangles are cut at.
#[derive(Clone, Debug)]
pub struct Clipper {
    /// Near, far, a plane of the view's own, and the guard band's four.
    pub planes: [Vec4; 7],
    middle: Vec2,
}

/// A vertex in homogeneous screen space, with a bit for each plane that it is outside of.
pub(super) type Outcoded = (DVec4, u32);

impl Clipper {
    pub fn new(projection: &ScreenProjection, own_plane: Option<Vec4>) -> Self {
        let middle = projection.size.as_vec2() / 2.0;
        let [near, far] = projection.depth_planes();
        let [left, right, top, bottom] =
            ScreenProjection::side_planes(middle - GUARD_BAND, middle + GUARD_BAND);
        Self { planes: [near, far, own_plane.unwrap_or(Vec4::W), left, right, top, bottom], middle }
    }

    /// Holds a projected point inside the guard band, which rounding may have let it leave.
    pub(super) fn confine(&self, point: Vec2) -> Vec2 {
        point.max(self.middle - GUARD_BAND - 1.0).min(self.middle + GUARD_BAND + 1.0)
    }

    /// Leaves in `polygon` the part of it that is inside every plane.
    ///
    /// An edge is always cut from its inner end towards its outer, and by the planes in one order,
    /// so the two triangles that share it get the same new vertex.
    pub(super) fn clip(&self, polygon: &mut Vec<Outcoded>, scratch: &mut Vec<Outcoded>) {
        for (bit, plane) in self.planes.iter().enumerate() {
            let outside = |vertex: &Outcoded| vertex.1 >> bit & 1 == 1;
            if !polygon.iter().any(outside) {
                continue;
            }
            scratch.clear();
            for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                if !outside(from) {
                    scratch.push(*from);
                }
                if outside(from) != outside(to) {
                    let (inner, outer) = if outside(to) { (from.0, to.0) } else { (to.0, from.0) };
                    let (above, below) = (plane.as_dvec4().dot(inner), plane.as_dvec4().dot(outer));
                    let cut = inner
                        + (outer - inner) * (above / (above - below).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
                    scratch.push(self.outcoded(cut));
                }
            }
            std::mem::swap(polygon, scratch);
        }
    }

    pub(super) fn outcoded(&self, point: DVec4) -> Outcoded {
        let outside = self.planes.iter().enumerate().filter(|(_, plane)| plane.as_dvec4().dot(point) < 0.0);
        (point, outside.fold(0, |code, (bit, _)| code | 1 << bit))
    }
}

/// `plane · point` for sixteen points in homogeneous screen space.
#[inline(always)]
pub(super) fn distance<S: Simd>(plane: Vec4, [x, y, z, w]: [Floats<S>; 4]) -> Floats<S> {
    x * plane.x + y * plane.y + z * plane.z + w * plane.w
}

/// For each point, a bit for each plane that it is outside of. NaN is outside of them all.
#[inline(always)]
pub(super) fn outcodes<S: Simd>(planes: &[Vec4], points: [Floats<S>; 4]) -> Ints<S> {
    let mut codes = ints(points[0].simd, 0);
    for (bit, &plane) in planes.iter().enumerate() {
        codes = distance(plane, points).simd_ge(0.0).select(codes, codes | 1 << bit);
    }
    codes
}
