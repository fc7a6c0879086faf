//! The normal of a polygon that need not be flat.

use glam::{Vec3, Vec3Swizzles};

/// Twice a polygon's area along its normal, by Newell's method. Corners may repeat.
pub fn newell(corners: impl IntoIterator<Item = Vec3>) -> Vec3 {
    // Measuring from the first corner keeps precision far from the origin, and closes the loop.
    let mut corners = corners.into_iter();
    let first = corners.next().unwrap_or_default();
    let step = |(sum, a): (Vec3, Vec3), b: Vec3| (sum + (a - b).yzx() * (a + b).zxy(), b);
    corners.map(|corner| corner - first).chain([Vec3::ZERO]).fold((Vec3::ZERO, Vec3::ZERO), step).0
}
