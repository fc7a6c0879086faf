//! Turns one scene of a file into nodes, loading what it names.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine3A, DVec3, Vec3};

use super::{
    materials::Patterns,
    parse::SceneText,
    prepared::{Node, Scene},
    schema::*,
    studio,
};
use crate::{
    Result,
    ecs::{Camera, Framing, Mesh, Motion, Projection, Transform},
    geometry::DEFAULT_CREASE,
    load::{Axis, Loader, MeshOptions, Model},
    render::Settings,
    shade::{LightKind, LightSource, Material},
    texture::{ColorSpace, Texture},
};

/// A scene file, and what has been loaded for its scenes so far.
pub struct Assets {
    pub text: SceneText,
    pub loader: Loader,
    pub models: HashMap<String, Arc<Model>>,
    pub patterns: Patterns,
    textures: HashMap<(String, ColorSpace), Arc<Texture>>,
}

impl Assets {
    pub fn new(text: SceneText, loader: Loader) -> Self {
        Self { text, loader, models: HashMap::new(), patterns: HashMap::new(), textures: HashMap::new() }
    }

    pub fn model(&mut self, name: &str, options: &MeshOptions) -> Result<Model> {
        let model = self
            .loader
            .open_for_scene(&self.text.source, name)
            .and_then(|source| self.loader.model(source, options));
        model.map_err(|cause| self.text.error_about_string(name, cause))
    }

    pub fn texture(&mut self, name: &str, space: ColorSpace) -> Result<Arc<Texture>> {
        let key = (name.to_owned(), space);
        if !self.textures.contains_key(&key) {
            let texture = self
                .loader
                .open_for_scene(&self.text.source, name)
                .and_then(|source| self.loader.texture(&source, space, true));
            self.textures
                .insert(key.clone(), texture.map_err(|cause| self.text.error_about_string(name, cause))?);
        }
        Ok(self.textures[&key].clone())
    }
}

pub fn build(entry: &SceneEntry, assets: &mut Assets, up: Option<Axis>) -> Result<Scene> {
    let (space, up) = (entry.color_space, up.or(entry.up).unwrap_or_default());
    let settings = Settings {
        background: space.decode(entry.background.map_or(studio::BACKGROUND, |color| color.0)).extend(1.0),
        ambient: space.decode(entry.ambient.map_or(studio::AMBIENT, |color| color.0)),
        antialias: entry.antialias.unwrap_or_default(),
        color_space: space,
        ..Settings::default()
    };
    let camera = camera(&entry.camera, up, &assets.text)?;
    // A camera that is placed takes the up axis as its own. Otherwise the scene is stood upright.
    let root = Node::upright(if camera.framing.is_some() { up } else { Axis::Y });
    let mut builder = Builder { scene: Scene { settings, camera, nodes: vec![root] }, assets, space };
    for entity in &entry.entities {
        builder.add(entity, 0)?;
    }

    let mut scene = builder.scene;
    if let Some(framing) = &mut scene.camera.framing {
        framing.all_around = scene.nodes.iter().any(|node| node.motion.is_some());
    }
    if entry.ambient.is_none() && scene.nodes.iter().all(|node| node.light.is_none()) {
        studio::add_lights(&mut scene);
    }
    Ok(scene)
}

