//! Two scalar renderers, as plain as they can be, that the real one is held to.

use rastrum::glam::{DVec2, DVec3, I64Vec2, Vec3};

/// The sample positions of 4x multisampling, in eighths of a pixel.
pub const MSAA: [(i64, i64); 4] = [(3, 1), (7, 3), (1, 5), (5, 7)];

/// Whether a triangle covers a point by the top-left rule. y runs down; any unit will do.
pub fn covers([a, b, c]: [I64Vec2; 3], point: I64Vec2) -> bool {
    let (b, c) = if (b - a).perp_dot(c - a) < 0 { (c, b) } else { (b, c) };
    let inside = |from: I64Vec2, to: I64Vec2| {
        let (side, along) = ((to - from).perp_dot(point - from), to - from);
        side > 0 || (side == 0 && (along.y < 0 || (along.y == 0 && along.x > 0)))
    };
    (b - a).perp_dot(c - a) > 0 && inside(a, b) && inside(b, c) && inside(c, a)
}

/// The first triangle on the ray from the origin through (x, y, -1), between two depths.
///
/// The outer `None` means that two are too close to tell apart.
pub fn first_hit(triangles: &[[Vec3; 3]], through: DVec2, near: f64, far: f64) -> Option<Option<usize>> {
    let ray = through.extend(-1.0);
    let depth = |triangle: &[Vec3; 3]| {
        let [a, b, c]: [DVec3; 3] = triangle.map(|corner| corner.as_dvec3());
        let volumes = [b.cross(c), c.cross(a), a.cross(b)].map(|normal| normal.dot(ray));
        let depth = a.dot(b.cross(c)) / volumes.iter().sum::<f64>();
        let inside = volumes.iter().all(|&volume| volume > 0.0) || volumes.iter().all(|&volume| volume < 0.0);
        (inside && (near..far).contains(&depth)).then_some(depth)
    };
    let mut hits: Vec<_> = triangles
        .iter()
        .enumerate()
        .filter_map(|(index, triangle)| Some((depth(triangle)?, index)))
        .collect();
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    match hits[..] {
        [first, second, ..] if second.0 < first.0 * 1.001 => None,
        _ => Some(hits.first().map(|hit| hit.1)),
    }
}
