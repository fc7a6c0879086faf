//! The scene around a model that is opened on its own.

use std::sync::Arc;

use glam::Vec3;

use super::{
    SceneOptions,
    legend::add_legend,
    prepared::{FileSpace, Node, Scene},
};
use crate::{
    ecs::{Anchor, Framing, Projection},
    geometry::{Bounds, Topology},
    load::{Kind, MeshOptions, Model, Part, ReliefOptions, Source},
    render::{Antialias, Quality, Settings},
    shade::{LightKind, LightSource, Material, Shading, ToneMap},
    texture::{ColorSpace, Sky, srgb},
};

/// The background where none is given, in sRGB.
pub const BACKGROUND: Vec3 = Vec3::new(0.16, 0.18, 0.24);
/// The ambient light where none is given, in sRGB.
pub const AMBIENT: Vec3 = Vec3::new(0.35, 0.35, 0.38);

/// A model with more parts than this is a draft by default.
const MOST_PARTS_OCCLUDED: usize = 20_000;

/// How a lone file's meshes are prepared.
pub fn mesh_options(source: &Source, options: &SceneOptions) -> MeshOptions {
    let space = if source.extension() == "tri" { ColorSpace::Display } else { ColorSpace::Linear };
    let relief =
        ReliefOptions { exaggeration: options.exaggeration, band: options.band, ..ReliefOptions::default() };
    MeshOptions {
        space,
        relief,
        crease: options.crease,
        plate: options.plate,
        millimetres: true,
        ..MeshOptions::default()
    }
}

pub fn scene_for(model: &Model, options: &SceneOptions) -> Scene {
    let background = ColorSpace::Linear.decode(BACKGROUND).extend(1.0);
    let ambient = ColorSpace::Linear.decode(AMBIENT);
    let quality = options.quality.unwrap_or(Quality::Good);
    let settings =
        Settings { background, ambient, quality, antialias: Antialias::Msaa4, ..Settings::default() };
    let mut scene = Scene { settings, ..Scene::default() };
    let root = scene.add(Node::upright(options.up.unwrap_or(model.up)));
    scene.space = FileSpace::new(&scene.nodes[root], model.origin);
    // The fewer points a cloud has, the larger they are drawn.
    let elements: usize = model.parts.iter().map(|part| part.geometry.triangle_count()).sum();
    let point_size = (400.0 / (elements as f32).sqrt()).clamp(1.5, 3.0);
    scene.add_model_with(model, root, Vec3::ZERO, |part| {
        let mut material = part.material(default_material(part, options));
        if part.geometry.topology == Topology::Points {
            material.line_width = point_size;
        }
        material
    });

    scene.contents.plates.clone_from(&model.plates);

    match &model.kind {
        Kind::Solid if options.sky.is_some() => light_by_sky_alone(&mut scene),
        Kind::Solid => {
            add_lights(&mut scene);
            if scene
                .nodes
                .iter()
                .flat_map(|node| &node.mesh)
                .any(|(_, material)| material.shading == Shading::Pbr)
            {
                // Metal shows only what it reflects.
                scene.settings.sky = Some(Arc::new(soft_boxes()));
                scene.settings.show_sky = false;
            }
            if quality != Quality::Draft {
                favour_ambient_light(&mut scene, options);
            }
        }
        Kind::Tri => {
            scene.settings =
                Settings { ambient: Vec3::ZERO, color_space: ColorSpace::Display, ..Settings::default() };
            scene.camera.projection = Projection::Pixels { zoom: 1.0 };
            add_light(&mut scene, LightSource::directional(Vec3::NEG_Z), Some(Anchor::Camera));
        }
        Kind::Relief(relief) => {
            // Maps are lit from the north-west, or the eye takes their hills for hollows.
            let (azimuth, altitude) = options.sun.unwrap_or((300.0, 25.0));
            let sun = LightSource {
                intensity: 1.35,
                shadows: true,
                color: srgb(1.0, 0.97, 0.92),
                ..LightSource::new(LightKind::sun(azimuth, altitude))
            };
            add_light(&mut scene, sun, None);
            scene.settings.ambient = srgb(0.36, 0.39, 0.46);
            scene.camera.framing =
                Some(Framing { azimuth: Some(15.0), elevation: Some(36.0), ..Framing::default() });
            add_legend(&mut scene, relief);
            scene.contents.reliefs.push(relief.clone());
        }
    }
    if options.quality.is_none() && !suits_occlusion(model) {
        scene.settings.quality = Quality::Draft;
    }
    scene
}

