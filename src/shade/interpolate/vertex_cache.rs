//! The vertex stage: one meshlet's vertices in view space, in tables that fragments can index.

use super::{
    attributes::{ATTRIBUTES, Attribute, Visitor, for_each_attribute},
    rays::PixelRays,
    uniforms::Uniforms,
};
use crate::{geometry::Meshlet, shade::material::Surface, simd::*};

#[derive(Default)]
pub struct VertexCache {
    /// x, y, z, and w as rays need it.
    pub positions: Table,
    /// By [`Attribute::SLOT`].
    pub attributes: [Table; ATTRIBUTES],
    /// The packed triangles.
    pub triangles: Words,
    /// Their numbers in their mesh, if those are needed.
    pub numbers: Words,
}

impl VertexCache {
    #[simd]
    #[inline(never)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        surface: &Surface,
        uniforms: &Uniforms,
        rays: &PixelRays,
        meshlet: &Meshlet,
    ) {
        for (packet, positions) in meshlet.positions.iter().enumerate() {
            let position = Vec3x16::load(simd, positions).transform_points(surface.view_from_model);
            self.positions.store(packet, [position.x, position.y, position.z, rays.w(position.z)]);
        }
        for_each_attribute(
            surface,
            uniforms,
            &mut Load { simd, tables: &mut self.attributes, uniforms, meshlet },
        );
        for (packet, triangles) in meshlet.triangles.iter().enumerate() {
            self.triangles.store(packet, triangles.load(simd));
        }
        for (packet, numbers) in meshlet.sources.iter().enumerate().take_while(|_| uniforms.needs_triangles) {
            self.numbers.store(packet, numbers.load(simd));
        }
    }
}

struct Load<'a, S> {
    simd: S,
    tables: &'a mut [Table; ATTRIBUTES],
    uniforms: &'a Uniforms,
    meshlet: &'a Meshlet<'a>,
}

impl<S: Simd> Visitor for Load<'_, S> {
    #[inline(always)]
    fn visit<A: Attribute>(&mut self) {
        for packet in 0..self.meshlet.positions.len() {
            self.tables[A::SLOT]
                .store(packet, A::at_vertices(self.simd, self.uniforms, self.meshlet, packet));
        }
    }
}
