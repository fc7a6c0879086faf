//! A meshlet: a patch of a mesh small enough to transform, test and shade as one unit.

use glam::{Vec2, Vec3, Vec4};

use crate::simd::*;

/// As many as a [`Table`] has rows.
pub const MAX_VERTICES: usize = 64;
/// 96, which is exactly what a grid of 9 x 7 vertices has.
pub const MAX_TRIANGLES: usize = LONG_ROWS;
/// Where the bits for inner and for repeated edges start in a packed triangle.
pub const INNER_EDGES: u32 = 24;
pub const REPEATED_EDGES: u32 = 27;

/// One meshlet's data, in packets of sixteen. The last packet of each kind is padded.
#[derive(Clone, Copy)]
pub struct Meshlet<'a> {
    pub positions: &'a [[FloatLanes; 3]],
    pub(super) normals: &'a [IntLanes],
    pub uvs: &'a [[FloatLanes; 2]],
    pub(super) colors: &'a [[IntLanes; 2]],
    /// Three vertex numbers of a byte each, then a bit for each inner edge, then a bit for each edge
    /// that an earlier triangle of the meshlet has too.
    pub triangles: &'a [IntLanes],
    /// Each triangle's number in the mesh that it came from, rising.
    pub sources: &'a [IntLanes],
    pub triangle_count: usize,
    /// The cluster's rarer attributes, and where this meshlet's packets start among them.
    pub(super) rare: &'a RareAttributes,
    pub(super) first_packet: usize,
}

/// The attributes that few meshes have. Each is empty, or has an entry for each packet of vertices.
#[derive(Clone, Default)]
pub(super) struct RareAttributes {
    /// Packed as normals are, with the lowest bit set where they are left-handed.
    pub tangents: Vec<IntLanes>,
    pub second_uvs: Vec<[FloatLanes; 2]>,
}

impl Meshlet<'_> {
    /// The normals of one packet of vertices, not of unit length.
    #[inline(always)]
    pub fn normals<S: Simd>(&self, simd: S, packet: usize) -> Vec3x16<S> {
        unpack_directions(self.normals[packet].load(simd))
    }

    /// The same for tangents, with a handedness of 1 or -1.
    #[inline(always)]
    pub fn tangents<S: Simd>(&self, simd: S, packet: usize) -> (Vec3x16<S>, Floats<S>) {
        let words = self.rare.tangents[self.first_packet + packet].load(simd);
        (unpack_directions(words), 1.0 - (words & 1).to_float::<Floats<S>>() * 2.0)
    }

    #[inline(always)]
    pub fn second_uvs(&self, packet: usize) -> &[FloatLanes; 2] {
        &self.rare.second_uvs[self.first_packet + packet]
    }

    /// Starts to fetch what the rasterizer reads.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_whole(self.positions);
        prefetch_whole(self.triangles);
    }

    /// Starts to fetch what only shading reads.
    #[inline(always)]
    pub fn prefetch_for_shading(&self) {
        prefetch_whole(self.normals);
        prefetch_whole(self.colors);
        prefetch_whole(self.uvs);
    }

    /// Its vertices' positions, and then zeros.
    pub(super) fn points(&self) -> [Vec3; MAX_VERTICES] {
        let mut points = [Vec3::ZERO; MAX_VERTICES];
        for (points, [x, y, z]) in points.as_chunks_mut::<LANES>().0.iter_mut().zip(self.positions) {
            *points = std::array::from_fn(|k| Vec3::new(x.0[k], y.0[k], z.0[k]));
        }
        points
    }

    pub(super) fn has_colors(&self) -> bool {
        !self.colors.is_empty()
    }

    /// The red, green, blue and alpha of one packet of vertices.
    #[inline(always)]
    pub fn colors<S: Simd>(&self, simd: S, packet: usize) -> [Floats<S>; 4] {
        #[inline(always)]
        fn low_half<S: Simd>(word: Ints<S>) -> Floats<S> {
            (word & 0xffff).to_float::<Floats<S>>() * (1.0 / 65535.0)
        }
        let (first, second) = (self.colors[packet][0].load(simd), self.colors[packet][1].load(simd));
        [low_half(first), low_half(first >> 16), low_half(second), low_half(second >> 16)]
    }

    /// The positions of one triangle's corners.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c, _] =
            self.triangles[triangle / LANES].0[triangle % LANES].to_le_bytes().map(usize::from);
        [a, b, c].map(|row| {
            let [x, y, z] = &self.positions[row / LANES];
            Vec3::new(x.0[row % LANES], y.0[row % LANES], z.0[row % LANES])
        })
    }

    pub fn source(&self, triangle: usize) -> u32 {
        self.sources[triangle / LANES].0[triangle % LANES] as u32
    }
}

