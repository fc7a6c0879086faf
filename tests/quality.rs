//! What comes after a draft: penumbras, summed rounds, and light that is mapped late or not at all.

use rastrum::{Picture, glam::Vec4};

use crate::support::*;

/// A wall under a light along -Z, with a card over its left half at this distance. A pixel is 0.05 wide.
fn shadow_edge(quality: &str, gap: f32) -> Picture {
    let view =
        "camera: (position: (0, 0, 0.1), projection: Orthographic(height: 2), near: 0), ambient: (0, 0, 0)";
    let card = format!(
        "(mesh: Plane, transform: (rotation: (90, 0, 0), translation: (-10, 0, {gap}), scale: (20, 1, 20)))"
    );
    let entities = format!(
        "({WALL}, material: (casts_shadow: false)), {card}, (light: Directional(direction: (0, 0, -1), shadows: true))"
    );
    draw(&format!("{view}, quality: {quality}, entities: [{entities}]"), 40, 40)
}

#[test]
fn a_penumbra_grows_with_the_gap_as_a_light_five_degrees_wide_has_it() {
    let width =
        |quality, gap| count(&shadow_edge(quality, gap), |pixel| (20..253).contains(&pixel[0])) as f32 / 40.0;
    // It is 2 tan(2.5) = 0.087 of the gap wide: 0.9 pixels at 0.5, and 7 at 4, whose ends are faint.
    assert!(width("Draft", 4.0) <= 1.0);
    assert!(width("Good", 0.5) <= 2.0);
    for quality in ["Good", "Best"] {
        assert!((5.0..=8.0).contains(&width(quality, 4.0)), "{quality}: {}", width(quality, 4.0));
    }
}

#[test]
fn the_best_quality_covers_an_edge_by_its_area() {
    for share in [0.125, 0.3125, 0.75] {
        let x = share - 5.0;
        let card = format!("(mesh: Rectangle(size: (10, 10)), transform: (translation: ({x}, 0, 0)))");
        let picture = draw(&format!("{FACING}, quality: Best, entities: [{card}]"), 8, 8);
        assert_light(picture.pixel(4, 4), [share; 3]);
    }
}

#[test]
fn half_clear_glass_blocks_half_of_the_sky() {
    let roof = "(mesh: Plane, transform: (rotation: (90, 0, 0), translation: (0, 0, 0.3), scale: (8, 1, 8)), material: (alpha: 0.5))";
    let floor = "(mesh: Plane, transform: (rotation: (90, 0, 0), scale: (2, 1, 2)), material: (color: (0.2, 0.2, 0.2)))";
    let view = "camera: (position: (0, 0, 0.1), projection: Orthographic(height: 1), near: 0)";
    let pixel =
        draw(&format!("{view}, quality: Best, ambient: (1, 1, 1), entities: [{floor}, {roof}]"), 8, 8)
            .pixel(4, 4);
    assert!(pixel[0].abs_diff(encoded(0.0331 * 0.5)) <= 2, "{pixel:?}");
}

/// A black veil of alpha 0.75 over the left half of a wall whose light is 4.
fn veiled(fields: &str) -> Picture {
    let veil = "(mesh: Rectangle(size: (4, 8)), transform: (translation: (-2, 0, 1)), material: (color: (0, 0, 0), alpha: 0.75))";
    let light = "(light: Directional(direction: (0, 0, -1), intensity: 4))";
    draw(&format!("{FACING}, ambient: (0, 0, 0), {fields}, entities: [({WALL}), {veil}, {light}]"), 8, 8)
}

#[test]
fn a_curve_comes_after_blending_and_a_clamp_before_it() {
    for antialias in ["Off", "Msaa4", "Ssaa4"] {
        let mapped = veiled(&format!("antialias: {antialias}, tone_map: Reinhard"));
        assert_light(mapped.pixel(1, 4), [1.0 / 2.0; 3]);
        assert_light(mapped.pixel(6, 4), [4.0 / 5.0; 3]);
        assert_light(veiled(&format!("antialias: {antialias}")).pixel(1, 4), [0.25; 3]);
    }
}

#[test]
fn without_a_tone_map_the_picture_keeps_its_light() {
    let light: Vec<Vec4> = veiled("tone_map: None, exposure: 2").light().collect();
    assert!(light[1].abs_diff_eq(Vec4::new(2.0, 2.0, 2.0, 1.0), 1e-4), "{}", light[1]);
    assert!(light[6].abs_diff_eq(Vec4::new(8.0, 8.0, 8.0, 1.0), 1e-4), "{}", light[6]);
}

#[test]
fn openexr_holds_linear_light_above_white() {
    let folder = Folder::new();
    let entities = "(mesh: Rectangle(size: (4, 8)), material: (shading: Phong)), (light: Directional(direction: (0, 0, -1), intensity: 7))";
    folder.write(
        "a.ron",
        format!("(scenes: [({FACING}, ambient: (0, 0, 0), tone_map: Aces, entities: [{entities}])])"),
    );
    folder.run("render a.ron -o a.exr --size 8 --background transparent", 0);
    let picture = image::open(folder.path("a.exr")).unwrap().into_rgba32f();
    assert!(Vec4::from(picture[(4, 4)].0).abs_diff_eq(Vec4::new(7.0, 7.0, 7.0, 1.0), 1e-4));
    assert_eq!(picture[(0, 4)].0, [0.0; 4]);
}

#[test]
fn a_caught_shadow_is_as_dark_as_the_light_that_it_lacks() {
    for intensity in [0.1, 1.0, 3.0] {
        let card =
            "(mesh: Plane, transform: (rotation: (90, 0, 0), translation: (0, 0, 20), scale: (4, 1, 4)))";
        let light =
            format!("(light: Directional(direction: (0, 0, -1), intensity: {intensity}, shadows: true))");
        let view = "camera: (position: (0, 0, 10), projection: Orthographic(height: 8), near: 0), background: (1, 1, 1)";
        let picture = draw(
            &format!(
                "{view}, ambient: (1, 1, 1), entities: [({WALL}, material: (shadow_only: true)), {card}, {light}]"
            ),
            8,
            8,
        );
        assert_light(picture.pixel(4, 4), [1.0 / (1.0 + intensity); 3]);
        assert_eq!(picture.pixel(0, 0), [255; 4]);
    }
}

#[test]
fn rounds_penumbras_and_late_mapping_give_the_same_bytes_everywhere() {
    let fields = "quality: Best, tone_map: Neutral, camera: (position: (2, 2, 3)), entities: [
        (mesh: Plane, transform: (scale: (3, 1, 3), translation: (0, -0.5, 0))),
        (mesh: Torus, material: (metallic: 1, roughness: 0.3, anisotropy: ())),
        (mesh: Sphere, transform: (translation: (0.4, 0.5, 0.3), scale: (0.6, 0.6, 0.6)), material: (color: (1, 0, 0), alpha: 0.5)),
        (transform: (translation: (-1, 2, 0)), light: Point(intensity: 6, shadows: true, range: 4))]";
    assert_golden("best", 0.0, || scene(fields, 64, 48));
}
