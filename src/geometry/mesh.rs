//! Indexed meshes, as loaders and generators make them.

use glam::{Vec2, Vec3, Vec4};
use hashbrown::HashMap;

use crate::Error;

/// What each index triple of a mesh stands for.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Topology {
    /// A triangle, counter-clockwise from the front.
    #[default]
    Triangles,
    /// A segment, written `[a, b, b]`.
    Lines,
    /// A point, written `[a, a, a]`.
    Points,
}

/// Everything that one corner carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// Zero if it has yet to be worked out.
    pub normal: Vec3,
    /// Texture coordinates, with v = 0 at the bottom.
    pub uv: Option<Vec2>,
    /// Colour and alpha in 0..1, in the scene's colour space.
    pub color: Option<Vec4>,
}

impl Vertex {
    /// The vertex halfway to `other`, which does not depend on which of the two comes first.
    pub(crate) fn midpoint(self, other: Self) -> Self {
        Self {
            position: self.position.midpoint(other.position),
            normal: self.normal.midpoint(other.normal),
            uv: self.uv.zip(other.uv).map(|(from, to)| from.midpoint(to)),
            color: self.color.zip(other.color).map(|(from, to)| from.midpoint(to)),
        }
    }

    /// A vertex with nothing but a position.
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::ZERO, uv: None, color: None }
    }
}

/// Vertices and the triangles that join them. Each attribute is empty or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct TriangleMesh {
    /// Vertex positions.
    pub positions: Vec<Vec3>,
    /// Vertex normals. Missing and zero ones are made from the surrounding triangles.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with v = 0 at the bottom.
    pub uvs: Vec<Vec2>,
    /// Vertex colours and alpha in 0..1, in the scene's colour space.
    pub colors: Vec<Vec4>,
    /// The direction of u, and in w the sign of the bitangent, as in glTF. Without them, a normal map is
    /// oriented by each triangle on its own.
    pub tangents: Vec<Vec4>,
    /// A second set of texture coordinates.
    pub second_uvs: Vec<Vec2>,
    /// Indices into the vertices.
    pub triangles: Vec<[u32; 3]>,
    /// Empty, or one entry a triangle: bit k is set if the edge from corner k to the next lies
    /// inside a polygon, so that a wireframe leaves it out.
    pub inner_edges: Vec<u8>,
    /// Whether the triples are triangles, lines or points.
    pub topology: Topology,
}

impl TriangleMesh {
    /// Adds a vertex and returns its index. Vertices without an attribute that others have get
    /// (0, 0) or white.
    pub fn push_vertex(&mut self, vertex: Vertex) -> u32 {
        let index = self.positions.len();
        self.positions.push(vertex.position);
        push_optional(&mut self.normals, index, Some(vertex.normal).filter(|n| *n != Vec3::ZERO), Vec3::ZERO);
        push_optional(&mut self.uvs, index, vertex.uv, Vec2::ZERO);
        push_optional(&mut self.colors, index, vertex.color, Vec4::ONE);
        index as u32
    }

    /// Adds a copy of a vertex with all its attributes, and returns its index.
    pub(super) fn copy_vertex(&mut self, index: u32) -> u32 {
        self.tangents.extend(self.tangents.get(index as usize).copied());
        self.second_uvs.extend(self.second_uvs.get(index as usize).copied());
        self.push_vertex(self.vertex(index))
    }

    /// Checks that each triangle names vertices that exist, and that each attribute has its length.
    pub fn validate(&self) -> crate::Result<()> {
        let vertices = self.positions.len();
        let triangles = self.triangles.len();
        let lengths = [
            ("normals", self.normals.len(), vertices),
            ("uvs", self.uvs.len(), vertices),
            ("colors", self.colors.len(), vertices),
            ("tangents", self.tangents.len(), vertices),
            ("second_uvs", self.second_uvs.len(), vertices),
            ("inner_edges", self.inner_edges.len(), triangles),
        ];
        if let Some((name, length, wanted)) =
            lengths.into_iter().find(|&(_, length, wanted)| length != 0 && length != wanted)
        {
            return Err(Error::new(format_args!(
                "the mesh has {length} `{name}`, and needs {wanted} or none"
            )));
        }
        let indices = self.triangles.as_flattened();
        match indices.iter().position(|&index| index as usize >= vertices) {
            Some(k) => Err(Error::new(format_args!(
                "triangle {} names vertex {}, but the mesh has {vertices}",
                k / 3,
                indices[k]
            ))),
            None => Ok(()),
        }
    }

