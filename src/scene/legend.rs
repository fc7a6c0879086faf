//! What explains a relief map, made of ordinary entities: a key to its colours at the picture's edge, and
//! a scale bar and a north arrow on the ground to its south, where they stay true from any side.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::{
    build::drawing_material,
    prepared::{Node, Scene},
};
use crate::{
    ecs::{Anchor, Mesh, Transform},
    geometry::{Align, Geometry, Lettering, TriangleMesh, Vertex, shapes},
    load::{Palette, Relief},
    shade::Material,
};

/// The colour bar's width and height.
const BAR: Vec2 = Vec2::new(16.0, 240.0);
/// How much of the picture's left side the key takes.
const KEY_WIDTH: f32 = 135.0;
/// The room that a legend needs to the west and the south of a map, as shares of the map's shorter side.
pub const LEGEND_ROOM: Vec2 = Vec2::new(0.25, 0.14);

/// `owner` is the node that the relief's model hangs from.
pub fn add_legend(scene: &mut Scene, relief: &Relief, owner: usize, background: Vec4) {
    if let Some(palette) = &relief.palette {
        add_key(scene, palette, relief.range);
        scene.camera.framing.iter_mut().for_each(|framing| framing.left_margin = KEY_WIDTH);
    }
    if !relief.has_scale {
        return;
    }
    let ink = Material {
        color: Vec3::splat(if background.w > 0.0 && background.y < 0.25 { 0.9 } else { 0.02 }),
        casts_shadow: false,
        is_dressing: true,
        ..drawing_material()
    };
    let [north_west, south_east] = relief.footprint().map(|corner| corner.as_vec2());
    let extent = south_east - north_west;
    let unit = 0.01 * extent.min_element();
    // Its x runs east and its y north, from the south-west corner.
    let transform =
        Transform { rotation: Vec3::X * -90.0, ..Transform::at(north_west.x, relief.levels.0, south_east.y) };
    let ground =
        scene.add(Node { parent: Some(owner), name: Some("legend".into()), transform, ..Node::default() });
    let label = |scene: &mut Scene, text: &str, at: Vec2| {
        let pin = scene.add(Node {
            parent: Some(ground),
            anchor: Some(Anchor::Pin(at.x, at.y, 0.0)),
            ..Node::default()
        });
        add_shape(
            scene,
            pin,
            Lettering { size: 18.0, align: Align::Center }.geometry(text),
            Vec2::Y * -13.0,
            &ink,
        );
    };

    let length = round_step(0.4 * extent.x);
    let start = Vec2::new(6.0, -6.0) * unit;
    for (part, height) in [0.9, 0.25, 0.9, 0.25].into_iter().enumerate() {
        let size = Vec2::new(length / 4.0, height * unit);
        add_shape(
            scene,
            ground,
            Geometry::polygon(&shapes::rectangle(size)),
            start + Vec2::X * size * (part as f32 + 0.5),
            &ink,
        );
    }
    add_shape(
        scene,
        ground,
        Geometry::polygon(&shapes::rectangle(Vec2::new(0.25, 0.9) * unit)),
        start + Vec2::X * length,
        &ink,
    );
    label(scene, "0", start);
    label(
        scene,
        &if length < 1000.0 { format!("{length} m") } else { format!("{} km", length / 1000.0) },
        start + Vec2::X * length,
    );

    let foot = Vec2::new(extent.x - 6.0 * unit, -8.0 * unit);
    let arrow = [(0.0, 6.0), (-1.8, 0.0), (0.0, 1.4), (1.8, 0.0)].map(|corner| Vec2::from(corner) * unit);
    add_shape(scene, ground, Geometry::polygon(&arrow), foot, &ink);
    label(scene, "N", foot);
}

fn add_key(scene: &mut Scene, palette: &Palette, (low, high): (f32, f32)) {
    let space = scene.settings.color_space;
    let key = scene.add(Node {
        name: Some("legend".into()),
        anchor: Some(Anchor::Screen(-1.0, 1.0)),
        transform: Transform::at(28.0, -BAR.y - 60.0, 0.0),
        ..Node::default()
    });
    // A dark plate keeps the numbers readable on any background.
    let plate = Material { color: space.decode(Vec3::splat(0.1)), ..drawing_material() };
    add_shape(
        scene,
        key,
        Geometry::polygon(&shapes::rectangle(Vec2::new(112.0, BAR.y + 36.0))),
        Vec2::new(43.0, BAR.y / 2.0),
        &plate,
    );

    let mut bar = TriangleMesh::default();
    for row in 0..BAR.y as u32 {
        let color =
            Some(space.decode(palette.color(low + (high - low) * (row as f32 + 0.5) / BAR.y)).extend(1.0));
        let corners = shapes::rectangle(Vec2::new(BAR.x, 1.0))
            .map(|corner| corner + Vec2::new(BAR.x / 2.0, row as f32 + 0.5));
        let corners =
            corners.map(|corner| bar.push_vertex(Vertex { color, ..Vertex::at(corner.extend(0.0)) }));
        bar.push_polygon(&corners);
    }
    let white = drawing_material();
    add_shape(scene, key, Geometry::new(bar), Vec2::ZERO, &white);

    for (height, text) in ticks(low, high) {
        let y = if high > low { (height - low) / (high - low) * BAR.y } else { BAR.y / 2.0 };
        add_shape(
            scene,
            key,
            Geometry::polygon(&shapes::rectangle(Vec2::new(5.0, 1.5))),
            Vec2::new(BAR.x + 2.5, y),
            &white,
        );
        add_shape(
            scene,
            key,
            Lettering { size: 18.0, align: Align::Left }.geometry(&text),
            Vec2::new(BAR.x + 10.0, y),
            &white,
        );
    }
}

fn add_shape(scene: &mut Scene, parent: usize, geometry: Geometry, at: Vec2, material: &Material) {
    let mesh = Some((Mesh(Arc::new(geometry)), Arc::new(material.clone())));
    scene.add(Node {
        parent: Some(parent),
        transform: Transform::at(at.x, at.y, 0.0),
        mesh,
        ..Node::default()
    });
}

/// The largest of 1, 2 or 5 times a power of ten that is no more than this (Heckbert's nice numbers).
fn round_step(most: f32) -> f32 {
    let power = libm::pow(10.0, libm::log10(most.into()).floor());
    [5.0, 2.0]
        .into_iter()
        .map(|digit| (digit * power) as f32)
        .find(|&step| step <= most)
        .unwrap_or(power as f32)
}

/// Three to nine round elevations, each with its label.
fn ticks(low: f32, high: f32) -> Vec<(f32, String)> {
    if high <= low {
        return vec![(low, format!("{low} m"))];
    }
    let step = round_step((high - low) / 3.5);
    let decimals = (-libm::log10f(step * 1.01).floor()).max(0.0) as usize;
    let heights =
        ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|count| count as f32 * step);
    heights.take(9).map(|height| (height, format!("{height:.decimals$} m"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round() {
        let labels =
            |low, high| ticks(low, high).into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(", ");
        assert_eq!(labels(236.0, 1076.0), "400 m, 600 m, 800 m, 1000 m");
        assert_eq!(labels(-0.13, 0.31), "-0.1 m, 0.0 m, 0.1 m, 0.2 m, 0.3 m");
        assert_eq!(labels(7.0, 7.0), "7 m");
    }
}