/// Each sample of the sky draws every part again. And the positions that are looked up in its map come
/// of areas, which floats hold only for lengths from 1e-15 to 1e15.
fn suits_occlusion(model: &Model) -> bool {
    let boxes = model.parts.iter().map(|part| part.geometry.bounds().transformed(&part.model_from_part));
    let size = boxes.fold(Bounds::EMPTY, Bounds::union).half_size().max_element();
    model.parts.len() <= MOST_PARTS_OCCLUDED && (1e-15..1e15).contains(&size)
}

/// Moves light from the lamps to the ambient light, whose occlusion shows holes, creases and lettering.
fn favour_ambient_light(scene: &mut Scene, options: &SceneOptions) {
    let is_lit_by_sky =
        scene.settings.sky.is_some() && options.shading.is_none_or(|shading| shading == Shading::Pbr);
    scene.settings.ambient += if is_lit_by_sky { 0.14 } else { 0.36 };
    let share = if is_lit_by_sky { 0.75 } else { 0.62 };
    scene.nodes.iter_mut().flat_map(|node| &mut node.light).for_each(|light| light.intensity *= share);
}

/// Only physically based shading sees the sky, so the other lit materials become that.
fn light_by_sky_alone(scene: &mut Scene) {
    scene.settings.ambient = Vec3::ZERO;
    scene.settings.tone_map = ToneMap::Neutral;
    let materials = scene.nodes.iter_mut().flat_map(|node| &mut node.mesh).map(|(_, material)| material);
    for material in materials.filter(|material| material.shading == Shading::Phong).map(Arc::make_mut) {
        material.shading = Shading::Pbr;
        // The alpha whose lobe is as wide as a Blinn-Phong highlight (Walter et al., 2007).
        material.roughness = (2.0 / (material.shininess + 2.0)).sqrt().sqrt();
    }
}

fn add_light(scene: &mut Scene, light: LightSource, anchor: Option<Anchor>) {
    scene.add(Node { anchor, light: Some(Box::new(light)), ..Node::default() });
}

/// A key light from the upper left, a weaker fill from the right, and a little from below. They
/// follow the camera, and sum to about 1 at most, so nothing burns out against a white page.
pub fn add_lights(scene: &mut Scene) {
    for (direction, intensity) in [
        (Vec3::new(0.5, -0.65, -0.6), 0.78),
        (Vec3::new(-0.8, -0.1, -0.5), 0.24),
        (Vec3::new(0.1, 0.8, -0.4), 0.08),
    ] {
        add_light(
            scene,
            LightSource { intensity, ..LightSource::directional(direction) },
            Some(Anchor::Camera),
        );
    }
}

/// A grey room, lighter above, with two large lamps.
fn soft_boxes() -> Sky {
    Sky::from_fn(64, 0.0, |direction| {
        let lamp =
            |towards: Vec3, edge: f32| ((direction.dot(towards.normalize()) - edge) * 12.0).clamp(0.0, 1.0);
        let room = 0.16 + 0.14 * (direction.y * 3.0).clamp(-1.0, 1.0);
        Vec3::splat(
            room + 1.3 * lamp(Vec3::new(-0.3, 0.8, 0.6), 0.88) + 0.7 * lamp(Vec3::new(1.0, 0.3, 0.1), 0.9),
        )
    })
}

/// Pale clay, unless the mesh has colours of its own.
fn default_material(part: &Part, options: &SceneOptions) -> Material {
    let plain = ColorSpace::Linear.decode(options.default_color.unwrap_or(Vec3::new(0.8, 0.77, 0.72)));
    Material {
        color: if part.geometry.has_colors { Vec3::ONE } else { plain },
        specular: srgb(0.25, 0.25, 0.25),
        double_sided: true,

        ..Material::default()
    }
}
