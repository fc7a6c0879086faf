//! Step 5: hands the draw lists to the renderer.

use bevy_ecs::prelude::*;
use rayon::prelude::*;

use super::SHARED_FROM;
use crate::{
    ecs::*,
    render::{Draw, Frame},
    shade::{AlphaTest, Inspection, Material},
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
    mut survey: ResMut<Survey>,
    mut spare: Local<Spare>,
) {
    let mut draws = emptied(std::mem::take(&mut spare.0));
    draws.par_extend(lists.entries.par_iter().with_min_len(SHARED_FROM).map(
        |&DrawEntry { entity, blended, turn, overlay, shown, first_turn, captured, .. }| {
            let (mesh, material, global) =
                meshes.get(entity).expect("a mesh must not be removed between cull and rasterize");
            let turns = first_turn.map(|first| &lists.turns[first..]);
            Draw {
                geometry: &mesh.0,
                material,
                world_from_model: &global.world_from_model,
                blended,
                cutout: material.cutout.map(AlphaTest::filtered),
                turn,
                overlay,
                shown,
                turns,
                captured,
            }
        },
    ));
    rasterizer.0.render(&frame_of(&settings, &lists, &draws), &mut frame_buffer.0);
    if survey.depths || survey.normals {
        let Survey { depths, normals, least_alpha, size, distances, directions, entities } = &mut *survey;
        *size = frame_buffer.0.size();
        entities.clear();
        entities.extend(lists.entries[lists.camera_draws()].iter().map(|entry| entry.entity));
        for draw in &mut draws {
            // Edges that are drawn over a mesh are not part of it, and neither is its ground shadow.
            let shadow_only = draw.material.effects.as_ref().is_some_and(|effects| effects.shadow_only);
            if draw.overlay || draw.material.is_dressing || shadow_only {
                draw.shown = 0;
            }
            if std::mem::take(&mut draw.blended) {
                draw.cutout = draw.cutout.or(Some(AlphaTest { threshold: *least_alpha, unfiltered: true }));
            }
        }
        let frame = frame_of(&settings, &lists, &draws);
        for (wanted, inspection, numbers) in
            [(*depths, Inspection::Distances, distances), (*normals, Inspection::Normals, directions)]
        {
            if wanted {
                rasterizer.0.measure(&frame, inspection, numbers);
            }
        }
    }
    spare.0 = emptied(draws);
}

fn frame_of<'a>(settings: &'a SceneSettings, lists: &'a DrawLists, draws: &'a [Draw]) -> Frame<'a> {
    let DrawLists { lights, passes, captures, depths, .. } = lists;
    Frame { settings: &settings.0, lights, captures, depths: *depths, passes, draws }
}

/// The same allocation for draws of another lifetime: the standard library collects in place.
fn emptied<'new>(mut draws: Vec<Draw>) -> Vec<Draw<'new>> {
    draws.clear();
    draws.into_iter().map(|_| unreachable!("the vector is empty")).collect()
}
