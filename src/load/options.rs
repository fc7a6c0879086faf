//! The choices that change what is loaded from a file.

use serde::Deserialize;

use super::palette::Palette;
use crate::{
    geometry::{Geometry, GridFaces, GridNormals, Smoothing, Topology, TriangleMesh},
    shade::Displacement,
    texture::ColorSpace,
};

/// Which build plate of a slicer project is shown.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum Plate {
    /// The first that holds anything.
    #[default]
    First,
    /// The one with this number, counted from 1.
    Number(u32),
    /// All of them side by side, with whatever lies on none.
    All,
}

/// How a grid becomes a surface.
#[derive(Clone, Debug, Default)]
pub struct ReliefOptions {
    pub exaggeration: Option<f32>,
    /// Metres between points, instead of what the file says.
    pub cell_size: Option<f32>,
    /// The band that holds the heights, counted from 1.
    pub band: Option<u32>,
    pub normals: GridNormals,
    pub faces: GridFaces,
    pub palette: Option<Palette>,
    pub draped: bool,
}

/// How a file's meshes are prepared.
#[derive(Clone, Debug, Default)]
pub struct MeshOptions {
    pub space: ColorSpace,
    /// In degrees, for the normals that must be made. Without it, the shape decides.
    pub crease: Option<f32>,
    pub plate: Plate,
    /// The name or the number of a set of materials.
    pub variant: Option<String>,
    /// Whether no clip is meant to play, so that their faults need no warning.
    pub stays_at_rest: bool,
    /// Whether a 3MF file is brought from its own unit to millimetres.
    pub millimetres: bool,
    pub relief: ReliefOptions,
    pub displacement: Option<Displacement>,
}

impl MeshOptions {
    pub fn fill_normals(&self, mesh: &mut TriangleMesh) {
        mesh.fill_normals_by(self.crease, |_| Smoothing::Crease);
    }

    pub fn geometry(&self, mut mesh: TriangleMesh) -> Geometry {
        if mesh.topology == Topology::Triangles {
            self.fill_normals(&mut mesh);
            if let Some(displacement) = &self.displacement {
                displacement.apply(&mut mesh);
                // The new bumps are steep for their size, and should not break into facets.
                mesh.fill_normals(self.crease.unwrap_or(0.0).max(75.0));
            }
        }
        Geometry::new(mesh)
    }
}
