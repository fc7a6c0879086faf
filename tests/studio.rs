//! How a model on its own looks.

use std::fmt::Write;

use image::RgbaImage;

use crate::support::*;

fn teapot(options: &str) -> RgbaImage {
    shown(&Folder::new(), &repository("assets/teapot.obj").to_string_lossy(), options)
}

fn shown(folder: &Folder, file: &str, options: &str) -> RgbaImage {
    let mut command = folder.command(&format!("render -o a.png --size 96 --no-background {options}"));
    assert!(command.arg(file).status().unwrap().success());
    folder.picture("a.png")
}

/// One channel of the covered pixels: its lowest twentieth, its middle and its highest twentieth.
fn spread(picture: &RgbaImage, channel: usize) -> [u8; 3] {
    let mut values: Vec<u8> =
        picture.pixels().filter(|pixel| pixel[3] == 255).map(|pixel| pixel[channel]).collect();
    values.sort_unstable();
    [1, 10, 19].map(|twentieths| values[values.len() * twentieths / 20])
}

#[test]
fn white_does_not_clip_black_has_a_shape_and_colours_stay_true() {
    let [dark, middle, bright] = spread(&teapot("--color white"), 1);
    assert!(bright < 253 && middle > 200 && bright - dark > 40, "{dark} {middle} {bright}");
    let [dark, _, bright] = spread(&teapot("--color black"), 1);
    assert!(bright - dark > 25 && bright < 110, "{dark} {bright}");
    let orange = teapot("--color #e07020");
    for (channel, wanted) in [0xe0, 0x70, 0x20].into_iter().enumerate() {
        let [dark, _, bright] = spread(&orange, channel);
        assert!(
            (dark..=bright.saturating_add(8)).contains(&wanted),
            "{wanted} is not within {dark} to {bright}"
        );
    }
}

#[test]
fn edges_are_creases_and_outlines_unless_all_are_asked_for() {
    let folder = Folder::new();
    // A square of four triangles.
    folder.write(
        "a.obj",
        "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nv 0 0 0\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n",
    );
    let middle = |options: &str| shown(&folder, "a.obj", &format!("--view front {options}"))[(48, 48)][1];
    assert!(middle("--edges") == middle("") && middle("--edges=all") + 60 < middle(""));
    // A smooth body has only its outline.
    let inked = |options| teapot(options).pixels().filter(|pixel| pixel[3] > 100 && pixel[1] < 60).count();
    assert!(inked("--edges") > inked("") + 100 && inked("--edges=all") > 3 * inked("--edges"));
}

#[test]
fn a_cloud_has_no_gaps_and_is_shaded_as_its_surface() {
    let folder = Folder::new();
    for points in [8000, 40_000] {
        let mut text = String::new();
        for k in 0..points {
            let y = 1.0 - (2 * k + 1) as f32 / points as f32;
            let (sine, cosine) = (k as f32 * 2.399_963).sin_cos();
            writeln!(text, "v {} {y} {}", cosine * (1.0 - y * y).sqrt(), sine * (1.0 - y * y).sqrt())
                .unwrap();
        }
        folder.write("ball.obj", text);
        let ball = shown(&folder, "ball.obj", "");
        assert!((24..72).all(|x| (24..72).all(|y| ball[(x, y)][3] == 255)));
        assert!(ball[(33, 30)][1] > ball[(70, 70)][1] + 40, "{:?} {:?}", ball[(33, 30)], ball[(70, 70)]);
    }
}
