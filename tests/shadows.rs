//! Shadows from each kind of light, and projected slides.

use rastrum::{
    Action, Camera, Picture,
    glam::{Vec2, Vec3},
};

use crate::support::*;

#[test]
fn a_shadow_falls_where_the_geometry_says_from_either_side_of_its_caster() {
    for (shading, facing) in [("Phong", 90), ("Gouraud", -90), ("Flat", 90)] {
        let caster = format!(
            "(mesh: Plane, transform: (translation: (-6, 0, 7), rotation: ({facing}, 0, 0), scale: (2, 1, 4)))"
        );
        let light = "(light: Directional(direction: (1, 0, -1), shadows: true))";
        let picture = draw(
            &format!(
                "{FACING}, ambient: (0, 0, 0), entities: [({WALL}, material: (shading: {shading}, casts_shadow: false)), {caster}, {light}]"
            ),
            6,
            8,
        );
        assert_eq!(
            sketch(&picture),
            ["######", "######", "###..#", "###..#", "###..#", "###..#", "######", "######"]
        );
        assert_light(picture.pixel(0, 0), [0.5_f64.sqrt(); 3]);
    }
}

#[test]
fn a_lone_lit_plane_has_no_shadowed_pixel_at_any_size_or_angle() {
    for size in [0.001, 1.0, 10_000.0] {
        let lamp = |at: [f64; 3], light| {
            format!(
                "transform: (translation: ({}, {}, {})), light: {light}intensity: {}",
                at[0] * size,
                at[1] * size,
                at[2] * size,
                0.1 * size * size
            )
        };
        let suns = ["(0, -1, 0)", "(1, -1, 0.3)", "(1, -0.05, 0.7)"]
            .map(|direction| format!("light: Directional(direction: {direction}"));
        let soft = format!("light: Directional(direction: (1, -0.6, 0.2), softness: {}", 0.05 * size);
        for light in suns.into_iter().chain([
            soft,
            lamp([0.1, 0.05, 0.2], "Point("),
            lamp([0.7, 0.4, 0.0], "Spot(direction: (-2, -1, 0), "),
        ]) {
            let [with, without] = [true, false].map(|shadows| {
                let plane = format!("(mesh: Plane, transform: (scale: ({size}, {size}, {size})))");
                draw(&format!("entities: [{plane}, ({light}, shadows: {shadows}))]"), 160, 120)
            });
            assert_eq!(differing(&with, &without, 0), 0, "size {size}, {light}");
        }
    }
}

/// A wall at z = 0 with no ambient light, at one unit a pixel.
fn on_wall(entities: &str, side: u32) -> Picture {
    let camera =
        "background: (0, 0, 0), ambient: (0, 0, 0), camera: (position: (0, 0, 1), projection: Pixels)";
    draw(&format!("{camera}, entities: [({WALL}, material: (casts_shadow: false)), {entities}]"), side, side)
}

fn card(x: f64, z: f64, width: f64, height: f64) -> String {
    format!("(mesh: Rectangle(size: ({width}, {height})), transform: (translation: ({x}, 0, {z})))")
}

fn dark(picture: &Picture) -> usize {
    count(picture, |pixel| pixel[..3] == [0; 3])
}

#[test]
fn a_lamp_doubles_the_shadow_of_a_card_halfway_to_the_wall() {
    for light in
        ["Point(", "Spot(direction: (0, 0, -1), angle: 110, ", "Spot(direction: (0, 0, -1), angle: 170, "]
    {
        let lamp =
            format!("(transform: (translation: (0, 0, 20)), light: {light}intensity: 300, shadows: true))");
        let picture = on_wall(&format!("{lamp}, {}", card(3.0, 10.0, 4.0, 3.0)), 30);
        assert_eq!((dark(&picture), sketch(&picture)[14].find('.')), (8 * 6, Some(17)), "{light}");
    }
}

