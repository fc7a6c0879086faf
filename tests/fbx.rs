//! FBX files.

use std::fs;

use base64::prelude::*;

use crate::{clips::*, support::*};

fn arm() -> String {
    fs::read_to_string(repository("tests/data/arm.fbx")).unwrap()
}

#[test]
fn it_comes_in_metres_with_y_up_and_its_bones_and_shapes_move() {
    let mut engine = playing("a.fbx", arm(), "lift");
    assert_near(&vertices(&mut engine, 0.0), &[[0., 0., 0.], [2., 0., 0.], [2., 1., 0.], [0., 1., 0.]]);
    assert_near(&vertices(&mut engine, 1.0), &[[-0.5, 0., 0.], [2., 0.5, 0.], [2., 1.5, 0.], [0., 1., 0.]]);
    assert_eq!(flat_on("a.fbx", arm()).pixel(4, 3), [255, 0, 0, 255]);
}

#[test]
fn a_picture_is_embedded_or_lies_beside_it_and_no_other_file_is_read() {
    let folder = Folder::new();
    let green = folder.write_picture("model/green.png", 1, 1, |_, _| [0, 255, 0, 255]);
    let outside = folder.write_picture("secret.png", 1, 1, |_, _| [0, 0, 255, 255]);
    let textured = |name: &str, content: &str| {
        let objects = format!(
            "Objects: {{\nTexture: 20, \"Texture::t\", \"\" {{ RelativeFilename: \"{name}\" }}\n\
             Video: 21, \"Video::t\", \"Clip\" {{\nRelativeFilename: \"{name}\"\n{content}\n}}"
        );
        let links = "Connections: {\nC: \"OO\", 21, 20\nC: \"OP\", 20, 4, \"DiffuseColor\"";
        folder.write("model/a.fbx", arm().replace("Objects: {", &objects).replace("Connections: {", links));
        let (picture, warnings) = folder.flat_on("model/a.fbx");
        (picture.pixel(4, 3), warnings)
    };
    let embedded = format!("Content: , \"{}\"", BASE64_STANDARD.encode(fs::read(green).unwrap()));
    assert_eq!(textured("gone.png", &embedded), ([0, 255, 0, 255], "[]".into()));
    assert_eq!(textured("C:\\art\\green.png", ""), ([0, 255, 0, 255], "[]".into()));
    let (pixel, warnings) = textured(&outside.to_string_lossy(), "");
    assert_eq!(pixel, [255, 0, 0, 255]);
    assert_mentions(&warnings, &["secret.png"]);
}

#[test]
fn a_file_that_is_cut_short_is_refused_by_name() {
    assert_mentions(
        &refusal("a.fbx", "Kaydara FBX Binary  \0\x1a\0\x7c\x1c"),
        &["a.fbx", "cannot be decoded"],
    );
}
