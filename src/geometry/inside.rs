//! The inside tests of exact shapes.

use glam::{Vec2, Vec3};

use super::bounds::Bounds;

#[derive(Clone)]
pub enum Inside {
    /// Within the ellipse with the `outer` radii, and not within that with the `inner`.
    Ellipse { outer: Vec2, inner: Vec2 },
    /// Within any of these polygons, each by the odd-even rule.
    Polygons(Vec<Polygon>),
}

#[derive(Clone)]
pub struct Polygon {
    pub corners: Vec<Vec3>,
    pub bounds: Bounds,
}
