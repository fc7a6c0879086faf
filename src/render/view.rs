//! A place to look from, and a lens to look through.

use glam::{Affine3A, Mat4, Vec2, Vec4};

use crate::{geometry::Lens, raster::Clipper};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub view_from_world: Affine3A,
    pub lens: Lens,
}

impl View {
    pub(super) fn clipper(&self) -> Clipper {
        Clipper::new(&self.lens, None)
    }

    /// The planes, in world space, around what the view can see. Strokes may reach `margin` pixels
    /// beyond their meshes.
    pub fn frustum(&self, margin: f32) -> [Vec4; 7] {
        let [near, far, own, ..] = self.clipper().planes;
        let [left, right, top, bottom] =
            Lens::side_planes(Vec2::splat(-margin), self.lens.size.as_vec2() + margin);
        let world_from_screen_plane =
            (self.lens.screen_from_view() * Mat4::from(self.view_from_world)).transpose();
        [left, right, top, bottom, near, far, own].map(|plane| world_from_screen_plane * plane)
    }
}
