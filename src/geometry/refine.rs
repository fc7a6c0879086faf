//! Subdividing a mesh and moving its surface, without opening cracks.

use glam::Vec3;
use hashbrown::HashMap;

use super::{TriangleMesh, weld::position_key};

impl TriangleMesh {
    /// Cuts each triangle into four at the middles of its edges. A middle does not depend on which
    /// end comes first, so the two sides of a seam get the very same position.
    pub(crate) fn subdivide(&mut self) {
        let mut middles = HashMap::with_capacity(self.triangles.len() * 3 / 2);
        self.inner_edges.clear();
        self.tangents.clear();
        for [a, b, c] in std::mem::take(&mut self.triangles) {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
                *middles.entry((from.min(to), from.max(to))).or_insert_with(|| {
                    let ends = self.second_uvs.get(from as usize).zip(self.second_uvs.get(to as usize));
                    self.second_uvs.extend(ends.map(|(from, to)| from.midpoint(*to)));
                    self.push_vertex(self.vertex(from).midpoint(self.vertex(to)))
                })
            });
            self.triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
        }
    }

    /// Moves each vertex along its normal by its height, and drops the normals. Vertices at one
    /// position move together, by their average.
    pub(crate) fn raise(&mut self, heights: &[f32]) {
        let mut moves = HashMap::<_, (Vec3, f32)>::with_capacity(self.positions.len());
        for ((&position, normal), height) in
            self.positions.iter().zip(std::mem::take(&mut self.normals)).zip(heights)
        {
            let (sum, count) = moves.entry(position_key(position)).or_default();
            *sum += normal.normalize_or_zero() * *height;
            *count += 1.0;
        }
        for position in &mut self.positions {
            *position += moves.get(&position_key(*position)).map_or(Vec3::ZERO, |(sum, count)| sum / count);
        }
    }
}
