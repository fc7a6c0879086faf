//! Step 2: animates entities, and works out where each is in the world.
//!
//! Each entity has a matrix to its parent's space. Its matrix to the world is its parent's times that.

use bevy_ecs::{
    prelude::*,
    schedule::ScheduleConfigs,
    system::{ScheduleSystem, SystemParam},
};
use glam::{Affine3A, Vec2, Vec3};
use rayon::prelude::*;

use super::animation;
use crate::{
    ecs::*,
    geometry::{Bounds, Geometry, Subject},
};

type Still<'a> = (&'a Transform, Option<&'a LocalMatrix>, &'a mut GlobalTransform);
type Edited = Or<(Changed<Transform>, Changed<LocalMatrix>)>;
type Moving<'a> = (&'a Transform, &'a Motion, Option<&'a LocalMatrix>, &'a mut GlobalTransform);
type IsRoot = (With<Transform>, Without<ChildOf>);
type Node = (
    &'static mut GlobalTransform,
    Option<&'static Mesh>,
    Option<&'static Children>,
    Option<&'static Anchor>,
    bevy_ecs::query::Has<Hidden>,
);

/// The systems that bring every entity in the world to where it is at the clock's time.
pub fn posing_systems() -> ScheduleConfigs<ScheduleSystem> {
    (animation::play_clips, place_still, animate, animation::place_joints, animation::deform, propagate)
        .chain()
}

fn parent_from_model(transform: &Transform, outer: Option<&LocalMatrix>) -> Affine3A {
    let matrix = transform.matrix();
    outer.map_or(matrix, |outer| outer.0 * matrix)
}

/// Works out the matrix to its parent of each entity that was edited, and has no [`Motion`].
pub fn place_still(mut entities: Query<Still, (Edited, Without<Motion>)>) {
    for (transform, outer, mut global) in &mut entities {
        global.parent_from_model = parent_from_model(transform, outer);
    }
}

/// The same for each entity with a [`Motion`], at the clock's time.
pub fn animate(mut entities: Query<Moving>, clock: Res<Clock>) {
    for (rests, motions, outers, mut globals) in
        entities.contiguous_iter_mut().expect("these components are in tables")
    {
        globals.par_iter_mut().enumerate().with_min_len(PARALLEL_FROM).for_each(|(row, global)| {
            let now = motions[row].apply(&rests[row], clock.seconds);
            global.parent_from_model = parent_from_model(&now, outers.map(|outers| &outers[row]));
        });
    }
}

/// Multiplies matrices down the trees that stand in the world.
pub fn propagate(mut hierarchy: Hierarchy, mut bounds: ResMut<SceneBounds>) {
    hierarchy.pins.0.clear();
    bounds.0 = hierarchy.walk(Tree::World, |anchor| anchor.is_none().then_some(Affine3A::IDENTITY));
}

/// Moves a camera that asks for it, so that it shows the whole scene.
pub fn frame_camera(meshes: FramedMeshes, viewport: Res<Viewport>, mut camera: ResMut<Camera>) {
    let Some(framing) = camera.framing else { return };
    let meshes = meshes.placed();
    if !meshes.is_empty() {
        camera.framing = None;
        framing.fit(&mut camera, viewport.0, &Subject::new(&meshes));
    }
}

/// Multiplies matrices down the trees that go with the camera or the picture, now that it is placed.
pub fn propagate_anchored(
    mut hierarchy: Hierarchy,
    camera: Res<Camera>,
    viewport: Res<Viewport>,
    mut bounds: ResMut<SceneBounds>,
) {
    let matrix = |anchor: Anchor| anchor.world_from_anchor(&camera, viewport.0.as_vec2());
    let on_camera =
        hierarchy.walk(Tree::Camera, |anchor| anchor.filter(|&anchor| anchor == Anchor::Camera).map(matrix));
    bounds.0 = bounds.0.union(on_camera);
    let Hierarchy { pins, pending, .. } = &mut hierarchy;
    for &(entity, point, shows) in &pins.0 {
        let view = camera.view(viewport.0, &bounds.0);
        let pixel = view.homogeneous_pixel(point);
        let at = (pixel.truncate() / pixel.z / viewport.0.as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        pending.push((entity, matrix(Anchor::Screen(at.x, at.y)), shows && pixel.z > 0.0));
    }
    hierarchy.walk(Tree::Picture, |anchor| anchor.filter(|&anchor| anchor != Anchor::Camera).map(matrix));
}

/// The meshes that a picture is of: not its labels, nor the ground.
#[derive(SystemParam)]
pub struct FramedMeshes<'w, 's>(Query<'w, 's, (&'static GlobalTransform, &'static Mesh), Without<Unframed>>);

impl FramedMeshes<'_, '_> {
    fn iter(&self) -> impl Iterator<Item = (&GlobalTransform, &Mesh)> {
        self.0.iter().filter(|(global, _)| global.bounds.is_finite() && !global.anchored)
    }

    pub fn bounds(&self) -> Bounds {
        self.iter().fold(Bounds::EMPTY, |all, (global, _)| all.union(global.bounds))
    }

    pub fn placed(&self) -> Vec<(&Geometry, Affine3A)> {
        self.iter().map(|(global, mesh)| (&*mesh.0, global.world_from_model)).collect()
    }
}

/// What a tree of entities hangs from.
#[derive(Clone, Copy, PartialEq)]
enum Tree {
    World,
    Camera,
    Picture,
}

/// Each entity with an [`Anchor::Pin`], its point in the world, and whether its parent shows.
#[derive(Default, Resource)]
pub struct Pins(Vec<(Entity, Vec3, bool)>);

/// The scene graph.
#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    roots: Query<'w, 's, (Entity, Option<&'static Anchor>), IsRoot>,
    nodes: Query<'w, 's, Node>,
    pins: ResMut<'w, Pins>,
    /// Entities still to visit, each with its parent's matrix, and whether that shows.
    pending: Local<'s, Vec<(Entity, Affine3A, bool)>>,
}

impl Hierarchy<'_, '_> {
    /// Places the trees whose anchor `matrix` answers for, and returns the box around their meshes.
    fn walk(&mut self, tree: Tree, matrix: impl Fn(Option<Anchor>) -> Option<Affine3A>) -> Bounds {
        self.pending.extend(
            self.roots.iter().filter_map(|(root, anchor)| Some((root, matrix(anchor.copied())?, true))),
        );
        let mut all = Bounds::EMPTY;
        while let Some((entity, world_from_parent, parent_shows)) = self.pending.pop() {
            let Ok((mut global, mesh, children, anchor, is_hidden)) = self.nodes.get_mut(entity) else {
                continue;
            };
            if let Some(&Anchor::Pin(x, y, z)) = anchor.filter(|_| tree != Tree::Picture) {
                // It waits until the camera is placed.
                self.pins.0.push((
                    entity,
                    world_from_parent.transform_point3(Vec3::new(x, y, z)),
                    parent_shows,
                ));
                continue;
            }
            let shows = parent_shows && !is_hidden;
            let world_from_model = world_from_parent * global.parent_from_model;
            let bounds = mesh.filter(|_| shows).map(|mesh| mesh.0.bounds().transformed(&world_from_model));
            global.world_from_model = world_from_model;
            global.bounds = bounds.filter(Bounds::is_finite).unwrap_or_default();
            global.anchored = tree != Tree::World;
            global.overlay = tree == Tree::Picture;
            all = all.union(global.bounds);
            self.pending
                .extend(children.into_iter().flatten().rev().map(|&child| (child, world_from_model, shows)));
        }
        all
    }
}
