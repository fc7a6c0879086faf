//! A loaded model as nodes of a scene.

use std::{ops::Range, path::Path, sync::Arc};

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3};

use super::{
    prepared::{BindingPlan, Extras, Node, Scene, SkeletonPlan},
    spawn::spawn_nodes,
};
use crate::{
    ecs::{Animation, Mesh, ModelPart, SceneSettings},
    load::{Loader, MeshOptions, Model, Part, load_model},
    shade::{LightSource, Material},
};

impl Scene {
    /// Adds a model's tree and its parts below `parent`, with its origin at `offset`, and its `lights`
    /// times that factor. Returns the nodes of the parts, in order, which have yet to be given their meshes.
    pub fn add_model(&mut self, model: &Model, parent: usize, offset: Vec3, lights: f32) -> Range<usize> {
        let first = self.nodes.len();
        let placed = |name: &Arc<str>, within: Option<usize>, matrix: Affine3A| Node {
            parent: Some(within.map_or(parent, |node| first + node)),
            name: Some(name.clone()),
            matrix: Some(if within.is_some() { matrix } else { Affine3A::from_translation(offset) * matrix }),
            ..Node::default()
        };
        self.nodes.extend(model.nodes.iter().map(|node| Node {
            extras: Some(Box::new(Extras { is_model_node: true, ..Extras::default() })),
            ..placed(&node.name, node.parent, node.parent_from_node)
        }));
        self.nodes.extend(model.parts.iter().map(|part| match part.node {
            Some((node, node_from_part)) => placed(&part.name, Some(node), node_from_part),
            None => placed(&part.name, None, part.model_from_part),
        }));
        let parts = first + model.nodes.len()..self.nodes.len();
        if let Some(rig) = model.rig.clone() {
            let shift = (offset.as_dvec3() - model.origin).as_vec3();
            let plan = SkeletonPlan { rig, ahead: first - parent, shift, animation: Animation::default() };
            self.nodes[parent].extras.get_or_insert_default().skeleton = Some(plan);
        }
        for (index, part) in parts.clone().zip(&model.parts) {
            let Some(binding) = part.binding.clone() else { continue };
            let mesh_from_skeleton = (Affine3A::from_translation(offset) * part.model_from_part).inverse();
            self.nodes[index].extras.get_or_insert_default().binding =
                Some(BindingPlan { binding, behind: index - parent, mesh_from_skeleton });
        }
        let fixed = |name: &Arc<str>, node: Option<usize>, matrix: Affine3A| {
            placed(name, node, if node.is_some() { Affine3A::IDENTITY } else { matrix })
        };
        for light in model.lights.iter().filter(|_| lights > 0.0) {
            let source = LightSource { intensity: lights * light.own.intensity, ..light.own.clone() };
            self.add(Node {
                name: None,
                light: Some(Box::new(source)),
                ..fixed(&light.name, light.node, light.model_from_fixture)
            });
        }
        for camera in &model.cameras {
            let node = camera.node.map_or_else(
                || self.add(fixed(&camera.name, None, camera.model_from_fixture)),
                |node| first + node,
            );
            self.cameras.push((node, camera.own));
            self.contents.cameras.push(camera.name.to_string());
        }
        parts
    }

    /// The same, with each part's mesh. Its objects go by their own names.
    pub fn add_model_with(
        &mut self,
        model: &Model,
        parent: usize,
        offset: Vec3,
        lights: f32,
        material: impl Fn(&Part) -> Material,
    ) {
        for ((number, part), node) in
            model.parts.iter().enumerate().zip(self.add_model(model, parent, offset, lights))
        {
            let is_same =
                |other: &Part| other.name == part.name && other.model_from_part == part.model_from_part;
            let continues = model.parts[..number].last().is_some_and(is_same);
            self.nodes[node].part = Some(ModelPart { continues, nameless: false });
            self.nodes[node].mesh = Some((Mesh(part.geometry.clone()), Arc::new(material(part))));
        }
    }
}

/// The factor that keeps a file's lights from lighting it more than `most`. Exporters write true lux and candela, a
/// hundred times white or more, and leave the exposure to the viewer.
pub fn exposed_lights(model: &Model, most: f32) -> f32 {
    most / model.irradiance().max(most)
}

/// Adds a model file to a world, in the file's own coordinates, and returns the entity at its top.
pub fn spawn_model(path: &Path, loader: &mut Loader, world: &mut World) -> crate::Result<Entity> {
    let space = world.resource::<SceneSettings>().0.color_space;
    let source = loader.open(path)?;
    let name = source.stem();
    let model = load_model(source, loader, &MeshOptions { space, ..MeshOptions::default() })?;
    let mut scene = Scene::default();
    let root = scene.add(Node { name: Some(name.into()), ..Node::default() });
    // Files often have open or flipped faces.
    let material = |part: &Part| part.material(Material { double_sided: true, ..Material::default() });
    scene.add_model_with(&model, root, model.origin.as_vec3(), exposed_lights(&model, 1.0), material);
    Ok(spawn_nodes(scene.nodes, world)[root])
}
