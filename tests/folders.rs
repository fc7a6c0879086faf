//! `rastrum render` on many files.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 4 0 0\nv 0 2 1\nf 1 2 3\n";

fn library() -> Folder {
    let folder = Folder::new();
    folder.write("models/a.obj", TRIANGLE);
    folder.write("models/deep/a.obj", format!("mtllib lost.mtl\n{TRIANGLE}"));
    folder.write("models/notes.txt", "not a model");
    folder
}

fn report(folder: &Folder, arguments: &str, status: i32) -> Vec<Value> {
    folder.run(&format!("render {arguments} -o out --size 32x32 --report report.json"), status);
    serde_json::from_slice(&fs::read(folder.path("report.json")).unwrap()).unwrap()
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let folder = library();
    folder.write("models/bad.obj", "v 0 0 0\nf 1 2 3\n");
    let [good, bad, warned] = &report(&folder, "models --memory 1", 1)[..] else { panic!("three files") };
    assert_eq!([&good["status"], &bad["status"], &warned["status"]], ["ok", "error", "warning"]);
    assert_eq!((&good["file"], &good["triangles"]), (&json!("a.obj"), &json!(1)));
    assert_eq!(good["bounds"], json!({"min": [0.0, 0.0, 0.0], "max": [4.0, 2.0, 1.0]}));
    assert_mentions(bad["error"].as_str().unwrap(), &["bad.obj:2"]);
    assert_mentions(warned["warnings"][0].as_str().unwrap(), &["lost.mtl"]);
    assert!(!folder.path("out/bad.obj.png").exists());

    folder.run("render models/deep/a.obj --size 32x32 -o alone.png", 0);
    assert_eq!(
        fs::read(folder.path("out/deep/a.obj.png")).unwrap(),
        fs::read(folder.path("alone.png")).unwrap()
    );
}

#[test]
fn only_changed_models_are_drawn_again() {
    let folder = library();
    report(&folder, "models", 0);
    let model = fs::File::options().write(true).open(folder.path("models/deep/a.obj")).unwrap();
    model.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
    let skipped: Vec<_> =
        report(&folder, "models --skip-up-to-date", 0).iter().map(|file| file["skipped"].clone()).collect();
    assert_eq!(skipped, [true, false]);
}

#[test]
fn a_list_gives_a_piece_of_the_job() {
    let folder = library();
    folder.write("list.txt", "models/deep/a.obj\r\n\r\n");
    assert_eq!(report(&folder, "--files-from list.txt", 0).len(), 1);
    assert_eq!(folder.picture("out/models/deep/a.obj.png").width(), 32);
}

#[test]
fn one_model_goes_into_a_folder_too() {
    let folder = library();
    folder.run("render models/a.obj --size 8x8 -o out/", 0);
    assert!(folder.path("out/models/a.obj.png").is_file());
}

#[test]
fn the_report_never_replaces_a_side_file() {
    let folder = library();
    let materials = folder.write("models/deep/lost.mtl", "newmtl plain");
    folder.run("render models --size 8x8 -o out --report models/deep/lost.mtl", 1);
    assert_eq!(fs::read(materials).unwrap(), b"newmtl plain");
}
