//! `rastrum render` on one file: views, dressing, sheets and references.

use std::fs;

use image::RgbaImage;

use crate::support::*;

/// A box 4 wide, 2 high and 1 deep.
const BRICK: &str = "v 0 0 0\nv 4 0 0\nv 4 2 0\nv 0 2 0\nv 0 0 1\nv 4 0 1\nv 4 2 1\nv 0 2 1\n\
    f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

fn with_brick() -> Folder {
    let folder = Folder::new();
    folder.write("brick.obj", BRICK);
    folder
}

fn thumbnail(options: &str) -> RgbaImage {
    let command = format!("render brick.obj --output - --resolution 80,80 --no-background {options}");
    image::load_from_memory(&with_brick().run(&command, 0).0).unwrap().into_rgba8()
}

/// How many columns and rows hold a pixel that is at least half covered.
fn extent(picture: &RgbaImage) -> (usize, usize) {
    let lines = |at: fn(u32, u32) -> (u32, u32)| {
        (0..80).filter(|&line| (0..80).any(|along| picture[at(line, along)][3] >= 128)).count()
    };
    (lines(|x, y| (x, y)), lines(|y, x| (x, y)))
}

#[test]
fn named_views_show_true_proportions() {
    // The longer side spans nine tenths of the picture.
    assert_eq!(extent(&thumbnail("--view front")), (72, 36));
    assert_eq!(extent(&thumbnail("--view top")), (72, 18));
    assert_eq!(extent(&thumbnail("--view right")), (36, 72));
    assert_eq!(extent(&thumbnail("--view front --up +Z")), (72, 18));
    assert_eq!(extent(&thumbnail("--azimuth 90 --elevation 0 --orthographic --zoom 0.5")), (18, 36));
}

#[test]
fn a_placed_camera_is_in_the_files_coordinates() {
    // The face is 5 away, where a field of 90 degrees spans 10 units: 8 pixels to a unit.
    assert_eq!(extent(&thumbnail("--camera-position 2,1,6 --camera-target 2,1,0 --fov 90")), (32, 16));
}

#[test]
fn transparent_edges_keep_the_models_colour() {
    let picture = thumbnail("--color #ff8000 --shading unlit");
    let edge: Vec<_> = picture.pixels().filter(|pixel| (1..255).contains(&pixel[3])).collect();
    assert!(edge.len() > 50);
    assert!(edge.iter().all(|pixel| pixel[0] == 255 && pixel[1].abs_diff(128) <= 1 && pixel[2] == 0));
}

#[test]
fn edges_darken_the_model_and_a_ground_shadow_lies_outside_it() {
    let [plain, edged, shadowed] =
        ["", "--edges", "--ground-shadow"].map(|dressing| thumbnail(&format!("--zoom 0.7 {dressing}")));
    let pairs = plain.pixels().zip(edged.pixels());
    assert!(pairs.filter(|(plain, edged)| plain[3] == 255 && edged[1] + 20 < plain[1]).count() > 50);
    let shadow = |picture: &RgbaImage| {
        picture.pixels().filter(|pixel| pixel.0[..3] == [0; 3] && pixel[3] > 10).count()
    };
    assert!(shadow(&plain) == 0 && shadow(&shadowed) > 50, "{} pixels of shadow", shadow(&shadowed));
    assert_eq!(shadowed[(0, 0)][3], 0);
}

#[test]
fn a_sheet_holds_each_view() {
    let folder = with_brick();
    folder.run("render brick.obj --views front,top,right,iso --size 320x320 -o sheet.png", 0);
    folder.run("render brick.obj --view top --zoom 0.92 --size 160x160 -o top.png", 0);
    let (sheet, top) = (folder.picture("sheet.png"), folder.picture("top.png"));
    assert_eq!(sheet.dimensions(), (320, 320));
    assert!((40..120).all(|y| (0..160).all(|x| sheet[(160 + x, y)] == top[(x, y)])));
}

#[test]
fn the_thumbnailer_entry_runs_as_a_file_manager_would_run_it() {
    let (folder, entry) =
        (with_brick(), fs::read_to_string(repository("assets/rastrum.thumbnailer")).unwrap());
    let command = entry.lines().find_map(|line| line.strip_prefix("Exec=rastrum")).unwrap();
    folder.run(&command.replace("%i", "brick.obj").replace("%o", "cached").replace("%s", "64"), 0);
    assert_eq!(image::load_from_memory(&fs::read(folder.path("cached")).unwrap()).unwrap().width(), 64);
}

#[test]
fn a_reference_that_differs_fails_and_marks_the_pixels() {
    let folder = with_brick();
    folder.run("render brick.obj --size 40x40 -o golden.png", 0);
    folder.run("render brick.obj --size 40x40 --reference golden.png", 0);
    assert_eq!(folder.names(), ["brick.obj", "golden.png"]);

    let mut golden = folder.picture("golden.png");
    golden[(3, 4)][0] ^= 2;
    golden.save(folder.path("golden.png")).unwrap();
    let message = folder.run("render brick.obj --size 40x40 --reference golden.png", 1).1;
    assert_mentions(&message, &["golden.png", "1 pixels differ", "up to 2", "golden.diff.png"]);
    let difference = folder.picture("golden.diff.png");
    let red: Vec<_> = difference
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel.0 == [255, 0, 0, 255])
        .map(|(x, y, _)| (x, y))
        .collect();
    assert_eq!(red, [(3, 4)]);
    folder.run("render brick.obj --size 40x40 --reference golden.png --tolerance 2", 0);
    folder.run("render brick.obj --size 40x40 --reference golden.png -o golden.png", 1);
}
