//! Proves, where it can, that translucent draws are in the right order at every sample of a tile.
//!
//! A ray meets a sphere at two distances whose product is the same for every ray from the eye: the
//! power of that point. So of two spheres that lie apart, the one with the lower power is in front.

use glam::Vec3A;

use super::items::{PassData, Run};

/// Each pair is tested, so more draws than this are left to the test at each sample.
const MOST_DRAWS: usize = 48;

/// The sphere around a draw, in view space.
#[derive(Clone, Copy, Default)]
struct Sphere {
    center: Vec3A,
    radius: f32,
}

/// Whether each of these runs lies wholly behind all that follow it.
pub fn are_in_order(pass: &PassData, runs: &[Run]) -> bool {
    let (mut spheres, perspective) = ([Sphere::default(); MOST_DRAWS], pass.pass.view.lens.perspective);
    let distance = |Sphere { center, radius }| {
        if perspective { center.length_squared() - radius * radius } else { -center.z }
    };
    runs.len() <= MOST_DRAWS
        && runs.iter().enumerate().all(|(number, run)| {
            let Some(near) = sphere(pass, run.draw) else { return runs.len() == 1 };
            spheres[number] = near;
            spheres[..number].iter().all(|&far| {
                near.center.distance_squared(far.center)
                    > (near.radius + far.radius) * (near.radius + far.radius)
                    && distance(near) < distance(far)
            })
        })
}

/// Nothing if its depths are not simply those of its triangles.
fn sphere(pass: &PassData, number: usize) -> Option<Sphere> {
    let (draw, placed) = (&pass.draws[number], &pass.bins.placed[number]);
    if draw.turns.is_some() || draw.overlay || placed.line_width > 0.0 {
        return None;
    }
    // No vector is stretched by more than the root of this (Gershgorin's theorem).
    let products = placed.view_from_model.matrix3.transpose() * placed.view_from_model.matrix3;
    let stretch = (products.abs() * Vec3A::ONE).max_element();
    let center = placed.view_from_model.transform_point3a(draw.geometry.bounds().center().into());
    Some(Sphere { center, radius: draw.geometry.radius() * stretch.sqrt() })
}
