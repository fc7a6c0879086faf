//! Chooses the directions that stand for the whole sky, by importance and always alike.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use crate::texture::Sky;

/// The sphere is cut into this many rings, and each into twice as many cells, all of one area.
const RINGS: usize = 48;
/// The fraction of the golden ratio. Its multiples spread more evenly than any other number's.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// For each round, `count` directions towards the sky, each with its weight.
///
/// Each round is a Fibonacci spiral, shifted into the gaps of the others. It is then warped by the
/// inverse of the sky's cumulative distribution, so that bright parts get more directions. Half stay
/// evenly spread, for the surfaces that face away from those parts.
pub fn sample_sky(sky: Option<&Sky>, ambient: Vec3, rounds: usize, count: usize) -> Vec<(Vec3, f32)> {
    let cell = |ring: usize, column: usize| {
        let middle = (Vec2::new(column as f32 / 2.0 + 0.25, ring as f32 + 0.5)) / RINGS as f32;
        (ambient + sky.map_or(Vec3::ZERO, |sky| sky.coarse(direction(middle)))).element_sum() + 1e-9
    };
    let light: Vec<Vec<f32>> =
        (0..RINGS).map(|ring| (0..2 * RINGS).map(|column| cell(ring, column)).collect()).collect();
    let mean = light.iter().flatten().sum::<f32>() / (2 * RINGS * RINGS) as f32;
    let densities: Vec<Vec<f32>> =
        light.iter().map(|ring| ring.iter().map(|light| light + mean).collect()).collect();
    let rings: Vec<f32> = densities.iter().map(|ring| ring.iter().sum()).collect();

    let sample = |round: usize, index: usize| {
        // Stepping by 7 keeps the first few rounds apart too.
        let down = (index as f32 + ((round * 7 % rounds) as f32 + 0.5) / rounds as f32) / count as f32;
        let around = (index as f64 * GOLDEN + round as f64 / rounds as f64).fract() as f32;
        let (ring, down) = invert(&rings, down);
        let (column, around) = invert(&densities[ring], around);
        (direction(Vec2::new(around, down)), light[ring][column] / densities[ring][column])
    };
    (0..rounds * count).map(|number| sample(number / count, number % count)).collect()
}

/// The entry, and the place from 0 to 1 along all of them, below which `share` of their sum lies.
fn invert(densities: &[f32], share: f32) -> (usize, f32) {
    let mut rest = share * densities.iter().sum::<f32>();
    let mut index = 0;
    while index + 1 < densities.len() && rest > densities[index] {
        rest -= densities[index];
        index += 1;
    }
    (index, (index as f32 + (rest / densities[index]).min(1.0)) / densities.len() as f32)
}

/// From the unit square to the sphere, keeping areas (Archimedes).
fn direction(at: Vec2) -> Vec3 {
    let y = 1.0 - 2.0 * at.y;
    let around = Vec2::from_angle(at.x * TAU) * (1.0 - y * y).max(0.0).sqrt();
    Vec3::new(around.x, y, around.y)
}