#[test]
fn a_point_lights_shadow_has_no_seam_between_its_six_faces() {
    // The lamp is shut in a ball, and the wall spans five of its faces.
    let lamp = "(transform: (translation: (0, 0, 5)), light: Point(intensity: 9000, shadows: true), children: [(mesh: Sphere)])";
    assert_eq!(dark(&on_wall(lamp, 90)), 90 * 90);
}

#[test]
fn several_lights_each_cast_their_own_shadow() {
    let suns = "(light: Directional(direction: (1, 0, -1), color: (1, 0, 0), shadows: true)), (light: Directional(direction: (-1, 0, -1), color: (0, 1, 0), shadows: true))";
    let picture = on_wall(&format!("{suns}, {}", card(0.0, 6.0, 4.0, 4.0)), 20);
    let lit = 0.5_f64.sqrt();
    [(16, [0.0, lit, 0.0]), (4, [lit, 0.0, 0.0]), (10, [lit, lit, 0.0])]
        .into_iter()
        .for_each(|(x, light)| assert_light(picture.pixel(x, 10), light));
}

#[test]
fn a_soft_edge_has_the_width_asked_for_and_is_half_lit_in_its_middle() {
    let picture = on_wall(
        &format!(
            "(light: Directional(direction: (0, 0, -1), softness: 12)), {}",
            card(-30.0, 9.0, 60.0, 80.0)
        ),
        41,
    );
    let row: Vec<u8> = (0..41).map(|x| picture.pixel(x, 20)[0]).collect();
    let partly = row.iter().filter(|&&value| value > 0 && value < 255).count();
    assert!(row.is_sorted() && (10..=16).contains(&partly) && row[20].abs_diff(188) < 3, "{row:?}");
}

/// A post 0.1 across beside the camera, on a plain 10 km across with a tower at its far side.
fn plain() -> rastrum::Engine {
    let things = "(mesh: Plane, transform: (scale: (10000, 1, 10000))), (mesh: Cube, transform: (translation: (0, 1, 0), scale: (0.1, 2, 0.1))),
        (mesh: Cube, transform: (translation: (4000, 50, -4000), scale: (20, 100, 20))), (light: Directional(direction: (1, -1, 0), shadows: true))";
    scene(
        &format!(
            "ambient: (0, 0, 0), camera: (position: (1, 2, 0), target: (1, 0, 0), projection: Perspective(fov: 28.0725)), entities: [{things}]"
        ),
        200,
        200,
    )
}

#[test]
fn a_small_shadow_is_sharp_near_the_camera_in_a_huge_scene_and_does_not_shimmer() {
    // The picture spans 1 unit of ground, so the post's shadow is a band 20 pixels high.
    let mut engine = plain();
    let before = engine.render(0.0).clone();
    let column: Vec<u8> = (0..200).map(|y| before.pixel(100, y)[0]).collect();
    assert!(
        column[91..109].iter().all(|&value| value == 0)
            && column[..89].iter().chain(&column[111..]).all(|&value| value == encoded(0.5_f64.sqrt())),
        "{column:?}"
    );

    let after = engine.act(Action::Pan(Vec2::new(0.0, 7.0))).render(0.0);
    assert!((20..180).all(|y| after.pixel(100, y + 7)[0].abs_diff(column[y as usize]) <= 6));
}

#[test]
fn a_shadow_touches_its_caster_at_any_size() {
    for size in [0.001, 10_000.0] {
        let things = "(mesh: Plane, transform: (scale: (4, 1, 4))), (mesh: Cube, transform: (translation: (-0.5, 0.5, 0)))";
        let camera =
            format!("camera: (position: (0, {}, 0), projection: Orthographic(height: {size}))", 3.0 * size);
        let entities = format!(
            "(transform: (scale: ({size}, {size}, {size})), children: [{things}]), (light: Directional(direction: (1, -2, 0), shadows: true))"
        );
        let picture = draw(&format!("{camera}, ambient: (0, 0, 0), entities: [{entities}]"), 140, 100);
        assert_eq!(sketch(&picture)[50], format!("{}{}{}", "#".repeat(70), ".".repeat(50), "#".repeat(20)));
    }
}

