//! Storing equal vertices once.

use std::hash::BuildHasher;

use glam::{Vec2, Vec3, Vec4};
use hashbrown::{DefaultHashBuilder, HashTable};

use super::{TriangleMesh, Vertex};

/// Builds a mesh in which equal vertices share an index.
#[derive(Default)]
pub struct Welder {
    pub mesh: TriangleMesh,
    known: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Welder {
    pub fn with_capacity(vertices: usize) -> Self {
        Self { known: HashTable::with_capacity(vertices), ..Self::default() }
    }

    /// The index of `vertex`, which is added if it is new.
    #[inline(always)]
    pub fn index(&mut self, vertex: Vertex) -> u32 {
        let Self { mesh, known, hasher } = self;
        let position = position_key(vertex.position);
        let rest = attribute_key(&vertex);
        let hash = |position: (u64, u32), rest: [u128; 2]| {
            hasher.hash_one((position, rest[0] ^ rest[1].rotate_left(17)))
        };
        let bare = mesh.normals.is_empty()
            && mesh.uvs.is_empty()
            && mesh.colors.is_empty()
            && rest == attribute_key(&Vertex::at(Vec3::ZERO));
        let same = |&index: &u32| {
            position_key(mesh.positions[index as usize]) == position
                && (bare || attribute_key(&mesh.vertex(index)) == rest)
        };
        if let Some(&index) = known.find(hash(position, rest), same) {
            return index;
        }
        let index = mesh.push_vertex(vertex);
        let rehash = |&index: &u32| {
            hash(position_key(mesh.positions[index as usize]), attribute_key(&mesh.vertex(index)))
        };
        known.insert_unique(hash(position, rest), index, rehash);
        index
    }

    pub fn finish(self) -> TriangleMesh {
        self.mesh
    }
}

/// Equal for equal positions: adding 0 turns -0 into 0. Unlike a float, a NaN's bits equal themselves.
#[inline]
pub fn position_key(position: Vec3) -> (u64, u32) {
    let Vec3 { x, y, z } = position + 0.0;
    (u64::from(x.to_bits()) << 32 | u64::from(y.to_bits()), z.to_bits())
}

/// The other attributes as a mesh would store them, with colours cut to 16 bits a channel.
#[inline]
fn attribute_key(vertex: &Vertex) -> [u128; 2] {
    let uv = vertex.uv.unwrap_or(Vec2::ZERO);
    let color = (vertex.color.unwrap_or(Vec4::ONE) * 65535.0).as_u16vec4();
    let second: [u64; 2] = [bytemuck::cast((uv + 0.0).to_array()), bytemuck::cast(color.to_array())];
    [bytemuck::cast((vertex.normal + 0.0).extend(0.0).to_array()), bytemuck::cast(second)]
}
