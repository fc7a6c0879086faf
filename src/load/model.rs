//! What a model file holds, whatever its format.

use std::sync::Arc;

use glam::{Affine3A, DVec3};
use serde::Deserialize;

use crate::{geometry::Geometry, shade::Material};

/// A coordinate axis.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum Axis {
    /// +X.
    X,
    /// +Y.
    #[default]
    Y,
    /// +Z.
    Z,
}

/// What sort of thing a file holds, which decides how it is shown on its own.
#[derive(Default)]
pub enum Kind {
    #[default]
    Solid,
    Tri,
    Relief(super::Relief),
}

#[derive(Default)]
pub struct Model {
    pub kind: Kind,
    pub parts: Vec<Part>,
    /// The axis that points up in this format.
    pub up: Axis,
    /// What was taken off every position, so that a model far from the origin fits `f32`.
    pub origin: DVec3,
}

/// One mesh with one material, in one place.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub geometry: Arc<Geometry>,
    /// Nothing if the file gives none.
    pub material: Option<Material>,
    pub model_from_part: Affine3A,
}

impl Part {
    pub fn new(name: impl Into<String>, geometry: Geometry, material: Option<Material>) -> Self {
        Self {
            name: name.into(),
            geometry: Arc::new(geometry),
            material,
            model_from_part: Affine3A::IDENTITY,
        }
    }
}

/// The [`Model::origin`] for these positions: zero, unless they lie far from it for their spread.
pub fn origin_for(positions: impl IntoIterator<Item = DVec3>) -> DVec3 {
    let finite = positions.into_iter().filter(|at| at.is_finite());
    let (min, max) = finite.fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let middle = min / 2.0 + max / 2.0;
    if middle.length() > 16.0 * min.distance(max) { middle } else { DVec3::ZERO }
}
