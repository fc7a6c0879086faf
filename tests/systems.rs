//! Each system alone on a headless `World`, and their order.

use rastrum::{
    bevy_ecs::{prelude::*, system::RunSystemOnce},
    glam::{Vec2, Vec3},
    systems::*,
    *,
};

use crate::support::*;

fn world_looking_down_z() -> World {
    let mut world = world(32, 32);
    world.insert_resource(Camera::looking(Vec3::Z * 10.0, Vec3::ZERO));
    world
}

fn cube(world: &mut World, at: Transform, alpha: f32) -> Entity {
    world
        .spawn((
            Mesh::from(TriangleMesh::cube()),
            at,
            Material { shading: Shading::Unlit, alpha, ..Material::default() },
        ))
        .id()
}

fn act(world: &mut World, actions: &[Action]) {
    world.resource_mut::<Actions>().0.extend(actions);
    world.run_system_once(input).unwrap();
}

fn sorted(world: &mut World) -> Vec<Entity> {
    world.run_system_once(transform).unwrap();
    world.run_system_once(cull).unwrap();
    world.run_system_once(depth_sort).unwrap();
    world.resource::<DrawLists>().in_view()
}

#[test]
fn the_schedule_runs_six_stages_in_order() {
    #[derive(Default, Resource)]
    struct Visited(Vec<Stage>);
    let mut schedule = schedule();
    for stage in Stage::ALL.into_iter().rev() {
        schedule.add_systems((move |mut visited: ResMut<Visited>| visited.0.push(stage)).in_set(stage));
    }
    let mut world = world(8, 8);
    world.init_resource::<Visited>();
    schedule.run(&mut world);
    let wanted =
        [Stage::Input, Stage::Transform, Stage::Cull, Stage::DepthSort, Stage::Rasterize, Stage::Present];
    assert_eq!(world.resource::<Visited>().0, wanted);
}

#[test]
fn input_moves_the_camera() {
    let mut world = world_looking_down_z();
    act(&mut world, &[Action::Orbit(Vec2::new(90.0, 0.0)), Action::Zoom(2.0)]);
    assert!(world.resource::<Camera>().position.abs_diff_eq(Vec3::X * 5.0, 1e-5));
    act(&mut world, &[Action::Orbit(Vec2::new(0.0, 30.0))]);
    assert!(world.resource::<Camera>().position.abs_diff_eq(Vec3::new(18.75_f32.sqrt(), 2.5, 0.0), 1e-5));

    // With a field of 30 degrees, the picture's height spans 10 * tan(15) at the target.
    act(&mut world, &[Action::Pan(Vec2::new(32.0, 0.0)), Action::ToggleProjection]);
    let camera = world.resource::<Camera>();
    assert!(camera.target.abs_diff_eq(Vec3::Z * 2.679_49, 1e-4));
    assert!(
        matches!(camera.projection, Projection::Orthographic { height } if (height - 2.679_49).abs() < 1e-4)
    );
    assert!(world.resource::<Actions>().0.is_empty());
}

#[test]
fn input_changes_settings() {
    let mut world = world(8, 8);
    act(
        &mut world,
        &[
            Action::CycleShading,
            Action::CycleShading,
            Action::ToggleShadows,
            Action::CycleAntialias,
            Action::CycleCulling,
            Action::TogglePause,
        ],
    );
    let Settings { shading, shadows, antialias, cull, .. } = world.resource::<SceneSettings>().0;
    assert_eq!(
        (shading, shadows, antialias, cull),
        (Some(Shading::Wireframe), false, Antialias::Msaa4, Some(false))
    );
    assert!(world.resource::<Clock>().paused);
}

