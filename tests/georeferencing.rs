//! The units, places and holes of elevation grids, as GIS tools write them.

use std::io::Cursor;

use tiff::{
    encoder::{TiffEncoder, colortype::Gray32Float},
    tags::Tag,
};

use crate::{grids::assert_far_corner, support::*};

/// The highest point is in the north-east.
const HEIGHTS: [f32; 6] = [10.0, 20.0, 100.0, 10.0, 20.0, 30.0];
const US_FOOT: f64 = 1200.0 / 3937.0;
const ASC: &str = "ncols 3\nnrows 2\nxllcorner 5000\nyllcorner 8399738\ncellsize 10\n10 20 100\n10 20 30\n";

#[derive(Default)]
struct Tiff<'a> {
    /// From a column and a row to x, and then to y.
    transform: Option<[f64; 6]>,
    keys: &'a [(u16, u16)],
    shorts: &'a [(Tag, &'a [u16])],
    citation: &'a str,
    heights: Option<&'a [f32]>,
}

impl Tiff<'_> {
    fn folder(self) -> Folder {
        let mut bytes = Cursor::new(Vec::new());
        let mut file = TiffEncoder::new(&mut bytes).unwrap();
        let heights = self.heights.unwrap_or(&HEIGHTS);
        let mut image = file.new_image::<Gray32Float>(heights.len() as u32 / 2, 2).unwrap();
        let tags = image.encoder();
        if let Some([a, b, x, d, e, y]) = self.transform {
            let matrix = [a, b, 0.0, x, d, e, 0.0, y, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
            tags.write_tag(Tag::ModelTransformationTag, &matrix[..]).unwrap();
        }
        let keys = self.keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]);
        tags.write_tag(
            Tag::GeoKeyDirectoryTag,
            &[1, 1, 0, 0].into_iter().chain(keys).collect::<Vec<_>>()[..],
        )
        .unwrap();
        tags.write_tag(Tag::GeoAsciiParamsTag, self.citation).unwrap();
        self.shorts.iter().for_each(|&(tag, values)| tags.write_tag(tag, values).unwrap());
        image.write_data(heights).unwrap();
        let folder = Folder::new();
        folder.write("a.tif", bytes.into_inner());
        folder
    }
}

/// Cells of 10 units, whose middle is where Web Mercator has 60 degrees north.
fn placed<'a>() -> Tiff<'a> {
    Tiff { transform: Some([10.0, 0.0, 5000.0, 0.0, -10.0, 8_399_748.0]), ..Tiff::default() }
}

#[test]
fn epsg_codes_alone_give_the_units() {
    let cases = [
        (&[(3072, 26917)][..], [1.0, 1.0]),
        (&[(3072, 26917), (4096, 6360)], [1.0, US_FOOT]),
        (&[(3072, 2263)], [US_FOOT, US_FOOT]),
        (&[(3072, 2263), (4096, 5703)], [US_FOOT, 1.0]),
        (&[(3072, 8721)], [US_FOOT, US_FOOT]),
        (&[(3072, 3857)], [0.5, 1.0]),
    ];
    for (keys, [across, up]) in cases {
        assert_far_corner(
            &Tiff { keys, ..placed() }.folder().info("a.tif"),
            [20.0 * across, 100.0 * up, 10.0 * across],
        );
    }
    assert_mentions(
        &Tiff { keys: &[(3072, 31)], ..placed() }.folder().run("info a.tif", 0).1,
        &["EPSG:31", "metres"],
    );
}

