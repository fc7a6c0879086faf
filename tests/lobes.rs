//! The layers of physically based materials, each against an answer in closed form.

use std::sync::Arc;

use rastrum::{Engine, Picture, SceneSettings, Sky, glam::Vec3};
use serde_json::json;

use crate::{gltf::document, support::*};

/// Each layer, on a white base.
const LAYERS: [&str; 8] = [
    "metallic: 0",
    "metallic: 1",
    "metallic: 0.5",
    "ior: 2.5, reflectance: (weight: 0.6)",
    "clearcoat: (roughness: 0.3)",
    "sheen: (roughness: 0.6), clearcoat: ()",
    "metallic: 1, anisotropy: (strength: 0.8)",
    "transmission: (weight: 0.7)",
];

/// A scene with no ambient light, under this sky.
fn under(sky: impl Fn(Vec3) -> Vec3 + Sync, entities: &str) -> Engine {
    let mut engine = scene(&format!("{FACING}, ambient: (0, 0, 0), entities: [{entities}]"), 33, 33);
    engine.world.resource_mut::<SceneSettings>().0.sky = Some(Arc::new(Sky::from_fn(64, 0.0, sky)));
    engine
}

/// The middle pixel of a wall, under a light of intensity 0.1 that travels along `direction`.
fn lit(material: &str, direction: &str) -> [u8; 4] {
    let entities = format!(
        "({WALL}, material: ({material})), (light: Directional(direction: ({direction}), intensity: 0.1))"
    );
    draw(&format!("{FACING}, ambient: (0, 0, 0), entities: [{entities}]"), 8, 8).pixel(4, 4)
}

#[test]
fn a_white_furnace_neither_gains_nor_loses_light() {
    for (layers, roughness) in
        LAYERS.into_iter().flat_map(|layers| [0.0, 0.4, 1.0].map(|roughness| (layers, roughness)))
    {
        let sphere = format!(
            "(mesh: Sphere, transform: (scale: (7, 7, 7)), material: (roughness: {roughness}, {layers}))"
        );
        let mut engine = under(|_| Vec3::splat(0.5), &sphere);
        let strays = count(engine.render(0.0), |pixel| {
            pixel[..3].iter().any(|value| value.abs_diff(encoded(0.5)) > 1)
        });
        assert_eq!(strays, 0, "{layers}, roughness: {roughness}");
    }
}

#[test]
fn the_roughest_metal_gathers_the_sky_by_the_cosine() {
    // With an alpha of 1, GGX's lobe times N.L is the cosine, whose own mean is 2/3.
    let wall = |roughness: f32| {
        let wall = format!("({WALL}, material: (metallic: 1, roughness: {roughness}))");
        under(|direction| Vec3::splat(0.6 * direction.z.max(0.0)), &wall).render(0.0).pixel(16, 16)[0]
    };
    assert!(wall(0.0).abs_diff(encoded(0.6)) <= 1);
    assert!(wall(1.0).abs_diff(encoded(0.4)) <= 3, "{}", wall(1.0));
}

#[test]
fn a_dielectric_reflects_by_its_index_and_its_tint() {
    // Head-on and smooth, it reflects ((n - 1) / (n + 1))^2 of a white sky.
    let mirror = |fields: &str| {
        let wall = format!("({WALL}, material: (color: (0, 0, 0), roughness: 0, {fields}))");
        under(|_| Vec3::ONE, &wall).render(0.0).pixel(16, 16)
    };
    assert_light(mirror("ior: 3"), [0.25; 3]);
    assert_light(mirror("ior: 3, reflectance: (weight: 0.5, color: (1, 0, 1))"), [0.125, 0.0, 0.125]);
    assert_light(mirror("ior: 1, clearcoat: ()"), [0.04; 3]);
    // A film of the root of the base's index reflects nothing of light whose quarter wave fits it,
    // and as much as the base alone if it has no thickness.
    assert!(mirror("ior: 2.25, iridescence: (ior: 1.5, thickness: (0, 91.5))")[1] <= encoded(0.002));
    assert_light(mirror("ior: 2.25, iridescence: (ior: 1.5, thickness: (0, 0))"), [0.1479; 3]);
}

