//! Triangles of whole tiles take shortcuts. Their pictures must be those of many small triangles.

use std::fmt::Write;

use rastrum::Picture;

use crate::support::*;

/// A floor from -8 to 8 with `cuts` squares a side.
fn floor(cuts: u32) -> String {
    let (mut text, side) = (String::from("vn 0 1 0\n"), f64::from(cuts));
    for (x, z) in (0..=cuts).flat_map(|z| (0..=cuts).map(move |x| (f64::from(x) / side, f64::from(z) / side)))
    {
        writeln!(text, "v {} 0 {}\nvt {} {}", 16.0 * x - 8.0, 16.0 * z - 8.0, 3.0 * x, 3.0 * z).unwrap();
    }
    for first in (0..cuts).flat_map(|z| (0..cuts).map(move |x| z * (cuts + 1) + x + 1)) {
        let corners = [first, first + cuts + 1, first + cuts + 2, first + 1].map(|k| format!("{k}/{k}/1"));
        writeln!(text, "f {}", corners.join(" ")).unwrap();
    }
    text
}

fn on_floor(folder: &Folder, fields: &str, material: &str, light: &str) -> [Picture; 2] {
    // The cube is above the camera, so only its shadow is seen: a speck in the middle of one tile.
    let cube = "(mesh: Cube, transform: (translation: (2.4, 9, -1.6), scale: (0.1, 0.1, 0.1)))";
    ["coarse.obj", "fine.obj"].map(|name| {
        let floor = format!("(mesh: File({name:?}), material: (casts_shadow: false, {material}))");
        folder.draw(&format!("{fields}, entities: [{floor}, {cube}, {light}]"), 601, 395)
    })
}

#[test]
fn a_floor_of_two_triangles_looks_like_one_of_thousands() {
    let folder = Folder::new();
    folder.write("coarse.obj", floor(1));
    folder.write("fine.obj", floor(256));
    let lights = [
        "(light: Directional(direction: (0, -1, 0), shadows: true))",
        "(light: Directional(direction: (0, -1, 0), shadows: true, softness: 0.05))",
        "(transform: (translation: (2.4, 12, -1.6)), light: Point(intensity: 90, shadows: true))",
    ];
    let materials =
        ["color: (1, 0.5, 0.2)", "texture: (pattern: Bricks), specular: (0.5, 0.5, 0.5)", "shading: Flat"];
    let views = [("Perspective(fov: 30)", "Msaa4"), ("Orthographic(height: 3)", "Off")];
    for (light, material) in lights.iter().flat_map(|light| materials.map(|material| (light, material))) {
        for (projection, antialias) in views {
            let camera =
                format!("camera: (position: (3, 5, 1), target: (3, 0, -2), projection: {projection})");
            let fields = format!("{camera}, ambient: (0, 0, 0), antialias: {antialias}");
            let [coarse, fine] = on_floor(&folder, &fields, material, light);
            assert_eq!(differing(&coarse, &fine, 3), 0, "{fields}, {material}, {light}");
            assert!(count(&coarse, |pixel| pixel[..3] == [0; 3]) > 10, "no shadow with {fields}, {light}");
        }
    }
}

#[test]
fn a_wall_of_whole_tiles_has_the_light_that_lamberts_law_gives() {
    let light = "(light: Directional(direction: (0, -3, -4)))";
    let picture = draw(&format!("{FACING}, ambient: (0, 0, 0), entities: [({WALL}), {light}]"), 700, 301);
    assert_eq!(count(&picture, |pixel| pixel[0] == encoded(0.8)), 700 * 301);
}
