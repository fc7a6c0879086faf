//! The scene around a model that is opened on its own.

use std::{collections::HashMap, sync::Arc};

use glam::Vec3;

use super::{
    SceneOptions,
    model::exposed_lights,
    prepared::{FileSpace, Node, Scene},
    studio_sky::studio_sky,
};
use crate::{
    ecs::{Anchor, Mesh, Playing, Projection},
    geometry::Topology,
    load::{Kind, MeshOptions, Model, Palette, Part, ReliefOptions, ReliefStyle, Source},
    render::{Antialias, Quality, Settings},
    shade::{LightSource, Material, Shading, ToneMap},
    texture::{ColorSpace, srgb},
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
    let relief = ReliefOptions {
        exaggeration: options.exaggeration,
        band: options.band,
        palette: options.color.map(|_| Palette::Bands(vec![(0.0, Vec3::ONE)])),
        style: ReliefStyle {
            base: options.relief.base.or(Some(!options.relief.map)),
            ..options.relief.clone()
        },
        ..ReliefOptions::default()
    };
    MeshOptions {
        space,
        relief,
        crease: options.crease,
        plate: options.plate,
        variant: options.variant.clone(),
        millimetres: true,
        stays_at_rest: !options.plays && options.animation.is_none(),
        ..MeshOptions::default()
    }
}

pub fn scene_for(model: &Model, options: &SceneOptions) -> Scene {
    let background = ColorSpace::Linear.decode(BACKGROUND).extend(1.0);
    let ambient = ColorSpace::Linear.decode(AMBIENT);
    let quality =
        options.quality.unwrap_or(if suits_occlusion(model) { Quality::Good } else { Quality::Draft });
    let settings =
        Settings { background, ambient, quality, antialias: Antialias::Msaa4, ..Settings::default() };
    let mut scene = Scene { settings, ..Scene::default() };
    let root = scene.add(Node::upright(options.up.unwrap_or(model.up)));
    scene.space = FileSpace::new(&scene.nodes[root], model.origin);
    let lights = options.file_lights.unwrap_or(exposed_lights(model, 0.6));
    scene.add_model_with(model, root, Vec3::ZERO, lights, |part| {
        part.material(default_material(part, options))
    });
    let meshes = scene.nodes.iter_mut().flat_map(|node| &mut node.mesh);
    shape_clouds(meshes.filter(|(mesh, _)| mesh.0.topology == Topology::Points));

    scene.contents.add(model);
    for skeleton in
        scene.skeletons(root..root + 1).filter(|skeleton| options.plays && !skeleton.rig.clips.is_empty())
    {
        skeleton.animation.playing = Playing::Clip(0);
    }

    match &model.kind {
        Kind::Solid if options.sky.is_some() => light_by_sky_alone(&mut scene),
        // The classic models see no sky.
        Kind::Solid if options.shading.is_some_and(|shading| shading != Shading::Pbr) => {
            light_by_lamps(&mut scene)
        }
        Kind::Solid => light_by_studio(&mut scene, lights * model.irradiance()),
        Kind::Tri => {
            scene.settings =
                Settings { ambient: Vec3::ZERO, color_space: ColorSpace::Display, ..Settings::default() };
            scene.camera.projection = Projection::Pixels { zoom: 1.0 };
            add_light(&mut scene, LightSource::directional(Vec3::NEG_Z), Some(Anchor::Camera));
        }
        Kind::Relief(relief) => super::relief::surround(&mut scene, relief, root, options),
    }

    scene
}

/// Each sample of the sky draws every part again. And the positions that are looked up in its map come
/// of areas, which floats hold only for lengths from 1e-15 to 1e15.
fn suits_occlusion(model: &Model) -> bool {
    let size = model.bounds().half_size().max_element();
    model.parts.len() <= MOST_PARTS_OCCLUDED && (1e-15..1e15).contains(&size)
}

/// Sizes points by their density, and gives them the normals that show a cloud's shape.
fn shape_clouds<'a>(clouds: impl Iterator<Item = &'a mut (Mesh, Arc<Material>)>) {
    let mut shaped = HashMap::new();
    for (mesh, material) in clouds {
        let (own, spacing) = shaped.entry(mesh.0.id).or_insert_with(|| {
            let mut own = mesh.clone();
            let spacing = own.0.point_spacing();
            if let Some(spacing) = spacing.filter(|_| !own.0.has_normals) {
                Arc::make_mut(&mut own.0).fit_point_normals(spacing);
            }
            (own, spacing)
        });
        *mesh = own.clone();
        let material = Arc::make_mut(material);
        // Sparse points stay apart, as larger squares would hide more than they show.
        material.point_size =
            spacing.map_or(0.0, |spacing| (2.1 * spacing).min(own.0.bulk().diagonal() / 45.0));
        material.line_width = if spacing.is_some() { 1.5 } else { 3.0 };
    }
}

