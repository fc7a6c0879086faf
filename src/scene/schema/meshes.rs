//! The `mesh` of an entity.

use serde::Deserialize;

use super::{shorthands::Color, values::*};
use crate::geometry::{Align, GridFaces, GridNormals};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Mesh")]
pub enum MeshEntry {
    File(String),
    Terrain {
        file: String,
        exaggeration: Option<Positive>,
        cell_size: Option<Positive>,
        band: Option<u32>,
        normals: Option<GridNormals>,
        faces: Option<GridFaces>,
        colors: Option<PaletteEntry>,
        legend: Option<bool>,
        base: Option<bool>,
        water: Option<Real>,
        contours: Option<Positive>,
        drape: Option<String>,
        #[serde(default)]
        tracks: Vec<String>,
    },
    Plane,
    Cube,
    Sphere,
    Cylinder,
    Cone,
    Torus,
    RegularPolygon {
        sides: Segments,
    },
    Disk {
        radius: Positive,
        outline: Option<Positive>,
    },
    Ring {
        inner: Positive,
        outer: Positive,
    },
    Ellipse {
        radii: (Positive, Positive),
        outline: Option<Positive>,
    },
    Rectangle {
        size: (Positive, Positive),
        outline: Option<Positive>,
    },
    Polygon {
        points: Points<3>,
        outline: Option<Positive>,
    },
    Line {
        from: Pair,
        to: Pair,
        width: Option<Positive>,
    },
    Polyline {
        points: Points<2>,
        width: Option<Positive>,
        closed: Option<bool>,
    },
    HalfSpace {
        from: Pair,
        to: Pair,
        within: (Positive, Positive),
    },
    Triangle {
        corners: (Pair, Pair, Pair),
        colors: Option<(Color, Color, Color)>,
        uvs: Option<(Pair, Pair, Pair)>,
    },
    Parallelogram {
        corners: (Pair, Pair, Pair),
    },
    RandomTriangle {
        within: (Positive, Positive),
        seed: Option<u64>,
    },
    RandomParallelogram {
        within: (Positive, Positive),
        seed: Option<u64>,
    },
    RandomPoints {
        count: PointCount,
        radius: Positive,
        seed: Option<u64>,
        inside: Option<Color>,
        outside: Option<Color>,
    },
    Text {
        text: Label,
        size: Option<Positive>,
        align: Option<Align>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Colors")]
pub enum PaletteEntry {
    Bands(Stops),
    Ramp(Stops),
}