#[test]
fn input_switches_scenes_and_keeps_the_old_one_if_the_new_is_faulty() {
    let file = r#"(scenes: [(entities: [(mesh: Cube)]), (entities: [(mesh: Cube), (mesh: Cone)]), (entities: [(mesh: File("gone.obj"))])])"#;
    let mut world = open_bytes("three.ron".as_ref(), file.as_bytes(), 8, 8).unwrap().world;
    let mut meshes_after = |action| {
        act(&mut world, &[action]);
        (world.query::<&Mesh>().iter(&world).count(), world.resource::<Overlay>().notice.contains("gone.obj"))
    };
    assert_eq!(meshes_after(Action::ShowScene(1)), (2, false));
    assert_eq!(meshes_after(Action::ShowScene(7)), (2, false));
    assert_eq!(meshes_after(Action::StepScene(1)), (2, true));
    assert_eq!(meshes_after(Action::StepScene(1)), (1, false));
}

#[test]
fn transform_scales_then_turns_about_x_y_z_then_moves_and_children_follow() {
    let mut world = world(8, 8);
    let rest = Transform {
        translation: Vec3::new(10.0, 0.0, 0.0),
        rotation: Vec3::new(90.0, 45.0, 90.0),
        scale: Vec3::splat(2.0),
    };
    let parent = world.spawn((rest, Motion { spin: Vec3::Y * 15.0, ..Motion::default() })).id();
    let child = cube(&mut world, Transform::at(0.0, 1.0, 0.0), 1.0);
    world.entity_mut(child).insert(ChildOf(parent));
    world.resource_mut::<Clock>().seconds = 3.0;
    world.run_system_once(transform).unwrap();
    // (0, 2, 0) turns to +Z about X, to +X about Y, and to +Y about Z.
    let wanted = Bounds { min: Vec3::new(9.0, 1.0, -1.0), max: Vec3::new(11.0, 3.0, 1.0) };
    assert_eq!(world.get::<GlobalTransform>(child).unwrap().bounds, wanted);
    assert_eq!(world.resource::<SceneBounds>().0, wanted);
}

#[test]
fn cull_drops_what_is_beside_behind_or_not_finite() {
    let mut world = world_looking_down_z();
    let seen = cube(&mut world, Transform::at(3.0, 0.0, 0.0), 1.0);
    for at in
        [Transform::at(12.0, 0.0, 0.0), Transform::at(0.0, 0.0, 12.0), Transform::at(f32::NAN, 0.0, 0.0)]
    {
        cube(&mut world, at, 1.0);
    }
    world.run_system_once(transform).unwrap();
    world.run_system_once(cull).unwrap();
    assert_eq!(world.resource::<DrawLists>().in_view(), [seen]);
}

#[test]
fn depth_sort_puts_opaque_near_to_far_then_blended_far_to_near() {
    let mut world = world_looking_down_z();
    let [near_glass, far, far_glass, near] = [(4.0, 0.5), (-3.0, 1.0), (-5.0, 0.5), (2.0, 1.0)]
        .map(|(z, alpha)| cube(&mut world, Transform::at(0.0, 0.0, z), alpha));
    assert_eq!(sorted(&mut world), [near, far, far_glass, near_glass]);
}

#[test]
fn rasterize_fills_the_frame_buffer() {
    let mut world = world_looking_down_z();
    cube(&mut world, Transform::default(), 1.0);
    sorted(&mut world);
    world.run_system_once(rasterize).unwrap();
    // The front face is 9.5 away: 16 / tan(15) / 9.5 = 6.3 pixels across.
    assert_eq!(count(&world.resource::<FrameBuffer>().0, |pixel| pixel == [255; 4]), 36);
}

#[test]
fn present_writes_the_overlay_only_when_there_is_one() {
    let mut engine = Engine::new(64, 32);
    let blank = engine.render(0.0).clone();
    engine.world.resource_mut::<Overlay>().status = "Hello".into();
    engine.world.run_system_once(present).unwrap();
    assert_eq!(*engine.picture(), blank);
    engine.world.resource_mut::<Overlay>().scale = 1;
    engine.world.run_system_once(present).unwrap();
    assert!(count(engine.picture(), |pixel| pixel[0] > 128) > 50);
}
