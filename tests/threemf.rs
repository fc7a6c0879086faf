//! 3MF packages.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::*;

pub const SQUARE: &str = r#"<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/><vertex x="2" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="3"/></triangles></mesh>"#;

pub fn package(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn model(resources: &str, build: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><model xmlns:p="production"><resources>{resources}</resources><build>{build}</build></model>"#
    )
}

fn single(resources: &str, build: &str) -> Vec<u8> {
    package(&[("3D/3dmodel.model", model(resources, build).as_bytes())])
}

pub fn plain() -> Vec<u8> {
    single(&format!(r#"<object id="1">{SQUARE}</object>"#), r#"<item objectid="1"/>"#)
}

#[test]
fn items_place_objects_from_other_parts_with_row_vector_transforms() {
    let relationships = r#"<Relationships><Relationship Target="/Main.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    let component = r#"<object id="1"><components><component p:path="/3D/my%20part.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/></components></object>"#;
    let main = model(component, r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 1 -2 1 0"/>"#);
    let part = format!("\u{feff}{}", model(&format!(r#"<object id="1">{SQUARE}</object>"#), ""));
    let file = package(&[
        ("_rels/.rels", relationships.as_bytes()),
        ("main.model", main.as_bytes()),
        ("3D/My Part.model", part.as_bytes()),
    ]);
    assert_eq!(sketch(&flat_on("a.3mf", file))[..4], ["........", ".#......", ".#......", "........"]);
}

#[test]
fn colours_come_from_the_object_or_the_triangle_and_textures_from_the_package() {
    let groups = r##"<basematerials id="7"><base displaycolor="#FF000000"/></basematerials><m:colorgroup id="8"><m:color color="#000000"/><m:color color="#00FF33"/></m:colorgroup>"##;
    let object = format!(
        r#"<object id="1" pid="7" pindex="0">{}</object>"#,
        SQUARE.replace(r#"v3="3""#, r#"v3="3" pid="8" p1="1""#)
    );
    let picture = flat_on("a.3mf", single(&format!("{groups}{object}"), r#"<item objectid="1"/>"#));
    assert_eq!([picture.pixel(5, 3), picture.pixel(4, 3)], [[255, 0, 0, 255], [0, 255, 51, 255]]);

    let folder = Folder::new();
    let paint = std::fs::read(folder.write_picture("a.png", 1, 1, |_, _| [9, 99, 199, 255])).unwrap();
    let texture = r#"<m:texture2d id="2" path="/t.png"/><m:texture2dgroup id="3" texid="2"><m:tex2coord u="0.5" v="0.5"/></m:texture2dgroup>"#;
    let textured =
        model(&format!(r#"{texture}<object id="1" pid="3">{SQUARE}</object>"#), r#"<item objectid="1"/>"#);
    assert_eq!(
        flat_on("a.3mf", package(&[("3D/3dmodel.model", textured.as_bytes()), ("t.png", &paint)]))
            .pixel(4, 3),
        [9, 99, 199, 255]
    );
}

#[test]
fn a_broken_or_hostile_package_is_refused() {
    let object = format!(r#"<object id="1">{SQUARE}</object>"#);
    let item = r#"<item objectid="1"/>"#;
    assert_mentions(
        &refusal("a.3mf", single(&object.replace(r#"v3="3""#, r#"v3="4""#), item)),
        &["3dmodel.model at offset", "no vertex 4"],
    );
    assert_mentions(&refusal("a.3mf", single(&object, r#"<item objectid="5"/>"#)), &["no object 5"]);
    assert_mentions(&refusal("a.3mf", single(&object, "")), &["nothing to draw"]);
    assert_mentions(&refusal("a.3mf", &plain()[..200]), &["a.3mf", "cut short"]);
    let parent = |id: u32, child: u32| {
        format!(
            r#"<object id="{id}"><components><component objectid="{child}"/><component objectid="{child}"/></components></object>"#
        )
    };
    assert_mentions(&refusal("a.3mf", single(&(parent(1, 2) + &parent(2, 1)), item)), &["contains itself"]);
    let doubling: String = (2..60).map(|id| parent(id, id - 1)).collect();
    assert_mentions(
        &refusal("a.3mf", single(&(object + &doubling), r#"<item objectid="59"/>"#)),
        &["limit of 2000000"],
    );
    let lattice = r#"<model xmlns:b="http://schemas.microsoft.com/3dmanufacturing/beamlattice/2017/02" requiredextensions="b"/>"#;
    assert_mentions(
        &refusal("a.3mf", package(&[("3D/3dmodel.model", lattice.as_bytes())])),
        &["beamlattice"],
    );

    // The directory says that the part unpacks to 2 GiB.
    let mut bomb = plain();
    let directory = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[directory + 27] = 0x80;
    assert_mentions(&refusal("a.3mf", bomb), &["limit of 256 MiB"]);
}

const RED_AND_BLUE: &str =
    r##"<basematerials id="7"><base displaycolor="#FF0000"/><base displaycolor="#0000FF"/></basematerials>"##;

/// The square with a picture of a green and a clear texel as group 3, and group 9 as its property.
/// Its left pixel is at u = 0.25 and its right one at u = 1.75.
fn layered(style: &str, group: &str) -> [[u8; 4]; 2] {
    let folder = Folder::new();
    let paint = folder.write_picture("a.png", 2, 1, |x, _| [[0, 255, 0, 255], [0; 4]][x as usize]);
    let texture = format!(
        r#"<texture2d id="2" path="/t.png" filter="nearest" {style}/><texture2dgroup id="3" texid="2">
        <tex2coord u="-0.5" v="0.5"/><tex2coord u="2.5" v="0.5"/></texture2dgroup>"#
    );
    let square = SQUARE
        .replace(r#"v3="2""#, r#"v3="2" p1="0" p2="1" p3="1""#)
        .replace(r#"v3="3""#, r#"v3="3" p1="0" p2="1" p3="0""#);
    let object = format!(r#"{RED_AND_BLUE}{texture}{group}<object id="1" pid="9">{square}</object>"#);
    let xml = model(&object, r#"<item objectid="1"/>"#);
    let picture = flat_on(
        "a.3mf",
        package(&[("3D/3dmodel.model", xml.as_bytes()), ("t.png", &std::fs::read(paint).unwrap())]),
    );
    [picture.pixel(4, 3), picture.pixel(5, 3)]
}

#[test]
fn a_decal_lies_on_its_base_and_repeats_by_its_tile_style() {
    let decal = r#"<multiproperties id="9" pids="7 3"><multi pindices="1"/><multi pindices="1 1"/></multiproperties>"#;
    let (green, blue) = ([0, 255, 0, 255], [0, 0, 255, 255]);
    assert_eq!(layered("", decal), [green, blue]);
    assert_eq!(layered(r#"tilestyleu="mirror""#, decal), [green, green]);
    assert_eq!(layered(r#"tilestyleu="none""#, decal), [green, blue]);
    // Alone, a picture is opaque.
    let alone =
        r#"<multiproperties id="9" pids="3"><multi pindices="0"/><multi pindices="1"/></multiproperties>"#;
    assert_eq!(layered(r#"tilestyleu="clamp""#, alone), [green, [0, 0, 0, 255]]);
}

#[test]
fn layers_mix_or_multiply_and_composites_mix_in_linear_light() {
    let tint = r##"<colorgroup id="4"><color color="#FF80FF80"/></colorgroup>"##;
    let entries = r#"<multi pindices="0 0"/><multi pindices="0 0"/></multiproperties>"#;
    let multiplied = format!(r#"{tint}<multiproperties id="9" pids="3 4" blendmethods="multiply">{entries}"#);
    assert_eq!(layered("", &multiplied)[0], [0, 0, 0, 255]);
    let multiplied =
        multiplied.replace(entries, r#"<multi pindices="0 0"/><multi pindices="1 0"/></multiproperties>"#);
    assert_eq!(layered("", &multiplied)[0], [0, 128, 0, 255]);
    let mixed = format!(r#"{tint}<multiproperties id="9" pids="7 4">{entries}"#);
    assert_light(layered("", &mixed)[0], [1.0, 0.2159 * 0.502, 0.502]);
    let composite = r#"<compositematerials id="9" matid="7" matindices="0 1"><composite values="0.1 0.3"/><composite values="1 3 9"/></compositematerials>"#;
    assert_light(layered("", composite)[0], [0.25, 0.0, 0.75]);
}

#[test]
fn a_file_on_its_own_is_in_millimetres_whatever_its_unit() {
    let folder = Folder::new();
    let xml = model(
        &format!(r#"<object id="1">{SQUARE}</object>"#),
        r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 1 1 0 0"/>"#,
    );
    folder.write(
        "a.3mf",
        package(&[("3D/3dmodel.model", xml.replace("<model", r#"<model unit="centimeter""#).as_bytes())]),
    );
    assert_eq!(folder.info("a.3mf")["bounds"]["max"], serde_json::json!([30.0, 10.0, 0.0]));
    assert_eq!(sketch(&folder.flat_on("a.3mf").0)[3], ".....##.");
}

#[test]
fn of_two_flush_parts_the_later_shows_from_any_side() {
    let objects = format!(
        r#"{RED_AND_BLUE}<object id="1" pid="7" pindex="1">{SQUARE}</object><object id="2" pid="7">{SQUARE}</object>"#
    );
    let items =
        r#"<item objectid="1" transform="0.3 0.1 0 -0.1 0.3 0 0 0 1 0.7 0.3 0"/><item objectid="2"/>"#;
    let folder = Folder::new();
    folder.write("a.3mf", single(&objects, items));
    for view in ["--azimuth 33", "--azimuth 200 --elevation 15 --orthographic", "--elevation -50"] {
        folder.run(
            &format!("render a.3mf -o a.png --size 200x200 --shading unlit --background #000000 {view}"),
            0,
        );
        let picture = folder.picture("a.png");
        assert!(
            picture.pixels().any(|pixel| pixel[0] == 255) && picture.pixels().all(|pixel| pixel[2] == 0),
            "{view}"
        );
    }
}

#[test]
fn what_a_package_has_and_is_not_drawn_is_a_warning() {
    let folder = Folder::new();
    let object = format!(
        r#"<object id="1" pid="5">{}</object>"#,
        SQUARE.replace("</mesh>", "<b:beamlattice/></mesh>")
    );
    folder.write("a.3mf", single(&object, r#"<item objectid="1"/>"#));
    assert_mentions(&folder.flat_on("a.3mf").1, &["beamlattice", "name a colour"]);
}
