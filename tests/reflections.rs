//! Mirrors, the sky, chrome and glass.

use image::{Rgb, codecs::hdr::HdrEncoder};
use rastrum::Picture;

use crate::support::*;

/// Lit, shadowed, textured and translucent things, all at z above 0.
const THINGS: &str = "(light: Directional(direction: (0.4, -1, 0.5), shadows: true)), (transform: (translation: (1, 2, 3)), light: Point(intensity: 3)),
    (mesh: Plane, transform: (translation: (0, -0.5, 3), scale: (5, 1, 5)), material: (texture: (pattern: Bricks))),
    (mesh: Cone, transform: (translation: (-0.7, 0, 2)), material: (color: (1, 0.6, 0), specular: (1, 1, 1))),
    (mesh: Sphere, transform: (translation: (0.2, 0.2, 1)), material: (color: (0, 0.5, 1), alpha: 0.5))";

#[test]
fn a_mirror_equals_the_scene_mirrored_by_hand() {
    for antialias in ["Off", "Msaa4"] {
        let view = |entities: String| {
            draw(
                &format!(
                    "camera: (position: (0, 0.8, 0.4), target: (0, 0, -2), projection: Perspective(fov: 50)), antialias: {antialias}, entities: [{entities}]"
                ),
                160,
                120,
            )
        };
        let behind = "(mesh: Cube, transform: (translation: (0, 0, -1)), material: (casts_shadow: false))";
        let mirrored =
            view(format!("{THINGS}, {behind}, ({WALL}, material: (mirror: 1, casts_shadow: false))"));
        let by_hand = view(format!("(transform: (scale: (1, 1, -1)), children: [{THINGS}])"));
        // Only the shadows' edges may differ, as their texels fall differently.
        assert!(
            differing(&mirrored, &by_hand, 1) < 250
                && count(&mirrored, |pixel| pixel != mirrored.pixel(0, 0)) > 5000
        );
    }
}

