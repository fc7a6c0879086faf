//! Moves the vertices of a packed mesh. Its meshlets stay, and need only new boxes and normal cones.

use glam::Vec3;
use hashbrown::HashMap;
use rayon::prelude::*;

use super::{
    bounds::Bounds,
    cluster::Cluster,
    mesh::Topology,
    meshlet::pack_normal,
    packed::{Geometry, new_id, vertices_of},
    weld::position_key,
};
use crate::{Error, simd::*};

impl Geometry {
    /// The vertices, numbered as in the mesh that it was made from. Those that no triangle uses are 0.
    pub fn positions(&self) -> Vec<Vec3> {
        let mut positions = vec![Vec3::ZERO; self.vertex_count];
        for (index, position, _) in self.packed_vertices() {
            positions[origin(index, self.vertex_count, &self.split_from)] = position;
        }
        positions
    }

    /// Moves the vertices. Without `normals`, those of triangles are made anew, and sharp edges stay sharp.
    pub fn set_vertices(&mut self, positions: &[Vec3], normals: Option<&[Vec3]>) -> crate::Result<()> {
        self.check("positions", positions)?;
        normals.map_or(Ok(()), |normals| self.check("normals", normals))?;
        if self.inside.is_some() {
            return Err(Error::new("an exact shape, such as a disk, has no vertices to move"));
        }
        // The groups must be found while the vertices are as they were made.
        self.smoothing_groups();
        let made = (normals.is_none() && self.topology == Topology::Triangles)
            .then(|| self.smooth_normals(positions));
        let Self { clusters, vertex_count, split_from, .. } = self;
        let given = |values: &[Vec3], index: i32| values[origin(index as usize, *vertex_count, split_from)];
        clusters.par_iter_mut().for_each(|cluster| {
            for (packet, indices) in cluster.vertex_sources.iter().enumerate() {
                let points = indices.0.map(|index| given(positions, index));
                cluster.positions[packet] =
                    std::array::from_fn(|axis| FloatLanes(points.map(|point| point[axis])));
                let normals = match (normals, &made) {
                    (Some(normals), _) => indices.0.map(|index| given(normals, index)),
                    (None, Some(made)) => indices.0.map(|index| made[index as usize]),
                    (None, None) => continue,
                };
                cluster.normals[packet] = IntLanes(normals.map(pack_normal));
            }
            cluster.fit_bounds();
        });
        self.note_change();
        self.has_normals |= normals.is_some();
        // They no longer lie in the surface, and derivatives take their place.
        self.has_tangents = false;
        Ok(())
    }

    /// Brings what follows from the vertices up to date, once the clusters are.
    pub(super) fn note_change(&mut self) {
        self.bounds =
            self.clusters.iter().fold(Bounds::EMPTY, |bounds, cluster| bounds.union(cluster.bounds));
        self.radius.take();
        self.bulk.take();
        self.id = new_id();
    }

    /// How the normals that [`Geometry::set_vertices`] makes would change, if each vertex moved by its offset.
    pub(crate) fn normal_offsets(&self, offsets: &[Vec3]) -> Vec<Vec3> {
        let rest = self.positions();
        let moved: Vec<Vec3> = rest.iter().zip(offsets).map(|(position, offset)| position + offset).collect();
        let pairs = self.smooth_normals(&moved).into_iter().zip(self.smooth_normals(&rest));
        pairs.map(|(after, before)| after.normalize_or_zero() - before.normalize_or_zero()).collect()
    }

    /// For each vertex that packing added, the one that it was split from.
    pub(crate) fn split_vertices(&self) -> &[u32] {
        &self.split_from
    }

    fn check(&self, name: &str, values: &[Vec3]) -> crate::Result<()> {
        if values.len() != self.vertex_count {
            return Err(Error::new(format_args!(
                "there are {} `{name}` for {} vertices",
                values.len(),
                self.vertex_count
            )));
        }
        let faulty = values.iter().position(|value| !value.is_finite());
        faulty.map_or(Ok(()), |index| Err(Error::new(format_args!("`{name}[{index}]` is not finite"))))
    }

    /// Each vertex of each meshlet: its index, its position and its packed normal.
    fn packed_vertices(&self) -> impl Iterator<Item = (usize, Vec3, i32)> {
        let packets = self
            .clusters
            .iter()
            .flat_map(|cluster| cluster.vertex_sources.iter().zip(&cluster.positions).zip(&cluster.normals));
        packets.flat_map(|((indices, positions), normals)| {
            vertices_of(positions)
                .enumerate()
                .map(|(lane, position)| (indices.0[lane] as usize, position, normals.0[lane]))
        })
    }

    fn smoothing_groups(&self) -> &[u32] {
        self.smoothing_groups.get_or_init(|| {
            let mut groups = vec![0; self.vertex_count + self.split_from.len()];
            let mut firsts = HashMap::new();
            for (index, position, normal) in self.packed_vertices() {
                groups[index] = *firsts.entry((position_key(position), normal)).or_insert(index as u32);
            }
            groups
        })
    }

    /// For each vertex, the sum of the normals of the triangles around its group, weighted by their areas.
    fn smooth_normals(&self, positions: &[Vec3]) -> Vec<Vec3> {
        let groups = self.smoothing_groups();
        let mut sums = vec![Vec3::ZERO; groups.len()];
        for corners in self.clusters.iter().flat_map(Cluster::source_triangles) {
            let [a, b, c] =
                corners.map(|index| positions[origin(index, self.vertex_count, &self.split_from)]);
            let normal = (b - a).cross(c - a);
            corners.into_iter().for_each(|index| sums[groups[index] as usize] += normal);
        }
        groups.iter().map(|&group| sums[group as usize]).collect()
    }
}

/// The caller's number for a vertex, which may have been split from one of the first `count`.
fn origin(index: usize, count: usize, split_from: &[u32]) -> usize {
    index.checked_sub(count).map_or(index, |split| split_from[split] as usize)
}
