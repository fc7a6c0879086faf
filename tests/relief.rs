//! Maps, and what lies on a grid, against known coordinates.

use std::fs;

use serde_json::json;
use tiff::{decoder::Decoder, tags::Tag};

use crate::support::*;

/// 40 x 30 cells of 100 m. In UTM zone 31, the middle is where 3 degrees east crosses the equator.
fn with_grid(height: impl Fn(u32, u32) -> u32) -> Folder {
    let heights: String = (0..1200).map(|at| format!("{} ", height(at % 40, at / 40))).collect();
    let folder = Folder::new();
    folder.write(
        "a.asc",
        format!("ncols 40\nnrows 30\nxllcorner 498000\nyllcorner -1500\ncellsize 100\n{heights}"),
    );
    folder.write("a.prj", "EPSG:32631");
    folder
}

fn drawn(folder: &Folder, options: &str) -> image::RgbaImage {
    folder.run(&format!("render a.asc --map --quality draft -o map.png {options}"), 0);
    folder.picture("map.png")
}

#[test]
fn a_hillshade_has_a_pixel_for_each_cell_and_follows_lamberts_law_to_its_edges() {
    let folder = with_grid(|column, _| 100 * column);
    let map = drawn(&folder, "--color white --sun 270,75");
    assert_eq!(map.dimensions(), (40, 30));
    // The slope faces west at 45 degrees, and so is 30 degrees from the sun.
    map.pixels().for_each(|pixel| assert_light(pixel.0, [0.08 + 0.92 * 0.75_f64.sqrt(); 3]));
}

#[test]
fn a_map_has_the_grids_own_place_at_any_size() {
    let folder = with_grid(|column, row| column + row);
    drawn(&folder, "--size 80x15");
    let world: Vec<f64> = fs::read_to_string(folder.path("map.pgw"))
        .unwrap()
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let wanted = [50.0, 0.0, 0.0, -200.0, 498_025.0, 1400.0];
    assert!(world.iter().zip(wanted).all(|(own, wanted)| (own - wanted).abs() < 1e-6), "{world:?}");
    assert_mentions(&fs::read_to_string(folder.path("map.png.aux.xml")).unwrap(), &["EPSG:32631"]);

    folder.run("render a.asc --map -o map.tif", 0);
    let mut tiff = Decoder::new(fs::File::open(folder.path("map.tif")).unwrap()).unwrap();
    assert_eq!(tiff.get_tag_f64_vec(Tag::ModelTiepointTag).unwrap(), [0.0, 0.0, 0.0, 498_000.0, 1500.0, 0.0]);
    assert_eq!(tiff.get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap(), [100.0, 100.0, 0.0]);
    assert_eq!(tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap()[12..], [3072, 0, 1, 32631]);
    let grid = &folder.info("a.asc")["grids"][0];
    assert_eq!((&grid["origin"], &grid["system"]), (&json!([498_000.0, 1500.0]), &json!("EPSG:32631")));
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_mentions(&folder.run("render a.obj --map -o x.png", 1).1, &["a.obj", "elevation grid"]);
}

#[test]
fn a_picture_in_another_system_lies_by_its_coordinates_in_its_own_colours() {
    let folder = with_grid(|_, _| 5);
    let bare = drawn(&folder, "");
    image::RgbImage::from_pixel(4, 4, image::Rgb([200, 40, 90])).save(folder.path("p.png")).unwrap();
    // From the middle, 0.009 degrees east and north, which is 1001 m and 995 m.
    folder.write("p.pgw", "0.00225\n0\n0\n-0.00225\n3.001125\n0.007875\n");
    folder.write("p.prj", "EPSG:4326");
    for (x, y, pixel) in drawn(&folder, "--drape p.png").enumerate_pixels() {
        let is_covered = (20..30).contains(&x) && (5..15).contains(&y);
        let wanted = if is_covered { [200, 40, 90, 255] } else { bare[(x, y)].0 };
        // The picture's edges miss those of the cells by a twentieth.
        let most = if [19, 20, 29, 30].contains(&x) || [4, 5, 14, 15].contains(&y) { 45 } else { 1 };
        assert!(
            pixel.0.iter().zip(wanted).all(|(own, wanted)| own.abs_diff(wanted) <= most),
            "{pixel:?} at {x}, {y}"
        );
    }
    folder.write("p.pgw", "0.00225\n0\n0\n-0.00225\n4\n1\n");
    assert_mentions(&folder.run("render a.asc --drape p.png -o x.png", 1).1, &["p.png", "outside"]);
}