fn camera(entry: &CameraEntry, up: Axis, text: &SceneText) -> Result<Camera> {
    let (near, far) = (entry.near.map(|near| near.0), entry.far.map(|far| far.0));
    let target = entry.target.unwrap_or_default().0;
    let distance = entry.position.map_or(1.0, |position| position.0.distance(target));
    let projection = match entry.projection {
        None | Some(ProjectionEntry::Perspective { fov: None }) => Projection::default(),
        Some(ProjectionEntry::Perspective { fov: Some(fov) }) => Projection::Perspective { fov: fov.0 },
        Some(ProjectionEntry::Orthographic { height }) => {
            Projection::Orthographic { height: height.map_or(distance, |height| height.0) }
        }
    };
    let mut camera = Camera { projection, near, far, ..Camera::default() };
    if near.zip(far).is_some_and(|(near, far)| near >= far)
        || near.is_some_and(|near| near <= 0.0 && camera.is_perspective())
    {
        return Err(text.error_about("near", "`near` must be below `far`, and above 0 under perspective"));
    }
    let zoom = entry.zoom.map_or(1.0, |zoom| zoom.0);
    match entry.position {
        Some(_) if distance == 0.0 => {
            return Err(
                text.error_about("position", "the camera's `position` and `target` are the same point")
            );
        }
        Some(position) => {
            let up = entry.up.map_or(Vec3::AXES[up as usize], |up| up.0);
            camera = Camera {
                position: position.0,
                target,
                up,
                near: near.or(Some(0.0)),
                framing: None,
                ..camera
            };
            camera.zoom(zoom);
        }
        None if entry.target.is_some() => {
            return Err(text.error_about("target", "a camera with a `target` needs a `position`"));
        }
        None => {
            let (azimuth, elevation) =
                (entry.azimuth.map(|angle| angle.0), entry.elevation.map(|angle| angle.0));
            camera.framing = Some(Framing { azimuth, elevation, zoom, ..Framing::default() });
        }
    }
    Ok(camera)
}

struct Builder<'a> {
    scene: Scene,
    assets: &'a mut Assets,
    space: ColorSpace,
}

impl Builder<'_> {
    fn add(&mut self, entry: &EntityEntry, parent: usize) -> Result<()> {
        let TransformEntry { translation, rotation, scale } = entry.transform;
        let index = self.scene.add(Node {
            parent: entry.anchor.is_none().then_some(parent),
            name: entry.name.as_deref().map(Arc::from),
            transform: Transform {
                translation: translation.0,
                rotation: rotation.0,
                scale: scale.map_or(Vec3::ONE, |scale| scale.0),
            },
            anchor: entry.anchor,
            motion: entry.spin.map(|spin| Box::new(Motion { spin: spin.0 })),
            light: entry.light.as_deref().map(|light| Box::new(self.light(light))),
            ..Node::default()
        });
        self.add_mesh(entry, index)?;
        entry.children.iter().try_for_each(|child| self.add(child, index))
    }

    /// A mesh of one part goes on the entity itself. Several parts become its children.
    fn add_mesh(&mut self, entry: &EntityEntry, index: usize) -> Result<()> {
        let Some(mesh) = &entry.mesh else { return Ok(()) };
        let options =
            MeshOptions { space: self.space, crease: entry.crease.map_or(DEFAULT_CREASE, |crease| crease.0) };
        let model = mesh.load(self.assets, &options)?;
        for part in &model.parts {
            let mut material = part
                .material
                .clone()
                .unwrap_or(Material { double_sided: mesh.is_double_sided(), ..Material::default() });
            if let Some(overrides) = &entry.material {
                overrides.apply(&mut material, self.assets, self.space)?;
            }
            if model.parts.len() == 1
                && model.origin == DVec3::ZERO
                && part.model_from_part == Affine3A::IDENTITY
            {
                self.scene.nodes[index].mesh = Some((Mesh(part.geometry.clone()), Arc::new(material)));
            } else {
                self.scene.add(Node::part(index, part, model.origin.as_vec3(), material));
            }
        }
        Ok(())
    }

    fn light(&self, entry: &LightEntry) -> LightSource {
        let (kind, color, intensity, shadows) = match *entry {
            LightEntry::Directional { direction, color, intensity, shadows } => (
                LightKind::Directional { direction: direction.map_or(Vec3::NEG_Y, |direction| direction.0) },
                color,
                intensity,
                shadows,
            ),
            LightEntry::Point { color, intensity } => (LightKind::Point, color, intensity, None),
        };
        LightSource {
            kind,
            color: color.map_or(Vec3::ONE, |color| self.space.decode(color.0)),
            intensity: intensity.map_or(1.0, |intensity| intensity.0),
            shadows: shadows.unwrap_or(false),
        }
    }
}
