//! The lighting equations, against values worked out by hand.

use crate::support::*;

/// The pixel that looks straight down the Z axis at the origin.
fn middle(ambient: f64, entities: &str) -> [u8; 4] {
    draw(&format!("{FACING}, ambient: ({ambient}, {ambient}, {ambient}), entities: [{entities}]"), 9, 9)
        .pixel(4, 4)
}

#[test]
fn diffuse_light_follows_the_cosine_in_every_mode() {
    // N.L = 4/5. sRGB 0.5 is 0.214 and sRGB 0.2 is 0.0331.
    for shading in ["Flat", "Gouraud", "Phong"] {
        let wall = format!("({WALL}, material: (shading: {shading}, color: (1, 0.5, 0)))");
        let pixel =
            middle(0.2, &format!("{wall}, (light: Directional(direction: (3, 0, -4), intensity: 0.5))"));
        assert_light(pixel, [0.4331, 0.214 * 0.4331, 0.0]);
    }
}

#[test]
fn a_highlight_follows_the_half_vector() {
    // The light is 60 degrees from the normal and the eye, so N.H = cos 30 and its 8th power is 81/256.
    for shading in ["Flat", "Gouraud", "Phong"] {
        let wall = format!(
            "({WALL}, material: (shading: {shading}, color: (0, 0, 1), specular: (1, 0, 1), shininess: 8))"
        );
        let pixel = middle(0.0, &format!("{wall}, (light: Directional(direction: (0.8660254, 0, -0.5)))"));
        assert_light(pixel, [81.0 / 256.0, 0.0, 0.5 + 81.0 / 256.0]);
    }
}

#[test]
fn light_from_behind_gives_neither_diffuse_nor_highlight() {
    let wall = format!("({WALL}, material: (specular: (1, 1, 1), shininess: 1))");
    assert_eq!(middle(0.0, &format!("{wall}, (light: Directional(direction: (1, 0, 0.1)))")), [0, 0, 0, 255]);
}

#[test]
fn a_point_light_falls_off_with_the_square_and_gouraud_sees_it_only_at_corners() {
    let lamp = "(transform: (translation: (0, 0, 2)), light: Point(intensity: 2))";
    let square = |shading| {
        format!(
            "(mesh: Plane, transform: (rotation: (90, 0, 0), scale: (2, 1, 2)), material: (shading: {shading}))"
        )
    };
    assert_light(middle(0.0, &format!("{}, {lamp}", square("Phong"))), [0.5; 3]);
    // A corner is sqrt(6) away, with N.L = 2 / sqrt(6).
    assert_light(middle(0.0, &format!("{}, {lamp}", square("Gouraud"))), [2.0 / 6.0 * 2.0 / 6_f64.sqrt(); 3]);
}

#[test]
fn normals_go_through_the_inverse_transpose() {
    // A slope of 45 degrees, stretched to twice its width, has the normal (1, 0, 2) / sqrt(5).
    let slope =
        "(transform: (scale: (2, 1, 1)), children: [(mesh: Plane, transform: (rotation: (90, 45, 0)))])";
    assert_light(
        middle(0.0, &format!("{slope}, (light: Directional(direction: (-1, 0, 0)))")),
        [1.0 / 5_f64.sqrt(); 3],
    );
}

#[test]
fn a_lights_direction_turns_with_its_entity() {
    let light = "(transform: (rotation: (60, 0, 0)), light: Directional(direction: (0, -1, 0)))";
    assert_light(middle(0.0, &format!("({WALL}), {light}")), [0.75_f64.sqrt(); 3]);
}

#[test]
fn the_back_of_a_double_sided_face_is_lit_with_its_normal_reversed() {
    for (shading, mirror) in [("Flat", 1), ("Gouraud", 1), ("Phong", 1), ("Gouraud", -1), ("Phong", -1)] {
        let back = format!(
            "(mesh: Plane, transform: (rotation: (-90, 0, 0), scale: ({mirror}, 1, 1)), material: (shading: {shading}, double_sided: true))"
        );
        assert_light(middle(0.0, &format!("{back}, (light: Directional(direction: (3, 0, -4)))")), [0.8; 3]);
    }
}

#[test]
fn a_spot_light_shines_within_its_cone_and_fades_at_its_edge() {
    // From 4 away, a cone of 90 degrees has a radius of 4, and fades from 2 outwards.
    let spot = "(transform: (translation: (0, 0, 4)), light: Spot(direction: (0, 0, -1), angle: 90, blend: 0.5, intensity: 8))";
    let picture = draw(
        &format!("{FLAT}, entities: [({WALL}), {spot}], ambient: (0, 0, 0)")
            .replace("color_space: Display", "color_space: Linear"),
        11,
        11,
    );
    assert_light(picture.pixel(5, 5), [0.5; 3]);
    assert_light(picture.pixel(8, 5), [8.0 / 25.0 * 0.8 * 0.5; 3]);
    assert_light(picture.pixel(10, 5), [0.0; 3]);
}

#[test]
fn a_ggx_highlight_has_its_closed_form_head_on() {
    // With N = L = V, pi * D * V * F is F0 / (4 * roughness^4). One bounce between such facets returns
    // 91.6% of the light, so white metal is brightened by that. A dielectric takes 3.7% from its base.
    let lit = |material| {
        middle(
            0.0,
            &format!(
                "({WALL}, material: ({material})), (light: Directional(direction: (0, 0, -1), intensity: 0.1))"
            ),
        )
    };
    assert_light(lit("color: (1, 0, 0), metallic: 1, roughness: 0.5"), [0.4 / 0.916, 0.0, 0.0]);
    assert_light(lit("color: (1, 0, 0), metallic: 0, roughness: 0.5"), [0.0963 + 0.016, 0.016, 0.016]);
}

#[test]
fn exposure_and_tone_maps_follow_their_formulas() {
    let glow = format!("entities: [({WALL}, material: (shading: Unlit))]");
    let mapped = |fields| draw(&format!("{FACING}, {fields}, {glow}"), 4, 4).pixel(1, 1);
    assert_light(mapped("exposure: 0.25"), [0.25; 3]);
    assert_light(mapped("exposure: 3, tone_map: Reinhard"), [0.75; 3]);
    assert_light(mapped("tone_map: Aces"), [2.54 / 3.16; 3]);
}

#[test]
fn a_highlight_falls_as_the_power_says_for_any_shininess() {
    for shininess in [2.0, 15.0, 16.0, 23.5, 48.0, 96.078, 500.0, 2047.0, 5000.0_f64] {
        for strength in [0.9, 0.3, 0.02, 0.002_f64] {
            // The light comes in at twice the angle between N and H.
            let angle = 2.0 * strength.powf(1.0 / shininess).acos();
            let light = format!("(light: Directional(direction: ({}, 0, {})))", angle.sin(), -angle.cos());
            let wall = format!(
                "({WALL}, material: (color: (0, 0, 0), specular: (1, 1, 1), shininess: {shininess}))"
            );
            let pixel = draw(&format!("{FACING}, entities: [{wall}, {light}]"), 8, 8).pixel(4, 4);
            assert_light(pixel, [if angle.cos() > 0.0 { strength } else { 0.0 }; 3]);
        }
    }
}
