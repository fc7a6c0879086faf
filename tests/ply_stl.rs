//! STL and PLY files.

use crate::support::*;

/// The lower right half of the picture, from (-4, -4) to (4, 4), cut a little short.
const CORNERS: [f32; 9] = [-3.0, -4.0, 0.0, 4.0, -4.0, 0.0, 4.0, 3.0, 0.0];
const TWIN: &str = "v -3 -4 0\nv 4 -4 0\nv 4 3 0\nf 1 2 3\n";
pub const TEXT_STL: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex -3 -4 0\nvertex 4 -4 0\nvertex 4 3 0\nendloop\nendfacet\nendsolid a\n";
pub const TEXT_PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n-3 -4 0\n4 -4 0\n4 3 0\n3 0 1 2\n";

pub fn binary_stl(header: &str, count: u32) -> Vec<u8> {
    [format!("{header:80}").as_bytes(), &count.to_le_bytes(), &[0; 12], &little_endian(&CORNERS), &[0; 2]]
        .concat()
}

pub fn binary_ply(line_end: &str) -> Vec<u8> {
    let header = "ply|format binary_big_endian 1.0|element face 1|property list ushort short vertex_index|element vertex 3|property double x|property char y|property float z|end_header|";
    let vertices = CORNERS.chunks(3).flat_map(|at| {
        [&f64::from(at[0]).to_be_bytes()[..], &[at[1] as i8 as u8], &at[2].to_be_bytes()].concat()
    });
    header.replace('|', line_end).bytes().chain([0, 3, 0, 0, 0, 1, 0, 2]).chain(vertices).collect()
}

