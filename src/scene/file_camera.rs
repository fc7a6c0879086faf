//! Looks through a camera of one of the scene's model files.

use glam::Vec3;

use super::prepared::Scene;
use crate::{
    ecs::{Camera, Projection},
    geometry::Subject,
    load::choose,
};

impl Scene {
    /// Takes the camera with this name or number.
    pub fn look_through(&mut self, wanted: &str) -> Result<(), String> {
        let (node, frustum) =
            self.cameras[choose(self.contents.cameras.iter().map(String::as_str), wanted, "camera")?];
        let world_from_camera = self.matrices()[node].unwrap_or_default();
        let position = Vec3::from(world_from_camera.translation);
        let ahead = world_from_camera.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        // It orbits around the point ahead that is nearest to the scene's middle.
        let bounds = Subject::new(&self.placed_meshes()).bounds;
        let distance = (bounds.center() - position).dot(ahead).max(0.1 * bounds.diagonal());
        self.camera = Camera {
            up: world_from_camera.transform_vector3(Vec3::Y).normalize_or(Vec3::Y),
            projection: match frustum.is_perspective {
                true => Projection::Perspective { fov: frustum.height },
                false => Projection::Orthographic { height: frustum.height },
            },
            near: frustum.near.or(Some(0.0)),
            far: frustum.far,
            ..Camera::looking(position, position + ahead * if distance.is_normal() { distance } else { 1.0 })
        };
        self.mount = Some((node, world_from_camera));
        Ok(())
    }
}
