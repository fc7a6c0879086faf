//! What helps a learner: the pixel inspector, labels, and the hints in errors.

use rastrum::{
    glam::{UVec2, Vec2, Vec3},
    *,
};

use crate::support::*;

#[test]
fn a_pixel_is_as_worked_out_by_hand() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(64, 64, image::Rgb([255; 3])).save(folder.path("white.png")).unwrap();
    let text = r#"(scenes: [(camera: (position: (0, 0, 5), projection: Orthographic(height: 4)), ambient: (0.5, 0.5, 0.5), entities: [
        (name: "card", mesh: Triangle(corners: ((-2, -2), (2, -2), (-2, 2)), uvs: ((0, 0), (1, 0), (0, 1))), material: (shading: Phong, texture: "white.png")),
        (name: "slanting", light: Directional(direction: (3, 0, -4), intensity: 0.5)),
        (transform: (translation: (-0.875, -1.375, 2)), light: Point(color: "red")),
    ])])"#;
    folder.write("a.ron", text);
    let mut engine = open_bytes(&folder.path("a.ron"), text.as_bytes(), 16, 16).unwrap();
    let before = engine.render(0.0).clone();
    // Its centre is (-0.875, -1.375).
    let inspection = engine.inspect(UVec2::new(4, 13));
    let fragment = inspection.fragment.as_ref().unwrap();
    let near = |own: Vec3, wanted: Vec3| {
        assert!(own.abs_diff_eq(wanted, 2e-3), "{own} is not {wanted} in\n{inspection}")
    };
    assert_eq!((fragment.entity.as_str(), fragment.triangle), ("card", 0));
    near(fragment.barycentrics, Vec3::new(18.0, 9.0, 5.0) / 32.0);
    near(fragment.normal * fragment.depth, Vec3::Z * 5.0);
    // A pixel spans four texels, which is level 2.
    near(fragment.uv.unwrap().extend(fragment.mip_level.unwrap()), Vec3::new(9.0 / 32.0, 5.0 / 32.0, 2.0));
    assert_eq!([&inspection.lights[0].0, &inspection.lights[1].0], ["slanting", "light 2, point"]);
    near(inspection.lights[0].1, Vec3::splat(0.5 * 0.8));
    near(inspection.lights[1].1, Vec3::X / 4.0);
    near(inspection.other_light, Vec3::splat(0.214));
    assert_light(inspection.color, [0.864, 0.614, 0.614]);
    // The middle sample is inside the triangle, and the one at the top right is not.
    assert_eq!(
        [inspection.magnifier.pixel(144, 144), inspection.magnifier.pixel(272, 16)],
        [[255, 214, 10, 255], [255, 214, 10, 255]]
    );
    assert_eq!(engine.inspect(UVec2::new(4, 6)).magnifier.pixel(272, 16), [110, 120, 140, 255]);
    assert_eq!(*engine.render(0.0), before);

    let (printed, _) = folder.run("inspect a.ron --size 16 --pixel 4,13 -o lens.png", 0);
    assert_eq!(String::from_utf8_lossy(&printed).trim(), inspection.to_string());
    assert_eq!(folder.picture("lens.png").as_raw(), inspection.magnifier.pixels().as_flattened());
    folder.run("inspect a.ron --size 16 --pixel 16,0", 2);
}

/// The middle of the white pixels, and their number.
fn ink(picture: &Picture) -> (Vec2, usize) {
    let width = picture.size().x as usize;
    let lit = picture.pixels().iter().enumerate().filter(|(_, pixel)| pixel[..3] == [255; 3]);
    let places: Vec<Vec2> =
        lit.map(|(at, _)| Vec2::new((at % width) as f32, (at / width) as f32) + 0.5).collect();
    (places.iter().sum::<Vec2>() / places.len() as f32, places.len())
}

