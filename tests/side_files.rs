//! What a model may and may not pull into its picture.

use crate::support::*;

/// Whether a model in `upload/model` gets the red texture that it names, and what is said about it.
fn reaches(folder: &Folder, name: &str, options: &str) -> (bool, String) {
    folder.write("upload/model/a.mtl", format!("newmtl a\nmap_Kd {name}\n"));
    folder.write("upload/model/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 9 0 0\nv 4 9 0\nf 1 2 3\n");
    let (_, warnings) = folder
        .run(&format!("render upload/model/a.obj -o out.png --size 16x16 --shading unlit {options}"), 0);
    (folder.picture("out.png")[(8, 9)].0 == [255, 0, 0, 255], warnings)
}

fn with_red(paths: &[&str]) -> Folder {
    let folder = Folder::new();
    paths.iter().for_each(|path| _ = folder.write_picture(path, 1, 1, |_, _| [255, 0, 0, 255]));
    folder
}

#[test]
fn names_from_other_computers_are_found_beside_the_model() {
    let folder =
        with_red(&["upload/model/maps/a.png", "upload/textures/b.png", "upload/model/Textures/c.png"]);
    for name in [
        r".\Maps\A.PNG",
        r"C:\Users\me\work\maps\a.png",
        "/home/me/maps/a.png",
        "../textures/b.png",
        "b.png",
        "c.png",
        "\"maps/a.png\"",
    ] {
        assert_eq!(reaches(&folder, name, ""), (true, String::new()), "{name}");
    }
}

#[test]
fn other_files_stay_out_unless_an_asset_root_allows_them() {
    let folder = with_red(&["secret/x.png", "upload/y.png"]);
    for name in [
        "../../secret/x.png",
        folder.path("secret/x.png").to_str().unwrap(),
        "../y.png",
        "../textures/../y.png",
    ] {
        let (reached, warnings) = reaches(&folder, name, "");
        assert!(!reached && warnings.contains("--asset-root"), "{name}: {warnings}");
    }
    assert!(reaches(&folder, "../../secret/x.png", "--asset-root secret").0);
}

#[cfg(unix)]
#[test]
fn links_devices_and_pipes_lead_nowhere() {
    use std::os::unix::fs::symlink;
    let folder = with_red(&["secret/x.png", "upload/model/inside.png"]);
    symlink(folder.path("secret/x.png"), folder.path("upload/model/link.png")).unwrap();
    symlink(folder.path("secret"), folder.path("upload/textures")).unwrap();
    symlink("/dev/zero", folder.path("upload/model/zero.png")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path("upload/model/pipe.png"))
            .status()
            .unwrap()
            .success()
    );
    for name in ["link.png", "../textures/x.png", "x.png", "zero.png", "pipe.png"] {
        assert!(!reaches(&folder, name, "").0, "{name}");
    }
    symlink("inside.png", folder.path("upload/model/harmless.png")).unwrap();
    assert!(reaches(&folder, "harmless.png", "").0);
}

#[test]
fn control_characters_from_a_file_never_reach_the_terminal() {
    let folder = Folder::new();
    folder.write(
        "a.obj",
        "mtllib \u{9b}2J\x1b[31m.mtl\no \x1b]0;title\x07\u{202e}\nv 0 0 0\nv 9 0 0\nv 4 9 0\nf 1 2 3\n",
    );
    folder.write("b.ron", "(scenes: [\x1b[2J])");
    let (tree, warnings) = folder.run("info a.obj", 0);
    for text in [String::from_utf8(tree).unwrap(), warnings, folder.run("info b.ron", 1).1] {
        assert!(!text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{text:?}");
        assert!(text.contains("1b") || text.contains('␛'), "the character should be shown: {text:?}");
    }
}
