//! One draw, as the stages see it.

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::{Captured, Effects, Material, Shading, mapping::Projector};
use crate::{
    geometry::{Geometry, Meshlet, Topology},
    simd::*,
};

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

    pub(super) fn color(&self) -> Vec4 {
        self.material.color.extend(self.material.alpha)
    }

    /// Whether normals are interpolated between the corners.
    pub(super) fn blends_normals(&self) -> bool {
        self.has_normals() && !matches!(self.shading, Shading::Gouraud | Shading::Flat)
    }

    /// Whether it is filled triangles that need no normals of their own.
    pub(super) fn is_smooth_solid(&self) -> bool {
        self.geometry.topology == Topology::Triangles
            && !matches!(self.shading, Shading::Flat | Shading::Wireframe)
    }

    /// Whether it needs nothing at each pixel but values that vary linearly over each triangle.
    pub(super) fn has_planes(&self) -> bool {
        let linear = match self.shading {
            Shading::Gouraud | Shading::Wireframe => false,
            Shading::Flat => !self.geometry.paired,
            _ => true,
        };
        linear && self.geometry.topology == Topology::Triangles && !self.bends_normals()
    }

    /// Whether its look depends on where the eye is, so that it needs V and a specular sum.
    pub(super) fn is_shiny(&self) -> bool {
        self.has_highlights() || self.reflects()
    }

    /// Whether its fragments, or for Gouraud shading its vertices, need normals.
    pub(super) fn has_normals(&self) -> bool {
        self.is_lit() || self.reflects()
    }
}

/// What is worked out once for a draw that shows.
#[derive(Clone, Copy, Default)]
pub struct Fitted {
    /// A positive multiple of the inverse transpose, which exists even for a flattened model.
    view_from_normal: Mat3A,
    mirrored: bool,
    /// Whether any stage reads where the fragments are.
    pub needs_positions: bool,
    pub needs_face_normals: bool,
    /// Nothing if the material needs no texture coordinates.
    pub projector: Option<Projector>,
}

impl Fitted {
    pub fn new(surface: &Surface, needs_positions: bool) -> Self {
        let matrix = surface.view_from_model.matrix3;
        let largest = matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element();
        let (x, y, z) = (matrix.x_axis / largest, matrix.y_axis / largest, matrix.z_axis / largest);
        let (cofactors, mirrored) =
            (Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)), x.dot(y.cross(z)) < 0.0);
        let projector = surface.material.needs_uvs().then(|| {
            Projector::new(surface.material.mapping, surface.geometry.bounds(), surface.geometry.has_uvs())
        });
        Self {
            view_from_normal: if mirrored { -cofactors } else { cofactors },
            mirrored,
            needs_positions,
            needs_face_normals: false,
            projector,
        }
    }

    /// The normals of one packet of vertices in view space, not of unit length.
    #[inline(always)]
    pub fn normals<S: Simd>(&self, simd: S, meshlet: &Meshlet, packet: usize) -> Vectors<S> {
        meshlet.normals(simd, packet).turned(&self.view_from_normal)
    }

    /// 1 where the fronts of triangles are seen and -1 for the backs, from the signs of their areas.
    #[inline(always)]
    pub fn side<S: Simd>(&self, area: Floats<S>) -> Floats<S> {
        floats(area.simd, 1.0).copysign(area * if self.mirrored { -1.0 } else { 1.0 })
    }
}
