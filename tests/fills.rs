//! Flat shapes, labels and the estimate of pi.

use std::f64::consts::PI;

use proptest::prelude::*;
use rastrum::{Action, Picture, Tally};

use crate::support::*;

fn flat(entities: &str, width: u32, height: u32) -> Picture {
    draw(&format!("{FLAT}, entities: [{entities}]"), width, height)
}

fn lit(picture: &Picture) -> usize {
    count(picture, |pixel| pixel[..3] != [0; 3])
}

proptest! {
    #![proptest_config(seeded(96))]

    /// Few distinct values make vertical and horizontal edges, and samples on edges, common.
    #[test]
    fn half_spaces_and_odd_even_cover_the_same_samples(
        corners in prop::array::uniform3((-6..=6, -6..=6)),
        step in prop::sample::select(vec![0.5, 1.125, 7.5, 13.37, 900.0]),
        antialias in prop::sample::select(vec!["Off", "Msaa4"]),
        turn in prop::sample::select(vec![0, 0, 31]),
    ) {
        let [(ax, ay), (bx, by), (cx, cy)] = corners;
        prop_assume!((bx - ax) * (cy - ay) != (by - ay) * (cx - ax));
        let points = corners.map(|(x, y)| format!("({}, {})", f64::from(x) * step, f64::from(y) * step)).join(", ");
        let [triangle, polygon] = [format!("Triangle(corners: ({points}))"), format!("Polygon(points: [{points}])")].map(|mesh| {
            draw(&format!("{FLAT}, antialias: {antialias}, entities: [(mesh: {mesh}, transform: (rotation: (0, 0, {turn})))]"), 150, 141)
        });
        prop_assert_eq!(differing(&triangle, &polygon, 0), 0);
    }
}

#[test]
fn a_disk_and_a_ring_cover_the_pixel_centres_inside_them() {
    assert_eq!(
        sketch(&flat("(mesh: Disk(radius: 2.9))", 6, 6)),
        ["..##..", ".####.", "######", "######", ".####.", "..##.."]
    );
    assert_eq!(
        sketch(&flat("(mesh: Ring(inner: 2, outer: 3))", 6, 6)),
        [".####.", "##..##", "#....#", "#....#", "##..##", ".####."]
    );
}

#[test]
fn an_ellipse_is_exact_under_a_shearing_parent() {
    let picture = flat(
        "(transform: (scale: (2, 0.5, 1)), children: [(mesh: Ellipse(radii: (50, 20)), transform: (rotation: (0, 0, 30)))])",
        200,
        60,
    );
    let (sin, cos) = 30_f64.to_radians().sin_cos();
    for (column, row) in (0..200).flat_map(|column| (0..60).map(move |row| (column, row))) {
        let (x, y) = ((f64::from(column) - 99.5) / 2.0, (29.5 - f64::from(row)) * 2.0);
        let radius = ((x * cos + y * sin) / 50.0).hypot((y * cos - x * sin) / 20.0);
        assert!(
            (radius - 1.0).abs() < 1e-5 || (picture.pixel(column, row)[0] > 0) == (radius < 1.0),
            "at {column}, {row}"
        );
    }
}

#[test]
fn a_disk_keeps_its_curve_when_magnified_ten_thousand_times() {
    // Its top is at y = 0, and 100 pixels to the side it has dropped by 100^2 / 20000.
    let picture = flat(
        "(mesh: Disk(radius: 1), transform: (translation: (0, -10000, 0), scale: (10000, 10000, 1)))",
        600,
        10,
    );
    let top_row = &sketch(&picture)[5];
    assert_eq!((top_row.find('#'), top_row.rfind('#')), (Some(200), Some(399)));
}

#[test]
fn the_odd_even_rule_leaves_a_doubly_wound_middle_empty() {
    let twice_round = "[(-3, -3), (3, -3), (3, 3), (-1, 3), (-1, -1), (1, -1), (1, 1), (-3, 1)]";
    let picture = flat(&format!("(mesh: Polygon(points: {twice_round}))"), 6, 6);
    assert_eq!(sketch(&picture), ["..####", "..####", "##..##", "##..##", "######", "######"]);
}

#[test]
fn strokes_have_their_width_and_blend_each_pixel_once() {
    assert_eq!(
        sketch(&flat("(mesh: Rectangle(size: (5, 3), outline: 1))", 8, 4)),
        [".######.", ".#....#.", ".#....#.", ".######."]
    );
    assert_eq!(lit(&flat("(mesh: Line(from: (-10, 1), to: (10, 1), width: 4))", 30, 30)), 80);
    let crossing = "Polyline(points: [(-40, -30), (40, 30), (35, -30), (-40, 25), (0, -35)], width: 9)";
    for antialias in ["Off", "Msaa4"] {
        let picture = draw(
            &format!(
                "{FLAT}, antialias: {antialias}, entities: [(mesh: {crossing}, material: (alpha: 0.4))]"
            ),
            100,
            100,
        );
        assert!(
            count(&picture, |pixel| pixel[0] == 102) > 2000 && count(&picture, |pixel| pixel[0] > 102) == 0
        );
    }
}

#[test]
fn three_half_spaces_overlap_in_their_triangle() {
    let sides = [
        "from: (-20, -11), to: (21, -11)",
        "from: (21, -11), to: (-3, 17.3)",
        "from: (-3, 17.3), to: (-20, -11)",
    ];
    let layers =
        sides.map(|side| format!("(mesh: HalfSpace({side}, within: (60, 60)), material: (alpha: 0.5))"));
    let (stacked, triangle) = (
        flat(&layers.join(","), 60, 60),
        flat("(mesh: Triangle(corners: ((-20, -11), (21, -11), (-3, 17.3))))", 60, 60),
    );
    // Three layers of one half leave an eighth.
    assert!(
        stacked
            .pixels()
            .iter()
            .zip(triangle.pixels())
            .all(|(stacked, triangle)| (stacked[0] == 223) == (triangle[0] == 255))
    );
}

