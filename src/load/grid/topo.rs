//! `.topo` files, a text layout for grids that are typed or made by a script: see `docs/formats.md`.

use glam::{DVec2, DVec3};

use super::{
    asc::read_values,
    crs::METRES_PER_FOOT,
    raster::{Raster, claim_size, geographic},
};
use crate::{
    Result,
    load::{
        Palette, Source,
        text::{Words, finite, lines, quoted, without_comment, words},
    },
    memory::Budget,
};

#[derive(Default)]
struct Header {
    longitude: Option<[f64; 2]>,
    latitude: Option<[f64; 2]>,
    size: Option<glam::UVec2>,
    unit: Option<f64>,
    bands: Vec<[f64; 4]>,
}

pub fn read(source: &Source, budget: &mut Budget) -> Result<(Raster, Option<Palette>)> {
    let mut lines = lines(&source.bytes);
    let mut header = Header::default();
    let line = loop {
        let (line, text) = lines.next().ok_or_else(|| source.error("there is no `elevations` line"))?;
        let mut words = words(without_comment(text));
        match &words.next().unwrap_or_default().to_ascii_lowercase()[..] {
            b"" => {}
            b"elevations" => break line,
            keyword => header.read(keyword, words, budget).map_err(|cause| source.error_at(line, cause))?,
        }
    };
    let Header {
        longitude: Some([west, east]),
        latitude: Some([south, north]),
        size: Some(size),
        unit: Some(unit),
        bands,
    } = header
    else {
        return Err(source.error_at(
            line,
            "`longitude`, `latitude`, `size` and `units` must all come before `elevations`",
        ));
    };
    // The ranges are those of the points, which are the middles of the cells.
    let cell = DVec2::new(east - west, north - south) / (size - 1).as_dvec2();
    let mut metadata = geographic(DVec2::new(west - cell.x / 2.0, north + cell.y / 2.0), cell);
    metadata.crs.vertical = Some(unit);
    let bands: Vec<_> = bands
        .iter()
        .map(|&[top, color @ ..]| (top as f32 * unit as f32, DVec3::from(color).as_vec3()))
        .collect();
    let raster = Raster { size, values: read_values(source, lines, size, b"-")?, metadata };
    Ok((raster, (!bands.is_empty()).then_some(Palette::Bands(bands))))
}

impl Header {
    fn read(&mut self, keyword: &[u8], words: Words, budget: &mut Budget) -> Result<(), String> {
        let range = |limit: f64| match numbers(words.clone())? {
            [low, high] if -limit <= low && low < high && high <= limit => Ok([low, high]),
            _ => Err(format!("expected the lower value first, and both within {limit} degrees of 0")),
        };
        match (keyword, &words.rest().to_ascii_lowercase()[..]) {
            (b"longitude", _) => self.longitude = Some(range(360.0)?),
            (b"latitude", _) => self.latitude = Some(range(90.0)?),
            (b"size", _) => {
                self.size =
                    Some(numbers(words).and_then(|[columns, rows]| claim_size(columns, rows, budget))?)
            }
            (b"units", b"feet") => self.unit = Some(METRES_PER_FOOT),
            (b"units", b"metres" | b"meters") => self.unit = Some(1.0),
            (b"units", other) => return Err(format!("expected `feet` or `metres`, found {}", quoted(other))),
            (b"band", _) => {
                let band: [f64; 4] = numbers(words)?;
                if self.bands.last().is_some_and(|last| last[0] >= band[0])
                    || band[1..].iter().any(|value| !(0.0..=1.0).contains(value))
                {
                    return Err("bands must rise, and their colours must be from 0 to 1".into());
                }
                self.bands.push(band);
            }
            _ => {
                return Err(format!(
                    "expected `longitude`, `latitude`, `size`, `units`, `band` or `elevations`, found {}",
                    quoted(keyword)
                ));
            }
        }
        Ok(())
    }
}

fn numbers<const N: usize>(words: Words) -> Result<[f64; N], String> {
    let values = words.map(finite).collect::<Result<Vec<_>, _>>()?;
    values.try_into().map_err(|values: Vec<_>| format!("expected {N} numbers, found {}", values.len()))
}
