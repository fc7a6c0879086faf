//! What the stages hand to each other.

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::{Material, Shading, mapping::Projector};
use crate::{
    geometry::{Geometry, Topology},
    simd::*,
    texture::Colors,
};

/// One draw, as the stages see it.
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
}

impl Surface<'_> {
    /// The shading of a draw, given the one that the viewer asks for everywhere, if any.
    pub fn shading_for(geometry: &Geometry, material: &Material, everywhere: Option<Shading>) -> Shading {
        let wanted = everywhere.filter(|_| !geometry.is_drawing).unwrap_or(material.shading);
        match geometry.topology {
            _ if geometry.inside.is_some() && wanted == Shading::Wireframe => Shading::Unlit,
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
        self.material.specular != Vec3::ZERO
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
        let projector =
            surface.material.needs_uvs().then(|| Projector::new(surface.material.mapping, surface.geometry));
        Self { view_from_normal: if mirrored { -cofactors } else { cofactors }, mirrored, projector }
    }
}

/// Sixteen points of a surface.
#[derive(Clone, Copy)]
pub struct Fragments<S: Simd> {
    pub position: Vectors<S>,
    pub normal: Vectors<S>,
    pub to_eye: Vectors<S>,
    /// The material's colour times vertex colours and texture.
    pub base: Colors<S>,
    /// The share of the current light that arrives.
    pub arriving: Vectors<S>,
    /// The light so far that the base colour reflects.
    pub diffuse: Vectors<S>,
    /// The light so far that the specular colour reflects.
    pub specular: Vectors<S>,
    pub weights: Weights<S>,
}

/// Where sixteen fragments lie in their triangles.
#[derive(Clone, Copy)]
pub struct Weights<S: Simd> {
    /// The packed triangles.
    pub triangles: Ints<S>,
    /// The perspective-correct weights of the second and third corners.
    pub second: Floats<S>,
    pub third: Floats<S>,
    /// 1 where the front of the triangle is seen, -1 for the back.
    pub side: Floats<S>,
}

impl<S: Simd> Fragments<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (vector, zero) = (Vectors::splat(simd, Vec3::ZERO), floats(simd, 0.0));
        Self {
            position: vector,
            normal: vector,
            to_eye: vector,
            base: Colors::splat(simd, Vec4::ZERO),
            arriving: vector,
            diffuse: vector,
            specular: vector,
            weights: Weights { triangles: ints(simd, 0), second: zero, third: zero, side: zero },
        }
    }
}

/// Four values across sixteen triangles: at the first corner, and from there to the other two.
#[derive(Clone, Copy)]
pub struct Varying<S: Simd> {
    pub first: [Floats<S>; 4],
    pub to_second: [Floats<S>; 4],
    pub to_third: [Floats<S>; 4],
}

impl<S: Simd> Varying<S> {
    #[inline(always)]
    pub fn lookup(simd: S, table: &Table, [a, b, c]: [Rows<S>; 3]) -> Self {
        let (first, mut to_second, mut to_third) =
            (table.lookup(simd, a), table.lookup(simd, b), table.lookup(simd, c));
        for k in 0..4 {
            to_second[k] -= first[k];
            to_third[k] -= first[k];
        }
        Self { first, to_second, to_third }
    }

    /// How much value `k` changes when the weights change by this much.
    #[inline(always)]
    pub fn change(&self, k: usize, second: Floats<S>, third: Floats<S>) -> Floats<S> {
        self.to_second[k] * second + self.to_third[k] * third
    }

    #[inline(always)]
    pub fn at(&self, k: usize, weights: &Weights<S>) -> Floats<S> {
        self.first[k] + self.change(k, weights.second, weights.third)
    }

    /// The first three values.
    #[inline(always)]
    pub fn vector_at(&self, weights: &Weights<S>) -> Vectors<S> {
        Vectors::new(self.at(0, weights), self.at(1, weights), self.at(2, weights))
    }
}

/// The first three columns of a table.
#[inline(always)]
pub fn xyz<S: Simd>([x, y, z, _]: [Floats<S>; 4]) -> Vectors<S> {
    Vectors::new(x, y, z)
}
