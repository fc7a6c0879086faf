//! Clips, skins and morph targets, against vertices that are worked out by hand.

use std::{f32::consts::FRAC_1_SQRT_2, fs};

use base64::{Engine as _, prelude::*};
use rastrum::{
    Action, Engine, GlobalTransform, Mesh, Playlist, SceneOptions, Survey, Transform,
    bevy_ecs::name::Name,
    glam::{Mat4, Vec3},
};
use serde_json::{Value, json};

use crate::support::*;

/// A glTF file whose mesh is the triangle (0, 0), (2, 0), (0, 2).
struct File(Value);

impl File {
    fn new(nodes: Value) -> Self {
        let mut file = Self(
            json!({"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": [], "nodes": nodes}),
        );
        let positions = file.add("VEC3", &[0., 0., 0., 2., 0., 0., 0., 2., 0.]);
        file.0["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": positions}}]}]);
        file.0["animations"] = json!([{"name": "go", "channels": [], "samplers": []}]);
        file
    }

    fn push(&mut self, list: &str, entry: Value) -> usize {
        let entries = self.0.pointer_mut(list).unwrap().as_array_mut().unwrap();
        entries.push(entry);
        entries.len() - 1
    }

    fn add(&mut self, kind: &str, values: &[f32]) -> usize {
        let width =
            [("VEC3", 3), ("VEC4", 4), ("MAT4", 16)].iter().find(|own| own.0 == kind).map_or(1, |own| own.1);
        let buffer = self.push(
            "/buffers",
            json!({"uri": format!("data:;base64,{}", BASE64_STANDARD.encode(little_endian(values)))}),
        );
        let view = self.push("/bufferViews", json!({"buffer": buffer, "byteLength": 4 * values.len()}));
        self.push(
            "/accessors",
            json!({"bufferView": view, "componentType": 5126, "type": kind, "count": values.len() / width}),
        )
    }

    fn attribute(&mut self, name: &str, kind: &str, values: &[f32]) {
        self.0["meshes"][0]["primitives"][0]["attributes"][name] = self.add(kind, values).into();
    }

    /// Adds a track with keys at 0 and at 2 seconds.
    fn track(mut self, node: usize, path: &str, interpolation: &str, values: &[f32]) -> Self {
        let sampler = json!({"input": self.add("SCALAR", &[0., 2.]), "output": self.add("SCALAR", values), "interpolation": interpolation});
        let sampler = self.push("/animations/0/samplers", sampler);
        self.push(
            "/animations/0/channels",
            json!({"sampler": sampler, "target": {"node": node, "path": path}}),
        );
        self
    }

    fn play(&self) -> Engine {
        playing("a.gltf", self.0.to_string(), "go")
    }
}

pub fn playing(name: &str, bytes: impl Into<Vec<u8>>, clip: &str) -> Engine {
    let options = SceneOptions { animation: Some(clip.into()), ..SceneOptions::default() };
    Engine::new(96, 96).with_playlist(Playlist::from_bytes(name, bytes, options).unwrap()).unwrap()
}

/// The vertices of every mesh in the world, at a time.
pub fn vertices(engine: &mut Engine, seconds: f64) -> Vec<Vec3> {
    engine.render(seconds);
    let mut meshes = engine.world.query::<(&Mesh, &GlobalTransform)>();
    let placed = |(mesh, global): (&Mesh, &GlobalTransform)| {
        mesh.0
            .positions()
            .into_iter()
            .map(|at| global.world_from_model.transform_point3(at))
            .collect::<Vec<_>>()
    };
    meshes.iter(&engine.world).flat_map(placed).collect()
}

#[track_caller]
pub fn assert_near(found: &[Vec3], wanted: &[[f32; 3]]) {
    let is_near =
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, &b)| a.abs_diff_eq(b.into(), 1e-4));
    assert!(is_near, "{found:?} should be {wanted:?}");
}

