//! The ray through each pixel.
//!
//! A point of the view is written (x, y, w), where w is its distance along the view's axis, or 1
//! without perspective. A ray is then a pair (x, y): it meets the multiples of (x, y, 1).

use glam::{IVec2, Vec2};

use crate::{
    geometry::ScreenProjection,
    shade::fragments::{Fragments, Ray},
    simd::*,
};

/// The rays through the pixels of one tile.
#[derive(Clone, Copy, Default)]
pub struct PixelRays {
    /// The tile's first pixel, from the projection's centre.
    first: Vec2,
    /// How a ray changes from pixel to pixel.
    pub step: Vec2,
    pub perspective: bool,
}

impl PixelRays {
    pub fn new(projection: &ScreenProjection, tile_origin: IVec2) -> Self {
        let step = Vec2::new(1.0, -1.0) / projection.scale;
        Self {
            first: tile_origin.as_vec2() + 0.5 - projection.center,
            step,
            perspective: projection.perspective,
        }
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
    pub fn point<S: Simd>(&self, [x, y]: Ray<S>, z: Floats<S>) -> Vec3x16<S> {
        Vec3x16::new(x * self.w(z), y * self.w(z), z)
    }

    /// Sets V, the direction to the eye, at each fragment.
    #[simd]
    #[inline(never)]
    pub fn view_directions<S: Simd>(self, _simd: S, fragments: &mut [Fragments<S>]) {
        for Fragments { point, .. } in fragments {
            point.look_towards(self.to_eye(point.ray));
        }
    }

    /// The direction to the eye, scaled to a z of 1.
    #[inline(always)]
    pub fn to_eye<S: Simd>(self, [x, y]: Ray<S>) -> Vec3x16<S> {
        let back = if self.perspective { -1.0 } else { 0.0 };
        Vec3x16::new(x * back, y * back, floats(x.simd, 1.0))
    }
}
