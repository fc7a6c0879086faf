//! The ray through each pixel, and where it meets a triangle.
//!
//! A point of the view is written (x, y, w), where w is its distance along the view's axis, or 1
//! without perspective. A ray is then a pair (x, y): it meets the points that are a multiple of
//! (x, y, 1). Weights found this way are perspective-correct by construction, and hold for the whole
//! triangle even where the rasterizer had to clip it.

use glam::{IVec2, Vec2};

use crate::{geometry::Lens, simd::*};

/// The x and y of sixteen rays.
pub type Ray<S> = [Floats<S>; 2];

/// The rays through the pixels of one tile.
#[derive(Clone, Copy, Default)]
pub struct Rays {
    /// The tile's first pixel, from the lens's centre.
    first: Vec2,
    /// How a ray changes from pixel to pixel.
    pub step: Vec2,
    pub perspective: bool,
}

impl Rays {
    pub fn new(lens: &Lens, tile_origin: IVec2) -> Self {
        let step = Vec2::new(1.0, -1.0) / lens.scale;
        Self { first: tile_origin.as_vec2() + 0.5 - lens.center, step, perspective: lens.perspective }
    }

    /// The rays through the pixels whose x and y are the two low bytes of `places`.
    #[inline(always)]
    pub fn at<S: Simd>(&self, places: Ints<S>) -> Ray<S> {
        self.through((places & 0xff).to_float(), (places >> 8 & 0xff).to_float())
    }

    /// The rays through points given in pixels from the middle of the tile's first pixel.
    #[inline(always)]
    pub fn through<S: Simd>(&self, x: Floats<S>, y: Floats<S>) -> Ray<S> {
        [(x + self.first.x) * self.step.x, (y + self.first.y) * self.step.y]
    }

    /// The w of points with this z.
    #[inline(always)]
    pub fn w<S: Simd>(&self, z: Floats<S>) -> Floats<S> {
        if self.perspective { -z } else { floats(z.simd, 1.0) }
    }

    /// The point of each ray that has this z.
    #[inline(always)]
    pub fn point<S: Simd>(&self, [x, y]: Ray<S>, z: Floats<S>) -> Vectors<S> {
        Vectors::new(x * self.w(z), y * self.w(z), z)
    }

    /// The way back along each ray, with a z of 1.
    #[inline(always)]
    pub fn to_eye<S: Simd>(self, [x, y]: Ray<S>) -> Vectors<S> {
        let back = if self.perspective { -1.0 } else { 0.0 };
        Vectors::new(x * back, y * back, floats(x.simd, 1.0))
    }
}

/// Sixteen triangles, each seen along its ray, which is then the point (0, 0).
pub struct Seen<S: Simd> {
    first: [Floats<S>; 2],
    pub to_second: [Floats<S>; 2],
    pub to_third: [Floats<S>; 2],
    /// 1 over twice the signed area, or 0.
    pub per_area: Floats<S>,
}

/// Points, given as x, y, z and w, as they are seen along their rays.
#[inline(always)]
pub fn flatten<S: Simd>(ray: Ray<S>, [x, y, _, w]: [Floats<S>; 4]) -> [Floats<S>; 2] {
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

impl<S: Simd> Seen<S> {
    /// Takes the [`flatten`]ed corners.
    #[inline(always)]
    pub fn new(a: [Floats<S>; 2], b: [Floats<S>; 2], c: [Floats<S>; 2]) -> Self {
        let (to_second, to_third) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        Self { first: a, to_second, to_third, per_area: cross(to_second, to_third).recip_or_zero() }
    }

    /// The weights of the second and third corners: ratios of areas.
    ///
    /// A ray can pass outside a triangle that its pixel shows: beside a stroke, or when only another
    /// sample is covered. Beside a sliver those ratios are huge, so it takes the nearest point instead.
    #[inline(always)]
    pub fn weights(&self) -> (Floats<S>, Floats<S>) {
        let second = cross(self.to_third, self.first) * self.per_area;
        let third = cross(self.first, self.to_second) * self.per_area;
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
        let (a_b, a_c) = (dot(to_second, to_second), dot(to_third, to_third));
        let (from_second, zero) = (dot(between, between).simd_gt(a_b.max(a_c)), floats(a_b.simd, 0.0));
        let ends_at_third = from_second | a_c.simd_gt(a_b);
        let (mut start, mut edge) = (first, to_second);
        for k in 0..2 {
            let skipped = from_second.select(to_second[k], zero);
            (start[k], edge[k]) = (start[k] + skipped, ends_at_third.select(to_third[k], edge[k]) - skipped);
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
