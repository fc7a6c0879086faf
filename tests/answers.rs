//! What a click and the K key answer.

#![cfg(feature = "window")]

use rastrum::{
    Action, Engine, Playlist,
    glam::{UVec2, Vec2},
};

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
        assert!(engine(&moved.describe_camera()).render(0.0).pixels() == moved.picture().pixels());
    }
}

#[test]
fn a_click_names_what_is_under_it() {
    let mut engine = engine("camera: (position: (0, 0, 4.5), projection: Orthographic(height: 4)),");
    assert!(engine.describe_pixel(UVec2::new(32, 24)).starts_with("box, "));
    assert_eq!(engine.describe_pixel(UVec2::new(2, 999)), "nothing is there");
}