#[test]
fn a_shadow_map_is_reused_until_something_that_it_sees_changes() {
    let passes = |moving: &str, caster: &str| {
        let entities = format!(
            "(mesh: Cube, {moving}, material: (casts_shadow: {caster})), (mesh: Torus), (light: Directional(shadows: true))"
        );
        let mut engine = scene(&format!("camera: (position: (0, 9, 9)), entities: [{entities}]"), 16, 16);
        engine.render(0.0);
        engine.world.resource_mut::<Camera>().position += Vec3::X;
        engine.render(1.0);
        engine.passes_drawn()
    };
    assert_eq!(
        [
            passes("spin: (0, 0, 0)", "true"),
            passes("spin: (0, 9, 0)", "false"),
            passes("spin: (0, 9, 0)", "true")
        ],
        [1, 1, 2]
    );
}

#[test]
fn a_slides_corners_land_where_the_geometry_says_and_nothing_lands_behind() {
    let folder = Folder::new();
    folder.write_picture("slide.png", 4, 2, |x, y| [255 * u8::from(x < 2), 255 * u8::from(y == 0), 255, 255]);
    // From 10 away, 53.13 degrees span 10 units; the slide is twice as wide as it is high.
    let project = |z: i32, more: &str| {
        let projector = format!(
            r#"(transform: (translation: (0, 0, 10)), light: Spot(direction: (0, 0, {z}), angle: 53.13, intensity: 900, slide: (file: "slide.png", filter: Nearest)))"#
        );
        let camera = "ambient: (0, 0, 0), camera: (position: (0, 0, 1), projection: Pixels)";
        folder.draw(&format!("{camera}, entities: [({WALL}), {projector}, {more}]"), 30, 20)
    };
    let picture = project(-1, "");
    assert_eq!(dark(&picture), 30 * 20 - 20 * 10);
    let corners = [(5, 5), (24, 5), (5, 14), (24, 14)].map(|(x, y)| picture.pixel(x, y));
    assert_eq!(corners, [[255; 4], [0, 255, 255, 255], [255, 0, 255, 255], [0, 0, 255, 255]]);
    assert_eq!(dark(&project(1, "")), 30 * 20);
    assert_eq!(dark(&project(-1, &card(0.0, 5.0, 2.0, 1.0))), 30 * 20 - 20 * 10 + 4 * 2);
}

#[test]
fn an_open_plane_is_not_darkened_and_a_well_gets_its_share_of_the_sky() {
    let floor = |quality: &str, walls: &str| {
        let floor = format!("({WALL}, material: (color: (0.2, 0.2, 0.2)))").replace("100", "4");
        draw(
            &format!("{FACING}, quality: {quality}, ambient: (1, 1, 1), entities: [{floor}, {walls}]"),
            33,
            33,
        )
    };
    assert_eq!(differing(&floor("Good", ""), &floor("Draft", ""), 1), 0);
    // From the floor's middle, the mouth of a square well as deep as it is half wide has a view factor of 0.554.
    let walls = [(1.1, 0.0), (-1.1, 0.0), (0.0, 1.1), (0.0, -1.1)].map(|(x, y): (f32, f32)| {
        let size = if x == 0.0 { "2.4, 0.2, 1" } else { "0.2, 2.4, 1" };
        format!("(mesh: Cube, transform: (translation: ({x}, {y}, 0.5), scale: ({size}))),")
    });
    for (quality, steps) in [("Good", 4), ("Best", 2)] {
        let pixel = floor(quality, &walls.concat()).pixel(16, 16)[0];
        assert!(pixel.abs_diff(encoded(0.0331 * 0.554)) <= steps, "{quality}: {pixel}");
    }
}
