//! A scene with all its files loaded. Spawning it cannot fail, so a faulty scene never replaces a
//! good one.

use std::{ops::Range, sync::Arc};

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3};

use crate::{
    ecs::*,
    load::{Axis, Part, Relief},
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
    pub reliefs: Vec<Relief>,
}

/// The elevation grids in the current scene.
#[derive(Resource)]
pub struct Reliefs(pub Vec<Relief>);

/// One entity to be.
#[derive(Clone, Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub name: Option<Arc<str>>,
    pub transform: Transform,
    pub mounting: Option<Affine3A>,
    pub anchor: Option<Anchor>,
    pub motion: Option<Box<Motion>>,
    pub mesh: Option<(Mesh, Arc<Material>)>,
    pub light: Option<Box<LightSource>>,
    pub extras: Option<Box<Extras>>,
}

/// The components that few entities have.
#[derive(Clone, Default)]
pub struct Extras {
    pub reveal: Option<Reveal>,
    pub hits: Option<Hits>,
    pub digit: Option<Digit>,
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

    /// The place of one part of a model, whose origin goes to `offset`.
    pub fn part(parent: usize, part: &Part, offset: Vec3) -> Self {
        Self {
            parent: Some(parent),
            name: Some(part.name.as_str().into()),
            mounting: Some(Affine3A::from_translation(offset) * part.model_from_part),

            ..Self::default()
        }
    }
}

impl Scene {
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds a run of nodes again, with the parents among them renumbered.
    pub fn repeat(&mut self, nodes: Range<usize>) {
        let (first, shift) = (self.nodes.len(), self.nodes.len() - nodes.start);
        self.nodes.extend_from_within(nodes.clone());
        let parents = self.nodes[first..].iter_mut().filter_map(|node| node.parent.as_mut());
        parents.filter(|parent| nodes.contains(parent)).for_each(|parent| *parent += shift);
    }

    pub fn triangle_count(&self) -> u64 {
        self.nodes
            .iter()
            .filter_map(|node| node.mesh.as_ref())
            .map(|(mesh, _)| mesh.0.triangle_count() as u64)
            .sum()
    }

    /// Replaces the world's current scene. Entities that a program spawned itself stay.
    pub fn spawn(self, world: &mut World) {
        let old: Vec<Entity> = world.query_filtered::<Entity, With<SceneRoot>>().iter(world).collect();
        for root in old {
            world.despawn(root);
        }
        world.insert_resource(SceneSettings(self.settings));
        world.insert_resource(self.camera);
        world.insert_resource(Reliefs(self.reliefs));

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
            insert(&mut entity, node.mounting.map(Mounting));
            insert(&mut entity, node.anchor);
            insert(&mut entity, node.motion.map(|motion| *motion));
            insert(&mut entity, node.light.map(|light| *light));
            if let Some(extras) = node.extras {
                insert(&mut entity, extras.reveal);
                insert(&mut entity, extras.hits);
                insert(&mut entity, extras.digit);
            }
            entities.push(entity.id());
        }
    }
}

fn insert(entity: &mut EntityWorldMut, component: Option<impl Bundle>) {
    if let Some(component) = component {
        entity.insert(component);
    }
}
