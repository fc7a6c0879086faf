//! The `camera` of a scene.

use serde::Deserialize;

use super::values::*;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Camera")]
pub struct CameraEntry {
    pub from_file: Option<String>,
    pub position: Option<Triple>,
    pub target: Option<Triple>,
    pub up: Option<Direction>,
    pub projection: Option<ProjectionEntry>,
    pub near: Option<Real>,
    pub far: Option<Positive>,
    pub azimuth: Option<Real>,
    pub elevation: Option<Real>,
    pub zoom: Option<Positive>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, rename = "Projection")]
pub enum ProjectionEntry {
    Perspective { fov: Option<Angle> },
    Orthographic { height: Option<Positive> },
    Pixels,
    Canvas(Positive, Positive),
}
