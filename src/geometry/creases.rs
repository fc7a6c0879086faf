//! The feature edges of a mesh: where its faces meet at an angle, and where they end.

use glam::Vec3;

use super::{Geometry, Topology, TriangleMesh, Vertex, Welder};

impl Geometry {
    /// A line along each boundary, and each edge whose faces differ by more than `degrees`.
    pub(crate) fn creases(&self, degrees: f32) -> TriangleMesh {
        let mut welder = Welder::with_capacity(self.triangle_count() / 2);
        // Each triangle's edges, by their ends in rising order, with its normal as that order sees it.
        let mut edges: Vec<([u32; 2], Vec3)> = Vec::with_capacity(3 * self.triangle_count());
        for (_, corners @ [a, b, c]) in self.triangles() {
            let Some(normal) = (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize() else { continue };
            let indices = corners.map(|corner| welder.index(Vertex::at(corner)));
            edges.extend((0..3).map(|k| match [indices[k], indices[(k + 1) % 3]] {
                [from, to] if from < to => ([from, to], normal.as_vec3()),
                [from, to] => ([to, from], -normal.as_vec3()),
            }));
        }
        edges.sort_unstable_by_key(|edge| edge.0);

        // Seen so, the two faces of a flat edge have opposite normals, however they are wound.
        let limit = -libm::cosf(degrees.to_radians());
        let is_smooth = |faces: &[([u32; 2], Vec3)]| {
            faces.len().is_multiple_of(2)
                && faces.iter().all(|(_, own)| faces.iter().take(8).any(|(_, other)| own.dot(*other) < limit))
        };
        let sharp = edges.chunk_by(|a, b| a.0 == b.0).filter(|faces| !is_smooth(faces));
        let triangles = sharp.map(|faces| faces[0].0).map(|[from, to]| [from, to, to]).collect();
        TriangleMesh { triangles, topology: Topology::Lines, ..welder.finish() }
    }
}