#[test]
fn a_track_lies_on_the_ground_in_either_format() {
    let folder = with_grid(|column, row| 40 * (column % 3) + 9 * row);
    // Along the parallel 550 m north, from far off the grid to its middle.
    let north = 550.0 / 110_530.0;
    folder.write("t.gpx", format!(r#"<gpx><trk><trkseg><trkpt lat="{north}" lon="2.9"/><trkpt lon="3" lat="{north}"/></trkseg></trk></gpx>"#));
    let line = json!({"type": "LineString", "coordinates": [[2.9, north], [3, north]]});
    folder.write(
        "t.geojson",
        json!({"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": line}]}).to_string(),
    );
    let map = drawn(&folder, "--size 400x300 --track t.gpx");
    let is_red = |x, y| map[(x, y)].0 == [230, 25, 38, 255];
    assert!(
        (0..198).all(|x| is_red(x, 94) && is_red(x, 95) && !is_red(x, 92) && !is_red(x, 97))
            && !is_red(204, 95)
    );
    assert!(map == drawn(&folder, "--size 400x300 --track t.geojson"));
    folder.write("t.gpx", r#"<gpx><rte><rtept lat="x" lon="3"/></rte></gpx>"#);
    assert_mentions(&folder.run("render a.asc --track t.gpx -o x.png", 1).1, &["t.gpx", "`lat`"]);
}

#[test]
fn water_and_contours_are_at_their_levels() {
    // At ten pixels to a cell, the elevation at x is x - 5.
    let folder = with_grid(|column, _| 10 * column);
    let bare = drawn(&folder, "--size 400x300");
    let changed = |options: &str| {
        let map = drawn(&folder, &format!("--size 400x300 {options}"));
        (0..400).filter(|&x| map[(x, 150)] != bare[(x, 150)]).collect::<Vec<_>>()
    };
    assert_eq!(changed("--water 102"), (0..107).collect::<Vec<_>>());
    assert_eq!(changed("--contours 130"), [4, 5, 134, 135, 264, 265, 394, 395]);
    assert_mentions(&folder.run("render a.asc --contours 1e-7 -o x.png", 1).1, &["a.asc", "contour"]);
}

#[test]
fn the_legend_keeps_off_the_terrain_and_the_base_lies_under_it() {
    let folder = with_grid(|column, row| column * row);
    let covered = |options: &str| {
        folder.run(&format!("render a.asc --quality draft --size 360 --background transparent --mask m.png -o c.png {options}"), 0);
        let mask = image::open(folder.path("m.png")).unwrap().into_luma16();
        let ground = || mask.enumerate_pixels().filter(|(.., id)| id[0] > 0);
        let others = folder
            .picture("c.png")
            .pixels()
            .filter(|pixel| pixel[3] == 255)
            .count()
            .saturating_sub(ground().count());
        (ground().map(|(x, ..)| x).min().unwrap(), others)
    };
    // The key ends at 64 pixels.
    assert!(covered("").0 > 64 && covered("--no-legend").0 < 30);
    assert!(covered("--no-legend").1 > 1000 && covered("--no-legend --no-base").1 == 0);
}

#[test]
fn a_large_grid_is_averaged_down_to_its_picture() {
    let folder = Folder::new();
    image::GrayImage::from_fn(1200, 1000, |x, y| image::Luma([((x + y) % 2 * 200) as u8]))
        .save(folder.path("a.png"))
        .unwrap();
    folder.run("render a.png --size 120x100 --quality draft --report r.json -o x.png", 0);
    let report = &folder.json("r.json")[0];
    assert_eq!((&report["triangles"], &report["bounds"]["max"][1]), (&json!(2 * 119 * 99), &json!(100.0)));
}

#[test]
fn an_old_datum_is_shifted_by_its_code_or_its_name_and_an_unknown_one_is_a_warning() {
    let folder = Folder::new();
    folder.write(
        "a.asc",
        format!(
            "ncols 40\nnrows 30\nxllcorner 562400\nyllcorner 5116300\ncellsize 10\n{}",
            "1 ".repeat(1200)
        ),
    );
    folder.write("t.json", r#"{"type": "LineString", "coordinates": [[-122.19, 46.19], [-122.19, 46.21]]}"#);
    let esri = |datum: &str| {
        format!(
            r#"PROJCS["old",GEOGCS["old",DATUM["{datum}",SPHEROID["Clarke_1866",6378206.4,294.9786982]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]],
        PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],PARAMETER["Central_Meridian",-123],PARAMETER["Scale_Factor",0.9996],UNIT["Meter",1]]"#
        )
    };
    let column = |system: &str| {
        folder.write("a.prj", system);
        let (_, messages) = folder.run("render a.asc --map --quality draft --track t.json -o map.png", 0);
        let map = folder.picture("map.png");
        (
            (0..40).filter(|&x| map[(x, 15)][1] < 30).sum::<u32>()
                / (0..40).filter(|&x| map[(x, 15)][1] < 30).count() as u32,
            messages,
        )
    };
    // PROJ puts the line at an x of 562586 there.
    assert_eq!(column("EPSG:26710"), (18, String::new()));
    assert_eq!(column(&esri("D_North_American_1927")), (18, String::new()));
    assert_mentions(&column(&esri("D_Elsewhere")).1, &["t.json", "datum"]);
    let (printed, _) = folder.run("inspect a.asc --map --pixel 39,29 --json", 0);
    let inspected: serde_json::Value = serde_json::from_slice(&printed).unwrap();
    assert_eq!(inspected["color"], json!(drawn(&folder, "")[(39, 29)].0));
}
