//! Bump, normal, light, emissive, specular and displacement maps, cut-outs, and mappings.

use rastrum::{Engine, Picture, SceneBounds};

use crate::support::*;

/// A folder with a few small pictures.
fn pictures() -> Folder {
    let folder = Folder::new();
    folder.write_picture("grey.png", 4, 4, |_, _| [128, 128, 128, 255]);
    folder.write_picture("ramp.png", 256, 4, |x, _| [x as u8, 0, 0, 255]);
    folder.write_picture("rise.png", 4, 256, |_, y| [255 - y as u8, 0, 0, 255]);
    folder.write_picture("tilt.png", 4, 4, |_, _| [128, 204, 230, 255]);
    folder.write_picture("holes.png", 2, 1, |x, _| [255, 255, 255, 255 * x as u8]);
    folder.write_picture("four.png", 2, 2, |x, y| [255 * x as u8, 255 * y as u8, 255, 255]);
    folder
}

/// A square 8 across that fills the picture, under one light.
fn square(material: &str, direction: &str) -> Picture {
    let square =
        format!("(mesh: Plane, transform: (rotation: (90, 0, 0), scale: (8, 1, 8)), material: ({material}))");
    pictures().draw(
        &format!(
            "{FACING}, ambient: (0, 0, 0), entities: [{square}, (light: Directional(direction: {direction}))]"
        ),
        16,
        16,
    )
}

