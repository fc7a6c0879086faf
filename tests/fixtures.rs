//! A glTF file's own lights, cameras and variants.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::{gltf::edited, support::*};

/// A white matt square from (0, 0) to (2, 2), with this light 2 above the point (0.5, 0.5).
fn with_light(light: Value) -> Folder {
    let folder = Folder::new();
    folder.write("a.gltf", edited(|json| {
        json["materials"][0] = json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}});
        json["extensionsUsed"] = json!(["KHR_lights_punctual"]);
        json["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
        json["nodes"] = json!([{"mesh": 0}, {"translation": [0.5, 0.5, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}}]);
    }));
    folder
}

/// The light at (0.5, 0.5) and at (1.5, 0.5).
fn lit(folder: &Folder, fields: &str, others: &str) -> [[u8; 4]; 2] {
    let entities = format!(r#"(mesh: File("a.gltf"), {fields}), {others}"#);
    let picture = folder.draw(&format!("{FACING}, ambient: (0, 0, 0), entities: [{entities}]"), 8, 8);
    [picture.pixel(4, 3), picture.pixel(5, 3)]
}

#[test]
fn lights_have_gltfs_units_ranges_and_cones() {
    let sun = lit(&with_light(json!({"type": "directional", "intensity": 2, "color": [1, 0.5, 0]})), "", "");
    assert_light(sun[1], [2.0 / PI, 1.0 / PI, 0.0]);
    let [below, beside] = lit(&with_light(json!({"type": "point", "intensity": 8, "range": 4})), "", "");
    assert_light(below, [8.0 / PI / 4.0 * (1.0 - 1.0 / 16.0); 3]);
    assert_light(beside, [8.0 / PI / 5.0 * (2.0 / 5_f64.sqrt()) * (1.0 - 25.0 / 256.0); 3]);
    let spot =
        json!({"type": "spot", "intensity": 8, "spot": {"innerConeAngle": 0.2, "outerConeAngle": 0.6}});
    let [below, beside] = lit(&with_light(spot), "", "");
    assert_light(below, [8.0 / PI / 4.0; 3]);
    let cosine = 2.0 / 5_f64.sqrt();
    let inwards = (cosine - 0.6_f64.cos()) / (0.2_f64.cos() - 0.6_f64.cos());
    assert_light(beside, [8.0 / PI / 5.0 * cosine * inwards * inwards; 3]);
}

#[test]
fn daylight_in_lux_is_exposed_for_and_a_lit_scene_leaves_it_off() {
    let folder = with_light(json!({"type": "directional", "intensity": 683, "color": [1, 0.5, 0.25]}));
    assert_light(lit(&folder, "", "")[0], [1.0, 0.5, 0.25]);
    assert_light(lit(&folder, "file_lights: 0.001", "")[0], [0.683 / PI, 0.3415 / PI, 0.17075 / PI]);
    assert_light(
        lit(&folder, "", "(light: Directional(direction: (0, 0, -1), intensity: 0.5))")[0],
        [0.5; 3],
    );
    assert_eq!(folder.run("render a.gltf -o a.png --size 8", 0).1, "");
}

#[test]
fn a_files_camera_is_listed_and_looked_through() {
    let folder = Folder::new();
    folder.write("a.gltf", edited(|json| {
        json["cameras"] = json!([
            {"type": "perspective", "perspective": {"yfov": PI / 2.0, "znear": 0.1}},
            {"type": "orthographic", "orthographic": {"xmag": 4, "ymag": 4, "znear": 0, "zfar": 9}},
        ]);
        json["nodes"] = json!([{"mesh": 0}, {"name": "flat", "camera": 1, "translation": [0, 0, 5]}, {"name": "wide", "camera": 0, "translation": [2, 2, 2]}]);
    }));
    assert_eq!(folder.info("a.gltf")["cameras"], json!(["wide", "flat"]));
    let covered = |camera: &str| {
        folder.run(&format!("render a.gltf -o a.png --size 8 --no-background --camera {camera}"), 0);
        let picture = folder.picture("a.png");
        picture
            .enumerate_pixels()
            .filter(|(.., pixel)| pixel[3] > 0)
            .map(|(x, y, _)| (x, y))
            .collect::<Vec<_>>()
    };
    assert_eq!(covered("flat"), [(4, 2), (5, 2), (4, 3), (5, 3)]);
    assert_eq!((covered("0").len(), covered("0")[0]), (16, (0, 4)));
    assert_mentions(
        &folder.run("render a.gltf -o a.png --camera 2", 1).1,
        &["a.gltf", "no camera `2`", "1 `flat`"],
    );
    let picture = folder.draw(
        r#"background: (0, 0, 0), camera: (from_file: "flat"), entities: [(mesh: File("a.gltf"))]"#,
        8,
        8,
    );
    assert_eq!(sketch(&picture)[2], "....##..");
}

#[test]
fn a_variant_swaps_materials() {
    let folder = Folder::new();
    folder.write(
        "a.gltf",
        edited(|json| {
            json["extensions"] =
                json!({"KHR_materials_variants": {"variants": [{"name": "plain"}, {"name": "navy"}]}});
            json["materials"]
                .as_array_mut()
                .unwrap()
                .push(json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}}));
            json["meshes"][0]["primitives"][0]["extensions"] =
                json!({"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}});
        }),
    );
    assert_eq!(folder.info("a.gltf")["variants"], json!(["plain", "navy"]));
    assert_light(lit(&folder, r#"variant: "navy", material: (shading: Unlit)"#, "")[0], [0.0, 0.0, 1.0]);
    assert_light(lit(&folder, r#"variant: "plain", material: (shading: Unlit)"#, "")[0], [1.0, 0.5, 0.0]);
    assert_mentions(
        &folder.run("render a.gltf -o a.png --variant red", 1).1,
        &["no variant `red`", "1 `navy`"],
    );
}