fn lone() -> File {
    File::new(json!([{"mesh": 0}]))
}

const QUARTER_TURN: [f32; 8] = [0., 0., 0., 1., 0., 0., FRAC_1_SQRT_2, FRAC_1_SQRT_2];

#[test]
fn each_sampler_has_its_curve_and_the_clip_repeats() {
    let x = |interpolation, values: &[f32], seconds| {
        vertices(&mut lone().track(0, "translation", interpolation, values).play(), seconds)[0].x
    };
    let keys = [1., 0., 0., 5., 0., 0.];
    assert_eq!([0.5, 2.0, 2.5, -0.5].map(|seconds| x("LINEAR", &keys, seconds)), [2.0, 5.0, 2.0, 4.0]);
    assert_eq!([1.99, 2.0].map(|seconds| x("STEP", &keys, seconds)), [1.0, 5.0]);
    // A quarter of the way, Hermite's weights are 27/32, 9/64, 5/32 and -3/64. Tangents count twice, for two seconds.
    let cubic = [9., 0., 0., 1., 0., 0., 4., 0., 0., 8., 0., 0., 5., 0., 0., 9., 0., 0.];
    assert_eq!(x("CUBICSPLINE", &cubic, 0.5), 27. / 32. + 8. * 9. / 64. + 5. * 5. / 32. - 16. * 3. / 64.);
}

#[test]
fn a_rotation_goes_evenly_and_by_the_shorter_way() {
    let mut negated = QUARTER_TURN;
    negated[4..].iter_mut().for_each(|value| *value = -*value);
    for keys in [QUARTER_TURN, negated] {
        let file = lone().track(0, "rotation", "LINEAR", &keys).track(
            0,
            "scale",
            "LINEAR",
            &[1., 1., 1., 4., 1., 1.],
        );
        // A third of the way: twice as wide, and then turned by 30 degrees.
        assert_near(
            &vertices(&mut file.play(), 2.0 / 3.0),
            &[[0., 0., 0.], [12_f32.sqrt(), 2., 0.], [-1., 3_f32.sqrt(), 0.]],
        );
    }
}

/// The second vertex follows an elbow at (1, 0), the third half does, and the first stays.
fn arm() -> File {
    let mut file = File::new(
        json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"children": [2]}, {"name": "elbow", "translation": [1, 0, 0]}]),
    );
    let binds = file.add(
        "MAT4",
        &[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_X)].map(|bind| bind.to_cols_array()).concat(),
    );
    file.0["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
    file.attribute("JOINTS_0", "VEC4", &[0., 1., 0., 0.].repeat(3));
    file.attribute("WEIGHTS_0", "VEC4", &[1., 0., 0., 0., 0., 1., 0., 0., 0.5, 0.5, 0., 0.]);
    file
}

/// Turned about the elbow, (0, 2) would go to (-1, -1).
const BENT: [[f32; 3]; 3] = [[0., 0., 0.], [1., 1., 0.], [-0.5, 0.5, 0.]];

#[test]
fn a_skin_mixes_its_joints_whether_a_clip_or_a_system_moves_them() {
    assert_near(&vertices(&mut arm().track(2, "rotation", "LINEAR", &QUARTER_TURN).play(), 2.0), &BENT);
    let mut engine = arm().play();
    let mut joints = engine.world.query::<(&Name, &mut Transform)>();
    joints.iter_mut(&mut engine.world).find(|(name, _)| name.as_str() == "elbow").unwrap().1.rotation.z =
        90.0;
    assert_near(&vertices(&mut engine, 0.0), &BENT);
}

