//! The normals that are made for a mesh that has none.

use rastrum::{
    Engine, Playlist, SceneOptions, Survey,
    glam::{Vec2, Vec3},
};

/// A closed solid around the Y axis with this many sides, through rings of a radius and a height.
fn turned(sides: usize, rings: &[(f32, f32)]) -> String {
    let mut text = String::new();
    for (radius, height) in rings {
        for side in 0..sides {
            let at = Vec2::from_angle((side as f32 + 0.5) * std::f32::consts::TAU / sides as f32) * radius;
            text += &format!("v {} {height} {}\n", at.y, at.x);
        }
    }
    for first in (0..(rings.len() - 1) * sides).step_by(sides) {
        for side in 0..sides {
            let [own, next] = [side, (side + 1) % sides].map(|side| first + side + 1);
            text += &format!("f {own} {next} {} {}\n", next + sides, own + sides);
        }
    }
    let cap: Vec<_> = (1..=sides).rev().map(|corner| corner.to_string()).collect();
    text + "f " + &cap.join(" ")
}

/// The normals that show from the front.
fn normals(obj: &str, crease: Option<f32>) -> Vec<Vec3> {
    let mut options = SceneOptions { crease, ..SceneOptions::default() };
    (options.camera.azimuth, options.camera.elevation, options.camera.orthographic) =
        (Some(0.0), Some(0.0), Some(true));
    let mut engine =
        Engine::new(64, 64).with_playlist(Playlist::from_bytes("a.obj", obj, options).unwrap()).unwrap();
    engine.world.resource_mut::<Survey>().normals = true;
    engine.render(0.0);
    engine
        .world
        .resource::<Survey>()
        .normals()
        .iter()
        .copied()
        .filter(|&normal| normal != Vec3::ZERO)
        .collect()
}

/// How many different values there are, in hundredths.
fn kinds(values: impl Iterator<Item = f32>) -> usize {
    values.map(|value| (value * 100.0).round() as i32).collect::<std::collections::HashSet<_>>().len()
}

#[test]
fn a_chamfer_stays_sharp_on_a_block_and_on_a_shaft_that_stays_round() {
    for (sides, inwards) in [(4, 2.0), (4, 0.7), (64, 1.7), (64, 0.9)] {
        let solid = turned(sides, &[(8.0, 0.0), (8.0, 9.0), (8.0 - inwards, 12.0)]);
        let found = normals(&solid, None);
        assert_eq!(kinds(found.iter().map(|normal| normal.y)), 2, "{sides} sides, {inwards} inwards");
        let around = kinds(found.iter().map(|normal| normal.x));
        assert!(if sides == 4 { around == 1 } else { around > 70 }, "{around} of {sides} sides");
        assert!(kinds(normals(&solid, Some(42.5)).iter().map(|normal| normal.y)) > 5);
    }
}

#[test]
fn a_tube_of_ten_sides_is_round_unless_a_crease_says_otherwise() {
    let tube = turned(10, &[(8.0, 0.0), (8.0, 9.0)]);
    assert!(kinds(normals(&tube, None).iter().map(|normal| normal.x)) > 40);
    assert_eq!(kinds(normals(&tube, Some(20.0)).iter().map(|normal| normal.x)), 5);
}

#[test]
fn measured_normals_face_the_camera_whatever_the_file_says() {
    let square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvn 0.6 0 -0.8\nf 1//1 2//1 3//1 4//1\n";
    assert!(normals(square, None).iter().all(|normal| normal.abs_diff_eq(Vec3::new(-0.6, 0.0, 0.8), 1e-3)));
    let steep = "v 0 0 0\nv 1 0 -2\nv 1 1 -2\nv 0 1 0\nvn 0.96 0 -0.28\nf 1//1 2//1 3//1 4//1\n";
    assert!(normals(steep, None).iter().all(|normal| normal.z > 0.0 && normal.abs_diff_eq(Vec3::X, 2e-3)));
    assert!(normals("v 0 0 0\nv 1 1 1\n", None).iter().all(|normal| normal.abs_diff_eq(Vec3::Z, 1e-6)));
}
