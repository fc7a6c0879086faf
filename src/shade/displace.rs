//! Displacement maps, which really move a surface. This happens once, when the mesh is loaded.

use glam::{Vec2, Vec3, Vec4};

use super::{interpolate::UvMapper, material::Mapping};
use crate::{
    geometry::{Bounds, TriangleMesh},
    simd::*,
    texture::{Colors, Map, Sampler, TexCoords},
};

/// By default a mesh is subdivided until just under this many triangles.
const USUAL_TRIANGLES: usize = 140_000;
/// It is never subdivided past this many.
const MOST_TRIANGLES: usize = 20_000_000;

#[derive(Clone, Debug)]
pub struct Displacement {
    /// Heights in the red channel.
    pub map: Map,
    pub mapping: Mapping,
    /// How far 1 moves the surface along its normal, in the mesh's units.
    pub height: f32,
    /// How many times each triangle is cut into four.
    pub subdivisions: Option<u32>,
}

impl Displacement {
    /// How many triangles this many are cut into.
    pub fn triangles_from(&self, triangles: usize) -> usize {
        let most = if self.subdivisions.is_some() { MOST_TRIANGLES } else { USUAL_TRIANGLES };
        let next = |&count: &usize| (1..=most / 4).contains(&count).then_some(4 * count);
        let counts = std::iter::successors(Some(triangles), next);
        counts
            .take(self.subdivisions.map_or(usize::MAX, |times| times as usize + 1))
            .last()
            .unwrap_or(triangles)
    }

    /// Takes a mesh with normals, and leaves it with none.
    pub fn apply(&self, mesh: &mut TriangleMesh) {
        let wanted = self.triangles_from(mesh.triangles.len());
        while mesh.triangles.len() < wanted {
            mesh.subdivide();
        }
        let heights = dispatch!(SimdLevel::default().level, simd => self.heights(simd, mesh));
        mesh.raise(&heights);
    }

    #[simd]
    fn heights<S: Simd>(&self, simd: S, mesh: &TriangleMesh) -> Vec<f32> {
        let uv_mapper =
            UvMapper::new(self.mapping, Bounds::around(mesh.positions.iter().copied()), !mesh.uvs.is_empty());
        let mut sampler = Sampler::new(simd);
        let mut heights = Vec::with_capacity(mesh.positions.len() + LANES);
        for first in (0..mesh.positions.len()).step_by(LANES) {
            let vertices: [_; LANES] =
                std::array::from_fn(|lane| mesh.vertex((first + lane).min(mesh.positions.len() - 1) as u32));
            let position = gather(simd, vertices.map(|vertex| vertex.position));
            let normal = gather(simd, vertices.map(|vertex| vertex.normal));
            let uv = gather(simd, vertices.map(|vertex| vertex.uv.unwrap_or(Vec2::ZERO).extend(0.0)));
            let [u, v] = uv_mapper.at_vertices(position, normal, [uv.x, uv.y]);
            let mut texels = [Colors::splat(simd, Vec4::ZERO)];
            sampler.sample::<false>(simd, &self.map, &[TexCoords::sharp(u, v)], 1.0, &mut texels);
            heights.extend((texels[0].rgb.x * self.height).to_array());
        }
        heights
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, vectors: [Vec3; LANES]) -> Vec3x16<S> {
    Vec3x16::load(simd, &[0, 1, 2].map(|axis| FloatLanes(vectors.map(|vector| vector[axis]))))
}