#[test]
fn a_checkerboard_has_its_own_tile_width_and_height_on_any_mesh() {
    for mesh in ["Rectangle(size: (12, 4))", "Disk(radius: 50)"] {
        let picture =
            flat(&format!("(mesh: {mesh}, material: (mapping: Planar, checker: (size: (3, 2))))"), 12, 4);
        assert_eq!(sketch(&picture), ["###...###...", "###...###...", "...###...###", "...###...###"]);
    }
    let cube = flat(
        "(mesh: Cube, transform: (scale: (8, 8, 8)), material: (shading: Unlit, checker: (size: (0.25, 1))))",
        8,
        2,
    );
    assert_eq!(sketch(&cube), ["##..##..", "##..##.."]);
}

#[test]
fn vertex_colours_blend_barycentrically_in_display_values() {
    let triangle =
        "Triangle(corners: ((-2, -3), (8, -3), (-2, 7)), colors: ((1, 0, 0), (0, 1, 0), (0, 0, 1)))";
    // The origin has the weights 0.5, 0.2 and 0.3.
    let [red, green, blue, _] = flat(&format!("(mesh: {triangle})"), 9, 9).pixel(4, 4);
    assert!(red.abs_diff(128) <= 1 && green == 51 && blue.abs_diff(77) <= 1);
}

#[test]
fn a_parallelogram_shows_the_whole_picture() {
    let folder = Folder::new();
    folder.write_picture("four.png", 2, 2, |x, y| [100 + 100 * x as u8, 100 + 100 * y as u8, 0, 255]);
    let entity = r#"(mesh: Parallelogram(corners: ((-30, -20), (10, -20), (-10, 20))), material: (texture: (file: "four.png", filter: Nearest)))"#;
    let picture = folder.draw(&format!("{FLAT}, entities: [{entity}]"), 60, 40);
    let corners = [(22, 0), (2, 39), (57, 0), (38, 39)].map(|(x, y)| picture.pixel(x, y));
    assert_eq!(corners.map(|pixel| (pixel[0], pixel[1])), [(100, 100), (100, 200), (200, 100), (200, 200)]);
    assert_eq!(lit(&picture), 1600);
}

#[test]
fn a_random_triangle_covers_a_third_of_any_window_and_a_key_draws_a_new_one() {
    let mut engine = scene(
        &format!("{FLAT}, entities: [(anchor: Stretch, mesh: RandomTriangle(within: (2, 2), seed: 9))]"),
        170,
        90,
    );
    let mut last = engine.render(0.0).clone();
    assert_eq!(*engine.act(Action::Reset).render(0.0), last);
    for _ in 0..20 {
        let next = engine.act(Action::Reseed).render(0.0).clone();
        assert!(3 * lit(&next) >= 170 * 90 && next != last);
        last = next;
    }
}

#[test]
fn random_points_estimate_pi_as_a_function_of_time() {
    let points = "(mesh: RandomPoints(count: 50000, radius: 500, inside: (1, 0, 0), outside: (0, 0, 1)), reveal: (start: 10, rate: 100))";
    let mut engine = scene(&format!("{FLAT}, entities: [{points}]"), 1001, 1001);
    let picture = engine.render(0.5).clone();
    let tally = *engine.world.resource::<Tally>();
    assert_eq!(
        (tally.all, tally.inside as usize, lit(&picture)),
        (60, count(&picture, |pixel| pixel[0] > 0), 60)
    );

    let picture = engine.render(1e6).clone();
    let tally = *engine.world.resource::<Tally>();
    assert!(tally.all == 50_000 && (tally.estimate() - PI).abs() < 0.025);
    let radius = |index: usize| ((index % 1001) as f64 - 500.0).hypot((index / 1001) as f64 - 500.0);
    assert!(
        picture.pixels().iter().enumerate().all(|(index, pixel)| (pixel[0] == 0 || radius(index) < 501.0)
            && (pixel[2] == 0 || radius(index) > 499.0))
    );
}

#[test]
fn a_label_shows_the_running_count() {
    let points = "(mesh: RandomPoints(count: 1234, radius: 1), transform: (translation: (900, 0, 0)))";
    let mut engine = scene(
        &format!(
            r#"{FLAT}, entities: [{points}, (mesh: Text(text: "{{estimate}} of\n{{inside}} in\n{{all}}", align: Right))]"#
        ),
        200,
        80,
    );
    let live = engine.render(0.0).clone();
    let tally = engine.world.resource::<Tally>();
    let written = flat(
        &format!(
            r#"(mesh: Text(text: "{:.5} of\n{} in\n1234", align: Right))"#,
            tally.estimate(),
            tally.inside
        ),
        200,
        80,
    );
    assert!(live == written && lit(&live) > 300);
}

#[test]
fn an_anchored_shape_stays_at_its_corner_in_front_of_any_camera() {
    let badge = "(anchor: Screen(1, 1), mesh: Rectangle(size: (360, 180)), material: (color: (1, 0, 0)))";
    for camera in [FACING, "camera: (position: (3, 4, 5))"] {
        let picture = draw(&format!("{camera}, entities: [{badge}, ({WALL})]"), 80, 40);
        assert_eq!(
            (count(&picture, |pixel| pixel == [255, 0, 0, 255]), picture.pixel(79, 0)),
            (50, [255, 0, 0, 255])
        );
    }
}
