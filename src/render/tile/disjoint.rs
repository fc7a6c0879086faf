//! A shortcut: proves from their bounding spheres that translucent draws are in order at every sample.
//!
//! A ray meets a sphere at two distances whose product is the same for every ray from the eye: the
//! power of that point. So of two disjoint spheres, the one with the lower power is in front.

use glam::Vec3A;

use super::bin::DrawRange;
use crate::render::pass_data::PassData;

/// Each pair is tested, so more draws than this are left to the test at each sample.
const MOST_DRAWS: usize = 48;

/// The sphere around a draw, in view space.
#[derive(Clone, Copy, Default)]
struct Sphere {
    center: Vec3A,
    radius: f32,
}

/// Whether each of these ranges lies wholly behind all that follow it.
pub fn are_in_order(pass: &PassData, ranges: &[DrawRange]) -> bool {
    let mut spheres = [Sphere::default(); MOST_DRAWS];
    let perspective = pass.pass.view.projection.perspective;
    let distance = |Sphere { center, radius }| {
        if perspective { center.length_squared() - radius * radius } else { -center.z }
    };
    ranges.len() <= MOST_DRAWS
        && ranges.iter().enumerate().all(|(number, range)| {
            let Some(near) = sphere(pass, range.draw) else { return ranges.len() == 1 };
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
    let draw = &pass.draws[number];
    let state = &pass.bins.states[number];
    if draw.paint_order.is_some() || draw.overlay || state.line_width > 0.0 {
        return None;
    }
    // No vector is stretched by more than the root of this (Gershgorin's theorem).
    let products = state.view_from_model.matrix3.transpose() * state.view_from_model.matrix3;
    let stretch = (products.abs() * Vec3A::ONE).max_element();
    let center = state.view_from_model.transform_point3a(draw.geometry.bounds().center().into());
    Some(Sphere { center, radius: draw.geometry.radius() * stretch.sqrt() })
}
