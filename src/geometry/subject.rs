//! What a picture should be framed around: a scene's meshes without a few far strays.
//!
//! Scans and exports often hold a stray point or a sliver far from the model. Framing those too
//! would shrink the model to a dot.

use glam::{Affine3A, Mat4, Vec3};

use super::{Bounds, Geometry, Topology};

/// About this many triangles say where the bulk of the scene is.
const SAMPLES: usize = 1024;
/// Strays lie at least one of these many diagonals outside the bulk. The larger ones let a wide
/// floor stay while what is far beyond it goes.
const FENCES: [f32; 3] = [3.0, 30.0, 300.0];
/// The share of the triangles, and of the area, that strays may have.
const FEW: f32 = 0.01;
/// This many may always be strays, unless that is over a quarter of all.
const ALWAYS_FEW: usize = 16;
/// This share of the square on a scene's diagonal is a few pixels of its picture.
const UNSEEN: f32 = 1e-5;

/// Placed meshes, of which there is at least one, and the box that their strays lie outside of.
pub struct Subject<'a> {
    meshes: &'a [(&'a Geometry, Affine3A)],
    fence: Option<Bounds>,
    /// The box around all but the strays.
    pub bounds: Bounds,
}

impl<'a> Subject<'a> {
    /// With no part of it taken for a stray.
    pub fn whole(meshes: &'a [(&'a Geometry, Affine3A)]) -> Self {
        let boxes = meshes.iter().map(|(geometry, place)| geometry.bounds().transformed(place));
        Self { meshes, fence: None, bounds: boxes.fold(Bounds::EMPTY, Bounds::union) }
    }

    pub fn new(meshes: &'a [(&'a Geometry, Affine3A)]) -> Self {
        let mut subject = Self::whole(meshes);
        let count: usize = meshes.iter().map(|(geometry, _)| geometry.triangle_count()).sum();
        let bulk = subject.bulk(count);
        let fences = FENCES.map(|diagonals| bulk.grown(diagonals * bulk.diagonal()));
        subject.fence = fences
            .into_iter()
            .take_while(|fence| fence.diagonal() > 0.0 && fence.union(subject.bounds) != *fence)
            .find(|fence| subject.are_strays(fence, count));
        if subject.fence.is_some() {
            let reach = |sign: f32| {
                Vec3::from(Vec3::AXES.map(|axis| sign * subject.reach(bulk.center(), axis * sign)))
            };
            subject.bounds = Bounds { min: bulk.center() + reach(-1.0), max: bulk.center() + reach(1.0) };
        }
        subject
    }

    /// How far the farthest vertex lies from `center` along `along`, in multiples of its length.
    pub fn reach(&self, center: Vec3, along: Vec3) -> f32 {
        self.farthest(center, along).0
    }

    /// The same, with that vertex in the world.
    pub fn farthest(&self, center: Vec3, along: Vec3) -> (f32, Vec3) {
        self.meshes.iter().fold((f32::MIN, center), |best, (geometry, place)| {
            let plane = Mat4::from(*place).transpose() * along.extend(-along.dot(center));
            if geometry.bounds().reach(plane) <= best.0 {
                return best;
            }
            let own = geometry.farthest(plane, best.0, |vertex| self.holds(place, vertex));
            own.map_or(best, |(reach, vertex)| (reach, place.transform_point3(vertex)))
        })
    }

    /// Some vertices from all over it, in the world.
    pub fn some_vertices(&self) -> impl Iterator<Item = Vec3> {
        self.meshes.iter().step_by(self.meshes.len() / 256 + 1).flat_map(move |(geometry, place)| {
            let kept = geometry.some_vertices().filter(move |&vertex| self.holds(place, vertex));
            kept.map(|vertex| place.transform_point3(vertex))
        })
    }

    fn holds(&self, place: &Affine3A, vertex: Vec3) -> bool {
        self.fence.is_none_or(|fence| fence.contains(place.transform_point3(vertex)))
    }

    /// The box that holds the middle of the vertices along each axis.
    fn bulk(&self, count: usize) -> Bounds {
        let step = count / SAMPLES + 1;
        let mut samples = Vec::new();
        let mut next = 0;
        for (geometry, place) in self.meshes {
            for meshlet in geometry.meshlets() {
                while next < meshlet.triangle_count {
                    samples.extend(meshlet.corners(next).map(|corner| place.transform_point3(corner)));
                    next += step;
                }
                next -= meshlet.triangle_count;
            }
        }
        let trimmed = (3 * ALWAYS_FEW / step).max(samples.len() / 20).min(samples.len() / 4);
        let mut bulk = Bounds::EMPTY;
        for axis in (0..3).filter(|_| count > 0) {
            samples.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
            bulk.min[axis] = samples[trimmed][axis];
            bulk.max[axis] = samples[samples.len() - 1 - trimmed][axis];
        }
        bulk
    }

    /// Whether what reaches past the fence is little, and either too thin to see or apart from the
    /// rest and small beside it.
    fn are_strays(&self, fence: &Bounds, count: usize) -> bool {
        let few = ((count as f32 * FEW) as usize).max(ALWAYS_FEW.min(count / 4));
        let diagonal = self.bounds.diagonal();
        let mut strays = 0;
        let mut apart = true;
        // Inside the fence and past it, as shares of the square on the diagonal.
        let mut areas = [0.0_f64; 2];
        for (geometry, place) in self.meshes {
            for (_, corners) in geometry.triangles() {
                let corners @ [a, b, c] = corners.map(|corner| place.transform_point3(corner));
                let outside = corners.iter().filter(|&&corner| !fence.contains(corner)).count();
                let [ab, ac] = [b - a, c - a].map(|edge| (edge / diagonal).as_dvec3());
                areas[usize::from(outside > 0)] += match geometry.topology {
                    Topology::Triangles => ab.cross(ac).length() / 2.0,
                    // A line is about a pixel wide.
                    _ => ab.length() * 1e-3,
                };
                strays += usize::from(outside > 0);
                apart &= outside % 3 == 0;
                if strays > few || !apart && areas[1] > UNSEEN.into() {
                    return false;
                }
            }
        }
        strays > 0 && (areas[1] <= UNSEEN.into() || areas[1] <= areas[0] * f64::from(FEW))
    }
}
