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

/// Names the entity at a pixel.
pub fn pick(engine: &mut Engine, pixel: UVec2) -> String {
    let asked = std::mem::replace(&mut engine.world.resource_mut::<Survey>().depths, true);
    let size = engine.render(engine.world.resource::<Clock>().seconds).size();
    let mut survey = engine.world.resource_mut::<Survey>();
    let pixel = pixel.min(size - 1);
    survey.depths = asked;
    let found = survey.entities().zip(survey.depth()).nth((pixel.y * size.x + pixel.x) as usize);
    match found {
        Some((Some(entity), depth)) => {
            format!("{}, at a depth of {depth:.3}", path_of(&engine.world, entity))
        }
        _ => "nothing is there".into(),
    }
}

/// The camera as a field of a scene file.
pub fn camera(engine: &Engine) -> String {
    let camera = engine.world.resource::<Camera>();
    let space = engine.world.get_resource::<FileSpace>().copied().unwrap_or_default();
    let in_file = |vector: Vec3, origin: Vec3| {
        <(f32, f32, f32)>::from(space.world_from_file.transpose() * vector + origin)
    };
    let projection = match camera.projection {
        Projection::Perspective { fov } => format!("Perspective(fov: {fov})"),
        Projection::Pinhole { .. } => "Perspective()".into(),
        Projection::Orthographic { height } => format!("Orthographic(height: {height})"),
        Projection::Pixels { zoom } => format!("Pixels, zoom: {zoom}"),
        Projection::Canvas { size } => format!("Canvas({}, {})", size.x, size.y),
    };
    let [position, target] =
        [camera.position, camera.target].map(|point| in_file(point, space.origin.as_vec3()));
    let up = in_file(camera.up, Vec3::ZERO);
    format!("camera: (position: {position:?}, target: {target:?}, up: {up:?}, projection: {projection}),")
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::Playlist;

    fn engine(camera: &str) -> Engine {
        let text = format!(r#"(scenes: [({camera} entities: [(name: "box", mesh: Cube)])])"#);
        Engine::new(64, 48)
            .with_playlist(Playlist::from_bytes("a.ron", text, Default::default()).unwrap())
            .unwrap()
    }

    #[test]
    fn a_pasted_camera_gives_the_same_picture() {
        for last in [Action::Zoom(0.7), Action::ToggleProjection] {
            let mut moved = engine("");
            moved.render(0.0);
            moved
                .act(Action::Orbit(Vec2::new(40.0, -70.0)))
                .act(Action::Pan(Vec2::ONE * 5.0))
                .act(last)
                .render(0.0);
            assert!(engine(&camera(&moved)).render(0.0).pixels() == moved.picture().pixels());
        }
    }

    #[test]
    fn a_click_names_what_is_under_it() {
        let mut engine = engine("camera: (position: (0, 0, 4.5), projection: Orthographic(height: 4)),");
        assert!(pick(&mut engine, UVec2::new(32, 24)).starts_with("box, "));
        assert_eq!(pick(&mut engine, UVec2::new(2, 999)), "nothing is there");
    }
}
