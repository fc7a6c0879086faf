//! Turns a scene's nodes into entities.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::prepared::{BindingPlan, Node, Scene, SkeletonPlan};
use crate::ecs::*;

/// Marks the entities at the top of the current scene.
#[derive(Component)]
struct SceneRoot;

impl Scene {
    /// Replaces the world's current scene. Entities that a program spawned itself stay.
    pub fn spawn(self, world: &mut World) {
        let old: Vec<Entity> = world.query_filtered::<Entity, With<SceneRoot>>().iter(world).collect();
        for root in old {
            world.despawn(root);
        }
        world.insert_resource(SceneSettings(self.settings));
        world.insert_resource(self.camera.clone());
        world.insert_resource(self.space);
        world.insert_resource(self.contents);
        world.remove_resource::<Tally>();
        let mut extras = self.nodes.iter().filter_map(|node| node.extras.as_deref());
        if extras.any(|extras| extras.hits.is_some() || extras.digit.is_some()) {
            world.init_resource::<Tally>();
        }
        let is_animated = self
            .nodes
            .iter()
            .filter_map(|node| node.extras.as_ref()?.skeleton.as_ref())
            .any(|plan| plan.animation.playing != Playing::Nothing);
        let entities = spawn_nodes(self.nodes, world);
        if let Some((node, world_from_rest)) =
            self.mount.filter(|_| is_animated && self.camera.framing.is_none())
        {
            let mount =
                CameraMount { camera: self.camera, rest_from_world: world_from_rest.inverse(), last: None };
            world.entity_mut(entities[node]).insert(mount);
        }
        for entity in entities {
            if world.get::<ChildOf>(entity).is_none() {
                world.entity_mut(entity).insert(SceneRoot);
            }
        }
    }
}

/// Returns each node's entity.
pub fn spawn_nodes(nodes: Vec<Node>, world: &mut World) -> Vec<Entity> {
    let mut entities: Vec<Entity> = Vec::with_capacity(nodes.len());
    let mut skeletons = Vec::new();
    for (index, node) in nodes.into_iter().enumerate() {
        let mut entity = match node.mesh {
            Some((mesh, material)) => world.spawn((node.transform, mesh, Arc::unwrap_or_clone(material))),
            None => world.spawn(node.transform),
        };
        insert(&mut entity, node.parent.map(|parent| ChildOf(entities[parent])));
        insert(&mut entity, node.name.map(|name| Name::new(name.to_string())));
        insert(&mut entity, node.matrix.map(LocalMatrix));
        insert(&mut entity, node.anchor);
        insert(&mut entity, node.part);
        insert(&mut entity, node.motion.map(|motion| *motion));
        insert(&mut entity, node.light.map(|light| *light));
        if let Some(extras) = node.extras {
            insert(&mut entity, extras.reveal);
            insert(&mut entity, extras.hits);
            insert(&mut entity, extras.digit);
            insert(&mut entity, extras.unframed.then_some(Unframed));
            insert(&mut entity, extras.is_model_node.then_some(ModelNode));
            insert(
                &mut entity,
                extras.binding.map(|BindingPlan { binding, behind, mesh_from_skeleton }| Deformed {
                    skeleton: entities[index - behind],
                    binding,
                    mesh_from_skeleton,
                    palette: Vec::new(),
                    weights: Vec::new(),
                }),
            );
            skeletons.extend(extras.skeleton.map(|plan| (index, plan)));
        }
        entities.push(entity.id());
    }
    for (index, SkeletonPlan { rig, ahead, shift, animation }) in skeletons {
        let nodes = entities[index + ahead..][..rig.parents.len()].to_vec();
        world.entity_mut(entities[index]).insert((Skeleton::new(rig, nodes, shift), animation));
    }
    entities
}

fn insert(entity: &mut EntityWorldMut, component: Option<impl Bundle>) {
    if let Some(component) = component {
        entity.insert(component);
    }
}
