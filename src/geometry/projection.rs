//! The projection from view space to the screen.
//!
//! View space has the eye at the origin, looking along -Z with +Y up. Screen space is homogeneous:
//! x / w and y / w are pixels from the top left corner, and z / w is *depth*, which falls from 1
//! at the near plane towards 0. Floats are densest near 0, which offsets the crowding of distant
//! depths under perspective, so the far plane may be at infinity.

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};

/// A pinhole or parallel projection onto a grid of pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenProjection {
    /// The picture's size in pixels.
    pub size: UVec2,
    /// Pixels per unit: at a distance of 1 under perspective, otherwise everywhere.
    pub scale: Vec2,
    /// The pixel that the view axis passes through.
    pub center: Vec2,
    pub perspective: bool,
    pub near: f32,
    pub far: f32,
    /// How many of its pixels lie along one of the finished picture, under supersampling.
    pub supersampling: u32,
}

impl ScreenProjection {
    pub fn screen_from_view(&self) -> Mat4 {
        let (z, w) = match self.perspective {
            true => (Vec4::W * self.near, Vec4::NEG_Z),
            false => (Vec4::new(0.0, 0.0, 1.0, self.far) / (self.far - self.near), Vec4::W),
        };
        let x = Vec4::X * self.scale.x + w * self.center.x;
        let y = Vec4::NEG_Y * self.scale.y + w * self.center.y;
        Mat4::from_cols(x, y, z, w).transpose()
    }

    pub fn supersampled(self, factor: u32) -> Self {
        let scale = self.scale * factor as f32;
        let center = self.center * factor as f32;
        Self { size: self.size * factor, scale, center, supersampling: self.supersampling * factor, ..self }
    }

    pub fn without_supersampling(self) -> Self {
        let factor = self.supersampling as f32;
        Self {
            size: self.size / self.supersampling,
            scale: self.scale / factor,
            center: self.center / factor,
            supersampling: 1,
            ..self
        }
    }

    /// The corners in view space of what is seen between two distances: the near four, then the far.
    pub fn corners(&self, near: f32, far: f32) -> [Vec3; 8] {
        std::array::from_fn(|k| {
            let pixel = Vec2::new((k & 1) as f32, (k >> 1 & 1) as f32) * self.size.as_vec2();
            let distance = if k < 4 { near } else { far };
            let across = (pixel - self.center) / self.scale * Vec2::new(1.0, -1.0);
            (across * if self.perspective { distance } else { 1.0 }).extend(-distance)
        })
    }

    /// Lays a drawing in front of everything else. Its units are pixels from the picture's middle,
    /// with +Y up.
    pub fn view_from_overlay(&self) -> Affine3A {
        let distance = self.near + 1e-4 * if self.perspective { self.near } else { self.far - self.near };
        let pixel = (if self.perspective { distance } else { 1.0 }) / self.scale;
        let middle = (self.size.as_vec2() / 2.0 - self.center) * pixel * Vec2::new(1.0, -1.0);
        Affine3A::from_translation(middle.extend(-distance))
            * Affine3A::from_scale((pixel * self.supersampling as f32).extend(0.0))
    }

    /// In screen space, brings depths nearer by the width of this many pixels.
    pub fn depth_bias(&self, pixels: f32) -> Mat4 {
        let step = pixels / self.scale.min_element();
        match self.perspective {
            true => Mat4::from_scale(Vec3::new(1.0, 1.0, 1.0 + step.max(-0.5))),
            false => Mat4::from_translation(Vec3::Z * (step / (self.far - self.near)).clamp(-0.04, 0.004)),
        }
    }

    /// The near and far planes in screen space. What is seen has `plane · point >= 0`.
    pub fn depth_planes(&self) -> [Vec4; 2] {
        let far_depth = if self.perspective { self.near / self.far } else { 0.0 };
        [Vec4::new(0.0, 0.0, -1.0, 1.0), Vec4::new(0.0, 0.0, 1.0, -far_depth)]
    }

    /// The planes in screen space around a rectangle of pixels.
    pub fn side_planes(min: Vec2, max: Vec2) -> [Vec4; 4] {
        [
            Vec4::new(1.0, 0.0, 0.0, -min.x),
            Vec4::new(-1.0, 0.0, 0.0, max.x),
            Vec4::new(0.0, 1.0, 0.0, -min.y),
            Vec4::new(0.0, -1.0, 0.0, max.y),
        ]
    }
}
