//! Flat shapes in the XY plane that are defined by an inside test, not by triangles.
//!
//! Each is drawn as the rectangle around it, and the test decides at every sample. So a curve is
//! exact at any zoom, and parts that overlap are still blended only once.

use glam::{Vec2, Vec3};

use super::{
    Bounds, Geometry, TriangleMesh,
    inside::{Inside, Polygon},
};

/// Past this many half widths, a stroke's pointed corner is cut off, as in SVG.
const MITER_LIMIT: f32 = 4.0;

impl Geometry {
    /// An exact ellipse around the origin, filled, or with an outline of this width.
    pub fn ellipse(radii: Vec2, outline: Option<f32>) -> Self {
        let (outer, inner) =
            outline.map_or((radii, Vec2::ZERO), |width| (radii + width / 2.0, radii - width / 2.0));
        Self::shape(Inside::Ellipse { outer, inner }, Bounds::around([-outer.extend(0.0), outer.extend(0.0)]))
    }

    /// A polygon filled by the odd-even rule. It may be concave, and may cross itself.
    pub fn polygon(corners: &[Vec2]) -> Self {
        Self::union_of([corners.to_vec()])
    }

    /// A line of this width through the points, and back to the first if `closed`.
    pub fn stroke(points: &[Vec2], width: f32, closed: bool) -> Self {
        let mut points = points.to_vec();
        points.extend(points.first().copied().filter(|_| closed));
        points.dedup();
        let side = |pair: &[Vec2]| (pair[1] - pair[0]).normalize_or_zero().perp() * (width / 2.0);
        let segments = points.windows(2).map(|pair| {
            vec![pair[0] - side(pair), pair[1] - side(pair), pair[1] + side(pair), pair[0] + side(pair)]
        });
        let seam = (closed && points.len() > 2).then(|| [points[points.len() - 2], points[0], points[1]]);
        let corners =
            points.windows(3).map(|three| [three[0], three[1], three[2]]).chain(seam).map(|three| {
                let outwards = -side(&three[..2]).perp_dot(side(&three[1..])).signum();
                let at = three[1];
                let before = side(&three[..2]) * outwards;
                let after = side(&three[1..]) * outwards;
                let tip = (before + after) * (width * width / 2.0 / (before + after).length_squared());
                let tip = if tip.length() <= MITER_LIMIT * width / 2.0 { tip } else { before };
                // Reaching back into both segments leaves no hairline where the three meet.
                let back = (three[0] - at).clamp_length_max(width);
                let ahead = (three[2] - at).clamp_length_max(width);
                vec![at + before, at + tip, at + after, at + ahead / 2.0, at, at + back / 2.0]
            });
        Self::union_of(segments.chain(corners))
    }

    fn union_of(polygons: impl IntoIterator<Item = Vec<Vec2>>) -> Self {
        let polygon = |corners: Vec<Vec2>| {
            let corners: Vec<Vec3> = corners.iter().map(|corner| corner.extend(0.0)).collect();
            Polygon { bounds: Bounds::around(corners.iter().copied()), corners }
        };
        let polygons: Vec<Polygon> = polygons.into_iter().map(polygon).collect();
        let bounds = polygons.iter().fold(Bounds::EMPTY, |bounds, polygon| bounds.union(polygon.bounds));
        Self::shape(Inside::Polygons(polygons), bounds)
    }

    fn shape(inside: Inside, bounds: Bounds) -> Self {
        // The rectangle is a little larger, so that its own edges never decide a sample.
        const LARGER: f32 = 1.002;
        let mut mesh = TriangleMesh::default();
        let size = bounds.half_size() * 2.0 * LARGER;
        mesh.push_square(bounds.center(), Vec3::X * size.x, Vec3::Y * size.y);
        mesh.uvs.iter_mut().for_each(|uv| *uv = (*uv - 0.5) * LARGER + 0.5);
        Self { inside: Some(inside), is_drawing: true, ..Self::new(mesh) }
    }
}

/// The part of a rectangle around the origin that lies to the left of the line from `from` to `to`.
pub fn half_space(from: Vec2, to: Vec2, size: Vec2) -> Vec<Vec2> {
    let corners = rectangle(size);
    let left = |point: Vec2| (to - from).perp_dot(point - from);
    let along_side = |k: usize| {
        let (start, end) = (corners[k], corners[(k + 1) % 4]);
        let crossing = (left(start) >= 0.0) != (left(end) >= 0.0);
        [
            (left(start) >= 0.0).then_some(start),
            crossing.then(|| start.lerp(end, left(start) / (left(start) - left(end)))),
        ]
    };
    (0..4).flat_map(along_side).flatten().collect()
}

/// The corners of a rectangle around the origin, counter-clockwise from the bottom left.
pub fn rectangle(size: Vec2) -> [Vec2; 4] {
    [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| (corner - 0.5) * size)
}
