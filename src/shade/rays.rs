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

impl<S: Simd> Seen<S> {
    /// Takes the [`flatten`]ed corners.
    #[inline(always)]
    pub fn new(a: [Floats<S>; 2], b: [Floats<S>; 2], c: [Floats<S>; 2]) -> Self {
        let (to_second, to_third) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        Self { first: a, to_second, to_third, per_area: cross(to_second, to_third).recip_or_zero() }
    }

    /// The weights of the second and third corners: ratios of areas.
    #[inline(always)]
    pub fn weights(&self) -> (Floats<S>, Floats<S>) {
        (cross(self.to_third, self.first) * self.per_area, cross(self.first, self.to_second) * self.per_area)
    }

    /// The second corner's weight at the point of the first edge nearest to the ray.
    #[inline(always)]
    pub fn along_line(&self) -> Floats<S> {
        let ([x, y], [dx, dy]) = (self.first, self.to_second);
        (-(x * dx + y * dy) * (dx * dx + dy * dy).recip_or_zero()).saturate()
    }
}
