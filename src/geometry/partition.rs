//! Cuts a mesh into compact pieces that each fit a meshlet, by splitting space as a k-d tree does.
//!
//! Only positions matter, so the order of the faces in the file does not.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    Bounds, Topology, TriangleMesh,
    meshlet::{MAX_TRIANGLES, MAX_VERTICES, VertexSet},
};

/// A ragged patch of this many triangles usually has just under the 64 vertices that fit.
const USUAL_TRIANGLES: usize = 80;
/// Below this many triangles, a second thread costs more than it saves.
const PARALLEL_TRIANGLES: usize = 8192;

#[derive(Clone, Copy)]
struct Entry {
    center: Vec3,
    triangle: u32,
}

/// Triangle numbers in a new order, and where each piece of them ends. Neighbouring pieces are
/// near each other. Triangles with a corner that is not finite are left out.
pub fn partition(mesh: &TriangleMesh) -> (Vec<u32>, Vec<u32>) {
    let entry = |triangle: usize| {
        let [a, b, c] = mesh.corners(triangle);
        Entry { center: a * 0.25 + b * 0.25 + c * 0.25, triangle: triangle as u32 }
    };
    let mut entries: Vec<Entry> = (0..mesh.triangles.len()).into_par_iter().map(entry).collect();
    entries.retain(|entry| entry.center.is_finite());
    let mut ends = Vec::new();
    if !entries.is_empty() {
        split(mesh, &mut entries, 0, &mut ends);
    }
    (entries.iter().map(|entry| entry.triangle).collect(), ends)
}

fn split(mesh: &TriangleMesh, entries: &mut [Entry], start: usize, ends: &mut Vec<u32>) {
    let count = entries.len();
    if count <= MAX_TRIANGLES && fits(mesh, entries) {
        entries.sort_unstable_by_key(|entry| entry.triangle);
        return ends.push((start + count) as u32);
    }
    let piece = if mesh.topology == Topology::Points { MAX_VERTICES } else { USUAL_TRIANGLES };
    let middle = if count > 2 * piece { count.div_ceil(piece) / 2 * piece } else { count / 2 };
    // A sample finds the longest axis well enough.
    let sample = entries.iter().step_by(count / 256 + 1).map(|entry| entry.center);
    let axis = Bounds::around(sample).half_size().max_position();
    entries.select_nth_unstable_by_key(middle, |entry| {
        u64::from(sortable(entry.center[axis])) << 32 | u64::from(entry.triangle)
    });
    let (low, high) = entries.split_at_mut(middle);
    if count < PARALLEL_TRIANGLES {
        split(mesh, low, start, ends);
        split(mesh, high, start + middle, ends);
    } else {
        let mut high_ends = Vec::new();
        rayon::join(|| split(mesh, low, start, ends), || split(mesh, high, start + middle, &mut high_ends));
        ends.append(&mut high_ends);
    }
}

fn fits(mesh: &TriangleMesh, entries: &[Entry]) -> bool {
    let mut vertices = VertexSet::default();
    entries.iter().all(|entry| {
        mesh.triangles[entry.triangle as usize].iter().all(|&index| vertices.slot(index).is_some())
    })
}

/// An integer that orders as the float does.
pub fn sortable(value: f32) -> u32 {
    let bits = value.to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}
