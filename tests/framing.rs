//! Where a camera goes when no position is given.

use crate::support::*;

/// A grid of 8 x 8 points, 7 across, as faces or as a cloud.
fn sheet(faces: bool) -> String {
    let vertices = (0..64).map(|k| format!("v {} {} {}\n", k % 8, k / 8, k % 3));
    let cells =
        (1..56).filter(|k| faces && k % 8 != 0).map(|k| format!("f {k} {} {} {}\n", k + 1, k + 9, k + 8));
    vertices.chain(cells).collect()
}

#[test]
fn a_few_far_strays_do_not_set_the_framing() {
    let plain = draw_file("a.obj", sheet(true), 64);
    let far_sliver = "v 2000 0 0\nv 2000 0.1 0\nv 2000 0 0.1\nf -1 -2 -3\n";
    let spike = "v -900 -900 -900\nv 0 0 0.001\nf 1 -1 -2\n";
    for stray in [far_sliver, spike] {
        assert!(differing(&draw_file("a.obj", sheet(true) + stray, 64), &plain, 8) < 8, "{stray}");
    }
    let cloud = draw_file("a.obj", sheet(false), 64);
    assert!(differing(&draw_file("a.obj", sheet(false) + "v 500 0 0\nv 0 -300 9\n", 64), &cloud, 8) < 8);
}

#[test]
fn a_wide_floor_and_a_distant_body_are_no_strays() {
    let plain = draw_file("a.obj", sheet(true), 64);
    let covered = |picture: &rastrum::Picture| count(picture, |pixel| pixel != plain.pixel(0, 0));
    let body = draw_file("a.obj", sheet(true) + "v 200 0 0\nv 209 0 0\nv 200 9 0\nf -1 -2 -3\n", 64);
    assert!((2..covered(&plain) / 50).contains(&covered(&body)));
    let floor = draw_file("a.obj", sheet(true) + "v -99 0 -99\nv 99 0 -99\nv 0 0 99\nf -1 -2 -3\n", 64);
    assert!((0..64).all(|x| floor.pixel(x, 63) == plain.pixel(0, 0)));
}

#[test]
fn invalid_points_at_zero_do_not_cost_a_survey_its_precision() {
    let survey = |east: f64| {
        (0..400)
            .map(|k| format!("v {} {} 0\n", east + f64::from(k % 20) * 0.05, f64::from(k / 20) * 0.05))
            .collect::<String>()
    };
    assert!(
        differing(
            &draw_file("a.obj", survey(4e6) + "v 0 0 0\n", 128),
            &draw_file("a.obj", survey(0.0), 128),
            64
        ) < 40
    );
}

#[test]
fn an_orthographic_camera_keeps_its_height_and_is_centred_on_the_scene() {
    let camera =
        "background: (0, 0, 0), camera: (projection: Orthographic(height: 8), azimuth: 0, elevation: 0)";
    let picture = draw(
        &format!(
            "{camera}, entities: [(mesh: Cube, transform: (translation: (50, -20, 9), scale: (4, 2, 1)))]"
        ),
        8,
        8,
    );
    assert_eq!(sketch(&picture)[2..6], ["........", "..####..", "..####..", "........"]);
}