#[test]
fn a_partly_reflective_surface_mixes_its_colour_with_the_image_and_clips_at_its_plane() {
    // The green bar starts behind the mirror; the camera sees only its image.
    let entities = format!("({WALL}, material: (shading: Unlit, color: (1, 0, 0), mirror: 0.25)),
        (mesh: Rectangle(size: (2, 2)), transform: (translation: (0, 0, 20)), material: (color: (0, 1, 0))),
        (mesh: Cube, transform: (translation: (0, 0, -3), scale: (9, 9, 1)), material: (shading: Unlit, color: (0, 0, 1), double_sided: true))");
    let picture = draw(
        &format!("background: (0, 0, 0), camera: (position: (0, 0, 10)), entities: [{entities}]"),
        32,
        32,
    );
    assert_light(picture.pixel(16, 16), [0.75, 0.25, 0.0]);
    assert_light(picture.pixel(2, 2), [0.75, 0.0, 0.0]);
}

#[test]
fn facing_mirrors_bounce_to_the_stated_depth() {
    // Each bounce adds half of what is left in red, and the last shows the green background.
    for depth in [0, 1, 3, 6] {
        let mirror = |z| {
            format!(
                "(mesh: Rectangle(size: (900, 900)), transform: (translation: (0, 0, {z})), material: (color: (1, 0, 0), mirror: 0.5))"
            )
        };
        let picture = draw(
            &format!(
                "background: (0, 1, 0), mirror_depth: {depth}, camera: (position: (0, 0, 1)), entities: [{}, {}]",
                mirror(0),
                mirror(2)
            ),
            8,
            8,
        );
        let left = 0.5_f64.powi(depth + 1);
        assert_light(picture.pixel(4, 4), [1.0 - left, left, 0.0]);
    }
}

/// The middle of the picture, looking from the origin towards `target`.
fn looking(folder: &Folder, target: &str, fields: &str) -> [u8; 4] {
    folder.draw(&format!("camera: (position: (0, 0, 0), target: {target}), {fields}"), 65, 65).pixel(32, 32)
}

#[test]
fn a_panorama_has_its_middle_towards_minus_z_and_its_right_towards_plus_x() {
    let folder = Folder::new();
    folder.write_picture("sky.png", 256, 128, |x, y| [x as u8, 2 * y as u8, 0, 255]);
    let near = |target, sky: &str, wanted: [u8; 2]| {
        let pixel = looking(&folder, target, &format!(r#"sky: Panorama(file: "sky.png", {sky})"#));
        assert!((0..2).all(|k| pixel[k].abs_diff(wanted[k]) <= 1), "{pixel:?} towards {target}");
    };
    near("(0, 0, -1)", "", [128, 127]);
    near("(1, 1, 0)", "", [192, 63]);
    near("(-1, 0, 0)", "rotation: 90", [128, 127]);
}

#[test]
fn each_face_of_a_cube_is_seen_upright_in_its_direction() {
    let (folder, names) = (Folder::new(), ["right", "left", "top", "bottom", "back", "front"]);
    for (name, number) in names.into_iter().zip(1..) {
        folder.write_picture(&format!("{name}.png"), 16, 16, |x, y| {
            [40 * number, 255 * u8::from(x >= 8), 255 * u8::from(y < 8), 255]
        });
    }
    let sky = format!("sky: Cube({})", names.map(|name| format!(r#"{name}: "{name}.png""#)).join(", "));
    // Each target lies in the upper right quarter of its face.
    for (target, number) in
        ["(2, 1, 1)", "(-2, 1, -1)", "(1, 2, 1)", "(1, -2, -1)", "(-1, 1, 2)", "(1, 1, -2)"]
            .into_iter()
            .zip(1..)
    {
        assert_eq!(looking(&folder, target, &sky), [40 * number, 255, 255, 255]);
    }
}

#[test]
fn an_hdr_sky_keeps_its_range_and_lights_a_matt_surface_evenly() {
    let folder = Folder::new();
    HdrEncoder::new(std::fs::File::create(folder.path("sky.hdr")).unwrap())
        .encode(&[Rgb([64.0, 16.0, 0.0]); 64 * 32], 64, 32)
        .unwrap();
    let sky = r#"sky: Panorama(file: "sky.hdr"), exposure: 0.01, ambient: (0, 0, 0)"#;
    assert_light(looking(&folder, "(1, 0, 0)", sky), [0.64, 0.16, 0.0]);
    // A white matt ball gives all of it back.
    let ball = "entities: [(mesh: Sphere, transform: (translation: (3, 0, 0)), material: (roughness: 1))]";
    assert_light(looking(&folder, "(1, 0, 0)", &format!("{sky}, {ball}")), [0.64, 0.16, 0.0]);
}

#[test]
fn chrome_reflects_the_things_around_it_on_each_side() {
    let wall = |at, color| {
        format!(
            "(mesh: Cube, transform: (translation: {at}, scale: (40, 40, 40)), material: (shading: Unlit, color: {color}))"
        )
    };
    let walls = [
        wall("(45, 0, 0)", "(1, 0, 0)"),
        wall("(-45, 0, 0)", "(0, 1, 1)"),
        wall("(0, 45, 0)", "(0, 1, 0)"),
        wall("(0, -45, 0)", "(1, 0, 1)"),
        wall("(0, 0, 45)", "(0, 0, 1)"),
    ];
    let ball = |more| {
        draw(
            &format!(
                "{FACING}, entities: [{}, (mesh: Sphere, transform: (scale: (8, 8, 8)), material: (reflectivity: 1, {more}))]",
                walls.join(",")
            ),
            41,
            41,
        )
    };
    // At 0.7 of the radius the normal is at 45 degrees, so the ray leaves sideways.
    let seen = [(34, 20), (6, 20), (20, 6), (20, 34), (20, 20)]
        .map(|(x, y)| ball("").pixel(x, y).map(|value| value / 255));
    assert_eq!(seen, [[1, 0, 0, 1], [0, 1, 1, 1], [0, 1, 0, 1], [1, 0, 1, 1], [0, 0, 1, 1]]);
    assert_eq!(ball("sky_only: true").pixel(34, 20), [0, 0, 0, 255]);
}

#[test]
fn an_index_of_1_bends_and_reflects_nothing() {
    let view = |glass: &str| {
        draw(
            &format!("camera: (position: (0, 2, 9), target: (0, 0, 2)), entities: [{THINGS}, {glass}]"),
            160,
            120,
        )
    };
    let glass = |index| {
        format!(
            "(mesh: Sphere, transform: (translation: (0, 0.9, 5)), material: (refraction: {index}, casts_shadow: false))"
        )
    };
    assert_eq!(differing(&view(&glass(1.0)), &view(""), 1), 0);
    assert!(differing(&view(&glass(1.5)), &view(""), 8) > 500);
}

#[test]
fn glass_bends_by_snells_law_and_reflects_by_fresnels() {
    // The wall behind is white where x is above 0.
    let through = |turn: f64| -> Picture {
        let pane = format!(
            "(mesh: Rectangle(size: (8, 8)), transform: (rotation: (0, {turn}, 0)), material: (refraction: 1.5, thickness: 0.5))"
        );
        let wall = "(mesh: Rectangle(size: (50, 50)), transform: (translation: (25, 0, -20)))";
        draw(&format!("{FACING}, entities: [{wall}, {pane}]"), 80, 80)
    };
    assert_light(through(0.0).pixel(60, 40), [0.96; 3]);
    // At 45 degrees the ray turns by 16.87, so over 4 units it moves 1.16 sideways, and 5.0% is reflected.
    let slanted = through(45.0);
    assert_light(slanted.pixel(60, 40), [0.95; 3]);
    assert_eq!((13..67).find(|&x| slanted.pixel(x, 40)[0] > 180), Some(52));
}

#[test]
fn of_more_chrome_meshes_than_get_a_cube_map_the_nearest_keep_theirs() {
    let ball = |x: i32, z: i32| {
        format!("(mesh: Sphere, transform: (translation: ({x}, 0, {z})), material: (reflectivity: 1)),")
    };
    let far: String = (0..19).map(|k| ball(2, -5 - 2 * k)).collect();
    let behind = "(mesh: Cube, transform: (translation: (0, 0, 20), scale: (30, 30, 1)), material: (shading: Unlit, color: (1, 0, 0)))";
    let picture = draw(&format!("{FACING}, entities: [{far} {} {behind}]", ball(0, 0)), 65, 65);
    assert_light(picture.pixel(32, 32), [1.0, 0.0, 0.0]);
}
