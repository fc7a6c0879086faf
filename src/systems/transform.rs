//! Step 2: animates entities, and works out where each is in the world.

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::Affine3A;
use rayon::prelude::*;

use super::{SHARED_FROM, scoreboard::Scoreboard};
use crate::{
    ecs::*,
    geometry::{Bounds, Subject},
};

type Still = Query<
    'static,
    'static,
    (&'static Transform, Option<&'static Mounting>, &'static mut GlobalTransform),
    (Changed<Transform>, Without<Motion>),
>;
type Moving = (&'static Transform, &'static Motion, Option<&'static Mounting>, &'static mut GlobalTransform);
type IsRoot = (With<Transform>, Without<ChildOf>);
type Placed = (&'static mut GlobalTransform, Option<&'static Mesh>, Option<&'static Children>);

type Framed = Query<'static, 'static, (&'static GlobalTransform, &'static Mesh), Without<Unframed>>;
type Entities = (
    Still,
    Query<'static, 'static, Placed>,
    Scoreboard<'static, 'static>,
    Framed,
    Query<'static, 'static, Moving>,
);

/// The entities that `transform` walks.
#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    roots: Query<'w, 's, (Entity, Option<&'static Anchor>), IsRoot>,
    entities: ParamSet<'w, 's, Entities>,
    /// Entities still to visit, each with its parent's matrix.
    pending: Local<'s, Vec<(Entity, Affine3A)>>,
}

/// Writes each [`GlobalTransform`] and the [`SceneBounds`], and frames the camera if it asks.
pub fn transform(
    mut hierarchy: Hierarchy,
    clock: Res<Clock>,
    viewport: Res<Viewport>,
    mut camera: ResMut<Camera>,
    mut bounds: ResMut<SceneBounds>,
) {
    hierarchy.entities.p2().update(clock.seconds);
    let mounted = |transform: &Transform, mounting: Option<&Mounting>| {
        let matrix = transform.matrix();
        mounting.map_or(matrix, |mounting| mounting.0 * matrix)
    };
    for (rest, mounting, mut global) in &mut hierarchy.entities.p0() {
        global.parent_from_model = mounted(rest, mounting);
    }
    let mut moving = hierarchy.entities.p4();
    for (rests, motions, mountings, mut globals) in
        moving.contiguous_iter_mut().expect("these components are in tables")
    {
        globals.par_iter_mut().enumerate().with_min_len(SHARED_FROM).for_each(|(row, global)| {
            let now = motions[row].apply(&rests[row], clock.seconds);
            global.parent_from_model = mounted(&now, mountings.map(|mountings| &mountings[row]));
        });
    }
    bounds.0 = hierarchy.place(Tree::World, |anchor| anchor.is_none().then_some(Affine3A::IDENTITY));

    if let Some(framing) = camera.framing {
        let entities = hierarchy.entities.p3();
        let placed = entities.iter().filter(|(global, _)| global.bounds.is_finite() && !global.anchored);
        let meshes: Vec<_> = placed.map(|(global, mesh)| (&*mesh.0, global.world_from_model)).collect();
        if !meshes.is_empty() {
            camera.framing = None;
            framing.fit(&mut camera, viewport.0, &Subject::new(&meshes));
        }
    }
    let matrix = |anchor: Anchor| anchor.world_from_anchor(&camera, viewport.0.as_vec2());
    bounds.0 = bounds.0.union(
        hierarchy.place(Tree::Camera, |anchor| anchor.filter(|&anchor| anchor == Anchor::Camera).map(matrix)),
    );
    hierarchy.place(Tree::Picture, |anchor| anchor.filter(|&anchor| anchor != Anchor::Camera).map(matrix));
}

/// What a tree of entities hangs from.
#[derive(Clone, Copy, PartialEq)]
enum Tree {
    World,
    Camera,
    Picture,
}

impl Hierarchy<'_, '_> {
    /// Places the trees whose anchor `matrix` answers for, and returns the box around their meshes.
    fn place(&mut self, tree: Tree, matrix: impl Fn(Option<Anchor>) -> Option<Affine3A>) -> Bounds {
        self.pending
            .extend(self.roots.iter().filter_map(|(root, anchor)| Some((root, matrix(anchor.copied())?))));
        let (mut entities, mut all) = (self.entities.p1(), Bounds::EMPTY);
        while let Some((entity, world_from_parent)) = self.pending.pop() {
            let Ok((mut global, mesh, children)) = entities.get_mut(entity) else { continue };
            let world_from_model = world_from_parent * global.parent_from_model;
            let bounds =
                mesh.map(|mesh| mesh.0.bounds().transformed(&world_from_model)).filter(Bounds::is_finite);
            (global.world_from_model, global.bounds) = (world_from_model, bounds.unwrap_or_default());
            (global.anchored, global.overlay) = (tree != Tree::World, tree == Tree::Picture);
            all = all.union(global.bounds);
            self.pending.extend(children.into_iter().flatten().rev().map(|&child| (child, world_from_model)));
        }
        all
    }
}
