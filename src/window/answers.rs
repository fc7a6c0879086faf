//! What the viewer can ask of the picture. Each answer is a line for the overlay.

use std::path::PathBuf;

use glam::{UVec2, Vec3};

use super::status::scene_name;
use crate::{Engine, ecs::*, scene::FileSpace};

/// Saves the picture without its overlay, under a name that is not taken.
pub fn screenshot(engine: &mut Engine) -> String {
    engine.world.resource_mut::<Overlay>().scale = 0;
    let seconds = engine.world.resource::<Clock>().seconds;
    let name = scene_name(&engine.world).replace(|letter: char| !letter.is_alphanumeric(), "-");
    let path = (1..)
        .map(|number| PathBuf::from(format!("{name}-{number:03}.png")))
        .find(|path| path.symlink_metadata().is_err())
        .unwrap_or_default();
    let saved = engine.render(seconds).save(&path).map(|()| format!("saved {}", path.display()));
    saved.unwrap_or_else(|error| error.to_string())
}

impl Engine {
    /// Draws the frame again, and names the entity at a pixel and its depth. [`Engine::inspect`] tells more.
    pub fn describe_pixel(&mut self, pixel: UVec2) -> String {
        self.inspect(pixel).headline()
    }

    /// The camera as a field of a scene file.
    pub fn describe_camera(&self) -> String {
        let camera = self.world.resource::<Camera>();
        let space = self.world.get_resource::<FileSpace>().copied().unwrap_or_default();
        let in_file = |vector: Vec3, origin: Vec3| {
            <(f32, f32, f32)>::from(space.world_from_file.transpose() * vector + origin)
        };
        let projection = match camera.projection {
            Projection::Perspective { fov } => format!("Perspective(fov: {fov})"),
            Projection::Pinhole { .. } => "Perspective()".into(),
            Projection::Orthographic { height } => format!("Orthographic(height: {height})"),
            Projection::Pixels { zoom } => format!("Pixels, zoom: {zoom}"),
            Projection::Canvas { size } | Projection::Extent { size } => {
                format!("Canvas({}, {})", size.x, size.y)
            }
        };
        let [position, target] =
            [camera.position, camera.target].map(|point| in_file(point, space.origin.as_vec3()));
        let up = in_file(camera.up, Vec3::ZERO);
        format!("camera: (position: {position:?}, target: {target:?}, up: {up:?}, projection: {projection}),")
    }
}