#[test]
fn highlights_have_their_closed_forms() {
    // Head-on, GGX gives F0 / (4 alpha^2), or with anisotropy F0 / (4 alpha_t alpha_b).
    let black = "color: (0, 0, 0), ior: 1";
    assert_light(
        lit(&format!("{black}, clearcoat: (roughness: 0.3)"), "0, 0, -1"),
        [0.1 * 0.04 / (4.0 * 0.0081); 3],
    );
    let along = 0.04 + 0.96 * 0.25;
    let brushed = "metallic: 1, roughness: 0.2, anisotropy: (strength: 0.5";
    assert!(
        lit(&format!("color: (0.5, 0.5, 0.5), {brushed})"), "0, 0, -1")[0]
            .abs_diff(encoded(0.1 * 0.214 / (4.0 * along * 0.04)))
            <= 2
    );
    // It is stretched along u, until it is turned.
    assert!(
        lit(&format!("{brushed})"), "-0.5, 0, -1")[0] > 4 * lit(&format!("{brushed})"), "0, -0.5, -1")[0]
    );
    assert_eq!(
        lit(&format!("{brushed}, rotation: 90)"), "0, -0.5, -1"),
        lit(&format!("{brushed})"), "-0.5, 0, -1")
    );
    // At 60 degrees, H is at 30. With an alpha of 1, Charlie's D is 1.5 sin 30. N.L is 1/2, where
    // lambda is 0.710, and lambda at N.V is 0, so V is 1 / (1.710 * 4 * 1/2).
    assert_light(
        lit(&format!("{black}, sheen: (roughness: 1)"), "-1.732, 0, -1"),
        [0.1 * 0.75 / 3.42 * 0.5; 3],
    );
}

#[test]
fn glass_lets_through_what_beers_law_leaves() {
    let glass = |fields: &str| {
        let behind = "(mesh: Cube, transform: (translation: (0, 0, -5), scale: (50, 50, 1)), material: (shading: Unlit))";
        let wall = format!("(mesh: Cube, transform: (scale: (6, 6, 6)), material: (roughness: 0, {fields}))");
        under(|_| Vec3::ZERO, &format!("{behind}, {wall}")).render(0.0).pixel(16, 16)
    };
    assert_light(glass("color: (1, 0, 1), transmission: ()"), [0.96, 0.0, 0.96]);
    // 0.7354 in sRGB is a half, and the ray goes twice the attenuation distance.
    let tinted = "transmission: (thickness: 1, attenuation_color: (1, 0.7354, 1), attenuation_distance: 3)";
    assert_light(glass(tinted), [0.96, 0.24, 0.96]);
    assert_light(glass("metallic: 1, transmission: ()"), [0.0; 3]);
}

#[test]
fn the_neutral_curve_keeps_colours_and_compresses_highlights() {
    let mapped = |exposure: f32| {
        let fields = format!(
            "{FACING}, tone_map: Neutral, exposure: {exposure}, entities: [({WALL}, material: (shading: Unlit))]"
        );
        draw(&fields, 8, 8).pixel(4, 4)
    };
    assert_light(mapped(0.54), [0.5; 3]);
    assert_light(mapped(1.04), [1.0 - 0.24 * 0.24 / 0.48; 3]);
}

