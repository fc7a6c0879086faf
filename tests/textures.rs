//! Texture lookups and interpolation.

use crate::support::*;

fn picture_on_square(folder: &Folder, map: &str, units: (u32, u32), size: (u32, u32)) -> rastrum::Picture {
    let camera = format!("camera: (position: (0, 0, 5), projection: Orthographic(height: {}))", units.1);
    let square =
        format!("mesh: Plane, transform: (rotation: (90, 0, 0), scale: ({}, 1, {}))", units.0, units.1);
    folder.draw(&format!("{camera}, background: (0, 0, 0), entities: [({square}, material: (shading: Unlit, texture: {map}))]"), size.0, size.1)
}

#[test]
fn an_unlit_picture_of_odd_size_comes_out_as_it_went_in() {
    let (folder, texel) = (Folder::new(), |x: u32, y: u32| {
        [(x * 37 + y) as u8, (y * 11 + x / 3) as u8, ((x ^ y) % 7) as u8, 255]
    });
    folder.write_picture("noise.png", 201, 133, texel);
    let picture = picture_on_square(&folder, "\"noise.png\"", (201, 133), (201, 133));
    assert!((0..133).all(|y| (0..201).all(|x| picture.pixel(x, y) == texel(x, y))));
}

#[test]
fn distant_texels_average_in_linear_light() {
    let folder = Folder::new();
    folder.write_picture(
        "checks.png",
        256,
        256,
        |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] },
    );
    let picture = picture_on_square(&folder, "\"checks.png\"", (1, 1), (23, 23));
    assert_eq!(count(&picture, |pixel| pixel[0] != 188), 0);
}

#[test]
fn wrapping_repeats_clamps_or_mirrors() {
    let folder = Folder::new();
    folder.write_picture("pair.png", 2, 1, |x, _| [255 * x as u8, 0, 0, 255]);
    let row = |wrap| {
        let map = format!("(file: \"pair.png\", scale: (3, 1), offset: (-1, 0), wrap: {wrap})");
        sketch(&picture_on_square(&folder, &map, (6, 1), (6, 1))).remove(0)
    };
    assert_eq!([row("Repeat"), row("Clamp"), row("Mirror")], [".#.#.#", "...###", "#..##."]);
}

#[test]
fn magnified_texels_blend_unless_the_filter_is_nearest() {
    let folder = Folder::new();
    folder.write_picture("pair.png", 2, 1, |x, _| [255 * x as u8, 0, 0, 255]);
    let draw = |filter| {
        picture_on_square(&folder, &format!("(file: \"pair.png\", filter: {filter})"), (8, 1), (8, 1))
    };
    assert_light(draw("Trilinear").pixel(3, 0), [0.375, 0.0, 0.0]);
    assert_eq!(sketch(&draw("Nearest")), ["....####"]);
}

#[test]
fn anisotropic_filtering_keeps_stripes_that_trilinear_blurs() {
    let folder = Folder::new();
    folder.write_picture("stripes.png", 8, 64, |x, _| [255 * (x % 2) as u8, 0, 0, 255]);
    let draw = |filter| {
        picture_on_square(&folder, &format!("(file: \"stripes.png\", filter: {filter})"), (8, 8), (8, 8))
    };
    assert_light(draw("Trilinear").pixel(2, 3), [0.5, 0.0, 0.0]);
    assert_light(draw("Anisotropic").pixel(2, 3), [0.0; 3]);
    assert_light(draw("Anisotropic").pixel(3, 3), [1.0, 0.0, 0.0]);
}

#[test]
fn vertex_colours_are_interpolated_with_perspective_even_across_the_near_plane() {
    // A floor one below the eye, black at 1 behind the camera and red at 9 in front.
    let folder = Folder::new();
    folder.write(
        "ramp.obj",
        "v -50 -1 1 0 0 0\nv 50 -1 1 0 0 0\nv 50 -1 -9 1 0 0\nv -50 -1 -9 1 0 0\nf 1 2 3 4\n",
    );
    let camera =
        "camera: (position: (0, 0, 0), target: (0, 0, -1), projection: Perspective(fov: 90), near: 0.1)";
    let picture = folder.draw(
        &format!("{camera}, entities: [(mesh: File(\"ramp.obj\"), material: (shading: Unlit))]"),
        40,
        40,
    );
    for row in [23, 27, 39] {
        let distance = 20.0 / (f64::from(row) + 0.5 - 20.0);
        assert_light(picture.pixel(11, row), [(distance + 1.0) / 10.0, 0.0, 0.0]);
    }
}

#[test]
fn every_width_wraps_from_its_last_texel_to_its_first() {
    let folder = Folder::new();
    for width in 1..=16 {
        let grey = |x: u32| (x % width * 16) as u8;
        folder.write_picture("row.png", width, 1, |x, _| [grey(x), 255, 0, 255]);
        // Half a texel along, each pixel lies halfway between two texels.
        let map = format!("(file: \"row.png\", offset: ({}, 0))", 0.5 / f64::from(width));
        let entity = format!("(mesh: Rectangle(size: ({width}, 1)), material: (texture: {map}))");
        let picture = folder.draw(&format!("{FLAT}, entities: [{entity}]"), width, 1);
        for x in 0..width {
            assert_eq!(picture.pixel(x, 0)[0], grey(x).midpoint(grey(x + 1)), "{x} of {width}");
        }
    }
}

#[test]
fn a_large_opaque_picture_keeps_every_byte_and_averages_in_linear_light() {
    let folder = Folder::new();
    let bytes =
        image::RgbImage::from_fn(1024, 512, |x, y| image::Rgb([x as u8, y as u8, (x * 7 + y * 3) as u8]));
    bytes.save(folder.path("bytes.png")).unwrap();
    image::GrayImage::from_fn(1024, 513, |x, _| image::Luma([255 * (x % 2) as u8]))
        .save(folder.path("stripes.png"))
        .unwrap();
    let shown = |name: &str, width, height| {
        let fields = format!(
            r#"entities: [(anchor: Stretch, mesh: Rectangle(size: (2, 2)), material: (texture: "{name}"))]"#
        );
        folder.draw(&fields, width, height)
    };
    let picture = shown("bytes.png", 1024, 512);
    assert!(bytes.enumerate_pixels().all(|(x, y, wanted)| picture.pixel(x, y)[..3] == wanted.0));
    shown("stripes.png", 20, 10).pixels().iter().for_each(|&pixel| assert_light(pixel, [0.5; 3]));
    // Magnified, the second pixel is a quarter of the way from a black texel to a white one.
    assert_light(shown("stripes.png", 2048, 1026).pixel(1, 0), [0.25; 3]);
}
