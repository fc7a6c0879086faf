//! Tangents by MikkTSpace (Mikkelsen, 2008), which is what normal maps are baked against.

use glam::Vec4;
use hashbrown::HashMap;

use super::mesh::{Topology, TriangleMesh};

impl TriangleMesh {
    /// Makes tangents, splitting the vertices whose triangles disagree. It needs normals and
    /// texture coordinates, and does nothing without them. Returns, for each vertex that it adds, the one
    /// that it was split from.
    pub fn fill_tangents(&mut self) -> Vec<u32> {
        let mut split_from = Vec::new();
        if self.topology != Topology::Triangles || self.uvs.is_empty() || self.normals.is_empty() {
            return split_from;
        }
        let mut corners =
            Corners { mesh: self, tangents: vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 3 * self.triangles.len()] };
        let is_finite = self.positions.iter().chain(&self.normals).all(|vector| vector.is_finite())
            && self.uvs.iter().all(|uv| uv.is_finite());
        if !is_finite || bevy_mikktspace::generate_tangents(&mut corners).is_err() {
            return split_from;
        }
        let tangents = corners.tangents;
        self.tangents = vec![Vec4::ZERO; self.positions.len()];
        let mut copies = HashMap::new();
        for (corner, tangent) in tangents.into_iter().enumerate() {
            let mut index = self.triangles.as_flattened()[corner];
            if ![Vec4::ZERO, tangent].contains(&self.tangents[index as usize]) {
                index = *copies.entry((index, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                    split_from.push(index);
                    self.copy_vertex(index)
                });
            }
            self.tangents[index as usize] = tangent;
            self.triangles.as_flattened_mut()[corner] = index;
        }
        split_from
    }
}

/// A mesh, and a tangent for each corner of its triangles.
struct Corners<'a> {
    mesh: &'a TriangleMesh,
    tangents: Vec<Vec4>,
}

/// Functions that give the same bits on every platform.
struct Portable;

impl bevy_mikktspace::Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl bevy_mikktspace::Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.triangles[face][corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.mesh.triangles[face][corner] as usize].normalize_or_zero().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.mesh.uvs[self.mesh.triangles[face][corner] as usize].into()
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[3 * face + corner] = space.tangent_encoded().into();
        }
    }
}
