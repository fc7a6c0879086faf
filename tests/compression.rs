//! Draco, meshopt and KTX2, in files that their usual encoders made.

use std::fs;

use base64::prelude::*;
use serde_json::json;

use crate::{clips::playing, gltf::edited, support::*};

fn data_uri(name: &str) -> String {
    format!("data:;base64,{}", BASE64_STANDARD.encode(fs::read(repository("tests/data").join(name)).unwrap()))
}

#[test]
fn a_compressed_figure_walks_as_the_plain_one_does() {
    let camera = rastrum::Camera::looking([2.0, 1.0, 3.0].into(), [0.0, 0.9, 0.0].into());
    let walking = |path| {
        playing("a.glb", fs::read(repository(path)).unwrap(), "Walk").render_from(camera.clone(), 0.4).clone()
    };
    let plain = walking("assets/figure.glb");
    assert!(count(&plain, |pixel| pixel != plain.pixel(0, 0)) > 300);
    for path in
        ["tests/data/figure-draco.glb", "tests/data/figure-meshopt.glb", "tests/data/figure-meshopt-khr.glb"]
    {
        assert!(differing(&walking(path), &plain, 40) < 25, "{path}");
    }
}

#[test]
fn draco_holds_point_clouds_too() {
    let text = edited(|json| {
        json["buffers"] = json!([{"uri": data_uri("points.drc")}]);
        json["bufferViews"] = json!([{"buffer": 0, "byteLength": 92}]);
        json["accessors"] = json!([{"componentType": 5126, "type": "VEC3", "count": 3}]);
        let draco = json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}});
        json["meshes"][0]["primitives"] =
            json!([{"attributes": {"POSITION": 0}, "mode": 0, "extensions": draco}]);
    });
    assert_eq!(sketch(&flat_on("a.gltf", text))[2..4], ["..#.....", "....#.#."]);
}

#[test]
fn both_kinds_of_ktx2_give_their_colours() {
    for name in ["quarters-etc1s.ktx2", "quarters-uastc.ktx2"] {
        let text = edited(|json| {
            json["images"] = json!([{"uri": data_uri(name)}]);
            json["samplers"] = json!([{"magFilter": 9728}]);
            json["textures"] = json!([{"sampler": 0, "extensions": {"KHR_texture_basisu": {"source": 0}}}]);
            json["materials"][0] = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
        });
        let picture = flat_on("a.gltf", text);
        for ((x, y), wanted) in
            [((4, 2), [255, 0, 0]), ((5, 2), [0, 255, 0]), ((4, 3), [0, 0, 255]), ((5, 3), [255; 3])]
        {
            let pixel = picture.pixel(x, y);
            assert!((0..3).all(|k| pixel[k].abs_diff(wanted[k]) < 12), "{name}: {pixel:?}");
        }
    }
}

#[test]
fn what_would_unpack_past_the_budget_is_refused_before_it_does() {
    let meshopt = edited(|json| {
        let packed =
            json!({"buffer": 0, "byteLength": 8, "byteStride": 256, "count": 1e9, "mode": "ATTRIBUTES"});
        json["bufferViews"][1]["extensions"] = json!({"EXT_meshopt_compression": packed});
    });
    assert_mentions(&refusal("a.gltf", meshopt), &["a.gltf", "meshopt", "MiB"]);
    let draco = edited(|json| {
        json["accessors"][0]["count"] = json!(1e9);
        json["meshes"][0]["primitives"][0]["extensions"] =
            json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {}}});
    });
    assert_mentions(&refusal("a.gltf", draco), &["a.gltf", "Draco", "MiB"]);
}
