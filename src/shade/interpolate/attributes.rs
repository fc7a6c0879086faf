//! The one list of vertex attributes, which every way of interpolating reads.
//!
//! To add one, give it a type with a free `SLOT`, and a line in [`for_each_attribute`].

use super::uniforms::Uniforms;
use crate::{
    geometry::Meshlet,
    shade::{
        fragments::Fragments,
        material::{Shading, Surface},
    },
    simd::*,
    texture::{Colors, TexCoords},
};

/// The number of slots.
pub const ATTRIBUTES: usize = 5;

/// Gives `visitor` each attribute that a draw needs.
#[inline(always)]
pub fn for_each_attribute(surface: &Surface, uniforms: &Uniforms, visitor: &mut impl Visitor) {
    if surface.interpolates_normals() {
        visitor.visit::<Normal>();
    }
    if surface.interpolates_colors() {
        visitor.visit::<VertexColor>();
    }
    if uniforms.uv_mapper.is_some() {
        visitor.visit::<TexCoord>();
        if surface.geometry.has_second_uvs {
            visitor.visit::<SecondTexCoord>();
        }
        if surface.interpolates_tangents() {
            visitor.visit::<Tangent>();
        }
    }
}

/// A closure over the type of an attribute, so that each gets a loop of its own.
pub trait Visitor {
    fn visit<A: Attribute>(&mut self);
}

/// Up to four numbers that each vertex carries.
pub trait Attribute {
    /// Its place in arrays of attributes.
    const SLOT: usize;
    const COMPONENTS: usize;

    /// Its values at one packet of a meshlet's vertices.
    fn at_vertices<S: Simd>(simd: S, uniforms: &Uniforms, meshlet: &Meshlet, packet: usize)
    -> [Floats<S>; 4];

    /// Puts its value at sixteen fragments where the later stages look for it.
    fn write<S: Simd>(
        surface: &Surface,
        value: impl Interpolant<S>,
        fragments: &mut Fragments<S>,
        uvs: &mut TexCoords<S>,
    );
}

/// An attribute at sixteen fragments. Only the form that is asked for is worked out.
pub trait Interpolant<S: Simd> {
    fn component(&self, k: usize) -> Floats<S>;

    /// The first three components at unit length, reversed where the back of the surface is seen.
    fn normal(&self) -> Vec3x16<S>;

    /// The first two components, with their derivatives across the screen.
    fn tex_coords(&self) -> TexCoords<S>;
}

pub struct Normal;

impl Attribute for Normal {
    const SLOT: usize = 0;
    const COMPONENTS: usize = 3;

    #[inline(always)]
    fn at_vertices<S: Simd>(
        simd: S,
        uniforms: &Uniforms,
        meshlet: &Meshlet,
        packet: usize,
    ) -> [Floats<S>; 4] {
        let normal = uniforms.normals(simd, meshlet, packet).normalize();
        [normal.x, normal.y, normal.z, floats(simd, 0.0)]
    }

    #[inline(always)]
    fn write<S: Simd>(
        _: &Surface,
        value: impl Interpolant<S>,
        fragments: &mut Fragments<S>,
        _: &mut TexCoords<S>,
    ) {
        fragments.point.normal = value.normal();
    }
}

pub struct VertexColor;

impl Attribute for VertexColor {
    const SLOT: usize = 1;
    const COMPONENTS: usize = 4;

    #[inline(always)]
    fn at_vertices<S: Simd>(simd: S, _: &Uniforms, meshlet: &Meshlet, packet: usize) -> [Floats<S>; 4] {
        meshlet.colors(simd, packet)
    }

    #[inline(always)]
    fn write<S: Simd>(
        surface: &Surface,
        value: impl Interpolant<S>,
        fragments: &mut Fragments<S>,
        _: &mut TexCoords<S>,
    ) {
        let mut base = Colors::splat(fragments.material.base.alpha.simd, surface.color());
        if surface.shading != Shading::Gouraud {
            base.rgb = base.rgb * Vec3x16::new(value.component(0), value.component(1), value.component(2));
        }
        if surface.blended {
            base.alpha *= value.component(3).saturate();
        }
        fragments.material.base = base;
    }
}

/// The mesh's own u and v, or the position that a [`UvMapper`](super::uv_mapping::UvMapper) maps.
pub struct TexCoord;

impl Attribute for TexCoord {
    const SLOT: usize = 2;
    const COMPONENTS: usize = 2;

    #[inline(always)]
    fn at_vertices<S: Simd>(
        simd: S,
        uniforms: &Uniforms,
        meshlet: &Meshlet,
        packet: usize,
    ) -> [Floats<S>; 4] {
        match &uniforms.uv_mapper {
            Some(uv_mapper) => uv_mapper.vertices(simd, meshlet, packet),
            None => [floats(simd, 0.0); 4],
        }
    }

    #[inline(always)]
    fn write<S: Simd>(_: &Surface, value: impl Interpolant<S>, _: &mut Fragments<S>, uvs: &mut TexCoords<S>) {
        *uvs = value.tex_coords();
    }
}

pub struct SecondTexCoord;

impl Attribute for SecondTexCoord {
    const SLOT: usize = 3;
    const COMPONENTS: usize = 2;

    #[inline(always)]
    fn at_vertices<S: Simd>(simd: S, _: &Uniforms, meshlet: &Meshlet, packet: usize) -> [Floats<S>; 4] {
        let [u, v] = meshlet.second_uvs(packet);
        [u.load(simd), v.load(simd), floats(simd, 0.0), floats(simd, 0.0)]
    }

    #[inline(always)]
    fn write<S: Simd>(
        _: &Surface,
        value: impl Interpolant<S>,
        fragments: &mut Fragments<S>,
        _: &mut TexCoords<S>,
    ) {
        fragments.point.second_uvs = value.tex_coords();
    }
}

pub struct Tangent;

impl Attribute for Tangent {
    const SLOT: usize = 4;
    const COMPONENTS: usize = 4;

    #[inline(always)]
    fn at_vertices<S: Simd>(
        simd: S,
        uniforms: &Uniforms,
        meshlet: &Meshlet,
        packet: usize,
    ) -> [Floats<S>; 4] {
        uniforms.tangents(simd, meshlet, packet)
    }

    #[inline(always)]
    fn write<S: Simd>(
        _: &Surface,
        value: impl Interpolant<S>,
        Fragments { point, .. }: &mut Fragments<S>,
        _: &mut TexCoords<S>,
    ) {
        let [x, y, z, handedness] =
            [value.component(0), value.component(1), value.component(2), value.component(3)];
        point.tangent = Vec3x16::new(x, y, z);
        point.handedness = handedness;
    }
}
