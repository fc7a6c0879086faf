//! Transparency, multisampling and ties.

use rastrum::{Picture, SceneSettings};

use crate::support::*;

fn sheet(z: f64, turn: f64, color: &str, alpha: f64) -> String {
    let transform = format!("translation: (0, 0, {z}), rotation: (90, {turn}, 0), scale: (30, 1, 30)");
    format!(
        "(mesh: Plane, transform: ({transform}), material: (shading: Unlit, color: {color}, alpha: {alpha}))"
    )
}

fn stack(antialias: &str, sheets: &[String]) -> Picture {
    draw(&format!("{FACING}, antialias: {antialias}, entities: [{}]", sheets.join(",")), 8, 8)
}

const RED: &str = "(1, 0, 0)";
const GREEN: &str = "(0, 1, 0)";
const BLUE: &str = "(0, 0, 1)";

#[test]
fn layers_blend_far_to_near_in_linear_light_whatever_order_they_are_written_in() {
    for antialias in ["Off", "Msaa4"] {
        let mut sheets = [
            sheet(2.0, 0.0, RED, 0.5),
            sheet(1.0, 0.0, GREEN, 0.25),
            sheet(0.0, 0.0, BLUE, 1.0),
            sheet(-1.0, 0.0, RED, 0.9),
        ];
        for _ in 0..4 {
            assert_light(stack(antialias, &sheets).pixel(3, 5), [0.5, 0.125, 0.375]);
            sheets.rotate_left(1);
        }
    }
}

#[test]
fn crossing_sheets_are_in_order_on_both_sides() {
    for antialias in ["Off", "Msaa4"] {
        let picture = stack(antialias, &[sheet(0.0, 30.0, RED, 0.5), sheet(0.0, -30.0, GREEN, 0.5)]);
        assert_light(picture.pixel(1, 4), [0.5, 0.25, 0.0]);
        assert_light(picture.pixel(6, 4), [0.25, 0.5, 0.0]);
    }
}

#[test]
fn at_equal_depth_the_later_entity_is_on_top() {
    let at_zero = |layers: [(&str, f64); 2]| {
        stack("Off", &layers.map(|(color, alpha)| sheet(0.0, 0.0, color, alpha))).pixel(4, 4)
    };
    assert_light(at_zero([(RED, 1.0), (GREEN, 1.0)]), [0.0, 1.0, 0.0]);
    assert_light(at_zero([(RED, 1.0), (GREEN, 0.25)]), [0.75, 0.25, 0.0]);
    assert_light(at_zero([(RED, 0.5), (GREEN, 1.0)]), [0.0, 1.0, 0.0]);
    assert_light(at_zero([(RED, 0.5), (GREEN, 0.5)]), [0.25, 0.5, 0.0]);
}

#[test]
fn hundreds_of_layers_add_up() {
    let sheets: Vec<_> = (0..300).map(|layer| sheet(f64::from(layer) / 100.0, 0.0, RED, 0.004)).collect();
    assert_light(stack("Off", &sheets).pixel(4, 4), [1.0 - 0.996_f64.powi(300), 0.0, 0.0]);
}

#[test]
fn light_is_clamped_before_it_is_blended() {
    let glare = format!(
        "({WALL}, material: (alpha: 0.5)), (light: Directional(direction: (0, 0, -1), intensity: 50))"
    );
    assert_eq!(draw(&format!("{FACING}, entities: [{glare}]"), 8, 8).pixel(4, 4)[0], 188);
}

/// A white sheet over the left half of the middle column of a picture 9 wide.
fn half_covered(alpha: f64) -> rastrum::Engine {
    let transform = "translation: (-50, 0, 0), rotation: (90, 0, 0), scale: (100, 1, 100)";
    scene(
        &format!(
            "{FACING}, antialias: Msaa4, entities: [(mesh: Plane, transform: ({transform}), material: (shading: Unlit, alpha: {alpha}))]"
        ),
        9,
        8,
    )
}

#[test]
fn half_black_and_half_white_resolves_to_188() {
    let picture = half_covered(1.0).render(0.0).clone();
    assert_eq!([3, 4, 5].map(|x| picture.pixel(x, 2)[0]), [255, 188, 0]);
    assert_light(half_covered(0.5).render(0.0).pixel(4, 2), [0.25; 3]);
}

#[test]
fn a_transparent_background_leaves_clean_edges() {
    let mut engine = half_covered(1.0);
    engine.world.resource_mut::<SceneSettings>().0.background.w = 0.0;
    let picture = engine.render(0.0);
    assert_eq!([3, 4, 5].map(|x| picture.pixel(x, 2)), [[255; 4], [255, 255, 255, 128], [0; 4]]);
}