/// The table rows of the three corners of sixteen packed triangles.
#[inline(always)]
pub fn corner_rows<S: Simd>(triangles: Ints<S>) -> [Rows<'static, S>; 3] {
    [Rows::Each(triangles), Rows::Each(triangles >> 8), Rows::Each(triangles >> 16)]
}

/// A direction as a point on an unfolded octahedron, 16 bits an axis (Cigolle et al., 2014).
pub(super) fn pack_normal(normal: Vec3) -> i32 {
    let normal = normal / normal.abs().element_sum();
    let flat = Vec2::new(normal.x, normal.y);
    let point = if normal.z >= 0.0 { flat } else { (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat) };
    let point = (point * 32767.0 + Vec2::splat(0.5).copysign(point)).as_ivec2();
    point.x << 16 | point.y & 0xffff
}

/// [`pack_normal`] for sixteen directions.
#[inline(always)]
pub(super) fn pack_directions<S: Simd>(directions: Vec3x16<S>) -> Ints<S> {
    let Vec3x16 { x, y, z } = directions;
    let scale = 32767.0 / (x.abs() + y.abs() + z.abs());
    let is_sound = (x * scale).is_finite() & (y * scale).is_finite();
    let zero = floats(x.simd, 0.0);
    let (x, y) = (is_sound.select(x * scale, zero), is_sound.select(y * scale, zero));
    let is_folded = z.simd_lt(0.0);
    let across = is_folded.select((32767.0 - y.abs()).copysign(x), x);
    let up = is_folded.select((32767.0 - x.abs()).copysign(y), y);
    across.round_small() << 16 | up.round_small() & 0xffff
}

/// Undoes [`pack_normal`], but for the length.
#[inline(always)]
pub(super) fn unpack_directions<S: Simd>(words: Ints<S>) -> Vec3x16<S> {
    let (x, y): (Floats<S>, Floats<S>) = ((words >> 16).to_float(), (words << 16 >> 16).to_float());
    let z = 32767.0 - x.abs() - y.abs();
    let fold = (-z).max(0.0);
    Vec3x16::new(x - fold.copysign(x), y - fold.copysign(y), z)
}

pub(super) fn pack_color(color: Vec4) -> [i32; 2] {
    let channels = (color.clamp(Vec4::ZERO, Vec4::ONE) * 65535.0 + 0.5).as_ivec4();
    [channels.x | channels.y << 16, channels.z | channels.w << 16]
}

/// Numbers the distinct vertices of one meshlet.
pub(super) struct VertexSet {
    /// An open-addressed hash table of slots plus one.
    buckets: [u8; 256],
    indices: [u32; MAX_VERTICES],
    len: usize,
}

impl Default for VertexSet {
    fn default() -> Self {
        Self { buckets: [0; _], indices: [0; _], len: 0 }
    }
}

impl VertexSet {
    /// The slot of a vertex of the mesh, or nothing if it is new and the meshlet is full.
    pub fn slot(&mut self, index: u32) -> Option<usize> {
        let mut bucket = (index.wrapping_mul(0x9e37_79b1) >> 24) as usize;
        while let Some(slot) = usize::from(self.buckets[bucket]).checked_sub(1) {
            if self.indices[slot] == index {
                return Some(slot);
            }
            bucket = (bucket + 1) % 256;
        }
        *self.indices.get_mut(self.len)? = index;
        self.len += 1;
        self.buckets[bucket] = self.len as u8;
        Some(self.len - 1)
    }

    pub fn indices(&self) -> &[u32] {
        &self.indices[..self.len]
    }
}