#[test]
fn a_vertex_may_have_more_than_four_joints() {
    let nodes: Vec<Value> = [json!({"mesh": 0, "skin": 0})]
        .into_iter()
        .chain((0..8).map(|k| json!({"translation": [0, 0, k]})))
        .collect();
    let mut file = File::new(nodes.into());
    file.0["skins"] = json!([{"joints": [1, 2, 3, 4, 5, 6, 7, 8]}]);
    for set in 0..2 {
        file.attribute(
            &format!("JOINTS_{set}"),
            "VEC4",
            &[0., 1., 2., 3.].map(|joint| joint + 4. * set as f32).repeat(3),
        );
        file.attribute(&format!("WEIGHTS_{set}"), "VEC4", &[0.125; 12]);
    }
    assert_near(&vertices(&mut file.play(), 0.0), &[[0., 0., 3.5], [2., 0., 3.5], [0., 2., 3.5]]);
}

#[test]
fn morph_targets_add_up_before_the_skin_moves_them() {
    let mut file = arm();
    let targets = [[0., 0., 0., 2., 0., 0., 0., 0., 0.], [0., 0., 4., 0., 0., 0., 0., 0., 0.]]
        .map(|offsets| json!({"POSITION": file.add("VEC3", &offsets)}));
    file.0["meshes"][0]["primitives"][0]["targets"] = json!(targets);
    let file = file.track(0, "weights", "LINEAR", &[0., 0., 0.5, -0.25]).track(
        2,
        "rotation",
        "LINEAR",
        &QUARTER_TURN,
    );
    assert_near(&vertices(&mut file.play(), 2.0), &[[0., 0., -1.], [1., 2., 0.], BENT[2]]);
}

fn normal_seen(file: &File) -> Vec3 {
    let mut engine = file.play();
    engine.world.resource_mut::<Survey>().normals = true;
    engine.render(2.0);
    *engine.world.resource::<Survey>().normals().iter().find(|normal| **normal != Vec3::ZERO).unwrap()
}