#[test]
fn a_pin_follows_its_parent_and_hides_behind_the_camera() {
    let fields = "camera: (position: (0, 0, 4), projection: Perspective(fov: 90)), entities: [
        (transform: (translation: (1, 0, 0)), children: [(anchor: Pin(1, 1, 0), mesh: Rectangle(size: (72, 72)))])]";
    let mut engine = scene(fields, 40, 40);
    assert_eq!(ink(engine.render(0.0)), (Vec2::new(30.0, 15.0), 16));
    let copied = fields.replace("(anchor:", "(copies: Row(count: 2, step: (-4, 0, 0)), anchor:");
    assert_eq!(ink(scene(&copied, 40, 40).render(0.0)), (Vec2::new(20.0, 15.0), 32));
    let projection = Projection::Perspective { fov: 90.0 };
    let from = |position, target| Camera { projection, ..Camera::looking(position, target) };
    assert_eq!(ink(engine.render_from(from(Vec3::Z * -4.0, Vec3::ZERO), 0.0)), (Vec2::new(10.0, 15.0), 16));
    assert_eq!(ink(engine.render_from(from(Vec3::Z * 4.0, Vec3::Z * 9.0), 0.0)).1, 0);
}

#[test]
fn letters_of_three_scripts_have_their_holes_and_a_size_that_suits_the_scene() {
    let draw_text = |camera: &str, text: &str| {
        draw(&format!("camera: ({camera}), entities: [(mesh: Text({text}))]"), 300, 300)
    };
    for letter in ["O", "Ο", "О"] {
        let picture = draw_text("projection: Pixels", &format!(r#"text: "{letter}", size: 300"#));
        let (middle, count) = ink(&picture);
        assert!(
            middle.distance(Vec2::splat(150.0)) < 3.0 && count > 8000 && picture.pixel(150, 150)[0] < 255,
            "{middle} {count}"
        );
    }
    let usual = ink(&draw_text("position: (0, 0, 1), projection: Orthographic(height: 30)", r#"text: "Жλ""#));
    assert_eq!(
        usual,
        ink(&draw_text(
            "position: (0, 0, 1), projection: Orthographic(height: 30)",
            r#"text: "Жλ", size: 1"#
        ))
    );
    assert_mentions(
        &refusal("a.ron", r#"(scenes: [(entities: [(mesh: Text(text: "山"))])])"#),
        &["a.ron:1", "山"],
    );
}

#[test]
fn obvious_shorthands_mean_what_they_seem_to() {
    let cube = |scale: &str, material: &str| {
        draw(
            &format!(
                "camera: (position: (3, 3, 3)), entities: [(mesh: Cube, transform: (scale: {scale}), material: ({material}))]"
            ),
            24,
            24,
        )
    };
    let wanted = cube("(2, 2, 2)", "color: (1, 0, 0), alpha: 0.2");
    for (scale, material) in [
        ("2", "color: (1, 0, 0, 0.2)"),
        ("2.0", r##"color: "#ff000033""##),
        ("[2, 2, 2]", r#"color: "red", alpha: 0.2"#),
    ] {
        assert_eq!(cube(scale, material), wanted, "{material}");
    }
    assert_ne!(cube("1", "color: (1, 0, 0, 0.2)"), wanted);
}

#[test]
fn an_error_suggests_a_name_or_points_to_the_open_bracket() {
    let entities = |lines: &str| refusal("a.ron", format!("(scenes: [\n  (entities: [\n{lines}\n  ]),\n])"));
    assert_mentions(
        &entities("    (material: (colour: (1, 0, 0))),"),
        &["a.ron:3", "`colour`", "did you mean `color`?"],
    );
    assert_mentions(&entities("    (mesh: sphere),"), &["did you mean `Sphere`?"]);
    assert_mentions(
        &entities("    (name: \")\", mesh: Cube, // )\n    (mesh: Cone),"),
        &["a.ron:3:5", "never closed"],
    );
    assert_mentions(
        &entities("    (mesh: Cube),\n    (children: [(mesh: Cone)),"),
        &["a.ron:4:", "never closed"],
    );
    assert_mentions(&entities("    (material: (color: \"reed\")),"), &["a.ron:3", "reed", "#ff8000"]);
}

#[test]
fn the_wheel_keeps_what_is_under_the_cursor_in_place() {
    for camera in ["projection: Canvas(40, 40)", "position: (0, 0, 20), projection: Perspective(fov: 90)"] {
        let mut engine = scene(
            &format!(
                "camera: ({camera}), entities: [(mesh: Rectangle(size: (2, 2)), transform: (translation: (10, 5, 0)))]"
            ),
            40,
            40,
        );
        let cursor = Vec2::new(30.0, 15.0);
        assert_eq!(ink(engine.render(0.0)), (cursor, 4));
        assert_eq!(ink(engine.act(Action::ZoomAt(3.0, cursor)).render(0.0)), (cursor, 36));
    }
}
