//! Chooses the directions that stand for the whole sky, by importance and always alike.

use glam::{Vec2, Vec3};

use crate::{geometry::sortable, texture::Sky};

/// The directions that are chosen among.
const CANDIDATES: usize = 2048;
/// More rounds than this barely move the samples.
const ROUNDS: usize = 5;

/// Fills `samples` with `count` directions towards the sky, each with the share of its light that it
/// stands for. They start evenly spread, and Lloyd's relaxation draws them towards what is bright:
/// in each round, each moves to the centre of the light that is nearer to it than to any other.
pub fn sample_sky(sky: Option<&Sky>, ambient: Vec3, count: usize, samples: &mut Vec<(Vec3, f32)>) {
    let brightness =
        |direction| (ambient + sky.map_or(Vec3::ZERO, |sky| sky.coarse(direction))).element_sum() + 1e-9;
    let candidates: Vec<(Vec3, f32)> =
        spiral(CANDIDATES).map(|direction| (direction, brightness(direction))).collect();
    let total: f32 = candidates.iter().map(|candidate| candidate.1).sum();
    samples.clear();
    samples.extend(spiral(count).map(|direction| (direction, 0.0)));
    for _ in 0..ROUNDS {
        let mut sums = vec![(Vec3::ZERO, 0.0); count];
        for &(direction, light) in &candidates {
            let nearest =
                (0..count).max_by_key(|&sample| sortable(samples[sample].0.dot(direction))).unwrap_or(0);
            sums[nearest].0 += direction * (light / total);
            sums[nearest].1 += light / total;
        }
        for (sample, (center, share)) in samples.iter_mut().zip(sums) {
            *sample = (center.normalize_or(sample.0), share);
        }
    }
}

/// The points of a Fibonacci spiral, which covers the sphere evenly.
fn spiral(count: usize) -> impl Iterator<Item = Vec3> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    (0..count).map(move |index| {
        let y = 1.0 - (2 * index + 1) as f32 / count as f32;
        let around = Vec2::from_angle(index as f32 * GOLDEN_ANGLE) * (1.0 - y * y).sqrt();
        Vec3::new(around.x, y, around.y)
    })
}