#[test]
fn normals_and_tangents_follow() {
    // A slope of 1 along x, from a target that has no normals of its own.
    let mut file = lone();
    file.0["meshes"][0]["primitives"][0]["targets"] =
        json!([{"POSITION": file.add("VEC3", &[0., 0., 0., 0., 0., -2., 0., 0., 0.])}]);
    let found = normal_seen(&file.track(0, "weights", "LINEAR", &[0., 1.]));
    assert!(found.abs_diff_eq(Vec3::new(FRAC_1_SQRT_2, 0., FRAC_1_SQRT_2), 1e-3), "{found}");

    // A normal map that leans along the tangent, which is +X until the whole skin turns.
    let mut file = arm();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(1, 1, [204, 128, 230].into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    file.0["images"] = json!([{"uri": format!("data:;base64,{}", BASE64_STANDARD.encode(png.get_ref()))}]);
    file.0["textures"] = json!([{"source": 0}]);
    file.0["materials"] = json!([{"normalTexture": {"index": 0}}]);
    file.0["meshes"][0]["primitives"][0]["material"] = json!(0);
    file.attribute("TEXCOORD_0", "VEC3", &[0.; 9]);
    file.attribute("NORMAL", "VEC3", &[0., 0., 1.].repeat(3));
    file.attribute("TANGENT", "VEC4", &[1., 0., 0., 1.].repeat(3));
    let found = normal_seen(&file.track(1, "rotation", "LINEAR", &QUARTER_TURN));
    assert!(found.abs_diff_eq(Vec3::new(0., 0.6, 0.8), 1e-2), "{found}");
}

#[test]
fn copies_have_their_own_speed_and_offset_and_shadows_follow() {
    let folder = Folder::new();
    folder.write("a.gltf", lone().track(0, "translation", "LINEAR", &[0., 0., 0., 0., 0., 2.]).0.to_string());
    let copies = r#"(mesh: File("a.gltf"), animation: (clip: "go", speed: 0.5, offset: 0.25, stagger: 0.5), copies: Row(count: 3, step: (0, 0, 0)))"#;
    let mut engine =
        Engine::open(folder.write("a.ron", format!("(scenes: [(entities: [{copies}])])")), 8, 8).unwrap();
    assert_eq!(
        vertices(&mut engine, 1.0).iter().step_by(3).map(|vertex| vertex.z).collect::<Vec<_>>(),
        [0.75, 1.25, 1.75]
    );

    // A frame is the same whatever was drawn before it, cached shadow maps and all.
    let figure = r#"entities: [(mesh: File("assets/figure.glb"), animation: ()), (mesh: Plane, material: (mirror: 0.5)), (light: Sun(azimuth: 200, altitude: 70))]"#;
    let mut engine = scene(figure, 64, 64);
    let early = engine.render(0.1).clone();
    assert_eq!(engine.render(0.5), scene(figure, 64, 64).render(0.5));
    assert!(differing(engine.picture(), &early, 8) > 30);
}

#[test]
fn framing_holds_the_whole_clip_and_a_camera_follows_its_node() {
    let travel = [0., 0., 0., 30., 0., 0.];
    let mut engine = lone().track(0, "translation", "LINEAR", &travel).play();
    for seconds in [0.0, 1.0, 2.0] {
        let picture = engine.render(seconds);
        assert!(count(picture, |pixel| pixel != picture.pixel(0, 0)) > 3, "at {seconds}");
    }

    let folder = Folder::new();
    let mut file = File::new(json!([{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [0, 0, 5]}]))
        .track(0, "translation", "LINEAR", &travel);
    file.0["cameras"] = json!([{"type": "orthographic", "orthographic": {"ymag": 4}}]);
    folder.write("a.gltf", file.0.to_string());
    folder.run("render a.gltf --camera 0 --animation go --fps 1 --size 8 --quality draft -o %d.png", 0);
    assert_eq!(folder.picture("0.png"), folder.picture("1.png"));
    assert_ne!(folder.picture("1.png")[(4, 3)], folder.picture("1.png")[(0, 0)]);
}

#[test]
fn the_commands_list_choose_and_play_clips() {
    let folder = Folder::new();
    folder.write("a.glb", fs::read(repository("assets/figure.glb")).unwrap());
    assert_eq!(folder.info("a.glb")["animations"][1], json!({"name": "Wave", "seconds": 1.0}));
    let frames = |options: &str| {
        folder.run(&format!("render a.glb --size 24 --quality draft --format rgba --fps 5 -o - {options}"), 0)
    };
    let (walk, warnings) = frames("--duration");
    assert_eq!((walk.len(), warnings.as_str()), (6 * 24 * 24 * 4, ""));
    assert!(walk == frames("--animation Walk").0 && walk != frames("--animation 1 --duration 1.2").0);
    assert_mentions(
        &folder.run("render a.glb --animation Fly -o a.png", 1).1,
        &["a.glb", "no animation `Fly`", "1 `Wave`"],
    );
    folder.write("b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    assert_mentions(
        &folder.run("render b.obj --duration 0.1 --size 8 -o b.gif", 0).1,
        &["b.obj", "nothing in it moves"],
    );

    // A still is at rest, and the key goes through each clip and back to that.
    let mut engine = Engine::open(folder.path("a.glb"), 32, 32).unwrap();
    let rest = engine.render(0.3).clone();
    let steps = [0; 3].map(|_| *engine.act(Action::NextClip).render(0.3) == rest);
    assert_eq!(steps, [false, false, true]);
}

#[test]
fn a_faulty_track_is_a_warning_that_costs_only_itself() {
    let mut engine = lone()
        .track(0, "scale", "LINEAR", &[2.; 5])
        .track(0, "translation", "STEP", &[0., 0., 1., 0., 0., 1.])
        .play();
    assert_mentions(&format!("{:?}", engine.take_warnings()), &["a.gltf", "`go`", "too few values"]);
    assert_near(&vertices(&mut engine, 0.0), &[[0., 0., 1.], [2., 0., 1.], [0., 2., 1.]]);
}
