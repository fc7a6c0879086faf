//! Step 5: hands the draw lists to the renderer.

use bevy_ecs::prelude::*;

use crate::{
    ecs::*,
    render::{Draw, Frame},
    shade::Material,
};

/// The memory of the last frame's draws. It is empty between frames, when nothing can be borrowed.
#[derive(Default)]
pub struct Spare(Vec<Draw<'static>>);

/// Draws every pass of the [`DrawLists`], the last into the [`FrameBuffer`].
pub fn rasterize(
    meshes: Query<(&Mesh, &Material, &GlobalTransform)>,
    (lists, settings): (Res<DrawLists>, Res<SceneSettings>),
    mut rasterizer: ResMut<Rasterizer>,
    mut frame_buffer: ResMut<FrameBuffer>,
    mut spare: Local<Spare>,
) {
    let mut draws = emptied(std::mem::take(&mut spare.0));
    draws.extend(lists.entries.iter().map(
        |&DrawEntry { entity, blended, turn, overlay, shown, first_turn, captured, .. }| {
            let (mesh, material, global) =
                meshes.get(entity).expect("a mesh must not be removed between cull and rasterize");
            let turns = first_turn.map(|first| &lists.turns[first..]);
            Draw {
                geometry: &mesh.0,
                material,
                world_from_model: &global.world_from_model,
                blended,
                turn,
                overlay,
                shown,
                turns,
                captured,
            }
        },
    ));
    let frame = Frame {
        settings: &settings.0,
        lights: &lists.lights,
        captures: &lists.captures,
        passes: &lists.passes,
        draws: &draws,
    };
    rasterizer.0.render(&frame, &mut frame_buffer.0);
    spare.0 = emptied(draws);
}

/// The same allocation for draws of another lifetime: the standard library collects in place.
fn emptied<'new>(mut draws: Vec<Draw>) -> Vec<Draw<'new>> {
    draws.clear();
    draws.into_iter().map(|_| unreachable!("the vector is empty")).collect()
}
