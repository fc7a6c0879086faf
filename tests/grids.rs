//! Elevation grids and relief maps.

use std::io::Cursor;

use rastrum::Picture;
use serde_json::{Value, json};
use tiff::{
    encoder::{TiffEncoder, colortype::GrayI16},
    tags::Tag,
};

use crate::support::*;

const HEADER: &str = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n";

fn info(name: &str, contents: impl AsRef<[u8]>) -> Value {
    let folder = Folder::new();
    folder.write(name, contents);
    folder.info(name)
}

#[track_caller]
pub fn assert_far_corner(info: &Value, wanted: [f64; 3]) {
    let corner = &info["bounds"]["max"];
    assert!(
        (0..3).all(|k| (corner[k].as_f64().unwrap() / wanted[k] - 1.0).abs() < 1e-3),
        "{corner} should be {wanted:?}"
    );
}

/// A map, north up, of a grid 40 m square at one pixel to 2 m.
fn map(heights: &str, terrain: &str, material: &str, light: &str) -> Picture {
    let folder = Folder::new();
    let side = heights.split_whitespace().count().isqrt();
    folder.write("a.asc", format!("ncols {side}\nnrows {side}\ncellsize {}\n{heights}", 40 / (side - 1)));
    let camera =
        "camera: (position: (20, 900, 20), target: (20, 0, 20), projection: Orthographic(height: 40))";
    let entities = format!(r#"(mesh: Terrain(file: "a.asc", {terrain}), material: ({material})), {light}"#);
    folder.draw(
        &format!("{camera}, background: (0, 0, 0), ambient: (0, 0, 0), entities: [{entities}]"),
        20,
        20,
    )
}

const WHITE: &str = "colors: Bands([(0, (1, 1, 1))])";

fn geotiff(scale: [f64; 3], keys: &[u16], metadata: &str) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut file = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = file.new_image::<GrayI16>(3, 2).unwrap();
    image.encoder().write_tag(Tag::ModelPixelScaleTag, &scale[..]).unwrap();
    image.encoder().write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 10.0, 60.001, 0.0][..]).unwrap();
    image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &[&[1, 1, 0, 1], keys].concat()[..]).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "999").unwrap();
    image.encoder().write_tag(Tag::Unknown(42112), metadata).unwrap();
    image.write_data(&[-5, 20, 999, 30, 100, 7]).unwrap();
    bytes.into_inner()
}

#[test]
fn an_ascii_grid_runs_east_and_south_in_true_proportion() {
    let plain = info("a.asc", format!("{HEADER}1 2 3\n4 5 60\n"));
    assert_eq!(
        (&plain["triangles"], &plain["bounds"]),
        (&json!(4), &json!({"min": [0.0, 1.0, 0.0], "max": [20.0, 60.0, 10.0]}))
    );
    let awkward = "\u{feff}NCOLS\t3\r\nNROWS 2\r\n\r\nXLLCENTER 5,0\r\nyllcenter 5\r\ndx 10\r\ndy 10,0\r\nNODATA_value nan\r\n1 2\r\n3 4 5 6e1";
    assert_eq!(info("a.asc", awkward), plain);
}

#[test]
fn no_data_is_a_hole_however_it_is_spelled() {
    for (line, hole) in [
        ("", "-9999"),
        ("nodata_value null\n", "NULL"),
        ("nodata_value -3.4028234663852886e+38\n", "-3.40282e+38"),
        ("", "nan"),
    ] {
        let grid = info("a.asc", format!("{HEADER}{line}1 2 {hole}\n4 5 6\n"));
        assert_eq!((&grid["triangles"], &grid["bounds"]["max"]), (&json!(2), &json!([10.0, 5.0, 10.0])));
    }
}

