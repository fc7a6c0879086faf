//! What the library can do besides opening a file and drawing it.

use std::sync::mpsc;

use rastrum::{
    bevy_ecs::prelude::*,
    glam::{Mat4, Quat, Vec3},
    jobs::{Job, Status},
    *,
};
use serde_json::json;

use crate::{gltf::document, support::*};

fn facing() -> Engine {
    scene(&format!("{FACING}, ambient: (1, 1, 1)"), 8, 8)
}

/// From (0, 0) to (2, 2).
fn square() -> TriangleMesh {
    let positions = vec![Vec3::ZERO, Vec3::X * 2.0, Vec3::new(2.0, 2.0, 0.0), Vec3::Y * 2.0];
    TriangleMesh { positions, triangles: vec![[0, 1, 2], [0, 2, 3]], ..TriangleMesh::default() }
}

/// The column and row of each lit pixel.
fn lit(picture: &Picture) -> Vec<(usize, usize)> {
    (0..64).filter(|&at| picture.pixels()[at][..3] != [0; 3]).map(|at| (at % 8, at / 8)).collect()
}

fn block(left: usize, top: usize) -> [(usize, usize); 4] {
    [(left, top), (left + 1, top), (left, top + 1), (left + 1, top + 1)]
}

#[test]
fn a_model_joins_a_scene_with_its_tree_and_its_names() {
    let mut gltf = document();
    gltf["nodes"] = json!([{"name": "arm", "translation": [-3, 0, 0], "children": [1]}, {"name": "hand", "mesh": 0, "translation": [0, -2, 0]}]);
    let folder = Folder::new();
    let mut engine = facing();
    engine.world.spawn((Mesh::from(square()), Name::new("own")));
    engine.load_model(folder.write("robot.gltf", gltf.to_string())).unwrap();
    engine.world.resource_mut::<Survey>().depths = true;
    assert_eq!(lit(engine.render(0.0)), [block(4, 2), block(1, 4)].concat());

    let mut named = engine.world.query::<(&Name, &mut Transform)>();
    named.iter_mut(&mut engine.world).find(|(name, _)| name.as_str() == "arm").unwrap().1.translation.y =
        -1.0;
    engine.render(0.0);
    let objects = Objects::of(&mut engine.world);
    let mask: Vec<u32> = objects.mask(engine.world.resource()).collect();
    assert_eq!(objects.names(), ["own", "robot/hand"]);
    assert_eq!([mask[2 * 8 + 4], mask[4 * 8 + 1], mask[6 * 8 + 1]], [1, 0, 2]);
}

#[test]
fn textures_load_as_colours_or_as_numbers() {
    let folder = Folder::new();
    let path = folder.write_picture("grey.png", 2, 2, |_, _| [128, 128, 128, 255]);
    for (load, wanted) in [
        (Engine::load_texture as fn(&mut Engine, _) -> _, 128),
        (Engine::load_data_texture, encoded(128.0 / 255.0)),
    ] {
        let mut engine = facing();
        let texture = Some(load(&mut engine, &path).unwrap());
        engine.world.spawn((Mesh::from(square()), Material { texture, ..Material::default() }));
        assert_eq!(engine.render(0.0).pixel(4, 2)[0], wanted);
    }
}

