//! A scene with all its files loaded. Spawning it cannot fail, so a faulty scene never replaces a
//! good one.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3};

use crate::{
    ecs::*,
    load::{Axis, Part},
    render::Settings,
    shade::{LightSource, Material},
};

/// Marks the entities at the top of the current scene.
#[derive(Component)]
struct SceneRoot;

#[derive(Default)]
pub struct Scene {
    pub settings: Settings,
    pub camera: Camera,
    /// Parents come before their children.
    pub nodes: Vec<Node>,
}

/// One entity to be.
#[derive(Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub name: Option<Arc<str>>,
    pub transform: Transform,
    pub prefix: Option<Affine3A>,
    pub anchor: Option<Anchor>,
    pub motion: Option<Box<Motion>>,
    pub mesh: Option<(Mesh, Arc<Material>)>,
    pub light: Option<Box<LightSource>>,
}

impl Node {
    /// A node that turns `up` to +Y.
    pub fn upright(up: Axis) -> Self {
        let rotation = match up {
            Axis::X => Vec3::Z * 90.0,
            Axis::Y => Vec3::ZERO,
            Axis::Z => Vec3::X * -90.0,
        };
        Self { transform: Transform { rotation, ..Transform::default() }, ..Self::default() }
    }

    /// A node for one part of a model, whose origin goes to `offset`.
    pub fn part(parent: usize, part: &Part, offset: Vec3, material: Material) -> Self {
        Self {
            parent: Some(parent),
            name: Some(part.name.as_str().into()),
            prefix: Some(Affine3A::from_translation(offset) * part.model_from_part),
            mesh: Some((Mesh(part.geometry.clone()), Arc::new(material))),
            ..Self::default()
        }
    }
}

impl Scene {
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Replaces the world's current scene. Entities that a program spawned itself stay.
    pub fn spawn(self, world: &mut World) {
        let old: Vec<Entity> = world.query_filtered::<Entity, With<SceneRoot>>().iter(world).collect();
        for root in old {
            world.despawn(root);
        }
        world.insert_resource(SceneSettings(self.settings));
        world.insert_resource(self.camera);

        let mut entities: Vec<Entity> = Vec::with_capacity(self.nodes.len());
        for node in self.nodes {
            let mut entity = match node.mesh {
                Some((mesh, material)) => world.spawn((node.transform, mesh, Arc::unwrap_or_clone(material))),
                None => world.spawn(node.transform),
            };
            match node.parent {
                Some(parent) => entity.insert(ChildOf(entities[parent])),
                None => entity.insert(SceneRoot),
            };
            insert(&mut entity, node.name.map(|name| Name::new(name.to_string())));
            insert(&mut entity, node.prefix.map(Prefix));
            insert(&mut entity, node.anchor);
            insert(&mut entity, node.motion.map(|motion| *motion));
            insert(&mut entity, node.light.map(|light| *light));
            entities.push(entity.id());
        }
    }
}

fn insert(entity: &mut EntityWorldMut, component: Option<impl Bundle>) {
    if let Some(component) = component {
        entity.insert(component);
    }
}
