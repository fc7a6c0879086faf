//! What interpolation works out once for each draw.

use glam::Mat3A;

use super::uv_mapping::UvMapper;
use crate::{geometry::Meshlet, shade::material::Surface, simd::*};

/// The values that are the same for all of a draw's fragments.
#[derive(Clone, Copy, Default)]
pub struct Uniforms {
    /// A positive multiple of the inverse transpose, which exists even for a flattened model.
    view_from_normal: Mat3A,
    mirrored: bool,
    /// A positive multiple of the model-view matrix, without its translation.
    view_from_tangent: Mat3A,
    /// Whether any stage reads where the fragments are.
    pub needs_positions: bool,
    pub needs_face_normals: bool,
    /// Whether the triangles' numbers and barycentrics are themselves the result.
    pub needs_triangles: bool,
    /// Nothing if the material needs no texture coordinates.
    pub uv_mapper: Option<UvMapper>,
}

impl Uniforms {
    pub fn new(surface: &Surface) -> Self {
        let matrix = surface.view_from_model.matrix3;
        let largest = matrix.x_axis.abs().max(matrix.y_axis.abs()).max(matrix.z_axis.abs()).max_element();
        let (x, y, z) = (matrix.x_axis / largest, matrix.y_axis / largest, matrix.z_axis / largest);
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let mirrored = x.dot(y.cross(z)) < 0.0;
        let uv_mapper = surface.material.needs_uvs().then(|| {
            UvMapper::new(surface.material.mapping, surface.geometry.bounds(), surface.geometry.has_uvs())
        });
        Self {
            view_from_normal: if mirrored { -cofactors } else { cofactors },
            mirrored,
            view_from_tangent: Mat3A::from_cols(x, y, z),
            needs_positions: false,
            needs_face_normals: false,
            needs_triangles: false,
            uv_mapper,
        }
    }

    /// The normals of one packet of vertices in view space, not of unit length.
    #[inline(always)]
    pub fn normals<S: Simd>(&self, simd: S, meshlet: &Meshlet, packet: usize) -> Vec3x16<S> {
        meshlet.normals(simd, packet).transform_vectors(&self.view_from_normal)
    }

    /// The unit tangents of one packet of vertices in view space, and their handedness.
    #[inline(always)]
    pub fn tangents<S: Simd>(&self, simd: S, meshlet: &Meshlet, packet: usize) -> [Floats<S>; 4] {
        let (tangent, handedness) = meshlet.tangents(simd, packet);
        let Vec3x16 { x, y, z } = tangent.transform_vectors(&self.view_from_tangent).normalize();
        [x, y, z, self.side(handedness)]
    }

    /// 1 where the fronts of triangles are seen and -1 for the backs, from the signs of their areas.
    #[inline(always)]
    pub fn side<S: Simd>(&self, area: Floats<S>) -> Floats<S> {
        floats(area.simd, 1.0).copysign(area * if self.mirrored { -1.0 } else { 1.0 })
    }
}