#[test]
fn errors_have_kinds_and_warnings_are_kept() {
    let folder = Folder::new();
    let mut engine = facing();
    assert_eq!(engine.load_model(folder.path("lost.obj")).unwrap_err().kind(), ErrorKind::Input);
    let model = folder.write("a.obj", "mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    engine.load_model(&model).unwrap();
    assert_mentions(&engine.take_warnings()[0].to_string(), &["lost.mtl"]);

    let job = Job { size: Some([8, 8].into()), ..Job::default() };
    assert_eq!(job.render(&model, folder.path("a.png")).unwrap().status, Status::Warning);
    assert_eq!(job.render(&model, folder.path("a.obj/b.png")).unwrap_err().kind(), ErrorKind::Output);
    assert_eq!(job.render(&model, folder.path("a.doc")).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn a_faulty_mesh_is_an_error() {
    let refusal = |mesh| Mesh::new(mesh).unwrap_err().to_string();
    assert_mentions(
        &refusal(TriangleMesh { triangles: vec![[0, 1, 2], [0, 1, 4]], ..square() }),
        &["triangle 1", "vertex 4"],
    );
    assert_mentions(&refusal(TriangleMesh { normals: vec![Vec3::Z], ..square() }), &["1 `normals`"]);
    let mut mesh = Mesh::new(square()).unwrap();
    assert_mentions(
        &mesh.set_vertices(&[Vec3::ZERO; 3], None).unwrap_err().to_string(),
        &["3 `positions` for 4"],
    );
    assert_mentions(&mesh.set_vertices(&[Vec3::NAN; 4], None).unwrap_err().to_string(), &["positions[0]"]);
}

#[test]
fn moved_vertices_look_like_a_mesh_that_was_made_there() {
    let cube = TriangleMesh::cube();
    let mut welded = TriangleMesh {
        positions: cube.positions.clone(),
        triangles: cube.triangles,
        ..TriangleMesh::default()
    };
    let first = |index: u32| {
        welded.positions.iter().position(|&at| at == cube.positions[index as usize]).unwrap() as u32
    };
    welded.triangles = welded.triangles.iter().map(|corners| corners.map(first)).collect();
    let matrix = Mat4::from_translation(Vec3::X) * Mat4::from_rotation_y(2.5);
    for made in [welded, TriangleMesh::sphere(96)] {
        let draw = |mesh: Mesh, matrix: Mat4| {
            let light = "(light: Directional(direction: (1, -1, -2), shadows: true))";
            let mut engine = scene(
                &format!("camera: (position: (1, 2, 6), target: (1, 0, 0)), entities: [{light}]"),
                96,
                96,
            );
            engine.world.spawn((mesh, LocalMatrix::from(matrix)));
            engine.render(0.0).clone()
        };
        let original = Mesh::from(made);
        let mut moved = original.clone();
        let positions: Vec<Vec3> =
            moved.0.positions().iter().map(|&at| matrix.transform_point3(at)).collect();
        moved.set_vertices(&positions, None).unwrap();
        let wanted = draw(original, matrix);
        assert!(count(&wanted, |pixel| pixel[0] > 150) > 100);
        assert!(differing(&draw(moved, Mat4::IDENTITY), &wanted, 4) < 40);
    }
}

#[test]
fn a_matrix_or_a_quaternion_places_an_entity() {
    let mut engine = facing();
    let entity = engine
        .world
        .spawn((Mesh::from(square()), LocalMatrix::from(Mat4::from_translation(Vec3::X * -4.0))))
        .id();
    assert_eq!(lit(engine.render(0.0)), block(0, 2));
    engine.world.entity_mut(entity).insert(LocalMatrix::from(Quat::from_rotation_z(std::f32::consts::PI)));
    assert_eq!(lit(engine.render(0.0)), block(2, 4));
    engine.world.entity_mut(entity).remove::<LocalMatrix>();
    assert_eq!(lit(engine.render(0.0)), block(4, 2));
}

#[test]
fn many_cameras_share_one_scene_and_one_screen() {
    struct Recorder(mpsc::Sender<Picture>);
    impl Screen for Recorder {
        fn show(&mut self, picture: &Picture) -> rastrum::Result<()> {
            self.0.send(picture.clone()).map_err(rastrum::Error::new)
        }
    }
    let (sender, pictures) = mpsc::channel();
    let mut engine = facing();
    engine.present_to(Recorder(sender)).world.spawn(Mesh::from(square()));
    let mut camera = engine.world.resource::<Camera>().clone();
    camera.pan([-2.0, 1.0].into(), [8, 8].into());
    engine.render_from(camera, 0.0);
    engine.render(0.0);
    assert_eq!(
        pictures.try_iter().map(|picture| lit(&picture)).collect::<Vec<_>>(),
        [block(2, 3), block(4, 2)]
    );
}

#[test]
fn only_a_scene_with_random_points_has_a_tally() {
    assert!(!facing().world.contains_resource::<Tally>());
}

#[test]
fn hits_give_the_triangle_and_its_weights_and_a_hidden_entity_gives_none() {
    let mut engine = facing();
    let entity = engine.world.spawn(Mesh::from(square())).id();
    engine.world.resource_mut::<Survey>().hits = true;
    engine.render(0.0);
    // The centre of that pixel is (0.5, 1.5).
    let hit = engine.world.resource::<Survey>().hits()[2 * 8 + 4];
    assert_eq!(hit.triangle, 1);
    assert!(hit.barycentrics.abs_diff_eq(Vec3::new(0.25, 0.25, 0.5), 1e-4), "{hit:?}");
    engine.world.entity_mut(entity).insert(Hidden);
    assert_eq!(lit(engine.render(0.0)), []);
}

#[test]
fn cameras_that_are_drawn_side_by_side_give_the_pictures_of_each_alone() {
    let mut engine = scene("entities: [(mesh: Cube), (light: Directional())]", 24, 16);
    let camera = |k: u8| Camera::looking(Vec3::new(f32::from(k) / 8.0, 2.0, 3.0), Vec3::ZERO);
    let mut views: Vec<_> = (0..40).map(|k| (camera(k), Vec::new())).collect();
    engine.render_each(&mut views, 0.0, |pixels, picture, _| *pixels = picture.pixels().to_vec());
    assert_ne!(views[0].1, views[39].1);
    for (camera, pixels) in views {
        assert_eq!(engine.render_from(camera, 0.0).pixels(), pixels);
    }
}