#[test]
fn well_known_text_gives_the_units_beside_a_grid_or_inside_it() {
    let system = |method: &str, unit: &str| {
        format!(
            r#"PROJCS["x (ftUS)",GEOGCS["g",UNIT["Degree",0.01745329]],PROJECTION["{method}"],UNIT["u",{unit}]]"#
        )
    };
    let feet_up = r#",VERTCS["NAVD_1988",PARAMETER["Direction",1.0],UNIT["Foot_US",0.3048006]]"#;
    for (text, [across, up]) in [
        (system("Transverse_Mercator", "1.0") + feet_up, [1.0, US_FOOT]),
        (system("Lambert", "0.3048006") + r#",VERTCS["v",UNIT["Meter",1.0]]"#, [US_FOOT, 1.0]),
        (system("Mercator_Auxiliary_Sphere", "1.0"), [0.5, 1.0]),
    ] {
        let wanted = [20.0 * across, 100.0 * up, 10.0 * across];
        let folder = Tiff { citation: &format!("x|ESRI PE String = {text}|"), ..placed() }.folder();
        assert_far_corner(&folder.info("a.tif"), wanted);
        folder.write("b.asc", ASC);
        folder.write("b.PRJ", text);
        assert_far_corner(&folder.info("b.asc"), wanted);
    }
    let folder = Folder::new();
    folder.write("b.asc", ASC);
    folder.write("b.prj", "Projection UTM\nZunits FEET\nUnits METERS\n");
    assert_far_corner(&folder.info("b.asc"), [20.0, 30.48, 10.0]);
}

#[test]
fn files_beside_a_grid_give_its_place_and_its_scale() {
    let folder = Tiff::default().folder();
    assert_mentions(&folder.run("info a.tif", 0).1, &["no cell size"]);
    folder.write("a.tfw", "30\r\n0\r\n0\r\n-5\r\n500000\r\n4000000\r\n");
    assert_far_corner(&folder.info("a.tif"), [60.0, 100.0, 5.0]);
    let band = r#"<PAMRasterBand band="1"><NoDataValue>100</NoDataValue><Scale>2</Scale></PAMRasterBand>"#;
    folder.write(
        "a.tif.aux.xml",
        format!("<PAMDataset><GeoTransform>900, 7, 0, 900, 0, -3</GeoTransform>{band}</PAMDataset>"),
    );
    assert_far_corner(&folder.info("a.tif"), [7.0, 40.0, 3.0]);
}

#[test]
fn small_cells_at_a_longitude_and_latitude_are_degrees() {
    let folder = Tiff { transform: Some([0.001, 0.0, 9.0, 0.0, -0.001, 60.001]), ..Tiff::default() }.folder();
    assert_far_corner(&folder.info("a.tif"), [111.195, 100.0, 111.195]);
    assert_mentions(&folder.run("info a.tif", 0).1, &["degrees"]);
}

#[test]
fn north_is_up_however_the_rows_and_columns_run() {
    let draw = |transform, heights: &[f32]| {
        let folder = Tiff { transform: Some(transform), heights: Some(heights), ..Tiff::default() }.folder();
        folder.run("render a.tif --view top --size 300x300 --shading unlit -o a.png", 0);
        folder.picture("a.png")
    };
    let wanted = draw([9.0, 0.0, 500.0, 0.0, -9.0, 500.0], &[1.0, 2.0, 3.0, 4.0]);
    assert!(draw([-9.0, 0.0, 500.0, 0.0, -9.0, 500.0], &[2.0, 1.0, 4.0, 3.0]) == wanted);
    assert!(draw([9.0, 0.0, 500.0, 0.0, 9.0, 500.0], &[3.0, 4.0, 1.0, 2.0]) == wanted);
    let transposed = draw([0.0, 9.0, 500.0, -9.0, 0.0, 500.0], &[1.0, 3.0, 2.0, 4.0]);
    assert!(transposed.iter().zip(wanted.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    // Turned by 3-4-5: rows of 20 m and columns of 10 m span 16 + 6 east and 12 + 8 south.
    let turned = Tiff { transform: Some([8.0, 6.0, 500.0, 6.0, -8.0, 500.0]), ..Tiff::default() };
    assert_far_corner(&turned.folder().info("a.tif"), [22.0, 100.0, 20.0]);
}

#[test]
fn undeclared_voids_are_holes_but_the_sea_floor_is_not() {
    let range = |heights| {
        Tiff { heights: Some(heights), ..placed() }.folder().info("a.tif")["grids"][0]["elevation_metres"]
            .clone()
    };
    assert_eq!(range(&[1.0, 2.0, -32767.0, 3.0, 4.0, -9999.0]), serde_json::json!([1.0, 4.0]));
    assert_eq!(
        range(&[-9900.0, -9800.0, -9999.0, -9700.0, -9600.0, -9500.0]),
        serde_json::json!([-9999.0, -9500.0])
    );
}

#[test]
fn a_band_can_be_chosen_and_alpha_or_a_mask_makes_holes() {
    let two_bands = |extra: &'static [u16]| {
        let shorts = [
            (Tag::ImageWidth, &[3][..]),
            (Tag::SamplesPerPixel, &[2]),
            (Tag::BitsPerSample, &[32, 32]),
            (Tag::ExtraSamples, extra),
        ];
        let heights = [10.0, 5.0, 20.0, 6.0, 100.0, 0.0, 10.0, 7.0, 20.0, 8.0, 30.0, 9.0];
        Tiff { heights: Some(&heights), shorts: &shorts, ..placed() }.folder()
    };
    assert_far_corner(&two_bands(&[2]).info("a.tif"), [10.0, 20.0, 10.0]);
    let folder = two_bands(&[0]);
    assert_mentions(&folder.run("info a.tif", 0).1, &["2 bands", "--band"]);
    assert_far_corner(&folder.info("a.tif --band 2"), [20.0, 9.0, 10.0]);
    assert_mentions(&folder.run("info a.tif --band 3", 1).1, &["no band 3"]);

    let mask = Tiff {
        heights: Some(&[1.0, 1.0, 0.0, 1.0, 1.0, 1.0]),
        shorts: &[(Tag::PhotometricInterpretation, &[4])],
        ..Tiff::default()
    };
    let folder = placed().folder();
    folder.write("a.tif.msk", std::fs::read(mask.folder().path("a.tif")).unwrap());
    assert_far_corner(&folder.info("a.tif"), [10.0, 20.0, 10.0]);
}

#[test]
fn lerc_is_refused_with_the_command_that_mends_it() {
    let folder = Tiff { shorts: &[(Tag::Compression, &[34887])], ..placed() }.folder();
    assert_mentions(&folder.run("info a.tif", 1).1, &["a.tif", "LERC", "gdal_translate"]);
}
