//! The studio's environment, from a formula: a room that is lighter above, with three soft boxes.
//!
//! Its directions are the camera's, which looks along -Z, so every view of a model is well lit.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use crate::{shade::looking_along, sync::once, texture::Sky};

/// Each soft box: the direction towards it, half its width and height at a distance of 1, and its light.
const SOFT_BOXES: [(Vec3, Vec2, f32); 3] = [
    // The key, around the lamp that casts the shadows.
    (Vec3::new(-0.55, 0.65, 0.55), Vec2::new(0.42, 0.32), 1.9),
    // A tall fill, which draws a line down round things.
    (Vec3::new(0.9, 0.05, 0.35), Vec2::new(0.2, 0.6), 1.7),
    // A rim from behind, which parts a dark model from a dark background.
    (Vec3::new(0.1, 0.6, -0.8), Vec2::new(0.9, 0.25), 2.2),
];

/// It is made once, and blurred once, for all the models of a job.
pub fn studio_sky() -> Arc<Sky> {
    static SKY: OnceLock<Arc<Sky>> = OnceLock::new();
    let boxes =
        SOFT_BOXES.map(|(towards, half_size, light)| (looking_along(Vec3::ZERO, towards), half_size, light));
    let light = |direction: Vec3| {
        // Flat metal that faces the camera mirrors the wall behind it, so that must not be dark.
        let room =
            0.02 + 0.2 * smoothstep(-0.45, 0.1, direction.y) + 0.14 * smoothstep(0.0, 1.0, direction.z);
        let lamps = boxes.iter().map(|(box_from_view, half_size, light)| {
            let seen = box_from_view.transform_vector3(direction);
            let outwards = (seen.truncate().abs() / (-seen.z).max(1e-6) - half_size).max(Vec2::ZERO).length();
            light * smoothstep(0.12, 0.0, outwards)
        });
        Vec3::splat(room + lamps.sum::<f32>())
    };
    once(&SKY, || Arc::new(Sky { follows_camera: true, ..Sky::from_fn(128, 0.0, light) })).clone()
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
