//! The scene around a model that is opened on its own.

use glam::Vec3;

use super::prepared::{Node, Scene};
use crate::{
    ecs::Anchor,
    load::{Axis, Model, Part},
    render::{Antialias, Settings},
    shade::{LightSource, Material},
    texture::srgb,
};

/// The background where none is given, in sRGB.
pub const BACKGROUND: Vec3 = Vec3::new(0.16, 0.18, 0.24);
/// The ambient light where none is given, in sRGB.
pub const AMBIENT: Vec3 = Vec3::new(0.35, 0.35, 0.38);

pub fn scene_for(model: &Model, up: Option<Axis>) -> Scene {
    let mut scene = Scene::default();
    let space = scene.settings.color_space;
    let (background, ambient) = (space.decode(BACKGROUND).extend(1.0), space.decode(AMBIENT));
    scene.settings = Settings { background, ambient, antialias: Antialias::Msaa4, ..scene.settings };
    add_lights(&mut scene);
    let root = scene.add(Node::upright(up.unwrap_or(model.up)));
    for part in &model.parts {
        scene.add(Node::part(
            root,
            part,
            Vec3::ZERO,
            part.material.clone().unwrap_or_else(|| default_material(part)),
        ));
    }
    scene
}

/// A key light from the upper left, a weaker fill from the right, and a little from below. They
/// follow the camera, and sum to about 1 at most, so nothing burns out against a white page.
pub fn add_lights(scene: &mut Scene) {
    for (direction, intensity) in [
        (Vec3::new(0.5, -0.65, -0.6), 0.78),
        (Vec3::new(-0.8, -0.1, -0.5), 0.24),
        (Vec3::new(0.1, 0.8, -0.4), 0.08),
    ] {
        let light = LightSource { intensity, ..LightSource::directional(direction) };
        scene.add(Node { anchor: Some(Anchor::Camera), light: Some(Box::new(light)), ..Node::default() });
    }
}

/// Pale clay, unless the mesh has colours of its own.
fn default_material(part: &Part) -> Material {
    Material {
        color: if part.geometry.has_colors() { Vec3::ONE } else { srgb(0.8, 0.77, 0.72) },
        specular: srgb(0.25, 0.25, 0.25),
        double_sided: true,
        line_width: if part.geometry.topology == crate::geometry::Topology::Points { 2.0 } else { 1.0 },
        ..Material::default()
    }
}
