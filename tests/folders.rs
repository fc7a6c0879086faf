//! `rastrum render` on many files.

use std::fs;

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
    folder.json("report.json").as_array().unwrap().clone()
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
fn up_to_date_means_the_same_picture_and_the_same_report() {
    let folder = library();
    let run = |options: &str| {
        let report = report(&folder, &format!("models --skip-up-to-date {options}"), 0);
        ([0, 1].map(|file| report[file]["skipped"] == true), report[1]["status"].clone())
    };
    assert_eq!(run(""), ([false, false], json!("warning")));
    assert_eq!(run("--threads 1"), ([true, true], json!("warning")));
    // A side file appears, and then changes.
    for materials in ["newmtl a", "newmtl other"] {
        folder.write("models/deep/lost.mtl", materials);
        assert_eq!(run(""), ([true, false], json!("ok")));
    }
    folder.write("models/a.obj", format!("{TRIANGLE}f 3 2 1"));
    assert_eq!(run("").0, [false, true]);
    folder.write("out/a.obj.png", "damaged");
    assert_eq!(run("").0, [false, true]);
    assert_eq!(run("--background white").0, [false, false]);
}

#[test]
fn models_in_other_formats_are_reported() {
    let folder = library();
    folder.write("models/b.STEP", "ISO-10303-21;");
    folder.write("models/c.dae", "<COLLADA/>");
    let statuses: Vec<_> = report(&folder, "models", 0).iter().map(|file| file["status"].clone()).collect();
    assert_eq!(statuses, ["ok", "unsupported", "unsupported", "warning"]);
}

#[cfg(unix)]
#[test]
fn links_are_held_to_the_rule_for_side_files() {
    let folder = library();
    let link =
        |target: &str, name| std::os::unix::fs::symlink(folder.path(target), folder.path(name)).unwrap();
    folder.write("private/key.stl", "secret word");
    folder.write("private/b.obj", TRIANGLE);
    link("models/a.obj", "models/b.obj");
    link("private/b.obj", "models/c.obj");
    link("private/key.stl", "models/d.stl");
    let files = report(&folder, "models", 1);
    assert_eq!([1, 2, 3].map(|file| &files[file]["status"]), ["ok", "error", "error"]);
    assert!(!json!(files).to_string().contains("secret"));
    assert_eq!(report(&folder, "models --asset-root private", 1)[2]["status"], "ok");
}

#[test]
fn a_folder_gives_a_turntable_for_each_model() {
    let folder = library();
    assert_mentions(&folder.run("render models --turntable 3 -o x.gif", 2).1, &["the output is a folder"]);
    assert_eq!(folder.names(), ["models"]);
    report(&folder, "models --turntable 3", 0);
    folder.run("render models/a.obj --turntable 3 --size 32 -o alone.gif", 0);
    assert_eq!(fs::read(folder.path("out/a.obj.gif")).unwrap(), fs::read(folder.path("alone.gif")).unwrap());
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
