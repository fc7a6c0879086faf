//! glTF and GLB files.

use base64::prelude::*;
use rastrum::{Material, Picture, Shading};
use serde_json::{Value, json};

use crate::support::*;

/// A square from (0, 0) to (2, 2) as a strip, then as shorts, then its coordinates, a matrix that
/// moves by -1 in x, zeros for joints, and weights of 1.
pub fn buffer() -> Vec<u8> {
    let shorts =
        [0_i16, 0, 0, 0, 32767, 0, 0, 0, 0, 32767, 0, 0, 32767, 32767, 0, 0].map(i16::to_le_bytes).concat();
    let square = little_endian(&[0., 0., 0., 2., 0., 0., 0., 2., 0., 2., 2., 0.]);
    let (uvs, bind) = (
        little_endian(&[0., 1., 1., 1., 0., 0., 1., 0.]),
        rastrum::glam::Mat4::from_translation([-1., 0., 0.].into()),
    );
    [square, shorts, uvs, little_endian(&bind.to_cols_array()), vec![0; 16], [255, 0, 0, 0].repeat(4)]
        .concat()
}

pub fn document() -> Value {
    let accessor = |offset: usize, component: u32, kind: &str, count: usize| json!({"bufferView": 0, "byteOffset": offset, "componentType": component, "type": kind, "count": count});
    json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 208, "uri": format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer()))}],
        "bufferViews": [{"buffer": 0, "byteLength": 208}, {"buffer": 0, "byteOffset": 48, "byteLength": 32, "byteStride": 8}],
        "accessors": [
            accessor(0, 5126, "VEC3", 4),
            {"bufferView": 1, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 4},
            accessor(80, 5126, "VEC2", 4),
            accessor(112, 5126, "MAT4", 1),
            accessor(176, 5121, "VEC4", 4),
            accessor(192, 5121, "VEC4", 4),
        ],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.1]}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "mode": 5, "material": 0}]}],
        "nodes": [{"mesh": 0}],
    })
}

pub fn glb() -> Vec<u8> {
    let mut document = document();
    document["buffers"] = json!([{"byteLength": 208}]);
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    [
        b"glTF\x02\0\0\0\0\0\0\0".to_vec(),
        chunk(b"JSON", format!("{document}\0\0").as_bytes()),
        chunk(b"BIN\0", &buffer()),
    ]
    .concat()
}

pub fn edited(edit: impl Fn(&mut Value)) -> String {
    let mut document = document();
    edit(&mut document);
    document.to_string()
}

/// The first lit column and row, and the number of lit pixels.
fn place(picture: &Picture) -> (usize, usize, usize) {
    let first = picture.pixels().iter().position(|pixel| pixel[0] > 0).unwrap_or(64);
    (first % 8, first / 8, count(picture, |pixel| pixel[0] > 0))
}

#[test]
fn factors_are_linear_and_opaque_ignores_alpha() {
    let picture = flat_on("a.gltf", document().to_string());
    assert_eq!((place(&picture), picture.pixel(4, 2)), ((4, 2, 4), [255, 188, 0, 255]));
    assert_eq!(flat_on("a.glb", glb()), picture);
    let with_mode =
        |mode| flat_on("a.gltf", edited(|gltf| gltf["materials"][0]["alphaMode"] = json!(mode))).pixel(4, 2);
    assert_light(with_mode("BLEND"), [0.1, 0.05, 0.0]);
    assert_light(with_mode("MASK"), [0.0; 3]);
}

#[test]
fn nodes_nest_mirror_and_dequantize() {
    let nodes = json!([{"translation": [-1, -3, 0], "children": [1]}, {"scale": [-3, 2, 1], "mesh": 0}]);
    let file = edited(|gltf| {
        (gltf["nodes"], gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"]) =
            (nodes.clone(), json!(1))
    });
    assert_eq!(place(&flat_on("a.gltf", file)), (0, 5, 6));
}

#[test]
fn a_skin_is_drawn_in_its_rest_pose_whatever_its_own_node_does() {
    let file = edited(|gltf| {
        gltf["nodes"] = json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [-2, 1, 0]}]);
        gltf["skins"] = json!([{"joints": [1], "inverseBindMatrices": 3}]);
        gltf["meshes"][0]["primitives"][0]["attributes"] =
            json!({"POSITION": 0, "JOINTS_0": 4, "WEIGHTS_0": 5});
    });
    assert_eq!(place(&flat_on("a.gltf", file)), (1, 1, 4));
}

#[test]
fn morph_weights_instances_and_point_modes_apply() {
    let morphed = edited(|gltf| {
        (gltf["meshes"][0]["weights"], gltf["meshes"][0]["primitives"][0]["targets"]) =
            (json!([0.5]), json!([{"POSITION": 0}]))
    });
    assert_eq!(place(&flat_on("a.gltf", morphed)), (4, 1, 9));
    let instanced = edited(|gltf| {
        gltf["nodes"][0]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}})
    });
    assert_eq!(place(&flat_on("a.gltf", instanced)), (4, 0, 16));
    assert_eq!(
        place(&flat_on("a.gltf", edited(|gltf| gltf["meshes"][0]["primitives"][0]["mode"] = json!(0)))).2,
        4
    );
}

