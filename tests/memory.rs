//! Small files that ask for much memory, under a cap of 2 GiB on the address space.

#![cfg(target_os = "linux")]

use std::process::Command;

use base64::prelude::*;
use serde_json::{Value, json};

use crate::{gltf::document, support::*};

const TRIANGLE: &str = "v 0 0 0\nv 4 0 0\nv 0 2 1\nvt 0 0\n";

/// Runs `rastrum render`, checks its exit status, and returns standard error.
#[track_caller]
fn render_capped(folder: &Folder, arguments: &str, status: i32) -> String {
    let script = format!("ulimit -v {}; exec \"$0\" render --threads 2 {arguments}", 2 << 20);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_rastrum")]).current_dir(folder.path(""));
    let output = shell.output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{arguments}: {stderr}");
    stderr
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, cause: &str) {
    let folder = Folder::new();
    folder.write(name, contents);
    let error = render_capped(&folder, &format!("{name} -o out.png"), 1);
    assert_mentions(&error, &[name, cause, "MiB of memory"]);
    assert_eq!(folder.names(), [name]);
}

/// A square PNG file of one bit a pixel, in which each byte is `byte`.
fn flat_png(side: u32, byte: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header().unwrap().write_image_data(&vec![byte; (side / 8 * side) as usize]).unwrap();
    bytes
}

/// A model with a square for each of so many different images.
fn with_images(count: u8, side: u32) -> String {
    let mut gltf = document();
    let each = |make: &dyn Fn(u8) -> Value| (0..count).map(make).collect::<Value>();
    let uri = |k| format!("data:image/png;base64,{}", BASE64_STANDARD.encode(flat_png(side, k)));
    gltf["images"] = each(&|k| json!({"uri": uri(k)}));
    gltf["textures"] = each(&|k| json!({"source": k}));
    gltf["materials"] = each(&|k| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": k}}}));
    gltf["meshes"][0]["primitives"] =
        each(&|k| json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "mode": 5, "material": k}));
    gltf.to_string()
}

/// A model whose node is drawn so many times, by an accessor that has no buffer.
fn with_instances(count: usize, name: &str) -> String {
    let mut gltf = document();
    gltf["accessors"][1] = json!({"componentType": 5126, "type": "VEC3", "count": count});
    gltf["nodes"][0] = json!({"mesh": 0, "name": name,
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}});
    gltf.to_string()
}

#[test]
fn huge_images_are_refused_from_their_headers() {
    assert_refused("five.gltf", with_images(5, 8192), "8192 x 8192");
    assert_refused("one.gltf", with_images(1, 16384), "16384 x 16384");
    assert_refused("grid.png", flat_png(10_000, 0), "10000 x 10000");
}

#[test]
fn counts_with_no_data_behind_them_are_refused() {
    assert_refused("instances.gltf", with_instances(2_000_000, "leaf"), "2000000");
    let mut gltf = document();
    gltf["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": 199_000_000, "sparse":
        {"count": 1, "indices": {"bufferView": 0, "componentType": 5121}, "values": {"bufferView": 0}}});
    gltf["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0}, "mode": 0});
    assert_refused("sparse.gltf", gltf.to_string(), "199000000");
}

#[test]
fn shadow_maps_and_outputs_count_too() {
    let lights = "(light: Directional(direction: (0, -1, 0), shadows: true)),".repeat(1000);
    assert_refused("lights.ron", format!("(scenes: [(entities: [(mesh: Cube), {lights}])])"), "shadow");
    let folder = Folder::new();
    folder.write("a.obj", format!("{TRIANGLE}f 1 2 3"));
    let error = render_capped(&folder, "a.obj -o a.png --size 16384 --depth d.npy --normals n.npy", 1);
    assert_mentions(&error, &["a.obj", "16384 x 16384", "MiB of memory"]);
}

#[test]
fn what_is_named_many_times_is_loaded_once() {
    let folder = Folder::new();
    folder.write("colour.png", flat_png(2048, 255));
    folder.write("alpha.png", flat_png(2048, 254));
    let each = |line: &dyn Fn(usize) -> String| (0..100).map(line).collect::<String>();
    folder.write("a.mtl", each(&|k| format!("newmtl m{k}\nmap_Kd colour.png\nmap_d alpha.png\n")));
    let faces = each(&|k| format!("usemtl m{k}\nf 1/1 2/1 3/1\n"));
    folder.write("a.obj", format!("mtllib a.mtl\n{TRIANGLE}{faces}"));

    let mut gltf = document();
    folder.write("big.bin", [crate::gltf::buffer(), vec![0; 10 << 20]].concat());
    let each = |make: &dyn Fn(usize) -> Value| (0..500).map(make).collect::<Value>();
    gltf["buffers"] = each(&|_| json!({"uri": "big.bin", "byteLength": 10 << 20}));
    gltf["bufferViews"] = each(&|k| json!({"buffer": k, "byteLength": 48}));
    gltf["accessors"] =
        each(&|k| json!({"bufferView": k, "componentType": 5126, "type": "VEC3", "count": 4}));
    gltf["meshes"][0]["primitives"] = each(&|k| json!({"attributes": {"POSITION": k}, "mode": 5}));
    folder.write("buffers.gltf", gltf.to_string());
    folder.write("names.gltf", with_instances(100_000, &"n".repeat(50_000)));

    for model in ["a.obj", "buffers.gltf", "names.gltf"] {
        assert_eq!(render_capped(&folder, &format!("{model} -o out.png --size 8"), 0), "");
    }
}

#[test]
fn a_folder_job_goes_on_and_writes_its_report() {
    let folder = Folder::new();
    folder.write("models/a.gltf", with_instances(2_000_000, "leaf"));
    folder.write("models/b.gltf", document().to_string());
    render_capped(&folder, "models -o out --size 8 --report r.json", 1);
    let report = folder.json("r.json");
    assert_eq!([&report[0]["status"], &report[1]["status"]], ["error", "ok"]);
    assert_eq!(folder.picture("out/b.gltf.png").width(), 8);
}

#[test]
fn past_the_budget_the_error_names_it() {
    let folder = Folder::new();
    folder.write("a.gltf", with_images(3, 16384));
    assert_mentions(&folder.run("render a.gltf -o a.png", 1).1, &["a.gltf", "budget of 8192 MiB"]);
}
