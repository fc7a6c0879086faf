//! One draw, as the stages see it.

use glam::{Affine3A, Mat3A, Vec3};

use super::{Captured, Effects, Material, Shading, mapping::Projector};
use crate::geometry::{Geometry, Topology};

#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub material: &'a Material,
    /// The material's own shading, unless the viewer or the mesh overrules it.
    pub shading: Shading,
    pub geometry: &'a Geometry,
    pub view_from_model: &'a Affine3A,
    /// Whether alpha matters.
    pub blended: bool,
    /// Whether the backs of triangles can be seen.
    pub two_sided: bool,
    /// Whether it lies on the finished picture, where exposure does not apply.
    pub overlay: bool,
    pub captured: Captured,
    /// Its place among the pass's draws.
    pub index: usize,
}

impl Surface<'_> {
    /// The shading of a draw, given the one that the viewer asks for everywhere, if any.
    pub fn shading_for(geometry: &Geometry, material: &Material, everywhere: Option<Shading>) -> Shading {
        let wanted =
            everywhere.filter(|_| !geometry.is_drawing && !material.is_dressing).unwrap_or(material.shading);
        match geometry.topology {
            _ if geometry.inside.is_some() && wanted == Shading::Wireframe => Shading::Unlit,
            // Gouraud shading has no normal at each pixel to bend or reflect in.
            Topology::Triangles
                if wanted == Shading::Gouraud
                    && material
                        .effects
                        .as_ref()
                        .is_some_and(|effects| effects.bends_normals() || effects.reflects()) =>
            {
                Shading::Phong
            }
            Topology::Triangles => wanted,
            _ if !geometry.has_normals || matches!(wanted, Shading::Unlit | Shading::Wireframe) => {
                Shading::Unlit
            }
            _ => Shading::Phong,
        }
    }

    pub(super) fn is_lit(&self) -> bool {
        !matches!(self.shading, Shading::Unlit | Shading::Wireframe)
    }

    pub(super) fn has_highlights(&self) -> bool {
        self.material.specular != Vec3::ZERO || self.shading == Shading::Pbr
    }

    pub(super) fn bends_normals(&self) -> bool {
        self.has_normals() && self.material.effects.as_deref().is_some_and(Effects::bends_normals)
    }

    pub(super) fn reflects(&self) -> bool {
        self.material.effects.as_deref().is_some_and(Effects::reflects)
    }

    /// Whether its fragments, or for Gouraud shading its vertices, need normals.
    pub(super) fn has_normals(&self) -> bool {
        self.is_lit() || self.reflects()
    }
}

/// What is worked out once for a draw that shows.
#[derive(Clone, Copy)]
pub struct Fitted {
    /// A positive multiple of the inverse transpose, which exists even for a flattened model.
    pub view_from_normal: Mat3A,
    pub mirrored: bool,
    /// Nothing if the material needs no texture coordinates.
    pub projector: Option<Projector>,
}

impl Fitted {
    pub fn new(surface: &Surface) -> Self {
        let matrix = surface.view_from_model.matrix3;
        let largest = matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element();
        let (x, y, z) = (matrix.x_axis / largest, matrix.y_axis / largest, matrix.z_axis / largest);
        let (cofactors, mirrored) =
            (Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)), x.dot(y.cross(z)) < 0.0);
        let projector = surface.material.needs_uvs().then(|| {
            Projector::new(surface.material.mapping, surface.geometry.bounds(), surface.geometry.has_uvs())
        });
        Self { view_from_normal: if mirrored { -cofactors } else { cofactors }, mirrored, projector }
    }
}
