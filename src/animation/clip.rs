//! Keyframes, and the curves between them (glTF 2.0, appendix C).

use std::sync::Arc;

use glam::{DQuat, Quat, Vec3, Vec4};

use super::rig::Pose;

/// One animation of a model, such as its walk.
pub struct Clip {
    pub name: Arc<str>,
    /// The time of its last key, in seconds.
    pub duration: f32,
    pub tracks: Vec<Track>,
}

/// What a track moves.
#[derive(Clone, Copy)]
pub enum Property {
    /// Of the node with this index.
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    /// A run of [`Pose::weights`].
    Weights {
        first: usize,
        count: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    /// Each key holds until the next.
    Step,
    /// Along a line, or for a rotation along a great circle (slerp).
    Linear,
    /// A cubic Hermite spline. Each key has an in-tangent, a value and an out-tangent.
    Cubic,
}

pub struct Track {
    pub property: Property,
    pub interpolation: Interpolation,
    /// In seconds, rising. There is at least one.
    pub times: Arc<[f32]>,
    /// [`Track::key_length`] numbers for each time.
    pub values: Arc<[f32]>,
}

impl Property {
    pub fn node(self) -> Option<usize> {
        match self {
            Self::Translation(node) | Self::Rotation(node) | Self::Scale(node) => Some(node),
            Self::Weights { .. } => None,
        }
    }

    fn components(self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Weights { count, .. } => count,
        }
    }
}

impl Clip {
    pub fn new(name: Arc<str>, tracks: Vec<Track>) -> Self {
        let ends = tracks.iter().flat_map(|track| track.times.last());
        Self { name, duration: ends.copied().fold(0.0, f32::max), tracks }
    }

    /// Sets what it moves of `pose`. Outside its duration it repeats.
    pub fn apply(&self, seconds: f64, pose: &mut Pose) {
        let duration = f64::from(self.duration);
        let is_within = (0.0..=self.duration).contains(&(seconds as f32));
        let time = if is_within || duration == 0.0 { seconds } else { seconds.rem_euclid(duration) };
        for track in &self.tracks {
            track.apply(time as f32, pose);
        }
    }
}

impl Track {
    /// How many numbers each key has.
    pub fn key_length(&self) -> usize {
        self.property.components() * if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    fn apply(&self, time: f32, pose: &mut Pose) {
        // Before the first key and after the last, both of these are that key.
        let passed = self.times.partition_point(|&key| key <= time);
        let keys = [passed.saturating_sub(1), passed.min(self.times.len() - 1)];
        let span = self.times[keys[1]] - self.times[keys[0]];
        let share = if span > 0.0 { (time - self.times[keys[0]]) / span } else { 0.0 };
        let [from, to] = keys.map(|key| &self.values[key * self.key_length()..]);
        let component = |k: usize| self.interpolate(from, to, k, span, share);

        match self.property {
            Property::Translation(node) => {
                pose.nodes[node].translation = Vec3::from([0, 1, 2].map(component))
            }
            Property::Scale(node) => pose.nodes[node].scale = Vec3::from([0, 1, 2].map(component)),
            Property::Rotation(node) if self.interpolation == Interpolation::Linear => {
                let [from, to] = [from, to].map(|key| unit(Vec4::from_slice(key)));
                pose.nodes[node].rotation = from.slerp(to, share.into()).as_quat();
            }
            Property::Rotation(node) => {
                pose.nodes[node].rotation = unit([0, 1, 2, 3].map(component).into()).as_quat()
            }
            Property::Weights { first, count } => {
                (0..count).for_each(|k| pose.weights[first + k] = component(k));
            }
        }
    }

    /// Component `k`, a share `t` of the way between two keys that are `span` seconds apart.
    fn interpolate(&self, from: &[f32], to: &[f32], k: usize, span: f32, t: f32) -> f32 {
        match self.interpolation {
            Interpolation::Step => from[k],
            Interpolation::Linear => from[k] + (to[k] - from[k]) * t,
            Interpolation::Cubic => {
                let width = self.property.components();
                let (start, leaving) = (from[width + k], from[2 * width + k] * span);
                let (arriving, end) = (to[k] * span, to[width + k]);
                let eased = t * t * (3.0 - 2.0 * t);
                start + (end - start) * eased + (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t)
            }
        }
    }
}

/// In double precision, glam's slerp is the same on every platform.
fn unit(components: Vec4) -> DQuat {
    DQuat::from_vec4(components.as_dvec4().normalize_or(Quat::IDENTITY.as_dquat().into()))
}