#[test]
fn every_way_of_writing_stl_gives_the_same_triangle() {
    let variants: [Vec<u8>; 10] = [
        TEXT_STL.into(),
        TEXT_STL.to_uppercase().replace('\n', "\r\n").into(),
        TEXT_STL.replace("solid a", "solid").replace("normal 0 0 1", "normal nan nan nan").into(),
        TEXT_STL.replace('\n', " ").into(),
        format!("\u{feff}solid empty\nendsolid\n{TEXT_STL}").replace("-3 ", "-3,0E+00\t").into(),
        format!("\u{feff}{TEXT_STL}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        binary_stl("made by something", 1),
        binary_stl("solid and yet binary", 1),
        binary_stl("solid, streamed", 0),
        [binary_stl("solid, padded", 1), vec![b'\n'; 7]].concat(),
    ];
    for variant in variants {
        assert_eq!(
            flat_on("a.STL", &variant),
            flat_on("a.obj", TWIN),
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn stl_on_its_own_has_z_up_unless_told_otherwise() {
    let folder = Folder::new();
    folder.write("a.stl", TEXT_STL);
    folder.run("render a.stl --view top -o top.png --size 32x32", 0);
    folder.run("render a.stl --view front --up +Y -o front.png --size 32x32", 0);
    assert_eq!(folder.picture("top.png"), folder.picture("front.png"));
    assert_eq!(folder.info("a.stl")["bounds"]["max"], serde_json::json!([4.0, 3.0, 0.0]));
}

#[test]
fn broken_stl_names_its_line_or_offset() {
    assert_mentions(&refusal("a.stl", &TEXT_STL[..60]), &["a.stl:5", "ends"]);
    assert_mentions(&refusal("a.stl", TEXT_STL.replace("vertex 4 3 0\n", "")), &["a.stl:7", "2 vertices"]);
    assert_mentions(&refusal("a.stl", TWIN), &["a.stl:1", "not an STL"]);
    assert_mentions(&refusal("a.stl", binary_stl("", u32::MAX)), &["offset 134", "1 of 4294967295"]);
    assert_mentions(&refusal("a.stl", &binary_stl("solid", 1)[..100]), &["offset 100", "cut short"]);
    assert_mentions(
        &refusal("a.stl", [&binary_stl("", 1)[..96], &[0xff; 38]].concat()),
        &["offset 84", "not finite"],
    );
    assert_mentions(&refusal("a.stl", [&binary_stl("", 1)[..96], &[0; 38]].concat()), &["nothing to draw"]);
}

#[test]
fn every_way_of_writing_ply_gives_the_same_triangle() {
    let variants: [Vec<u8>; 7] = [
        TEXT_PLY.into(),
        format!("\u{feff}{}", TEXT_PLY.replace('\n', " \r\n").replace("float", "float32").trim_end()).into(),
        TEXT_PLY
            .replace("element face 1\nproperty list uchar", "element tristrips 1\nproperty list int")
            .replace("3 0 1 2", "4 0 1 2 -1")
            .into(),
        TEXT_PLY
            .replace(
                "end_header",
                "element camera 1\nproperty float tilt\nelement nothing 99999999999\nend_header",
            )
            .replace("1 2\n", "1 2\n7\n")
            .into(),
        [b"ply\ncomment caf\xe9\nmade by hand\n", &TEXT_PLY.as_bytes()[4..]].concat(),
        binary_ply("\n"),
        binary_ply("\r\n"),
    ];
    for variant in variants {
        assert_eq!(
            flat_on("a.ply", &variant),
            flat_on("a.obj", TWIN),
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn ply_colours_may_be_bytes_or_floats_on_vertices_or_faces() {
    let channels = |kind: &str| {
        ["red", "green", "blue", "alpha"].map(|name| format!("property {kind} {name}\n")).concat()
    };
    let on_vertices = |kind, color| {
        TEXT_PLY
            .replace("element face", &(channels(kind) + "element face"))
            .replace(" 0\n", &format!(" 0 {color}\n"))
    };
    let on_faces = TEXT_PLY
        .replace("end_header", &(channels("uchar") + "end_header"))
        .replace("0 1 2", "0 1 2 255 51 0 255");
    for file in [
        on_vertices("uchar", "255 51 0 0"),
        on_vertices("float", "1 0.2 0 1"),
        on_vertices("ushort", "65535 13107 0 65535"),
        on_faces,
    ] {
        assert_eq!(flat_on("a.ply", &file).pixel(6, 6), [255, 51, 0, 255], "{file}");
    }
}

#[test]
fn ply_without_faces_is_a_cloud_and_edges_are_lines() {
    let head =
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
    let points = "end_header\n-2.4 0.5 0\nnan nan nan\n2.4 0.5 0\n";
    assert_eq!(sketch(&flat_on("a.ply", format!("{head}{points}")))[3], ".#....#.");
    assert_eq!(
        sketch(&flat_on(
            "a.ply",
            format!("{head}element edge 1\nproperty int vertex1\nproperty int vertex2\n{points}0 2\n")
        ))[3],
        "..####.."
    );
}

#[test]
fn ply_takes_its_texture_from_a_comment_and_coordinates_from_faces() {
    let folder = Folder::new();
    folder.write_picture("paint.png", 2, 1, |x, _| [0, 255 * x as u8, 255, 255]);
    let file = TEXT_PLY
        .replace("element vertex", "comment TextureFile paint.png\nelement vertex")
        .replace("end_header", "property list uchar float texcoord\nend_header");
    folder.write("a.ply", file.replace("0 1 2", "0 1 2 6 0.75 0 0.75 0 0.75 1"));
    assert_eq!(folder.flat_on("a.ply").0.pixel(6, 6), [0, 255, 255, 255]);
}

#[test]
fn broken_ply_names_its_line_or_offset() {
    for (from, to, parts) in [
        ("vertex 3", "vertex 4000000000", ["a.ply:3", "cannot fit"]),
        ("3 0 1 2", "3 0 1 3", ["a.ply:13", "no vertex 3"]),
        ("3 0 1 2", "900 0 1 2", ["a.ply:13", "cut short"]),
        ("4 -4 0", "4 -4 0 9", ["a.ply:11", "more numbers"]),
        ("float y", "real y", ["a.ply:5", "`real`"]),
        ("float z", "float w", ["a.ply:3", "`z`"]),
        ("end_header", "", ["a.ply:13", "end_header"]),
    ] {
        assert_mentions(&refusal("a.ply", TEXT_PLY.replace(from, to)), &parts);
    }
    let whole = binary_ply("\n");
    assert_mentions(&refusal("a.ply", &whole[..whole.len() - 3]), &["offset", "cut short"]);
}

#[test]
fn a_damaged_ply_declaration_is_not_taken_for_a_remark() {
    let file = "ply\nformat ascii 1.0\nelement vertex 1\nproperty\u{a0}float x\nend_header\n0\n";
    assert_mentions(&refusal("a.ply", file), &["a.ply:4", "`property`"]);
}

#[test]
fn stl_keywords_may_be_written_apart() {
    let parted = TEXT_STL
        .replace("endloop", "end loop")
        .replace("endfacet", "END FACET")
        .replace("endsolid", "end solid");
    assert_eq!(flat_on("a.stl", parted), flat_on("a.obj", TWIN));
}

#[test]
fn stl_colours_follow_either_convention() {
    // The second triangle is the first turned half round.
    let colors = |header: &[u8], words: [u16; 2]| {
        let mut file = binary_stl("", 2);
        file.splice(..header.len(), header.iter().copied());
        file.splice(132.., words[0].to_le_bytes());
        file.extend(
            [&[0; 12][..], &little_endian(&CORNERS.map(|value| -value)), &words[1].to_le_bytes()].concat(),
        );
        let picture = flat_on("a.stl", file);
        [picture.pixel(6, 6), picture.pixel(1, 1)].map(|[red, green, blue, _]| [red, green, blue])
    };
    let magics = b"COLOR=\x00\xff\x00\xff";
    assert_eq!(colors(b"", [0x801f, 0xfc00]), [[0, 0, 255], [255, 0, 0]]);
    assert_eq!(colors(magics, [0x001f, 0x8000]), [[255, 0, 0], [0, 255, 0]]);
    assert_eq!(colors(magics, [0, 0]), [[0, 255, 0]; 2]);
    assert_eq!(colors(b"", [0x2020, 0x2020]), [[255; 3]; 2]);
}

#[test]
fn each_ply_property_has_its_own_range() {
    let properties =
        "property uchar red\nproperty float green\nproperty ushort blue\nproperty float alpha\nelement face";
    let file = TEXT_PLY.replace("element face", properties).replace(" 0\n", " 0 255 0.2 26214 1\n");
    assert_eq!(flat_on("a.ply", file).pixel(6, 6), [255, 51, 102, 255]);
}

#[test]
fn nearly_transparent_splats_do_not_show() {
    let properties =
        "x y z f_dc_0 f_dc_1 f_dc_2 opacity".split(' ').map(|name| format!("property float {name}\n"));
    let header =
        format!("ply\nformat ascii 1.0\nelement vertex 2\n{}end_header\n", properties.collect::<String>());
    let folder = Folder::new();
    folder.write("a.ply", header + "-2.5 0.5 0 9 9 9 2\n2.5 0.5 0 9 9 9 -4\n");
    let (picture, warnings) = folder.flat_on("a.ply");
    assert_eq!(sketch(&picture)[3], ".#......");
    assert_mentions(&warnings, &["splats are drawn as points"]);
}
