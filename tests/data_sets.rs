//! Poses in; colour, depth, normals and masks out.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// The wall `z = 5 + x / 4`, and a card at `z = 2` from the axis to `(0.5, 0.25)`.
const ROOM: &str = "o wall\nv -8 -8 3\nv -8 8 3\nv 8 8 7\nv 8 -8 7\nf 1 2 3 4\n\
    o card\nv 0 0 2\nv 0 0.25 2\nv 0.5 0.25 2\nv 0.5 0 2\nf 5 6 7 8\n";
const IDENTITY: [[i32; 4]; 3] = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]];

fn with_poses(poses: &Value) -> Folder {
    let folder = Folder::new();
    folder.write("room.obj", ROOM);
    folder.write("poses.json", poses.to_string());
    folder
}

fn opencv() -> Value {
    json!({"convention": "opencv", "width": 64, "height": 48, "fx": 80, "fy": 40, "cx": 29.7, "cy": 19.7,
        "frames": [{"camera_to_world": IDENTITY}]})
}

fn npy(folder: &Folder, name: &str, shape: &str) -> Vec<f32> {
    let bytes = fs::read(folder.path(name)).unwrap();
    let (header, values) = bytes.split_at(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    assert_mentions(&String::from_utf8_lossy(header), &["NUMPY", "<f4", shape]);
    bytemuck::pod_collect_to_vec(values)
}

fn grey16(folder: &Folder, name: &str) -> Vec<u16> {
    image::open(folder.path(name)).unwrap().into_luma16().into_raw()
}

#[test]
fn depth_normals_and_mask_match_the_pinhole_model_and_are_never_blended() {
    let folder = with_poses(&opencv());
    folder.run("render room.obj --poses poses.json --antialias ssaa4 -o set", 0);
    let (depth, normals) =
        (npy(&folder, "set/depth/0000.npy", "(48, 64"), npy(&folder, "set/normals/0000.npy", "(48, 64, 3"));
    let mask = grey16(&folder, "set/mask/0000.png");
    for at in 0..64 * 48 {
        let (column, row) = (at % 64, at / 64);
        let (id, distance, normal) = match (30..50).contains(&column) && (20..25).contains(&row) {
            true => (2, 2.0, [0.0, 0.0, -1.0]),
            false => (1, 5.0 / (1.0 - (column as f64 - 29.7) / 80.0 / 4.0), [0.242_536, 0.0, -0.970_143]),
        };
        assert_eq!(mask[at], id, "at {column}, {row}");
        assert!((f64::from(depth[at]) - distance).abs() < 1e-4, "{} should be {distance}", depth[at]);
        assert!((0..3).all(|k| (normals[3 * at + k] - normal[k]).abs() < 1e-3));
    }
    let names: Value = serde_json::from_slice(&fs::read(folder.path("set/mask/ids.json")).unwrap()).unwrap();
    assert_eq!(names, json!({"1": "wall", "2": "card"}));
    assert_eq!(folder.picture("set/0000.png").dimensions(), (64, 48));
}

#[test]
fn nerf_poses_give_the_same_view_and_depth_can_be_millimetres() {
    let nerf = json!({"w": 64, "h": 48, "fl_x": 80, "fl_y": 40, "cx": 30.2, "cy": 20.2,
        "frames": [{"file_path": "r_0", "transform_matrix": [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]]}]});
    let [ours, theirs] = [opencv(), nerf].map(|poses| {
        let folder = with_poses(&poses);
        folder.run("render room.obj --poses poses.json -o %d.png --depth d%d.png", 0);
        grey16(&folder, "d0.png")
    });
    assert_eq!((ours[22 * 64 + 40], ours[30]), (2000, 5005));
    assert_eq!(ours, theirs);
}

#[test]
fn the_convention_is_never_guessed() {
    let mut poses = opencv();
    poses.as_object_mut().unwrap().remove("convention");
    let folder = with_poses(&poses);
    assert_mentions(
        &folder.run("render room.obj --poses poses.json -o set", 1).1,
        &["poses.json", "convention"],
    );
    let warning = folder.run("render room.obj --poses poses.json --convention opengl -o set", 0).1;
    assert_mentions(&warning, &["frame 0 sees nothing", "--convention opencv"]);
}

#[test]
fn asking_for_a_mask_does_not_change_the_picture() {
    let folder = Folder::new();
    folder.write("config.ron", "(scenes: [(entities: [(mesh: Cube), (mesh: Sphere, anchor: Camera, transform: (translation: (3, 0, -9)))])])");
    let picture = |options| folder.run(&format!("render --size 32x32 -o - {options}"), 0).0;
    assert_eq!(picture(""), picture("--mask mask.png"));
}

