//! Reading scene files, and what is said about their mistakes.

use std::fs;

use crate::support::*;

fn mistake(entity: &str) -> String {
    refusal("my.ron", format!("(scenes: [(\n  entities: [\n    {entity},\n  ],\n)])"))
}

#[test]
fn a_mistake_gives_file_line_column_and_what_was_expected() {
    assert_mentions(&mistake("(materal: ())"), &["my.ron:3:6", "materal", "`material`", "^^^"]);
    assert_mentions(&mistake("(mesh: Box)"), &["my.ron:3:12", "Box", "`Cube`"]);
    assert_mentions(&mistake("(light: Point(colour: (1, 1, 1)))"), &["my.ron:3:19", "`color`"]);
    assert_mentions(&mistake("(spin: (0, 1))"), &["my.ron:3:", "3"]);
    assert_mentions(&mistake("(spin: (0, 1, 0) name: \"a\")"), &["my.ron:3:22", "comma"]);
    assert_mentions(&mistake("(material: (texture: (fil: \"a\")))"), &["my.ron:3:", "`file`"]);
}

#[test]
fn values_that_would_spoil_the_picture_are_refused() {
    assert_mentions(&mistake("(spin: (0, NaN, 0))"), &["my.ron:3:16", "finite"]);
    assert_mentions(&mistake("(material: (alpha: 1.5))"), &["my.ron:3:24", "0 to 1"]);
    assert_mentions(&mistake("(material: (color: (255, 0, 0)))"), &["my.ron:3:25", "255"]);
    assert_mentions(&mistake("(light: Directional(direction: (0, 0, 0)))"), &["my.ron:3:", "length 0"]);
    assert_mentions(&refusal("a.ron", "(scenes: [(camera: (near: 2, far: 1))])"), &["a.ron:1:21", "`far`"]);
    assert_mentions(
        &refusal("a.ron", "(scenes: [(camera: (position: (0, 0, 0)))])"),
        &["a.ron:1:21", "same point"],
    );
    assert_mentions(&refusal("a.ron", "(version: 2)"), &["a.ron:1:11", "version 1"]);
    assert_mentions(&refusal("a.ron", "()"), &["a.ron", "no scenes"]);
}

#[test]
fn a_missing_file_is_reported_where_it_is_named() {
    assert_mentions(&mistake("(mesh: File(\"gone.obj\"))"), &["my.ron:3:17", "no file gone.obj"]);
    assert_mentions(
        &mistake("(mesh: Cube, material: (texture: \"gone.png\"))"),
        &["my.ron:3:38", "gone.png"],
    );
}

#[test]
fn nesting_works_to_its_limit_and_is_refused_beyond() {
    let nested = |depth: usize| format!("{}(mesh: Cube){}", "(children: [".repeat(depth), "])".repeat(depth));
    assert_eq!(
        draw(&format!("entities: [{}]", nested(250)), 16, 16),
        draw("entities: [(mesh: Cube)]", 16, 16)
    );
    assert_mentions(&mistake(&nested(100_000)), &["my.ron:3:", "limit of 256"]);
}

#[test]
fn files_from_other_editors_draw_the_same() {
    let text = "// caf\u{e9}\n(scenes: [(\n// a comment\nentities: [(mesh: Torus)],\n)])\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    let saved = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16,
        latin1,
    ];
    let picture = |bytes: &[u8]| open_bytes("a.RON".as_ref(), bytes, 24, 24).unwrap().render(0.0).clone();
    assert!(saved.iter().all(|bytes| picture(bytes) == picture(text.as_bytes())));
}

#[test]
fn a_scene_without_a_camera_is_framed() {
    for scale in [1e-9, 1.0, 1e9] {
        let cube = format!("(mesh: Cube, transform: (scale: ({scale}, {scale}, {scale})))");
        let rows = sketch(&draw(&format!("background: (0, 0, 0), entities: [{cube}]"), 200, 100));
        let filled: Vec<bool> = rows.iter().map(|row| row.contains('#')).collect();
        assert!(!filled[3] && filled[7] && filled[92] && !filled[96], "at scale {scale}");
    }
}

/// Files that users saved must open in every later release. Never edit this one.
#[test]
fn a_version_1_file_keeps_its_picture() {
    assert_golden("version-1", 1.0, || {
        rastrum::Engine::open(repository("tests/data/version-1.ron"), 160, 120).unwrap()
    });
}

#[test]
fn every_example_in_the_docs_loads_and_draws_something() {
    let mut examples = 0;
    for page in fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([repository("README.md")])
    {
        let text = fs::read_to_string(&page).unwrap_or_default();
        for example in text.split("```ron\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            // An example is a whole file, the fields of a scene, or some entities.
            let code = example.lines().find(|line| !line.starts_with("//")).unwrap();
            let file = match example.contains("scenes:") {
                true => example.to_owned(),
                false if code.starts_with('(') => format!("(scenes: [(entities: [{example}])])"),
                false => format!("(scenes: [({example})])"),
            };
            let mut engine = open_bytes(&repository("example.ron"), file.as_bytes(), 320, 180)
                .unwrap_or_else(|error| panic!("{}: {error}", page.display()));
            let picture = engine.render(1.0);
            assert!(
                count(picture, |pixel| pixel != picture.pixel(0, 0)) > 20,
                "{}: {example}",
                page.display()
            );
            examples += 1;
        }
    }
    assert!(examples >= 3);
}
