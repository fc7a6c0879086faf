//! The `mesh` of an entity.

use std::sync::Arc;

use serde::Deserialize;

use super::build::Assets;
use crate::{
    Result,
    geometry::TriangleMesh,
    load::{MeshOptions, Model, Part},
};

/// Segments around a round solid.
const SEGMENTS: u32 = 48;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename = "Mesh")]
pub enum MeshEntry {
    File(String),
    Plane,
    Cube,
    Sphere,
    Cylinder,
    Cone,
    Torus,
}

impl MeshEntry {
    /// Loads or makes the mesh. Entries that are written alike share one.
    pub fn load(&self, assets: &mut Assets, options: &MeshOptions) -> Result<Arc<Model>> {
        let key = format!("{self:?} {options:?}");
        if let Some(model) = assets.models.get(&key) {
            return Ok(model.clone());
        }
        let solid =
            |mesh| Model { parts: vec![Part::new("", options.geometry(mesh), None)], ..Model::default() };
        let model = match self {
            Self::File(name) => assets.model(name, options)?,
            Self::Plane => solid(TriangleMesh::plane()),
            Self::Cube => solid(TriangleMesh::cube()),
            Self::Sphere => solid(TriangleMesh::sphere(SEGMENTS)),
            Self::Cylinder => solid(TriangleMesh::cylinder(SEGMENTS)),
            Self::Cone => solid(TriangleMesh::cone(SEGMENTS)),
            Self::Torus => solid(TriangleMesh::torus(SEGMENTS, 0.25)),
        };
        Ok(assets.models.entry(key).or_insert(Arc::new(model)).clone())
    }

    /// Whether backs are drawn unless the material says otherwise. Files often have open or
    /// flipped faces.
    pub fn is_double_sided(&self) -> bool {
        matches!(self, Self::File(_))
    }
}