#[test]
fn degrees_shrink_with_the_cosine_of_the_latitude() {
    let folder = Folder::new();
    folder.write("a.asc", "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 59.999\ncellsize 0.001\n1 2 3 4 5 6");
    folder.write("a.prj", r#"GEOGCS["GCS_WGS_1984",UNIT["Degree",0.0174532925199433]]"#);
    assert_far_corner(&folder.info("a.asc"), [111.195, 6.0, 111.195]);
    assert_far_corner(
        &info("a.tif", geotiff([0.001, 0.002, 0.0], &[1024, 0, 1, 2], "")),
        [55.6, 100.0, 222.39],
    );
    let tile: Vec<u8> = [1_i16, 2, 3, 300].iter().flat_map(|height| height.to_be_bytes()).collect();
    assert_far_corner(
        &info("S60W010.hgt", tile),
        [111_195.0 * 59.5_f64.to_radians().cos(), 300.0, 111_195.0],
    );
}

#[test]
fn a_geotiff_in_feet_or_with_a_scale_comes_out_in_metres() {
    assert_far_corner(
        &info("a.tif", geotiff([100.0, 50.0, 0.0], &[3076, 0, 1, 9002], "")),
        [30.48, 30.48, 15.24],
    );
    let scaled = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">7</Item><Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>"#;
    assert_far_corner(
        &info("a.tif", geotiff([30.0, 30.0, 0.0], &[1024, 0, 1, 1], scaled)),
        [30.0, 17.0, 30.0],
    );
}

#[test]
fn a_16_bit_picture_gives_its_values_as_heights() {
    let folder = Folder::new();
    image::ImageBuffer::from_fn(5, 3, |x, _| image::Luma([1000 * x as u16]))
        .save(folder.path("a.png"))
        .unwrap();
    assert_far_corner(&folder.info("a.png"), [40_000.0, 4000.0, 20_000.0]);
}

#[test]
fn info_gives_a_topo_files_extent_in_miles_and_kilometres() {
    let folder = Folder::new();
    folder.write("a.topo", "longitude 10 12\nlatitude 59.5 60.5\nsize 2 2\nunits feet\nband 50 1 0 0\nelevations\n0 100\n200 1000\n");
    let text = String::from_utf8(folder.run("info a.topo", 0).0).unwrap();
    assert_mentions(&text, &["2 x 2 points", "69.09 x 69.09 miles", "111.19 x 111.19 km", "0.0 to 304.8 m"]);
}

#[test]
fn the_first_band_above_a_point_wins_or_else_the_last() {
    let color = |height: i32, colors: &str| {
        map(&format!("{height} ").repeat(4), colors, "shading: Unlit", "").pixel(9, 9)
    };
    let bands = "colors: Bands([(10, (1, 0, 0)), (20, (0, 1, 0)), (30, (0, 0, 1))])";
    assert_eq!(
        [9, 10, 25, 99].map(|height| color(height, bands)),
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 255, 255]]
    );
    assert_eq!(color(12, "colors: Ramp([(10, (0, 0, 1)), (20, (1, 0, 0))])"), [51, 0, 204, 255]);
}

#[test]
fn a_sun_in_the_west_lights_a_slope_by_its_angle_and_casts_shadows_east() {
    let sun = "(light: Sun(azimuth: 270, altitude: 45))";
    // Doubled, the slope rises 3 in 4 towards the east, so its normal is (-0.6, 0.8, 0).
    assert_light(
        map("0 15 0 15", &format!("exaggeration: 2, {WHITE}"), "", sun).pixel(9, 9),
        [1.4 * 0.5_f64.sqrt(); 3],
    );
    // A ridge 16 high at x = 10 shades the ground as far as x = 26.
    let ridge = "0 0 16 0 0 0 0 0 0\n".repeat(9);
    assert_eq!(sketch(&map(&ridge, WHITE, "shading: Flat", sun))[7], "#####........#######");
}

#[test]
fn a_quadrilateral_has_one_normal_and_no_diagonal() {
    let (twisted, overhead) = ("0 0 0 40", "(light: Directional())");
    let flat = |faces| map(twisted, &format!("faces: {faces}, {WHITE}"), "shading: Flat", overhead);
    assert_light(flat("Triangles").pixel(2, 2), [1.0; 3]);
    assert_light(flat("Triangles").pixel(17, 17), [1.0 / 3_f64.sqrt(); 3]);
    // Newell's normal is (-1, 2, -1) / sqrt(6).
    [2, 17]
        .into_iter()
        .for_each(|at| assert_light(flat("Quadrilaterals").pixel(at, at), [2.0 / 6_f64.sqrt(); 3]));
    let middle =
        |faces| map(twisted, &format!("faces: {faces}, {WHITE}"), "shading: Wireframe", "").pixel(9, 10)[0];
    assert_eq!([middle("Triangles"), middle("Quadrilaterals")], [255, 0]);
}

#[test]
fn a_broken_grid_names_its_line_and_cause() {
    let topo = "longitude 1 2\nlatitude 1 2\nsize 2 2\nunits feet\nelevations\n1 2\n3 4\n";
    for (name, text, parts) in [
        ("a.asc", format!("{HEADER}1 2 3\n4 x 6\n"), ["a.asc:7", "`x`"]),
        ("a.asc", format!("{HEADER}1 2 3\n4 5"), ["a.asc:7", "ends after 5"]),
        ("a.asc", format!("{HEADER}1 2 3\n4 5 6\n7\n"), ["a.asc:8", "there are more"]),
        ("a.asc", HEADER.replace("ncols 3", "ncols 2000000000"), ["a.asc:1", "limit"]),
        ("a.asc", HEADER.replace("cellsize 10", "cellsize 0"), ["a.asc:5", "above 0"]),
        ("a.asc", format!("{HEADER}{}", "-9999 ".repeat(6)), ["a.asc", "nothing to draw"]),
        ("a.asc", "-----BEGIN PGP".into(), ["a.asc:1", "`ncols`"]),
        ("a.topo", topo.replace("feet", "yards"), ["a.topo:4", "`yards`"]),
        ("a.topo", topo.replace("latitude 1 2", "latitude 2 1"), ["a.topo:2", "lower value first"]),
        ("a.topo", topo.replace("size 2 2\n", ""), ["a.topo:4", "`size`"]),
        ("a.hgt", "seven b".into(), ["a.hgt", "7 bytes"]),
        ("a.tif", "II*\0 cut short".into(), ["a.tif", "a.tif"]),
    ] {
        assert_mentions(&refusal(name, text), &parts);
    }
}