#[test]
fn textures_are_upright_transformed_and_named_in_a_warning_if_missing() {
    let folder = Folder::new();
    folder.write_picture("my paint.png", 2, 2, |x, y| [255, 255 * x as u8, 255 * y as u8, 0]);
    let top_left = |uri: &str, transform: Value| {
        let texture =
            json!({"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}});
        folder.write(
            "a.gltf",
            edited(|gltf| {
                (gltf["materials"][0]["pbrMetallicRoughness"], gltf["textures"], gltf["images"]) =
                    (texture.clone(), json!([{"source": 0}]), json!([{"uri": uri}]))
            }),
        );
        let (picture, warnings) = folder.flat_on("a.gltf");
        (picture.pixel(4, 2), warnings)
    };
    assert_eq!(top_left("my%20paint.png", json!({})).0, [255, 0, 0, 255]);
    assert_eq!(top_left("My Paint.png", json!({"offset": [0, 0.5]})).0, [255, 0, 255, 255]);
    // The specification's matrix takes (0.25, 0.25) to (0.25, -0.25) at a quarter turn.
    assert_eq!(
        top_left("my paint.png", json!({"rotation": std::f64::consts::FRAC_PI_2})).0,
        [255, 0, 255, 255]
    );
    assert_mentions(&top_left("gone.png", json!({})).1, &["gone.png"]);
    assert_mentions(&top_left("https://example.com/a.png", json!({})).1, &["URL"]);
}

#[test]
fn materials_are_metallic_roughness_with_the_specifications_defaults() {
    let mut world = open_bytes("a.gltf".as_ref(), document().to_string().as_bytes(), 8, 8).unwrap().world;
    let Material { shading, metallic, roughness, double_sided, .. } =
        *world.query::<&Material>().single(&world).unwrap();
    assert_eq!((shading, metallic, roughness, double_sided), (Shading::Pbr, 1.0, 1.0, false));
}

#[test]
fn what_is_not_decoded_or_does_not_add_up_is_refused_by_name() {
    let refused = |pointer: &str, value: Value| {
        refusal(
            "a.gltf",
            edited(|gltf| match gltf.pointer_mut(pointer) {
                Some(field) => *field = value.clone(),
                None => gltf[&pointer[1..]] = value.clone(),
            }),
        )
    };
    assert_mentions(
        &refused("/extensionsRequired", json!(["EXT_folded_meshes"])),
        &["a.gltf", "EXT_folded_meshes", "export it without"],
    );
    assert_mentions(&refused("/asset/version", json!("1.0")), &["2.0"]);
    assert_mentions(&refused("/accessors/0/count", json!(99)), &["accessor 0", "99"]);
    assert_mentions(&refused("/accessors/0/count", json!(1_u64 << 60)), &["limit"]);
    assert_mentions(&refused("/nodes/0/mesh", json!(3)), &["no mesh 3"]);
    assert_mentions(&refused("/buffers/0/uri", json!("gone.bin")), &["gone.bin"]);
    assert_mentions(
        &refused("/nodes", json!([{"children": [1]}, {"children": [2]}, {"children": [1]}])),
        &["contains itself"],
    );
    let doubling: Vec<Value> =
        (1..60).map(|next| json!({"children": [next, next]})).chain([json!({"mesh": 0})]).collect();
    assert_mentions(&refused("/nodes", doubling.into()), &["limit of 2000000"]);
    assert_mentions(&refusal("a.glb", &glb()[..glb().len() - 9]), &["offset", "cut short"]);
    assert_mentions(&refusal("a.gltf", "{\n\"asset\": {"), &["a.gltf:2"]);
}

#[test]
fn whatever_the_specification_allows_is_read() {
    let plain = flat_on("a.gltf", document().to_string());
    let edits: [fn(&mut Value); 6] = [
        |gltf| gltf["scenes"] = json!([{}, {"nodes": [0]}]),
        |gltf| gltf["nodes"][0]["extras"] = json!([1, "two"]),
        |gltf| gltf["accessors"][0]["count"] = json!(4.0),
        |gltf| gltf["meshes"][0]["primitives"][0]["attributes"]["_HEAT"] = json!(2.0),
        |gltf| gltf["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}]}]),
        |gltf| gltf["extensionsRequired"] = json!(["KHR_node_visibility", "KHR_animation_pointer"]),
    ];
    for edit in edits {
        assert_eq!(flat_on("a.gltf", edited(edit)), plain, "{}", edited(edit));
    }
    assert_eq!(
        flat_on("a.gltf", document().to_string().replace(r#""mesh":0"#, r#""mesh":7,"mesh":0"#)),
        plain
    );
}

#[test]
fn opaque_ignores_the_alpha_of_vertex_colours() {
    let file = edited(|gltf| gltf["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(5));
    assert_eq!(flat_on("a.gltf", file).pixel(4, 2), [255, 0, 0, 255]);
}

#[test]
fn a_hidden_node_hides_its_children() {
    let hidden = json!({"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}});
    let nodes = json!([{"mesh": 0}, hidden, {"mesh": 0, "translation": [-4, 0, 0]}]);
    assert_eq!(place(&flat_on("a.gltf", edited(|gltf| gltf["nodes"] = nodes.clone()))), (4, 2, 4));
}

#[test]
fn nodes_far_from_the_origin_keep_their_distance() {
    let draw = |x: f64| {
        let nodes =
            json!([{"mesh": 0, "translation": [x, 0, 0]}, {"mesh": 0, "translation": [x + 2.1, 0, 0]}]);
        draw_file("a.gltf", edited(|gltf| gltf["nodes"] = nodes.clone()), 128)
    };
    assert!(differing(&draw(40_000_000.3), &draw(0.0), 8) < 8);
}

#[test]
fn an_extension_that_changes_the_look_and_is_not_read_is_one_warning() {
    let folder = Folder::new();
    let names = json!(["VENDOR_fur", "KHR_xmp_json_ld"]);
    folder.write("a.gltf", edited(|gltf| gltf["extensionsUsed"] = names.clone()));
    let warnings = folder.flat_on("a.gltf").1;
    assert!(warnings.contains("VENDOR_fur") && !warnings.contains("xmp"), "{warnings}");
}