#[test]
fn a_surface_is_measured_wherever_its_alpha_reaches_the_threshold() {
    let folder = Folder::new();
    folder.write_picture("leaf.png", 4, 1, |x, _| [0, 255, 0, [0, 12, 13, 254][x as usize]]);
    let card = |name: &str, z: i32, material: &str| {
        format!(
            "(name: {name:?}, mesh: Rectangle(size: (8, 8)), transform: (translation: (0, 0, {z})), material: ({material}))"
        )
    };
    let cards = [
        card("pane", 0, "alpha: 0.99"),
        card("leaf", 3, r#"texture: "leaf.png""#),
        card("haze", 5, "alpha: 0.04"),
    ];
    folder.write("config.ron", format!("(scenes: [({FACING}, entities: [{}])])", cards.join(", ")));
    let measure = |option: &str| {
        folder.run(
            &format!("render --size 8x8 -o a.png --depth d.npy --normals n.npy --mask m.png {option}"),
            0,
        );
        assert_eq!(npy(&folder, "n.npy", "(8, 8, 3")[..3], [0.0, 0.0, 1.0]);
        (npy(&folder, "d.npy", "(8, 8")[..8].to_vec(), grey16(&folder, "m.png")[..8].to_vec())
    };
    assert_eq!(measure(""), (vec![10.0, 10.0, 10.0, 10.0, 7.0, 7.0, 7.0, 7.0], vec![1, 1, 1, 1, 2, 2, 2, 2]));
    assert_eq!(measure("--alpha-threshold 0.5").1, [1, 1, 1, 1, 1, 1, 2, 2]);
    assert_eq!(measure("--alpha-threshold 0.01").0, [5.0; 8]);
}

/// The mask that a file with one frame gives, and the messages. Each of `file` and `frame` is added to the least that works.
fn mask_with(file: Value, frame: Value, status: i32) -> (Vec<u16>, String) {
    let mut poses = json!({"convention": "opencv", "width": 64, "height": 48, "frames": [frame]});
    poses.as_object_mut().unwrap().extend(file.as_object().unwrap().clone());
    poses["frames"][0]["camera_to_world"] = json!(IDENTITY);
    let folder = with_poses(&poses);
    let (_, messages) = folder.run("render room.obj --poses poses.json -o set", status);
    (if status == 0 { grey16(&folder, "set/mask/0000.png") } else { Vec::new() }, messages)
}

#[test]
fn every_way_to_give_the_intrinsics_is_used() {
    let angle = |side: f64, focal: f64| 2.0 * (side / 2.0 / focal).atan();
    // The card is a quarter of a focal length wide, and an eighth high, from the principal point.
    for (file, frame, (left, top), (width, height)) in [
        (json!({"K": [[80, 0, 29.7], [0, 40, 19.7], [0, 0, 1]]}), json!({}), (30, 20), (20, 5)),
        (json!({"camera_angle_y": angle(48.0, 80.0)}), json!({}), (32, 24), (20, 10)),
        (
            json!({"camera_angle_x": angle(64.0, 80.0), "camera_angle_y": angle(48.0, 40.0)}),
            json!({}),
            (32, 24),
            (20, 5),
        ),
        (json!({"fx": 80, "cx": 9.7, "w": 64}), json!({}), (10, 24), (20, 10)),
        (
            json!({"fx": 80, "fy": 80}),
            json!({"camera_angle_x": angle(64.0, 32.0), "cy": 4.7}),
            (32, 5),
            (8, 4),
        ),
    ] {
        let (mask, messages) = mask_with(file.clone(), frame, 0);
        let is_card =
            |at: usize| (left..left + width).contains(&(at % 64)) && (top..top + height).contains(&(at / 64));
        assert!((0..64 * 48).all(|at| (mask[at] == 2) == is_card(at)), "{file}");
        assert_eq!(messages, "");
    }
}

#[test]
fn a_field_that_is_not_used_is_named() {
    let moved = [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 0]];
    for (name, value, status) in [
        ("camera_model", json!("OPENCV_FISHEYE"), 1),
        ("camera_model", json!("EQUIRECTANGULAR"), 1),
        ("is_fisheye", json!(true), 1),
        ("w", json!(32), 1),
        ("k3", json!(0.1), 0),
        ("p2", json!(0.1), 0),
        ("applied_transform", json!(moved), 0),
        ("zoom", json!(2), 0),
    ] {
        assert_mentions(
            &mask_with(json!({"fx": 80, name: value}), json!({}), status).1,
            &["poses.json", name],
        );
    }
}

#[test]
fn a_depth_picture_that_holds_nothing_is_an_error_with_a_scale_that_works() {
    let folder = Folder::new();
    folder.write("part.obj", "v 0 0 0\nv 100 0 0\nv 0 100 0\nf 1 2 3\n");
    let command = "render part.obj --size 16 -o a.png --depth d.png";
    assert_mentions(&folder.run(command, 1).1, &["d.png", "--depth-scale 100 "]);
    assert_eq!(folder.names(), ["part.obj"]);
    assert_eq!(folder.run(&format!("{command} --depth-scale 100"), 0).1, "");
}

#[test]
fn a_frame_places_named_objects_and_the_next_has_them_back() {
    let mut poses = opencv();
    let farther = json!({"card": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0.5]]});
    poses["frames"] =
        json!([{"camera_to_world": IDENTITY, "objects": farther}, {"camera_to_world": IDENTITY}]);
    let folder = with_poses(&poses);
    folder.run("render room.obj --poses poses.json -o set", 0);
    for (name, distance) in [("set/depth/0000.npy", 2.5), ("set/depth/0001.npy", 2.0)] {
        assert!((npy(&folder, name, "(48, 64")[21 * 64 + 32] - distance).abs() < 1e-4, "{name}");
    }

    poses["objects"] = json!({"cart": IDENTITY});
    let (_, errors) = with_poses(&poses).run("render room.obj --poses poses.json -o set", 1);
    assert_mentions(&errors, &["poses.json", "frame 0", "`cart`"]);
}

#[test]
fn a_frame_with_a_time_is_the_still_of_that_time() {
    let camera = json!([[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 3]]);
    let frames = [0.0, 0.4].map(|time| json!({"camera_to_world": camera, "time": time}));
    let folder = with_poses(&json!({"convention": "opengl", "w": 48, "h": 48, "fx": 60, "frames": frames}));
    folder.write("figure.glb", fs::read(repository("assets/figure.glb")).unwrap());
    folder.run("render figure.glb --animation Walk --poses poses.json -o a%d.png", 0);
    folder.run("render figure.glb --animation Walk --poses poses.json --time 0.4 -o b%d.png", 0);
    assert!(
        folder.picture("a1.png") == folder.picture("b0.png")
            && folder.picture("a1.png") != folder.picture("a0.png")
    );
}
