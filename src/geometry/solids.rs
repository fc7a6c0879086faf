//! Unit solids: each is centred on the origin, one unit across, and has +Y as its axis.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{TriangleMesh, Vertex};

impl TriangleMesh {
    /// A square of two triangles in the XZ plane, facing up.
    pub fn plane() -> Self {
        let mut mesh = Self::default();
        mesh.push_square(Vec3::ZERO, Vec3::X, Vec3::NEG_Z);
        mesh
    }

    /// A cube, with the whole texture on each face.
    pub fn cube() -> Self {
        let mut mesh = Self::default();
        let sides = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z].map(|right| (right, Vec3::Y));
        for (right, up) in sides.into_iter().chain([(Vec3::X, Vec3::NEG_Z), (Vec3::X, Vec3::Z)]) {
            mesh.push_square(right.cross(up) / 2.0, right, up);
        }
        mesh
    }

    /// A sphere with this many segments around its equator.
    pub fn sphere(segments: u32) -> Self {
        let rings = segments.div_ceil(2);
        let profile = |ring| {
            let normal = direction(ring as f32 / rings as f32 / 2.0 - 0.25);
            (normal / 2.0, normal)
        };
        Self::default().with_lathed(segments, &(0..=rings).map(profile).collect::<Vec<_>>())
    }

    /// A closed cylinder.
    pub fn cylinder(segments: u32) -> Self {
        let side = [(Vec2::new(0.5, -0.5), Vec2::X), (Vec2::new(0.5, 0.5), Vec2::X)];
        Self::default()
            .with_lathed(segments, &side)
            .with_cap(segments, -0.5, -1.0)
            .with_cap(segments, 0.5, 1.0)
    }

    /// A closed cone with its tip up.
    pub fn cone(segments: u32) -> Self {
        // Normals turn quickly near the tip, so the side is cut into rings.
        let ring = |k| {
            (Vec2::new(0.5, -0.5).lerp(Vec2::new(0.0, 0.5), k as f32 / 4.0), Vec2::new(2.0, 1.0).normalize())
        };
        Self::default().with_lathed(segments, &[0, 1, 2, 3, 4].map(ring)).with_cap(segments, -0.5, -1.0)
    }

    /// A ring lying in the XZ plane, whose tube is `thickness` across.
    pub fn torus(segments: u32, thickness: f32) -> Self {
        let rings = segments.div_ceil(2).max(3);
        let profile = |ring| {
            let normal = direction(ring as f32 / rings as f32);
            (Vec2::new(0.5 - thickness / 2.0, 0.0) + normal * thickness / 2.0, normal)
        };
        Self::default().with_lathed(segments, &(0..=rings).map(profile).collect::<Vec<_>>())
    }

    /// A regular polygon in the XY plane, facing +Z, with a corner at the top.
    pub fn regular_polygon(sides: u32) -> Self {
        let mut mesh = Self::default();
        let corner = |k| direction(k as f32 / sides as f32).perp() / 2.0;
        let corners: Vec<_> =
            (0..sides).map(corner).map(|at| mesh.push_corner(at.extend(0.0), Vec3::Z, at + 0.5)).collect();
        mesh.push_polygon(&corners);
        mesh
    }

    fn push_corner(&mut self, position: Vec3, normal: Vec3, uv: Vec2) -> u32 {
        self.push_vertex(Vertex { position, normal, uv: Some(uv), color: None })
    }

    /// Adds the parallelogram with these sides, and the whole texture on it.
    pub(super) fn push_square(&mut self, center: Vec3, right: Vec3, up: Vec3) {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| {
            self.push_corner(
                center + right * (uv.x - 0.5) + up * (uv.y - 0.5),
                right.cross(up).normalize_or(Vec3::Z),
                uv,
            )
        });
        self.push_polygon(&corners);
    }

    /// Turns a rising profile of (radius, height) points and their normals about the Y axis.
    fn with_lathed(mut self, segments: u32, profile: &[(Vec2, Vec2)]) -> Self {
        let first = self.positions.len() as u32;
        for (ring, &(point, normal)) in profile.iter().enumerate() {
            for segment in 0..=segments {
                let uv =
                    Vec2::new(segment as f32 / segments as f32, ring as f32 / (profile.len() - 1) as f32);
                self.push_corner(around_y(point, uv.x), around_y(normal, uv.x), uv);
            }
        }
        for ring in 0..profile.len() - 1 {
            for segment in 0..segments {
                let low = first + ring as u32 * (segments + 1) + segment;
                let high = low + segments + 1;
                match (profile[ring].0.x == 0.0, profile[ring + 1].0.x == 0.0) {
                    (true, _) => self.push_polygon(&[low, high + 1, high]),
                    (_, true) => self.push_polygon(&[low, low + 1, high]),
                    _ => self.push_polygon(&[low, low + 1, high + 1, high]),
                }
            }
        }
        self
    }

    fn with_cap(mut self, segments: u32, height: f32, facing: f32) -> Self {
        let rim =
            (0..segments).map(|segment| around_y(Vec2::new(0.5, height), segment as f32 / segments as f32));
        let uv = |at: Vec3| Vec2::new(at.x, -at.z * facing) + 0.5;
        let mut corners: Vec<_> = rim.map(|at| self.push_corner(at, Vec3::Y * facing, uv(at))).collect();
        if facing < 0.0 {
            corners.reverse();
        }
        self.push_polygon(&corners);
        self
    }
}

/// The unit vector at a fraction of a turn. Whole quarter turns are exact, so seams and poles close.
fn direction(turns: f32) -> Vec2 {
    let quarters = (turns * 4.0).round();
    let rest = Vec2::from_angle(turns * TAU - quarters * (PI / 2.0));
    (0..(quarters as i32).rem_euclid(4)).fold(rest, |turned, _| turned.perp())
}

/// The texture's seam lies at the back, so that its middle faces +Z.
fn around_y(point: Vec2, turns: f32) -> Vec3 {
    let heading = -direction(turns);
    Vec3::new(point.x * heading.y, point.y, point.x * heading.x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_are_closed_face_outwards_and_have_their_volumes() {
        let solids = [
            (TriangleMesh::cube(), 1.0),
            (TriangleMesh::sphere(200), PI / 6.0),
            (TriangleMesh::cylinder(200), PI / 4.0),
            (TriangleMesh::cone(200), PI / 12.0),
            (TriangleMesh::torus(200, 0.2), 2.0 * PI * PI * 0.4 * 0.01),
        ];
        for (mesh, wanted) in solids {
            let triangles = (0..mesh.triangles.len()).map(|k| mesh.corners(k));
            let volume: f32 = triangles.clone().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((volume / wanted - 1.0).abs() < 2e-3, "{volume} against {wanted}");
            let key = |point| super::super::weld::position_key(point);
            let edges =
                triangles.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).map(|(a, b)| (key(a), key(b)));
            let edges: std::collections::HashSet<_> = edges.collect();
            assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
        }
    }
}
