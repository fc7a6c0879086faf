//! Rows, rings and scatters: many placements of an entity in one entry.

use serde::Deserialize;

use super::values::*;
use crate::load::Axis;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, rename = "Copies")]
pub enum CopiesEntry {
    Row {
        count: u32,
        step: Triple,
    },
    Ring {
        count: u32,
        radius: Option<Real>,
        axis: Option<Axis>,
    },
    Scatter {
        count: u32,
        within: Triple,
        seed: Option<u64>,
        scale: Option<(Positive, Positive)>,
        tumble: Option<bool>,
    },
}
