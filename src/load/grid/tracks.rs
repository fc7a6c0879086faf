//! The lines of GPX 1.1 and GeoJSON (RFC 7946) files, laid on the ground.

use std::path::Path;

use glam::{DAffine2, DVec2};
use serde_json::Value;

use crate::{
    Result,
    geometry::{Terrain, Topology, TriangleMesh},
    georeference::System,
    load::{Loader, Relief, Source, xml::for_each_tag},
    memory::cost,
};

#[derive(Default)]
struct Track {
    lines: Vec<Vec<DVec2>>,
    system: Option<System>,
    has_points: bool,
}

pub fn read_track(
    path: &Path,
    terrain: &Terrain,
    cell_from_point: DAffine2,
    relief: &Relief,
    loader: &mut Loader,
) -> Result<TriangleMesh> {
    let source = loader.open(path)?;
    loader
        .budget
        .claim_scratch(24 * source.bytes.len() as u64, "its lines")
        .map_err(|cause| source.error(cause))?;
    let source = source.into_text()?;
    let track =
        if source.bytes.trim_ascii_start().starts_with(b"<") { gpx(&source)? } else { geojson(&source)? };
    if track.has_points {
        loader.warn(source.error("its single points are not drawn"));
    }
    let place =
        relief.place.as_ref().ok_or_else(|| source.error("the grid has no coordinates to lay it by"))?;
    let system = track.system.unwrap_or(System::WGS84);
    let project = system.projection_to(&place.system).map_err(|cause| source.error(cause))?;
    system.doubt_about(&place.system).into_iter().for_each(|doubt| loader.warn(source.error(doubt)));
    let point_from_map = (place.map_from_cell * cell_from_point).inverse();

    let mut mesh = TriangleMesh { topology: Topology::Lines, ..TriangleMesh::default() };
    for line in &track.lines {
        let points: Vec<_> =
            line.iter().map(|&point| Some(point_from_map.transform_point2(project(point)?))).collect();
        for pair in points.windows(2) {
            let &[Some(from), Some(to)] = pair else { continue };
            let before = mesh.triangles.len();
            terrain.lay_line(from, to, &mut mesh);
            let bytes = (mesh.triangles.len() - before) as u64 * (cost::TRIANGLE + cost::VERTEX);
            loader.budget.claim(bytes, "its lines").map_err(|cause| source.error(cause))?;
        }
    }
    match mesh.triangles.is_empty() {
        true if track.lines.iter().all(|line| line.len() < 2) => {
            Err(source.error("there are no lines in it"))
        }
        true if place.system == System::default() => Err(source
            .error("it lies wholly outside the grid, whose system is unknown; give the grid a .prj file")),
        true => Err(source.error("it lies wholly outside the grid")),
        false => Ok(mesh),
    }
}

fn gpx(source: &Source) -> Result<Track> {
    let mut track = Track::default();
    let read = for_each_tag(&source.bytes[..], |tag| {
        match (tag.name(), track.lines.last_mut()) {
            ("trkseg" | "rte", _) => track.lines.push(Vec::new()),
            ("trkpt" | "rtept", Some(line)) => {
                let point = tag
                    .parsed("lon")
                    .zip(tag.parsed("lat"))
                    .map(DVec2::from)
                    .filter(|point| point.is_finite());
                line.push(point.ok_or("a point needs numbers for `lat` and `lon`")?);
            }
            ("wpt", _) => track.has_points = true,
            _ => {}
        }
        Ok(())
    });
    read.map(|()| track).map_err(|cause| source.error(cause))
}

fn geojson(source: &Source) -> Result<Track> {
    let json: Value = serde_json::from_slice(&source.bytes)
        .map_err(|cause| source.error(format_args!("not GPX, nor GeoJSON: {cause}")))?;
    // Before RFC 7946 a file could name its system, and GIS tools still do.
    let name = json["crs"]["properties"]["name"].as_str().filter(|name| name.contains("EPSG"));
    let system = name.and_then(|name| name.rsplit(':').next()?.parse().ok()).map(System::of_epsg);
    let mut track = Track { system, ..Track::default() };
    let mut pending = vec![&json];
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(_) if matches!(value["type"].as_str(), Some("Point" | "MultiPoint")) => {
                track.has_points = true
            }
            Value::Object(_) => {
                pending.extend(["features", "geometry", "geometries", "coordinates"].map(|key| &value[key]))
            }
            // A list whose first element is a position is a line, or the ring of a polygon.
            Value::Array(positions)
                if value[0].as_array().is_some_and(|first| first.iter().any(Value::is_number)) =>
            {
                let point = |position: &Value| Some(DVec2::new(position[0].as_f64()?, position[1].as_f64()?));
                let line = positions.iter().map(point).collect::<Option<_>>();
                track.lines.push(line.ok_or_else(|| source.error("a position needs two numbers"))?);
            }
            Value::Array(members) => pending.extend(members),
            _ => {}
        }
    }
    Ok(track)
}
