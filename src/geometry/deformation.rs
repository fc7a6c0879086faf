//! How a mesh's vertices can move, as a file gives it.

use glam::Vec3;

/// Each list is by the mesh's own numbering of its vertices.
#[derive(Default)]
pub struct Deformation {
    /// For each vertex, `influences_each` pairs of a joint and its weight. Empty without a skin.
    pub influences: Vec<(u32, f32)>,
    pub influences_each: usize,
    pub targets: Vec<MorphTarget>,
}

/// What a morph target, or blend shape, adds to each vertex at a weight of 1. A list may be empty.
#[derive(Default)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

impl Deformation {
    pub fn is_empty(&self) -> bool {
        self.influences.is_empty() && self.targets.is_empty()
    }

    /// Puts each vertex's heaviest joints first, and makes its weights sum to 1. A vertex with no
    /// weight on the first `joints` follows the one after them.
    pub fn normalize_weights(&mut self, joints: usize) {
        for influences in self.influences.chunks_mut(self.influences_each.max(1)) {
            for influence in influences.iter_mut() {
                if influence.0 as usize >= joints || !(influence.1 > 0.0 && influence.1.is_finite()) {
                    *influence = (joints as u32, 0.0);
                }
            }
            influences.sort_by(|a, b| b.1.total_cmp(&a.1));
            let sum: f32 = influences.iter().map(|influence| influence.1).sum();
            if sum > 0.0 {
                influences.iter_mut().for_each(|influence| influence.1 /= sum);
            } else {
                influences[0].1 = 1.0;
            }
        }
    }

    /// Follows a mesh that has added a copy of each of these vertices.
    pub fn copy_vertices(&mut self, originals: &[u32]) {
        let each = self.influences_each;
        for original in originals.iter().map(|&original| original as usize) {
            self.influences.extend_from_within(original * each..(original + 1) * each);
            for MorphTarget { positions, normals, tangents } in &mut self.targets {
                for offsets in [positions, normals, tangents] {
                    offsets.extend(offsets.get(original).copied());
                }
            }
        }
    }
}
