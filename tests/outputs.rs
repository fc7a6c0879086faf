//! What a job writes: never over an input or another output, and in the format asked for.

use std::fs;

use serde_json::Value;

use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 4 0 0\nv 0 2 1\nvt 0 0\nf 1/1 2/1 3/1\n";

/// Has `a.obj`, whose texture is `texture`.
fn textured(texture: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.obj", format!("mtllib a.mtl\nusemtl skin\n{TRIANGLE}"));
    folder.write("a.mtl", format!("newmtl skin\nmap_Kd {texture}"));
    folder.write_picture(texture, 2, 2, |_, _| [200, 0, 0, 255]);
    folder
}

#[test]
fn an_input_is_known_under_any_name() {
    let folder = textured("t.png");
    let (_, error) = folder.run("render a.obj -o new/../t.png --size 8", 1);
    assert_mentions(&error, &["one of the inputs"]);
    assert_eq!((folder.picture("t.png").width(), folder.names().len()), (2, 3));
}

#[test]
fn the_side_files_of_skipped_models_are_inputs_too() {
    let folder = textured("t.png");
    folder.run("render a.obj -o out --size 8 --skip-up-to-date", 0);
    folder.run("render a.obj -o out --size 8 --skip-up-to-date --report a.mtl", 1);
    assert!(fs::read(folder.path("a.mtl")).unwrap().starts_with(b"newmtl"));
}

#[test]
fn a_picture_never_replaces_the_texture_of_a_later_model() {
    let folder = textured("0.obj.png");
    folder.write("0.obj", TRIANGLE);
    let (_, error) = folder.run("render . -o . --size 8 --threads 1", 1);
    assert_mentions(&error, &["0.obj.png", "one of the inputs"]);
    assert_eq!((folder.picture("0.obj.png").width(), folder.picture("a.obj.png").width()), (2, 8));
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = textured("t.png");
    assert_mentions(&folder.run("render a.obj -o c.png --depth ./c.png", 2).1, &["two outputs"]);
    assert!(!folder.path("c.png").exists());
}

#[test]
fn pieces_with_absolute_paths_keep_their_names_apart() {
    let (models, elsewhere) = (Folder::new(), Folder::new());
    let pictures = ["x", "y"].map(|piece| {
        let model = models.write(&format!("{piece}/model.obj"), TRIANGLE);
        elsewhere.write("list.txt", model.to_str().unwrap());
        elsewhere.run("render --files-from list.txt -o out --size 8 --report r.json", 0);
        elsewhere.json("r.json")[0]["picture"].as_str().unwrap().to_owned()
    });
    assert_ne!(pictures[0], pictures[1]);
    assert!(pictures.iter().all(|picture| elsewhere.path(picture).is_file()));
}

#[cfg(unix)]
#[test]
fn a_private_file_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = textured("t.png");
    let private = folder.write("private.png", "");
    fs::set_permissions(&private, fs::Permissions::from_mode(0o600)).unwrap();
    folder.run("render a.obj -o private.png --size 8", 0);
    assert_eq!(fs::metadata(&private).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(folder.picture("private.png").width(), 8);
}

#[cfg(unix)]
#[test]
fn an_ignored_hangup_stays_ignored() {
    use std::{
        io::Read,
        process::{Command, Stdio},
    };
    let folder = textured("t.png");
    let mut nohup = Command::new("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_rastrum")).args("render a.obj --turntable 9 --size 256 -o -".split(' '));
    let mut child = nohup.current_dir(folder.path("")).stdout(Stdio::piped()).spawn().unwrap();
    // It has begun to write, and cannot finish until the pipe is read.
    let mut frames = child.stdout.take().unwrap();
    frames.read_exact(&mut [0]).unwrap();
    Command::new("sh").args(["-c", &format!("kill -HUP {}", child.id())]).status().unwrap();
    assert_eq!(1 + frames.read_to_end(&mut Vec::new()).unwrap(), 9 * 256 * 256 * 4);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_single_picture_has_a_report_even_if_it_fails() {
    let folder = textured("t.png");
    folder.run("render a.obj -o a.png --size 8 --report r.json", 0);
    let entry = &folder.json("r.json")[0];
    assert_eq!([&entry["file"], &entry["status"], &entry["picture"]], ["a.obj", "ok", "a.png"]);
    folder.write("a.obj", "f 1 2 3");
    folder.run("render a.obj -o b.png --report r.json", 1);
    let entry = &folder.json("r.json")[0];
    assert_eq!((&entry["status"], &entry["picture"]), (&Value::from("error"), &Value::Null));
}

