//! Morphing and linear blend skinning, sixteen vertices at a time.
//!
//! ```text
//! morphed = bind pose + sum of weight * target's offset
//! skinned = (sum of weight * joint's matrix) * morphed
//! ```
//!
//! Each copy of a vertex sees the same arithmetic in every meshlet, so no cracks open between them.

use std::array;

use glam::{Affine3A, Mat4, Vec3};
use rayon::prelude::*;

use super::{
    Deformation, Geometry,
    cluster::Cluster,
    meshlet::{pack_directions, unpack_directions},
};
use crate::simd::{gather_quads, *};

/// The three upper rows of a joint's matrix. A list of them is called a matrix palette.
pub type JointRows = [[f32; 4]; 3];

pub fn joint_rows(matrix: Affine3A) -> JointRows {
    array::from_fn(|row| Mat4::from(matrix).row(row).to_array())
}

/// A mesh's bind pose, skin and morph targets, in the order of its meshlets' vertices.
pub struct Deformer {
    clusters: Vec<BindPose>,
}

type Vectors = Vec<[FloatLanes; 3]>;

/// One cluster. Each list has an entry for each packet of vertices, or none.
struct BindPose {
    positions: Vectors,
    normals: Vec<IntLanes>,
    tangents: Vec<IntLanes>,
    /// The joints and weights of one packet after another, and where each packet's end.
    influences: Vec<(IntLanes, FloatLanes)>,
    ends: Vec<usize>,
    /// The targets that move it, each with its offsets of positions, normals and tangents.
    targets: Vec<(usize, [Vectors; 3])>,
}

impl Deformer {
    /// `geometry` is in its bind pose.
    pub fn new(geometry: &Geometry, deformation: &Deformation) -> Self {
        Self {
            clusters: geometry
                .clusters
                .par_iter()
                .map(|cluster| BindPose::new(cluster, deformation))
                .collect(),
        }
    }

    /// Poses a copy of the geometry that it was made for. Any other is left as it is.
    pub fn apply(&self, level: SimdLevel, palette: &[JointRows], weights: &[f32], geometry: &mut Geometry) {
        let lengths = geometry.clusters.iter().map(|cluster| cluster.positions.len());
        if !lengths.eq(self.clusters.iter().map(|bind| bind.positions.len())) {
            return;
        }
        let palette = palette.as_flattened().as_flattened();
        geometry.clusters.par_iter_mut().zip(&self.clusters).with_min_len(4).for_each(|(cluster, bind)| {
            dispatch!(level.level, simd => bind.pose(simd, palette, weights, cluster));
        });
        geometry.note_change();
    }
}

impl BindPose {
    fn new(
        cluster: &Cluster,
        Deformation { influences: given, influences_each: each, targets }: &Deformation,
    ) -> Self {
        let mut influences = Vec::new();
        let mut ends = Vec::new();
        for vertices in &cluster.vertex_sources {
            let ranks = (0..*each).map(|rank| vertices.0.map(|vertex| given[vertex as usize * each + rank]));
            let used = ranks.take_while(|lanes| lanes.iter().any(|&(_, weight)| weight > 0.0));
            influences.extend(
                used.map(|lanes| {
                    (IntLanes(lanes.map(|own| own.0 as i32)), FloatLanes(lanes.map(|own| own.1)))
                }),
            );
            ends.push(influences.len());
        }
        let packed = |offsets: &Vec<Vec3>| -> Vectors {
            let offset = |vertex: i32| {
                offsets.get(vertex as usize).copied().filter(|offset| offset.is_finite()).unwrap_or_default()
            };
            let moves = cluster
                .vertex_sources
                .iter()
                .flat_map(|vertices| vertices.0)
                .any(|vertex| offset(vertex) != Vec3::ZERO);
            let packets =
                cluster.vertex_sources.iter().take_while(|_| moves).map(|vertices| vertices.0.map(offset));
            packets.map(|lanes| array::from_fn(|axis| FloatLanes(lanes.map(|offset| offset[axis])))).collect()
        };
        let targets =
            targets.iter().map(|target| [&target.positions, &target.normals, &target.tangents].map(packed));
        Self {
            positions: cluster.positions.clone(),
            normals: cluster.normals.clone(),
            tangents: cluster.rare.tangents.clone(),
            influences,
            ends,
            targets: targets
                .enumerate()
                .filter(|(_, offsets)| offsets.iter().any(|own| !own.is_empty()))
                .collect(),
        }
    }

    #[simd]
    #[inline(never)]
    fn pose<S: Simd>(&self, simd: S, palette: &[f32], weights: &[f32], cluster: &mut Cluster) {
        let mut start = 0;
        for (packet, &end) in self.ends.iter().enumerate() {
            let tangents = self.tangents.get(packet).copied().unwrap_or_default().load(simd);
            let mut vectors = [
                Vec3x16::load(simd, &self.positions[packet]),
                unpack_directions(self.normals[packet].load(simd)).normalize(),
                unpack_directions(tangents).normalize(),
            ];
            for (target, offsets) in &self.targets {
                let weight = weights.get(*target).copied().unwrap_or(0.0);
                for (vector, offsets) in vectors.iter_mut().zip(offsets) {
                    if let Some(offset) = offsets.get(packet).filter(|_| weight != 0.0) {
                        *vector += Vec3x16::load(simd, offset) * Vec3::splat(weight);
                    }
                }
            }
            let [mut position, mut normal, mut tangent] = vectors;
            if start < end {
                let [x, y, z, origin] = blend(simd, palette, &self.influences[start..end]);
                position = x * position.x + y * position.y + z * position.z + origin;
                tangent = x * tangent.x + y * tangent.y + z * tangent.z;
                // The cofactors are a multiple of the inverse transpose.
                normal = y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z;
            }
            start = end;

            // Meshlets must stay finite, whatever a file's matrices are.
            let is_finite = position.x.is_finite() & position.y.is_finite() & position.z.is_finite();
            Vec3x16::select(is_finite, position, Vec3x16::splat(simd, Vec3::ZERO))
                .store(&mut cluster.positions[packet]);
            cluster.normals[packet].store(pack_directions(normal));
            if let Some(packed) = cluster.rare.tangents.get_mut(packet) {
                packed.store(pack_directions(tangent) & !1 | tangents & 1);
            }
        }
        cluster.fit_boxes(simd);
    }
}

/// The columns of the weighted sum of each vertex's joints' matrices.
#[inline(always)]
fn blend<S: Simd>(simd: S, palette: &[f32], influences: &[(IntLanes, FloatLanes)]) -> [Vec3x16<S>; 4] {
    let mut columns = [Vec3x16::splat(simd, Vec3::ZERO); 4];
    for (joints, weights) in influences {
        let starts = joints.load(simd) * 12;
        let [x, y, z] = [
            gather_quads(palette, starts),
            gather_quads(palette, starts + 4),
            gather_quads(palette, starts + 8),
        ];
        for (k, column) in columns.iter_mut().enumerate() {
            *column += Vec3x16::new(x[k], y[k], z[k]) * weights.load(simd);
        }
    }
    columns
}