#[test]
fn supersampling_averages_in_linear_light() {
    // The sheet covers the left quarter of the middle column: one sample in four across.
    let sheet = "(mesh: Rectangle(size: (100, 100)), transform: (translation: (-50.25, 0, 0)))";
    let middle = |antialias| {
        draw(&format!("background: (0, 0, 0), camera: (projection: Pixels), antialias: {antialias}, entities: [{sheet}]"), 71, 37).pixel(35, 36)
    };
    assert_light(middle("Ssaa16"), [0.25; 3]);
    let half = sheet.replace("-50.25", "-50");
    assert_eq!(
        draw(
            &format!(
                "background: (0, 0, 0), camera: (projection: Pixels), antialias: Ssaa4, entities: [{half}]"
            ),
            71,
            37
        )
        .pixel(35, 9)[0],
        188
    );
}

#[test]
fn one_translucent_mesh_shows_its_far_side_in_order() {
    // The near face is red, and comes first in the file; the far face is green.
    let folder = Folder::new();
    let square =
        |z, color| format!("v -9 -9 {z} {color}\nv 9 -9 {z} {color}\nv 0 9 {z} {color}\nf -3 -2 -1\n");
    folder.write("two.obj", square(1, "1 0 0") + &square(0, "0 1 0"));
    let picture = folder.draw(
        &format!(r#"{FACING}, entities: [(mesh: File("two.obj"), material: (shading: Unlit, alpha: 0.5))]"#),
        4,
        4,
    );
    assert_light(picture.pixel(2, 2), [0.5, 0.25, 0.0]);
}

#[test]
fn a_fan_of_crossing_sheets_blends_in_order_however_deep_it_is() {
    // Strong sheets show any two that are swapped. Only faint ones let the deepest show.
    assert_fan_blends(&[10, -30, 25, 0, 10, -5, 40, -30, 15, -20, 35, 10, -15, 5], 0.25);
    assert_fan_blends(&(0..60).map(|number| number * 7 % 17 * 5 - 40).collect::<Vec<_>>(), 0.05);
}

/// Sheets with one turn tie, and then the later is on top.
fn assert_fan_blends(turns: &[i32], alpha: f64) {
    let sheets: Vec<_> = turns
        .iter()
        .zip([RED, GREEN, BLUE].iter().cycle())
        .map(|(&turn, color)| sheet(0.0, turn.into(), color, alpha))
        .collect();
    for antialias in ["Off", "Msaa4"] {
        let picture = stack(antialias, &sheets);
        for (x, side) in [(1, 1), (6, -1)] {
            let mut far_to_near: Vec<_> = (0..turns.len()).collect();
            far_to_near.sort_by_key(|&number| side * turns[number]);
            let mut light = [0.0; 3];
            for number in far_to_near {
                light = light.map(|channel| channel * (1.0 - alpha));
                light[number % 3] += alpha;
            }
            assert_light(picture.pixel(x, 4), light);
        }
    }
}

#[test]
fn a_small_ball_behind_the_rim_of_a_large_one_is_behind_it_though_its_middle_is_nearer() {
    // The eye is 10 from the large ball's middle, and the line of sight grazes it from 4.6 to 7.4.
    let ball = |at: &str, width: f64, color: &str| {
        format!(
            "(mesh: Sphere, transform: (translation: {at}, scale: ({width}, {width}, {width})), material: (shading: Unlit, color: {color}, alpha: 0.5))"
        )
    };
    let balls = [ball("(8, 0, -6)", 16.24, RED), ball("(0, 0, -9.5)", 0.6, GREEN)].join(",");
    let camera = "background: (0, 0, 0), camera: (position: (0, 0, 0), target: (0, 0, -1))";
    assert_light(draw(&format!("{camera}, entities: [{balls}]"), 65, 65).pixel(32, 32), [0.5, 0.25, 0.0]);
}

#[test]
fn shares_that_round_past_one_leave_black_channels_black() {
    let glass = "(mesh: Sphere, material: (shading: Unlit, color: (1, 0, 0), alpha: 0.37, double_sided: true), \
                 copies: Scatter(count: 40, within: (9, 6, 2), scale: (1, 3)))";
    let camera = "camera: (position: (0, 0, 10), projection: Orthographic(height: 8))";
    let entities = [glass, &sheet(-5.0, 0.0, RED, 1.0)].join(",");
    let picture =
        draw(&format!("{camera}, background: (1, 1, 1), antialias: Msaa4, entities: [{entities}]"), 301, 203);
    assert_eq!(count(&picture, |pixel| pixel != [255, 0, 0, 255]), 0);
}

#[test]
fn a_one_sided_ring_seen_from_its_edge_has_two_layers_across_its_hole() {
    for antialias in ["Off", "Msaa4"] {
        let ring = "(mesh: Torus, transform: (scale: (6, 6, 6)), material: (shading: Unlit, color: (1, 0, 0), alpha: 0.5))";
        let picture = draw(&format!("{FACING}, antialias: {antialias}, entities: [{ring}]"), 400, 400);
        assert_light(picture.pixel(200, 200), [0.75, 0.0, 0.0]);
        assert_light(picture.pixel(55, 200), [0.5, 0.0, 0.0]);
    }
}
