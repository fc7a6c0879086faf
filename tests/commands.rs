//! The binary: exit statuses, streams and files.

use crate::support::*;

#[test]
fn render_draws_the_built_in_demo_from_an_empty_folder() {
    let folder = Folder::new();
    assert_eq!(folder.run("render -o out.png --size 272x153 --time 2.5", 0), (vec![], String::new()));
    assert_eq!(
        folder.picture("out.png"),
        image::open(repository("tests/golden/teapot.png")).unwrap().into_rgba8()
    );
    assert_eq!(folder.names(), ["out.png"]);
}

#[test]
fn a_config_in_the_current_folder_comes_first_and_options_override_it() {
    let folder = Folder::new();
    let back =
        "mesh: Plane, transform: (rotation: (-90, 0, 0), scale: (4, 1, 4)), material: (color: (1, 0, 0))";
    folder.write("config.ron", format!("(scenes: [(), (name: \"b\", {FACING}, entities: [({back})])])"));
    folder.run(
        "render -o out.png --scene b --size 8x8 --cull off --shading unlit --background #102030 --threads 3",
        0,
    );
    let picture = folder.picture("out.png");
    assert_eq!([picture[(4, 4)].0, picture[(0, 0)].0], [[255, 0, 0, 255], [16, 32, 48, 255]]);
}

#[test]
fn bench_prints_json_and_saves_the_last_frame() {
    let folder = Folder::new();
    let (stdout, _) = folder.run("bench --scene teapot --frames 31 --size 64x48 --json --output last.png", 0);
    let line: serde_json::Value = serde_json::from_slice(&stdout).unwrap();
    assert!(line["scene"] == "teapot" && line["median_ms"].as_f64().unwrap() > 0.0);
    folder.run("render --size 64x48 --time 0.5 -o same.png", 0);
    assert_eq!(folder.picture("last.png"), folder.picture("same.png"));
}

#[test]
fn bad_input_is_status_1_and_bad_usage_is_status_2() {
    let folder = Folder::new();
    assert_mentions(&folder.run("render gone.obj -o out.png", 1).1, &["gone.obj"]);
    assert_mentions(&folder.run("render --scene nope -o out.png", 1).1, &["nope", "teapot"]);
    for usage in [
        "--size 0x5",
        "--size 99999x5",
        "--simd mmx",
        "--threads 0",
        "--time nan",
        "--background reddish",
        "--bogus",
    ] {
        folder.run(&format!("render -o out.png {usage}"), 2);
    }
    folder.run("render -o out.xyz", 2);
    assert!(folder.names().is_empty());
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new();
    let before = std::fs::read(folder.write_picture("paint.png", 2, 2, |_, _| [9; 4])).unwrap();
    folder.write("config.ron", r#"(scenes: [(entities: [(mesh: Cube, material: (texture: "paint.png"))])])"#);
    assert_mentions(&folder.run("render -o ./paint.png", 1).1, &["paint.png", "input"]);
    assert_eq!(std::fs::read(folder.path("paint.png")).unwrap(), before);
}

#[cfg(all(target_os = "linux", feature = "window"))]
#[test]
fn with_no_display_the_window_points_to_render() {
    let (_, message) = Folder::new().run("", 1);
    assert_mentions(&message, &["no display", "rastrum render"]);
    assert!(!message.contains(".rs"));
}
