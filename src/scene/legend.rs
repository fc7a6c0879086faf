//! The key to a relief map's colours, made of ordinary entities at the picture's edge.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{
    build::drawing_material,
    prepared::{Node, Scene},
};
use crate::{
    ecs::{Anchor, Mesh, Transform},
    geometry::{Align, Geometry, Lettering, TriangleMesh, Vertex, shapes},
    load::Relief,
    shade::Material,
};

/// The colour bar's width and height.
const BAR: Vec2 = Vec2::new(18.0, 200.0);

pub fn add_legend(scene: &mut Scene, relief: &Relief) {
    let space = scene.settings.color_space;
    let (low, high) = relief.range;
    let corner = Node {
        anchor: Some(Anchor::Screen(-1.0, 1.0)),
        transform: Transform::at(28.0, -BAR.y - 56.0, 0.0),
        ..Node::default()
    };
    let parent = Some(scene.add(Node { name: Some("legend".into()), ..corner }));
    let mut add = |geometry, at: Vec2, material| {
        let mesh = Some((Mesh(Arc::new(geometry)), Arc::new(material)));
        scene.add(Node { parent, transform: Transform::at(at.x, at.y, 0.0), mesh, ..Node::default() });
    };

    // A dark plate keeps the numbers readable on any background.
    let plate = Geometry::polygon(&shapes::rectangle(Vec2::new(100.0, BAR.y + 40.0)));
    add(
        plate,
        Vec2::new(38.0, BAR.y / 2.0),
        Material { color: space.decode(Vec3::splat(0.1)), alpha: 0.85, ..drawing_material() },
    );

    let mut bar = TriangleMesh::default();
    for row in 0..BAR.y as u32 {
        let color = Some(
            space.decode(relief.palette.color(low + (high - low) * (row as f32 + 0.5) / BAR.y)).extend(1.0),
        );
        let corners = shapes::rectangle(Vec2::new(BAR.x, 1.0))
            .map(|corner| corner + Vec2::new(BAR.x / 2.0, row as f32 + 0.5));
        let corners =
            corners.map(|corner| bar.push_vertex(Vertex { color, ..Vertex::at(corner.extend(0.0)) }));
        bar.push_polygon(&corners);
    }
    add(Geometry::new(bar), Vec2::ZERO, drawing_material());

    let decimals = usize::from(high - low < 20.0);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let label = Lettering { size: 14.0, align: Align::Left }
            .geometry(&format!("{:.decimals$} m", low + share * (high - low)));
        add(label, Vec2::new(BAR.x + 8.0, share * BAR.y), drawing_material());
    }
}
