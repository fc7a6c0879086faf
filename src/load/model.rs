//! What a model file holds, whatever its format.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3};
use serde::Deserialize;

use super::MeshOptions;
use crate::{
    geometry::{Geometry, Topology, TriangleMesh},
    limits,
    shade::Material,
};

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
    /// -X.
    NegX,
    /// -Y.
    NegY,
    /// -Z.
    NegZ,
}

impl Axis {
    /// The unit vector along it.
    pub fn vector(self) -> glam::Vec3 {
        glam::Vec3::AXES[self as usize % 3] * if (self as usize) < 3 { 1.0 } else { -1.0 }
    }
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

impl Model {
    /// A model of parts that are placed in double precision, and so may be far from the origin.
    pub(super) fn of_placed(placed: Vec<(Part, DAffine3)>) -> Self {
        let corners = placed.iter().flat_map(|(part, place)| {
            part.geometry.bounds().corners().map(|corner| place.transform_point3(corner.into()))
        });
        let origin = origin_for(corners);
        let rebased = |(part, place): (Part, DAffine3)| Part {
            model_from_part: (DAffine3::from_translation(-origin) * place).as_affine3a(),
            ..part
        };
        Self { parts: placed.into_iter().map(rebased).collect(), origin, ..Self::default() }
    }
}

impl Part {
    /// A part whose mesh is moved near the origin, and the placement that moves it back.
    pub(super) fn recentered(
        mut mesh: TriangleMesh,
        material: Option<Material>,
        options: &MeshOptions,
    ) -> (Self, DAffine3) {
        let origin = origin_for(mesh.positions.iter().map(|position| position.as_dvec3()));
        mesh.positions.iter_mut().for_each(|position| *position = (position.as_dvec3() - origin).as_vec3());
        (Self::new("", options.geometry(mesh), material), DAffine3::from_translation(origin))
    }

    /// Whether it has a point, a line, or a triangle with an area, in a finite place.
    pub(super) fn is_visible(&self) -> bool {
        let place = |corner: glam::Vec3| self.model_from_part.as_daffine3().transform_vector3(corner.into());
        let has_area = |corners: [glam::Vec3; 3]| {
            place(corners[1] - corners[0]).cross(place(corners[2] - corners[0])) != DVec3::ZERO
        };
        let geometry = &self.geometry;
        geometry.bounds().transformed(&self.model_from_part).is_finite()
            && self.model_from_part.matrix3 != glam::Mat3A::ZERO
            && (geometry.topology != Topology::Triangles
                || geometry.triangles().any(|(_, corners)| has_area(corners)))
    }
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

pub fn check_triangles(count: usize) -> Result<(), String> {
    if count <= limits::TRIANGLES {
        Ok(())
    } else {
        Err(format!("the model has more than the limit of {} triangles or points", limits::TRIANGLES))
    }
}

pub fn check_entities(count: usize) -> Result<(), String> {
    if count as u64 <= limits::ENTITIES {
        Ok(())
    } else {
        Err(format!("the model expands to more than the limit of {} parts", limits::ENTITIES))
    }
}
