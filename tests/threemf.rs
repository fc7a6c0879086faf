//! 3MF packages.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::*;

const SQUARE: &str = r#"<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/><vertex x="2" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="3"/></triangles></mesh>"#;

fn package(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn model(resources: &str, build: &str) -> String {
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