#[test]
fn a_flat_bump_map_changes_nothing() {
    let ball = |material| {
        pictures().draw(
            &format!("entities: [(mesh: Sphere, material: (specular: (1, 1, 1), {material}))]"),
            64,
            64,
        )
    };
    assert_eq!(differing(&ball(r#"bump_map: "grey.png", bump_height: 0.5"#), &ball(""), 1), 0);
}

#[test]
fn a_bump_ramp_tilts_the_normal_by_its_slope() {
    // It rises 6 over 8, so the normal leans back by (0.6, 0.8).
    assert_light(square(r#"bump_map: "ramp.png", bump_height: 6"#, "(1, 0, 0)").pixel(8, 8), [0.6; 3]);
    assert_light(
        square(r#"bump_map: "rise.png", bump_height: 6, shading: Gouraud"#, "(0, 1, 0)").pixel(8, 8),
        [0.6; 3],
    );
    let mirrored =
        square(r#"bump_map: (file: "ramp.png", scale: (2, 1), wrap: Mirror), bump_height: 3"#, "(1, 0, 0)");
    assert_light(mirrored.pixel(4, 8), [0.6; 3]);
    assert_light(mirrored.pixel(12, 8), [0.0; 3]);
}

#[test]
fn a_normal_maps_green_points_up() {
    assert_light(square(r#"normal_map: "tilt.png""#, "(0, -1, 0)").pixel(8, 8), [0.598; 3]);
    assert_light(square(r#"normal_map: "tilt.png", normal_strength: 0"#, "(0, 0, -1)").pixel(8, 8), [1.0; 3]);
}

#[test]
fn light_emissive_and_specular_maps_enter_the_equation_where_they_should() {
    // sRGB 128 is 0.2159, and the light gives N.L = 0.6.
    let pixel = |material| square(material, "(4, 0, -3)").pixel(8, 8);
    assert_light(pixel(r#"color: (1, 0, 0), light_map: "grey.png""#), [0.8159, 0.0, 0.0]);
    assert_light(pixel(r#"color: (1, 0, 0), light_map: "grey.png", shading: Unlit"#), [0.2159, 0.0, 0.0]);
    assert_light(
        pixel(r#"color: (1, 0, 0), emissive: (1, 1, 0), emissive_map: "grey.png""#),
        [0.8159, 0.2159, 0.0],
    );
    // (N.H)^2 is (1 + 0.6) / 2.
    assert_light(
        pixel(r#"color: (0, 0, 0), specular: (1, 1, 0), shininess: 2, specular_map: "grey.png""#),
        [0.1727, 0.1727, 0.0],
    );
}

#[test]
fn a_cut_out_hides_nothing_behind_its_holes_and_casts_a_matching_shadow() {
    let card = r#"(mesh: Rectangle(size: (4, 2)), transform: (translation: (0, 2, 4)), material: (color: (1, 0, 0), cutout: 0.5, texture: (file: "holes.png", scale: (2, 1))))"#;
    let scene = format!(
        "{FACING}, ambient: (0, 0, 0), entities: [{card}, ({WALL}), (light: Directional(direction: (0, -1, -1), shadows: true))]"
    );
    let picture = pictures().draw(&scene, 8, 8);
    assert_eq!((2..6).map(|x| picture.pixel(x, 2)[1] == 0).collect::<Vec<_>>(), [false, true, false, true]);
    assert_eq!(sketch(&picture)[4..], ["########", "###.#.##", "###.#.##", "########"]);
}

#[test]
fn displacement_moves_the_surface_by_its_height() {
    let folder = pictures();
    let entity =
        r#"(mesh: Plane, material: (displacement_map: "grey.png", displacement_height: 2, subdivisions: 2))"#;
    let mut engine =
        Engine::open(folder.write("a.ron", format!("(scenes: [(entities: [{entity}])])")), 8, 8).unwrap();
    engine.render(0.0);
    let bounds = engine.world.resource::<SceneBounds>().0;
    assert!((bounds.min.y - 256.0 / 255.0).abs() < 1e-3 && (bounds.max.y - bounds.min.y) < 1e-3);
    assert_eq!(folder.info("a.ron")["triangles"], 32);
}

#[test]
fn displacement_opens_no_cracks_at_seams_or_sharp_edges() {
    for (mesh, target) in [("Cube", "(1, 1, 1)"), ("Sphere", "(0, 0.5, -1)"), ("Cylinder", "(0, 1, -1)")] {
        let material = "shading: Unlit, double_sided: true, displacement_map: (pattern: StoneHeights, scale: (0.7, 0.6)), displacement_height: 0.2, subdivisions: 2";
        let camera =
            format!("camera: (position: (0, 0, 0), target: {target}, projection: Perspective(fov: 120))");
        let picture = draw(
            &format!(
                "{camera}, background: (0, 0, 0), antialias: Msaa4, entities: [(mesh: {mesh}, material: ({material}))]"
            ),
            200,
            200,
        );
        assert_eq!(count(&picture, |pixel| pixel != [255; 4]), 0, "{mesh}");
    }
}

#[test]
fn a_mesh_without_coordinates_is_mapped_upright_from_the_front() {
    let folder = pictures();
    folder.write("square.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    folder.write("gem.obj", "v 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\nf 2 1 6\n");
    for (file, mapping) in [("square", "Uv"), ("square", "Planar"), ("square", "Box"), ("gem", "Spherical")] {
        let entity = format!(
            r#"(mesh: File("{file}.obj"), material: (shading: Unlit, mapping: {mapping}, texture: (file: "four.png", filter: Nearest)))"#
        );
        let picture = folder.draw(
            &format!("camera: (azimuth: 0, elevation: 0, projection: Orthographic()), entities: [{entity}]"),
            20,
            20,
        );
        let quarters = [(8, 8), (11, 8), (8, 11), (11, 11)]
            .map(|(x, y)| picture.pixel(x, y))
            .map(|[red, green, ..]| (red, green));
        assert_eq!(quarters, [(0, 0), (255, 0), (0, 255), (255, 255)], "{mapping}");
    }
}

#[test]
fn a_bump_map_is_ready_before_many_threads_ask_for_it() {
    let fields = format!(
        "{FACING}, entities: [({WALL}, material: (bump_map: (pattern: BrickHeights))), (light: Directional(direction: (1, 0, -1)))]"
    );
    let (pool, alone) =
        (rayon::ThreadPoolBuilder::new().num_threads(24).build().unwrap(), draw(&fields, 640, 512));
    for _ in 0..4 {
        assert_eq!(differing(&pool.install(|| draw(&fields, 640, 512)), &alone, 0), 0);
    }
}
