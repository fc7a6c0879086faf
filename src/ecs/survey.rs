//! Depth, normals and objects at each pixel, for data sets and for picking.

use bevy_ecs::prelude::*;
use glam::{UVec2, Vec3};

use super::{GlobalTransform, Mesh, Sequence};
use crate::shade::Material;

/// Asks `rasterize` for what lies at the centre of each pixel, and holds its answer.
///
/// Anti-aliasing never blends these. They are of the nearest surface whose alpha there is at least
/// `least_alpha`. What is anchored to the picture is left out.
#[derive(Clone, Debug, Resource)]
pub struct Survey {
    /// Whether each frame measures depths and entities.
    pub depths: bool,
    /// Whether each frame measures normals.
    pub normals: bool,
    /// A surface counts where its alpha is at least this, 0.05 by default.
    pub least_alpha: f32,
    pub(crate) size: UVec2,
    /// The distance, and an index into `entities` plus one.
    pub(crate) distances: Vec<Vec3>,
    pub(crate) directions: Vec<Vec3>,
    pub(crate) entities: Vec<Entity>,
}

impl Default for Survey {
    fn default() -> Self {
        Self {
            depths: false,
            normals: false,
            least_alpha: 0.05,
            size: UVec2::ZERO,
            distances: Vec::new(),
            directions: Vec::new(),
            entities: Vec::new(),
        }
    }
}

impl Survey {
    /// The width and height of the last frame that was measured.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Row by row, the distance along the view's axis, or 0 where there is nothing.
    pub fn depth(&self) -> impl Iterator<Item = f32> {
        self.distances.iter().map(|pixel| pixel.x)
    }

    /// Row by row, the entity that shows.
    pub fn entities(&self) -> impl Iterator<Item = Option<Entity>> {
        self.distances.iter().map(|pixel| Some(self.entities[(pixel.y as usize).checked_sub(1)?]))
    }

    /// Row by row, the unit normal in the world, which faces the camera, or zero.
    pub fn normals(&self) -> &[Vec3] {
        &self.directions
    }
}

/// Marks a mesh that is one part of a file's model.
#[derive(Clone, Component, Copy, Debug)]
pub struct ModelPart {
    /// Whether it is the same object as the mesh before it.
    pub continues: bool,
    /// Whether the object is its parent, whose name it then goes by.
    pub nameless: bool,
}

/// The objects of a world in the order that they were made, each with its name and its meshes.
pub fn objects(world: &mut World) -> Vec<(String, Vec<Entity>)> {
    let mut query = world
        .query_filtered::<(&Sequence, Entity, &GlobalTransform, Option<&ModelPart>, &Material), With<Mesh>>();
    let mut meshes: Vec<_> = query
        .iter(world)
        .filter(|(_, _, global, _, material)| !global.overlay && !material.is_dressing)
        .collect();
    meshes.sort_unstable_by_key(|&(&sequence, ..)| sequence);
    let mut objects: Vec<(String, Vec<Entity>)> = Vec::new();
    for (_, entity, _, part, _) in meshes {
        match objects.last_mut().filter(|_| part.is_some_and(|part| part.continues)) {
            Some((_, parts)) => parts.push(entity),
            None => objects.push((path_of(world, entity), vec![entity])),
        }
    }
    objects
}

/// The names from the top of the scene down to an entity, or to its parent, with slashes between.
pub fn path_of(world: &World, entity: Entity) -> String {
    let skip_own = world.get::<ModelPart>(entity).is_some_and(|part| part.nameless);
    let lineage = std::iter::successors(Some(entity), |&entity| Some(world.get::<ChildOf>(entity)?.parent()));
    let mut names: Vec<&str> = lineage
        .take(crate::limits::NESTING + 2)
        .skip(usize::from(skip_own))
        .filter_map(|entity| Some(world.get::<Name>(entity)?.as_str()))
        .collect();
    names.reverse();
    if names.is_empty() { "unnamed".into() } else { names.join("/") }
}