/// The studio's sky, and a key lamp, whose shadows show lettering. The lamp gives way to the model's own light.
fn light_by_studio(scene: &mut Scene, own_irradiance: f32) {
    if !make_physical(scene) {
        return light_by_lamps(scene);
    }
    let settings = &mut scene.settings;
    settings.sky = Some(studio_sky());
    settings.show_sky = false;
    settings.ambient = Vec3::splat(0.06);
    settings.tone_map = ToneMap::Neutral;
    let shadows = settings.quality != Quality::Draft;
    let intensity = (0.5 - own_irradiance / 2.0).max(0.0);
    let key = LightSource { intensity, shadows, ..LightSource::directional(Vec3::new(0.55, -0.65, -0.55)) };
    if intensity > 0.0 {
        add_light(scene, key, Some(Anchor::Camera));
    }
    // A lamp's shadow is full or there is none.
    for (_, material) in scene.nodes.iter_mut().flat_map(|node| &mut node.mesh) {
        if material.opacity() < 0.5 {
            Arc::make_mut(material).casts_shadow = false;
        }
    }
}

/// Paint that reflects nothing has no shape, so in the studio it is no darker than charcoal.
pub fn lift_blacks(scene: &mut Scene) {
    const CHARCOAL: f32 = 0.035;
    if !scene.settings.sky.as_ref().is_some_and(|sky| sky.follows_camera) {
        return;
    }
    for (_, material) in scene.nodes.iter_mut().flat_map(|node| &mut node.mesh) {
        let lack = CHARCOAL - material.color.max_element();
        if lack > 0.0 && material.shading == Shading::Pbr && material.effects.is_none() {
            Arc::make_mut(material).color += lack;
        }
    }
}

/// Above a draft, light moves from the lamps to the ambient light, whose occlusion shows holes and creases.
fn light_by_lamps(scene: &mut Scene) {
    let is_draft = scene.settings.quality == Quality::Draft;
    add_lights(scene, if is_draft { 1.0 } else { 0.62 });
    if !is_draft {
        scene.settings.ambient += 0.36;
    }
}

fn light_by_sky_alone(scene: &mut Scene) {
    scene.settings.ambient = Vec3::ZERO;
    scene.settings.tone_map = ToneMap::Neutral;
    make_physical(scene);
}

/// Only physically based shading sees a sky, so the other lit materials become that. Returns whether
/// any mesh is then shaded so.
fn make_physical(scene: &mut Scene) -> bool {
    let mut is_any = false;
    for (mesh, material) in scene.nodes.iter_mut().flat_map(|node| &mut node.mesh) {
        if material.shading == Shading::Phong {
            let material = Arc::make_mut(material);
            material.shading = Shading::Pbr;
            // The alpha whose lobe is as wide as a Blinn-Phong highlight (Walter et al., 2007).
            let alpha = (2.0 / (material.shininess + 2.0)).sqrt();
            material.roughness = if material.specular == Vec3::ZERO { 0.8 } else { alpha.sqrt() };
        }
        is_any |= material.shading == Shading::Pbr && mesh.0.has_normals;
    }
    is_any
}

fn add_light(scene: &mut Scene, light: LightSource, anchor: Option<Anchor>) {
    scene.add(Node { anchor, light: Some(Box::new(light)), ..Node::default() });
}

/// A key light from the upper left, a weaker fill from the right, and a little from below. They
/// follow the camera, and sum to about `share` at most, so nothing burns out against a white page.
pub fn add_lights(scene: &mut Scene, share: f32) {
    for (direction, intensity) in [
        (Vec3::new(0.5, -0.65, -0.6), 0.78),
        (Vec3::new(-0.8, -0.1, -0.5), 0.24),
        (Vec3::new(0.1, 0.8, -0.4), 0.08),
    ] {
        add_light(
            scene,
            LightSource { intensity: share * intensity, ..LightSource::directional(direction) },
            Some(Anchor::Camera),
        );
    }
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
