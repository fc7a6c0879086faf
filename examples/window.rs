//! Loads a model, and bounces it in a window with a system of its own.

use rastrum::{bevy_ecs::prelude::*, *};

fn bounce(clock: Res<Clock>, mut meshes: Query<&mut Transform, With<Mesh>>) {
    meshes
        .iter_mut()
        .for_each(|mut transform| transform.translation.y = (3.0 * clock.seconds as f32).sin().abs());
}

fn main() -> rastrum::Result<()> {
    let mut engine = Engine::open(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/teapot.obj"), 960, 720)?;
    engine.add_system(bounce);
    engine.run_in_window(None)
}
