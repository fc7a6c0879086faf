//! Flat meshes in the XY plane that are made of plain triangles or points.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::{
    ecs::Hits,
    geometry::{Random, Topology, TriangleMesh, Vertex, shapes},
};

pub fn triangle(corners: [Vec2; 3], colors: Option<[Vec3; 3]>, uvs: Option<[Vec2; 3]>) -> TriangleMesh {
    TriangleMesh {
        positions: corners.map(|corner| corner.extend(0.0)).into(),
        uvs: uvs.unwrap_or([Vec2::ZERO, Vec2::X, Vec2::new(0.5, 1.0)]).into(),
        colors: colors.into_iter().flatten().map(|color| color.extend(1.0)).collect(),
        triangles: vec![[0, 1, 2]],
        ..TriangleMesh::default()
    }
}

/// Two triangles that show a whole picture, given its bottom left, bottom right and top left.
pub fn parallelogram([origin, right, top]: [Vec2; 3]) -> TriangleMesh {
    let positions = [origin, right, right + top - origin, top].map(|corner| corner.extend(0.0)).into();
    let mut mesh = TriangleMesh {
        positions,
        uvs: vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
        ..TriangleMesh::default()
    };
    mesh.push_polygon(&[0, 1, 2, 3]);
    mesh
}

pub fn rectangle(size: Vec2) -> TriangleMesh {
    let [origin, right, _, top] = shapes::rectangle(size);
    parallelogram([origin, right, top])
}

pub fn line(from: Vec2, to: Vec2, width: f32) -> Option<TriangleMesh> {
    let side = (to - from).try_normalize()?.perp() * width / 2.0;
    Some(parallelogram([from - side, to - side, from + side]))
}

/// Covers over a third of the rectangle around the origin.
pub fn random_triangle(within: Vec2, random: Random) -> TriangleMesh {
    triangle(random_corners(random, |_, area| area / 2.0 > 0.34).map(|corner| corner * within), None, None)
}

/// Lies within the rectangle around the origin, and covers over a third of it.
pub fn random_parallelogram(within: Vec2, random: Random) -> TriangleMesh {
    let fits = |[origin, right, top]: [Vec2; 3], area| {
        area > 0.34 && (right + top - origin).abs().max_element() <= 0.5
    };
    parallelogram(random_corners(random, fits).map(|corner| corner * within))
}

/// Draws corners in the unit square until they, and twice their area, are `good`. The first side
/// runs rightwards, so that a picture on them is more or less upright.
fn random_corners(mut random: Random, good: impl Fn([Vec2; 3], f32) -> bool) -> [Vec2; 3] {
    loop {
        let corners @ [a, b, c] = [(); 3].map(|()| random.in_square());
        if (b - a).x > (b - a).y.abs() && good(corners, (b - a).perp_dot(c - a)) {
            return corners;
        }
    }
}

/// Points in the unit square, and whether each is in its inscribed circle.
fn darts(count: u32, mut random: Random) -> impl Iterator<Item = (Vec2, bool)> {
    (0..count).map(move |_| random.in_square()).map(|point| (point, point.length_squared() <= 0.25))
}

/// Points in the square around a circle, with the first colour outside the circle.
pub fn random_points(count: u32, radius: f32, colors: [Vec3; 2], random: Random) -> TriangleMesh {
    let mut mesh = TriangleMesh { topology: Topology::Points, ..TriangleMesh::default() };
    for (point, inside) in darts(count, random) {
        let color = Some(colors[usize::from(inside)].extend(1.0));
        let index = mesh.push_vertex(Vertex { color, ..Vertex::at((point * 2.0 * radius).extend(0.0)) });
        mesh.triangles.push([index; 3]);
    }
    mesh
}

/// The running count of [`random_points`] that are inside.
pub fn hits(count: u32, random: Random) -> Hits {
    let sums = darts(count, random).scan(0, |sum, (_, inside)| {
        *sum += u32::from(inside);
        Some(*sum)
    });
    Hits(Arc::from_iter([0].into_iter().chain(sums)))
}
