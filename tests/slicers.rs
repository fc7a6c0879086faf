//! Projects as Bambu Studio, OrcaSlicer and PrusaSlicer save them.

use serde_json::json;

use crate::{
    support::*,
    threemf::{SQUARE, model, package},
};

const FILAMENTS: &str = r##"{"filament_colour": ["#FF0000", "#00FF00", "#0000FF", "#FFFF00"]}"##;
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const YELLOW: [u8; 4] = [255, 255, 0, 255];
const NOTHING: [u8; 4] = [0, 0, 0, 255];

fn bambu(resources: &str, build: &str, settings: &str) -> Folder {
    let folder = Folder::new();
    let settings = format!("<config>{settings}</config>");
    let parts = [
        ("3D/3dmodel.model", &*model(resources, build)),
        ("Metadata/model_settings.config", &settings),
        ("Metadata/project_settings.config", FILAMENTS),
    ];
    folder.write("a.3mf", package(&parts.map(|(name, text)| (name, text.as_bytes()))));
    folder
}

fn setting(key: &str, value: impl std::fmt::Display) -> String {
    format!(r#"<metadata key="{key}" value="{value}"/>"#)
}

#[test]
fn only_printed_parts_are_drawn_each_in_its_filament() {
    // One mesh serves all five parts, in rows from the bottom up.
    let component =
        |row: i32| format!(r#"<component objectid="1" transform="1 0 0 0 1 0 0 0 1 0 {} 0"/>"#, row - 4);
    let components: String = (0..5).map(component).collect();
    let objects = format!(
        r#"<object id="1" type="other">{SQUARE}</object><object id="2"><components>{components}</components></object>"#
    );
    let parts = [
        ("normal_part", 0),
        ("modifier_part", 0),
        ("negative_part", 0),
        ("support_blocker", 0),
        ("normal_part", 3),
    ];
    let parts = parts.map(|(role, filament)| {
        format!(r#"<part id="1" subtype="{role}">{}</part>"#, setting("extruder", filament))
    });
    let settings = format!(r#"<object id="2">{}{}</object>"#, setting("extruder", 2), parts.concat());
    let (picture, warnings) = bambu(&objects, r#"<item objectid="2"/>"#, &settings).flat_on("a.3mf");
    assert_eq!([7, 6, 5, 4, 3].map(|row| picture.pixel(4, row)), [GREEN, NOTHING, NOTHING, NOTHING, BLUE]);
    assert_eq!(warnings.matches("a.3mf").count(), 1);
    assert_mentions(&warnings, &["negative volumes"]);
}

#[test]
fn painting_cuts_a_triangle_as_the_slicer_does() {
    let painted = |code: &str| {
        let vertices =
            r#"<vertex x="-4" y="-4" z="0"/><vertex x="4.1" y="-4" z="0"/><vertex x="-4" y="4.1" z="0"/>"#;
        let triangle = format!(r#"<triangle v1="0" v2="1" v3="2" paint_color="{code}"/>"#);
        let object = format!(
            r#"<object id="1"><mesh><vertices>{vertices}</vertices><triangles>{triangle}</triangles></mesh></object>"#
        );
        let (picture, warnings) = bambu(&object, r#"<item objectid="1"/>"#, "").flat_on("a.3mf");
        // Near the first, second and third corner, and in the middle.
        ([(1, 7), (6, 7), (0, 1), (3, 5)].map(|(x, y)| picture.pixel(x, y)), warnings)
    };
    assert_eq!(painted("8").0, [GREEN; 4]);
    assert_eq!(painted("1C").0, [YELLOW; 4]);
    // Three sides halved: the corners' children, then the middle one, written first to last.
    assert_eq!(painted("080C1C3").0, [RED, GREEN, BLUE, YELLOW]);
    // The side opposite the second corner is halved. The first child has the third corner.
    assert_eq!(painted("80C5").0[..3], [BLUE, BLUE, GREEN]);
    // The two sides at the first corner are halved.
    assert_eq!(painted("80C1C2").0, [GREEN, BLUE, YELLOW, YELLOW]);
    assert_mentions(&painted("83").1, &["painting is malformed"]);
}

#[test]
fn prusa_slicer_marks_ranges_of_one_mesh() {
    let volume = |number: u32, settings: String| {
        format!(r#"<volume firstid="{number}" lastid="{number}">{settings}</volume>"#)
    };
    let draw = |second: &str, square: &str| {
        let volumes = volume(0, setting("extruder", 2)) + &volume(1, setting("volume_type", second));
        let parts = [
            (
                "3D/3dmodel.model",
                model(&format!(r#"<object id="1">{square}</object>"#), r#"<item objectid="1"/>"#),
            ),
            (
                "Metadata/Slic3r_PE_model.config",
                format!(r#"<config><object id="1">{volumes}</object></config>"#),
            ),
            (
                "Metadata/Slic3r_PE.config",
                "; extruder_colour = \"\";#00FF00;\"\"\n; filament_colour = #FF0000;#FF0000;#0000FF\n".into(),
            ),
        ];
        let picture =
            flat_on("a.3mf", package(&parts.each_ref().map(|(name, text)| (*name, text.as_bytes()))));
        [picture.pixel(5, 3), picture.pixel(4, 3)]
    };
    assert_eq!(draw("ModelPart", SQUARE), [GREEN, RED]);
    assert_eq!(draw("SupportEnforcer", SQUARE), [GREEN, NOTHING]);
    let painted = SQUARE.replace(r#"v3="3""#, r#"v3="3" slic3rpe:mmu_segmentation="0C""#);
    assert_eq!(draw("ModelPart", &painted), [GREEN, BLUE]);
}

#[test]
fn the_first_plate_shows_unless_another_is_asked_for() {
    let items =
        [0, 300].map(|x| format!(r#"<item objectid="1" transform="1 0 0 0 1 0 0 0 1 {x} 0 0"/>"#)).concat();
    let plate = |number: u32| {
        let instance = setting("object_id", 1) + &setting("instance_id", number - 1);
        format!("<plate>{}<model_instance>{instance}</model_instance></plate>", setting("plater_id", number))
    };
    let settings = format!(r#"<object id="1">{}</object>{}{}"#, setting("name", "tile"), plate(1), plate(2));
    let folder = bambu(&format!(r#"<object id="1">{SQUARE}</object>"#), &items, &settings);
    let span = |option: &str| {
        ["min", "max"].map(|end| folder.info(&format!("a.3mf {option}"))["bounds"][end][0].clone())
    };
    assert_eq!(["", "--plate 2", "--plate all"].map(span), [[0.0, 2.0], [300.0, 302.0], [0.0, 302.0]]);
    assert_eq!(
        folder.info("a.3mf")["plates"][1],
        json!({"number": 2, "name": "", "objects": ["tile"], "shown": false})
    );
    assert_mentions(&folder.run("info a.3mf --plate 3", 1).1, &["no plate 3", "has 2"]);
}

#[test]
fn a_sliced_file_is_not_taken_for_its_model() {
    let triangles = r#"<triangle v1="0" v2="1" v3="2"/>"#.repeat(10);
    let object = format!(
        r#"<object id="1">{}</object>"#,
        SQUARE.replace("</triangles>", &format!("{triangles}</triangles>"))
    );
    for xml in [model(&object, r#"<item objectid="1"/>"#), model("", "")] {
        let file = package(&[("3D/3dmodel.model", xml.as_bytes()), ("Metadata/plate_1.gcode", b"G28")]);
        assert_mentions(&refusal("a.gcode.3mf", file), &["a.gcode.3mf", "sliced"]);
    }
}
