//! The `sky` of a scene.

use serde::Deserialize;

use super::values::*;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Sky")]
pub enum SkyEntry {
    Panorama {
        file: String,
        intensity: Option<Amount>,
        rotation: Option<Real>,
    },
    Cube {
        right: String,
        left: String,
        top: String,
        bottom: String,
        back: String,
        front: String,
        intensity: Option<Amount>,
        rotation: Option<Real>,
    },
}
