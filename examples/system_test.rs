//! Tests two systems on a headless `World`, without drawing a pixel.

use rastrum::{
    bevy_ecs::{prelude::*, system::RunSystemOnce},
    glam::Vec3,
    *,
};

#[cfg_attr(test, test)]
fn main() {
    let mut world = systems::world(64, 64);
    world.insert_resource(Camera::looking(Vec3::Z * 5.0, Vec3::ZERO));
    let cube = Mesh::from(TriangleMesh::cube());
    let ahead = world.spawn((cube.clone(), Material::default())).id();
    let far_right = world.spawn(Transform { translation: Vec3::X * 100.0, ..Transform::default() }).id();
    world.spawn((cube, Material::default(), ChildOf(far_right)));

    world.run_system_once(systems::transform).unwrap();
    world.run_system_once(systems::cull).unwrap();

    assert_eq!(world.resource::<DrawLists>().in_view(), [ahead], "a child goes where its parent is");
}