#[test]
fn webp_is_lossless_and_jpeg_has_a_quality() {
    let folder = textured("t.png");
    for output in ["a.png", "a.webp", "low.jpg --jpeg-quality 10", "high.jpg --jpeg-quality 100"] {
        folder.run(&format!("render a.obj --size 64 -o {output}"), 0);
    }
    let exact = folder.picture("a.png");
    assert_eq!((exact.dimensions(), &folder.picture("a.webp")), ((64, 64), &exact));
    let error = |name| -> u32 {
        folder.picture(name).iter().zip(exact.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    };
    assert!(error("low.jpg") > 3 * error("high.jpg"));
}

#[test]
fn colours_have_css_names_and_short_forms() {
    let folder = textured("t.png");
    for (colour, wanted) in [("#fff", [255; 4]), ("teal", [0, 128, 128, 255]), ("102030", [16, 32, 48, 255])]
    {
        // F3D's form, with no command.
        folder.run(&format!("a.obj --output a.png --size 16 --background {colour}"), 0);
        assert_eq!(folder.picture("a.png")[(0, 0)].0, wanted);
    }
}

#[test]
fn a_default_colour_leaves_coloured_meshes_alone() {
    let folder = textured("t.png");
    folder.write("plain.obj", TRIANGLE);
    let has = |model: &str, colour: [u8; 4]| {
        folder.run(&format!("render {model} -o a.png --size 32 --shading unlit --default-color blue"), 0);
        folder.picture("a.png").pixels().any(|pixel| pixel.0 == colour)
    };
    assert!(has("plain.obj", [0, 0, 255, 255]) && has("a.obj", [200, 0, 0, 255]));
}

#[test]
fn a_file_without_an_extension_is_read_as_it_is_told() {
    let folder = Folder::new();
    folder.write("store/3f9a", TRIANGLE);
    folder.write("a.obj", TRIANGLE);
    assert_mentions(&folder.run("render store/3f9a -o a.png", 1).1, &["3f9a", "--input-format"]);
    folder.run("render store -o out --input-format obj --size 16", 0);
    folder.run("render a.obj -o a.png --size 16", 0);
    assert_eq!(folder.picture("out/3f9a.png"), folder.picture("a.png"));
}

#[test]
fn what_a_picture_lacks_is_a_warning() {
    let folder = Folder::new();
    folder.write("empty.ron", "(scenes: [(entities: [(mesh: Cube, transform: (translation: (0, 0, 99)))], camera: (position: (0, 0, 5)))])");
    folder.write(
        "cut.stl",
        [
            &[0; 80][..],
            &[3, 0, 0, 0],
            &little_endian(&[0., 0., 1., 0., 0., 0., 1., 0., 0., 0., 1., 0.]),
            &[0; 102],
        ]
        .concat(),
    );
    for (arguments, warning) in [
        ("empty.ron --duration 0.2 --size 8 -o a.gif", "every frame shows nothing"),
        ("cut.stl --size 8 -o a.png", "the last 2 of 3 triangles are all zeros"),
        ("cut.stl --size 16384x1 --antialias ssaa4 -o a.png", "is cut to 1 samples"),
    ] {
        assert_mentions(&folder.run(&format!("render {arguments}"), 0).1, &["warning", warning]);
    }
}

#[test]
fn a_warning_is_given_once() {
    let folder = textured("t.png");
    let materials = (0..50).map(|k| format!("newmtl m{k}\nmap_Kd lost.png\n"));
    folder.write("a.mtl", materials.collect::<String>());
    let faces = (0..50).map(|k| format!("usemtl m{k}\nf 1/1 2/1 3/1\n"));
    folder.write("a.obj", format!("mtllib a.mtl\n{TRIANGLE}{}", faces.collect::<String>()));
    assert_eq!(folder.run("render a.obj -o a.png --size 8", 0).1.matches("lost.png").count(), 1);
}

#[test]
fn the_thumbnailer_takes_the_type_that_is_shipped_for_ply() {
    let read = |name| fs::read_to_string(repository(name)).unwrap();
    assert_mentions(&read("assets/rastrum-mime.xml"), &[r#"type="application/x-ply""#, "*.ply"]);
    assert_mentions(&read("assets/rastrum.thumbnailer"), &["application/x-ply;"]);
}