/// A white square from (0, 0) to (2, 2), changed by `edit`, under these fields of a scene.
fn square(fields: &str, edit: impl Fn(&mut serde_json::Value)) -> Picture {
    let mut gltf = document();
    gltf["materials"] = json!([{"doubleSided": true, "pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}]);
    gltf["images"] = json!([{"uri": "halves.png"}, {"uri": "tilt.png"}]);
    gltf["textures"] = json!([{"source": 0, "sampler": 0}, {"source": 1}]);
    gltf["samplers"] = json!([{"magFilter": 9728}]);
    edit(&mut gltf);
    let folder = Folder::new();
    folder.write_picture("halves.png", 2, 1, |x, _| [255 * x as u8, 255, 255, 255]);
    // 30 degrees towards +u.
    folder.write_picture("tilt.png", 1, 1, |_, _| [191, 128, 238, 255]);
    folder.write("a.gltf", gltf.to_string());
    folder.draw(&format!(r#"{FACING}, {fields} (mesh: File("a.gltf"))]"#), 8, 8)
}

#[test]
fn an_occlusion_map_has_its_own_coordinates_and_its_strength() {
    let picture = square("ambient: (1, 1, 1), entities: [", |gltf| {
        // The second set is zero everywhere, and the offset moves it to the middle of the dark texel.
        gltf["accessors"][5] =
            json!({"bufferView": 0, "byteOffset": 176, "componentType": 5121, "type": "VEC2", "count": 4});
        gltf["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = json!(5);
        gltf["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        let shifted = json!({"KHR_texture_transform": {"offset": [0.25, 0.5]}});
        gltf["materials"][0]["occlusionTexture"] =
            json!({"index": 0, "texCoord": 1, "strength": 0.75, "extensions": shifted});
    });
    assert_light(picture.pixel(4, 2), [0.0, 0.25, 0.25]);
    assert_light(picture.pixel(5, 2), [0.25; 3]);
}

#[test]
fn the_back_of_a_face_reverses_its_whole_mapped_normal() {
    let light = "ambient: (0, 0, 0), entities: [(light: Directional(direction: (-1, 0, -1))),";
    let mapped = |gltf: &mut serde_json::Value| gltf["materials"][0]["normalTexture"] = json!({"index": 1});
    assert_light(square(light, mapped).pixel(4, 2), [15_f64.to_radians().cos(); 3]);
    // Turned half round about X, its normal leans towards +X and away. Reversed, that is towards -X.
    let back = square(light, |gltf| {
        mapped(gltf);
        gltf["nodes"][0]["rotation"] = json!([1, 0, 0, 0]);
    });
    assert_light(back.pixel(4, 5), [75_f64.to_radians().cos(); 3]);
}

#[test]
fn a_sky_from_the_command_line_lights_a_model_on_its_own() {
    let folder = Folder::new();
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder.write_picture("sky.png", 8, 4, |_, _| [255, 0, 0, 255]);
    folder.run(
        "render a.obj -o a.png --size 16 --sky sky.png --color white --exposure 0.5 --tone-map clamp",
        0,
    );
    folder.picture("a.png").pixels().for_each(|pixel| assert_light(pixel.0, [0.5, 0.0, 0.0]));
}

#[test]
fn a_nearly_clear_surface_casts_no_shadow() {
    let under_veil = |alpha: f32| {
        let veil = format!(
            "(mesh: Cube, transform: (translation: (20, 0, 20), scale: (5, 5, 5)), material: (alpha: {alpha}))"
        );
        let light = "(light: Directional(direction: (-1, 0, -1), shadows: true))";
        draw(&format!("{FACING}, ambient: (0, 0, 0), entities: [({WALL}), {veil}, {light}]"), 8, 8)
            .pixel(4, 4)
    };
    assert_light(under_veil(0.02), [0.5_f64.sqrt(); 3]);
    assert_light(under_veil(0.9), [0.0; 3]);
}

#[test]
fn every_layer_and_occlusion_give_the_same_bytes_everywhere() {
    let layers = LAYERS.into_iter().chain(["metallic: 1, iridescence: ()"]).zip(0..);
    let spheres = layers.map(|(layers, k)| {
        let place = format!("translation: ({}, 0, {})", k % 3 - 1, k / 3 - 1);
        format!("(mesh: Sphere, transform: ({place}), material: (color: (0.8, 0.3, 0.2), roughness: 0.3, {layers})),")
    });
    let floor =
        "(mesh: Plane, transform: (translation: (0, -0.5, 0), scale: (4, 1, 4)), material: (roughness: 1))";
    let light = "(light: Point(intensity: 4), transform: (translation: (1, 2, 0)))";
    let sky = r#"sky: Panorama(file: "assets/sunset.jpg"), quality: Good, tone_map: Neutral"#;
    let fields = format!(
        "{sky}, camera: (position: (1, 5, 5)), entities: [{} {floor}, {light}]",
        spheres.collect::<String>()
    );
    assert_golden("lobes", 0.0, || scene(&fields, 240, 180));
}