    /// The vertex with this index.
    #[inline]
    pub fn vertex(&self, index: u32) -> Vertex {
        let index = index as usize;
        Vertex {
            position: self.positions[index],
            normal: self.normals.get(index).copied().unwrap_or_default(),
            uv: self.uvs.get(index).copied(),
            color: self.colors.get(index).copied(),
        }
    }

    /// Adds a flat polygon, which may be concave, as triangles of the same winding.
    pub fn push_polygon(&mut self, corners: &[u32]) {
        let count = corners.len();
        let push = |mesh: &mut Self, triple: [usize; 3]| {
            let inner = (0..3).filter(|&k| (triple[k] + 1) % count != triple[(k + 1) % 3]);
            let inner = Some(inner.fold(0, |bits, k| bits | 1 << k)).filter(|&bits| bits != 0);
            push_optional(&mut mesh.inner_edges, mesh.triangles.len(), inner, 0);
            mesh.triangles.push(triple.map(|corner| corners[corner]));
        };
        if count == 3 {
            return push(self, [0, 1, 2]);
        }
        let point = |corner: usize| self.positions[corners[corner % count] as usize];
        let normal = super::newell::newell((0..count).map(point));
        let turns_left = |k| (point(k + 1) - point(k)).cross(point(k + 2) - point(k + 1)).dot(normal) >= 0.0;
        if (0..count).all(turns_left) || !normal.is_finite() {
            return (2..count).for_each(|k| push(self, [0, k - 1, k]));
        }
        // Ear clipping, in the polygon's plane as seen from its front.
        let (across, up) = normal.normalize().any_orthonormal_pair();
        let flat = (0..count).map(|k| point(k) - point(0)).map(|p| [p.dot(across), p.dot(up)].map(f64::from));
        let mut triples: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(flat, &[], &mut triples);
        for triple in triples.as_chunks::<3>().0 {
            // Corners in the polygon's own order have the polygon's winding.
            let mut triple = triple.map(|corner| corner as usize);
            triple.sort_unstable();
            push(self, triple);
        }
    }

    /// Adds a point, a segment or a polygon, by its number of corners.
    pub(crate) fn push_element(&mut self, corners: &[u32]) {
        match *corners {
            [] => {}
            [point] => self.triangles.push([point; 3]),
            [from, to] => self.triangles.push([from, to, to]),
            _ => self.push_polygon(corners),
        }
    }

    /// A mesh of some of the triangles, with only the vertices that they use.
    pub(crate) fn subset(&self, triangles: impl Iterator<Item = usize>) -> Self {
        let mut part = Self { topology: self.topology, ..Self::default() };
        let mut renumbered = HashMap::new();
        for triangle in triangles {
            let renumber =
                |index| *renumbered.entry(index).or_insert_with(|| part.push_vertex(self.vertex(index)));
            let corners = self.triangles[triangle].map(renumber);
            part.triangles.push(corners);
            part.inner_edges.extend(self.inner_edges.get(triangle));
        }
        part
    }

    #[inline]
    pub(super) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }
}

/// Keeps `values` empty until one is given, and `index + 1` long from then on.
fn push_optional<T: Copy>(values: &mut Vec<T>, index: usize, value: Option<T>, missing: T) {
    if value.is_some() || !values.is_empty() {
        values.resize(index, missing);
        values.push(value.unwrap_or(missing));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_polygon_keeps_its_area_and_its_winding() {
        let outline = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (3, 2), (3, 3), (0, 3)];
        for flip in [1.0, -1.0] {
            let positions = outline.map(|(x, y)| Vec3::new(x as f32 * flip, y as f32, 0.0)).to_vec();
            let mut mesh = TriangleMesh { positions, ..Default::default() };
            mesh.push_polygon(&[0, 1, 2, 3, 4, 5, 6, 7]);
            let area = |[a, b, c]: [Vec3; 3]| flip * (b - a).cross(c - a).z / 2.0;
            let areas: Vec<f32> = (0..mesh.triangles.len()).map(|k| area(mesh.corners(k))).collect();
            assert!(areas.iter().all(|&area| area > 0.0), "{areas:?}");
            assert_eq!(areas.iter().sum::<f32>(), 7.0);
            assert_eq!(mesh.inner_edges.iter().map(|bits| 3 - bits.count_ones()).sum::<u32>(), 8);
        }
    }
}
