//! Builds a scene in code, moves it with a system of its own, and saves a frame.

use rastrum::{bevy_ecs::prelude::*, glam::Vec3, *};

fn tumble(clock: Res<Clock>, mut meshes: Query<&mut Transform, With<Mesh>>) {
    meshes.iter_mut().for_each(|mut transform| transform.rotation.x = 45.0 * clock.seconds as f32);
}

fn main() -> rastrum::Result<()> {
    let mut engine = Engine::new(640, 480);
    let orange = Material { color: srgb(0.9, 0.4, 0.1), ..Material::default() };
    engine.world.spawn((Mesh::from(TriangleMesh::cube()), orange));
    engine.world.spawn(LightSource::directional(Vec3::new(-1.0, -2.0, -3.0)));
    let picture = engine.add_system(tumble).render(0.5);
    println!("the middle pixel is {:?}", picture.pixel(320, 240));
    picture.save("cube.png")
}
