//! Barycentric coordinates: the weights of a triangle's three corners at one of its points.
//!
//! Each weight is the area of the triangle that the point makes with the other two corners, over the
//! whole area. Here the areas are those seen along the pixel's own ray, so the weights are
//! perspective-correct by construction, and hold even where the rasterizer had to clip.

use crate::{shade::fragments::Ray, simd::*};

/// Sixteen triangles, each seen along its ray, which is then the point (0, 0).
pub struct ProjectedTriangles<S: Simd> {
    first: [Floats<S>; 2],
    pub to_second: [Floats<S>; 2],
    pub to_third: [Floats<S>; 2],
    /// 1 over twice the signed area, or 0.
    pub inverse_area: Floats<S>,
}

/// Points, given as x, y, z and w, as they are seen along their rays.
#[inline(always)]
pub fn project_along<S: Simd>(ray: Ray<S>, [x, y, _, w]: [Floats<S>; 4]) -> [Floats<S>; 2] {
    [x - ray[0] * w, y - ray[1] * w]
}

#[inline(always)]
fn cross<S: Simd>(a: [Floats<S>; 2], b: [Floats<S>; 2]) -> Floats<S> {
    a[0] * b[1] - a[1] * b[0]
}

#[inline(always)]
fn dot<S: Simd>(a: [Floats<S>; 2], b: [Floats<S>; 2]) -> Floats<S> {
    a[0] * b[0] + a[1] * b[1]
}

impl<S: Simd> ProjectedTriangles<S> {
    /// Takes the corners from [`project_along`].
    #[inline(always)]
    pub fn new(a: [Floats<S>; 2], b: [Floats<S>; 2], c: [Floats<S>; 2]) -> Self {
        let (to_second, to_third) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        Self { first: a, to_second, to_third, inverse_area: cross(to_second, to_third).recip_or_zero() }
    }

    /// The weights of the second and third corners: ratios of areas.
    ///
    /// A ray can pass outside a triangle that its pixel shows: beside a stroke, or when only another
    /// sample is covered. Beside a sliver those ratios are huge, so it takes the nearest point instead.
    #[inline(always)]
    pub fn barycentrics(&self) -> (Floats<S>, Floats<S>) {
        let second = cross(self.to_third, self.first) * self.inverse_area;
        let third = cross(self.first, self.to_second) * self.inverse_area;
        let near = second.simd_ge(-1.0) & third.simd_ge(-1.0) & (second + third).simd_le(2.0);
        if near.all_true() {
            return (second, third);
        }
        let on_edge = self.on_longest_edge();
        (near.select(second, on_edge.0), near.select(third, on_edge.1))
    }

    /// The second corner's weight at the point of the first edge nearest to the ray.
    #[inline(always)]
    pub fn along_line(&self) -> Floats<S> {
        nearest(self.first, self.to_second)
    }

    /// The weights at the point of the longest edge nearest to the ray.
    #[inline(always)]
    fn on_longest_edge(&self) -> (Floats<S>, Floats<S>) {
        let Self { first, to_second, to_third, .. } = *self;
        let between = [to_third[0] - to_second[0], to_third[1] - to_second[1]];
        let a_b = dot(to_second, to_second);
        let a_c = dot(to_third, to_third);
        let from_second = dot(between, between).simd_gt(a_b.max(a_c));
        let zero = floats(a_b.simd, 0.0);
        let ends_at_third = from_second | a_c.simd_gt(a_b);
        let mut start = first;
        let mut edge = to_second;
        for k in 0..2 {
            let skipped = from_second.select(to_second[k], zero);
            start[k] += skipped;
            edge[k] = ends_at_third.select(to_third[k], edge[k]) - skipped;
        }
        let share = nearest(start, edge);
        (
            ends_at_third.select(from_second.select(1.0 - share, zero), share),
            ends_at_third.select(share, zero),
        )
    }
}

/// How far along an edge, from 0 to 1, its nearest point to the ray is.
#[inline(always)]
fn nearest<S: Simd>(start: [Floats<S>; 2], edge: [Floats<S>; 2]) -> Floats<S> {
    (-dot(start, edge) * dot(edge, edge).recip_or_zero()).saturate()
}
