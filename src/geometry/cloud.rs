//! The surface that a point cloud was sampled from: its normals, and how far apart its points are.
//!
//! A meshlet is a leaf of a k-d tree, so a point's neighbours are sought only within its own.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::{Bounds, Geometry, cluster::Cluster, meshlet::pack_normal, packed::new_id, subject::Subject};
use crate::simd::LANES;

/// Fewer points than this describe no surface.
const FEWEST: usize = 200;
/// With more points than this, a meshlet spans a few pixels, and its points can share one normal.
const MOST_FITTED_ALONE: usize = 300_000;
/// This many meshlets say how dense the cloud is.
const SAMPLES: usize = 64;

impl Geometry {
    /// The usual distance from a point to its fourth nearest. Squares a little wider leave few gaps.
    pub(crate) fn point_spacing(&self) -> Option<f32> {
        let meshlets = self.meshlets().step_by(self.clusters.len() * LANES / SAMPLES + 1);
        let mut spacings = Vec::new();
        for meshlet in
            meshlets.filter(|meshlet| self.triangle_count() >= FEWEST && meshlet.triangle_count > 4)
        {
            let points = &meshlet.points()[..meshlet.triangle_count.min(meshlet.positions.len() * LANES)];
            spacings.extend(points.iter().map(|point| {
                let mut distances: Vec<f32> = points.iter().map(|other| point.distance(*other)).collect();
                *distances.select_nth_unstable_by(4, f32::total_cmp).1
            }));
        }
        spacings.sort_unstable_by(f32::total_cmp);
        // Points at a meshlet's border miss some neighbours, so the median would be too far.
        spacings.get(spacings.len() / 3).copied().filter(|spacing| spacing.is_normal())
    }

    /// The box around it without its far strays.
    pub(crate) fn bulk(&self) -> Bounds {
        *self.bulk.get_or_init(|| Subject::new(&[(self, glam::Affine3A::IDENTITY)]).bounds)
    }

    /// Gives each point the normal of the plane through its neighbours (Hoppe et al., 1992). Which
    /// side is the outside stays unknown, as points are lit on the side that is seen.
    pub(crate) fn fit_point_normals(&mut self, spacing: f32) {
        let alone = self.triangle_count() <= MOST_FITTED_ALONE;
        self.clusters.par_iter_mut().for_each(|cluster: &mut Cluster| {
            for lane in 0..cluster.len {
                let meshlet = cluster.meshlet(lane);
                let (first, count) = (meshlet.first_packet, meshlet.positions.len() * LANES);
                let points = &meshlet.points()[..count];
                let shared =
                    plane_normal(points, Bounds::around(points.iter().copied()).center(), 8.0 * spacing);
                for (k, &point) in points.iter().enumerate() {
                    let normal = if alone { plane_normal(points, point, 2.0 * spacing) } else { shared };
                    cluster.normals[first + k / LANES].0[k % LANES] = pack_normal(normal);
                }
            }
        });
        self.has_normals = true;
        self.id = new_id();
    }
}

/// The direction in which the points within about `radius` of `center` spread least.
fn plane_normal(points: &[Vec3], center: Vec3, radius: f32) -> Vec3 {
    let mut total = 0.0;
    let mut sum = Vec3::ZERO;
    let mut products = Mat3::ZERO;
    for point in points {
        let offset = (point - center) / radius;
        let weight = 1.0 / (1.0 + offset.length_squared() * offset.length_squared());
        let weighted = offset * (weight * weight);
        total += weight * weight;
        sum += weighted;
        products += Mat3::from_cols(weighted * offset.x, weighted * offset.y, weighted * offset.z);
    }
    let mean = sum / total;
    let [x, y, z] = [0, 1, 2].map(|axis| products.col(axis) / total - mean * mean[axis]);
    // The covariance's least eigenvector is its adjugate's greatest, which power iteration finds.
    let adjugate = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let start =
        adjugate.col(Vec3::new(adjugate.x_axis.x, adjugate.y_axis.y, adjugate.z_axis.z).max_position());
    (0..2).fold(start.normalize_or(Vec3::Y), |normal, _| (adjugate * normal).normalize_or(normal))
}
