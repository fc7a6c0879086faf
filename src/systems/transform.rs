//! Step 2: animates entities, and works out where each is in the world.

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::Affine3A;

use crate::{ecs::*, geometry::Bounds};

type Authored =
    (Ref<'static, Transform>, Option<&'static Motion>, Option<&'static Prefix>, &'static mut GlobalTransform);
type IsRoot = (With<Transform>, Without<ChildOf>);
type Placed = (&'static mut GlobalTransform, Option<&'static Mesh>, Option<&'static Children>);

/// The entities that `transform` walks.
#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    roots: Query<'w, 's, (Entity, Option<&'static Anchor>), IsRoot>,
    entities: ParamSet<'w, 's, (Query<'static, 'static, Authored>, Query<'static, 'static, Placed>)>,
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
    for (rest, motion, prefix, mut global) in &mut hierarchy.entities.p0() {
        if rest.is_changed() || motion.is_some() {
            let matrix = motion.map_or(*rest, |motion| motion.apply(&rest, clock.seconds)).matrix();
            global.parent_from_model = prefix.map_or(matrix, |prefix| matrix * prefix.0);
        }
    }
    bounds.0 = hierarchy.place(None, Affine3A::IDENTITY);

    if let Some(framing) = camera.framing.filter(|_| bounds.0.is_finite()) {
        let entities = hierarchy.entities.p1();
        let placed = entities.iter().filter(|(global, ..)| global.bounds.is_finite());
        let meshes: Vec<_> =
            placed.filter_map(|(global, mesh, _)| Some((&*mesh?.0, global.world_from_model))).collect();
        camera.framing = None;
        framing.fit(&mut camera, viewport.0, bounds.0, &meshes);
    }
    bounds.0 = bounds.0.union(hierarchy.place(Some(Anchor::Camera), camera.world_from_view()));
}

impl Hierarchy<'_, '_> {
    /// Places the trees that hang from one anchor, and returns the box around their meshes.
    fn place(&mut self, anchor: Option<Anchor>, world_from_anchor: Affine3A) -> Bounds {
        let roots = self.roots.iter().filter(|(_, own)| own.copied() == anchor);
        self.pending.extend(roots.map(|(root, _)| (root, world_from_anchor)));
        let (mut entities, mut all) = (self.entities.p1(), Bounds::EMPTY);
        while let Some((entity, world_from_parent)) = self.pending.pop() {
            let Ok((mut global, mesh, children)) = entities.get_mut(entity) else { continue };
            let world_from_model = world_from_parent * global.parent_from_model;
            let bounds =
                mesh.map(|mesh| mesh.0.bounds().transformed(&world_from_model)).filter(Bounds::is_finite);
            (global.world_from_model, global.bounds) = (world_from_model, bounds.unwrap_or_default());
            all = all.union(global.bounds);
            self.pending.extend(children.into_iter().flatten().rev().map(|&child| (child, world_from_model)));
        }
        all
    }
}
