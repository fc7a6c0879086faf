//! Step 3: chooses the frame's views, and lists the meshes that each may see.

use bevy_ecs::prelude::*;
use glam::Affine3A;

use crate::{
    ecs::*,
    geometry::Bounds,
    limits,
    render::{Light, Pass, Purpose, ShadowPlanner, View},
    shade::{LightSource, Material},
};

/// A mesh, as far as culling cares.
struct Candidate {
    sequence: Sequence,
    entry: DrawEntry,
    bounds: Bounds,
    casts_shadow: bool,
}

type Drawable<'a> = (Entity, &'a Mesh, &'a Material, &'a GlobalTransform, &'a Sequence, Option<&'a Reveal>);

/// What `cull` keeps between frames, so as not to allocate.
#[derive(Default)]
pub struct Scratch {
    candidates: Vec<Candidate>,
    casters: Vec<(Bounds, Affine3A)>,
}

/// Writes the [`DrawLists`]: a pass for each shadow map, then one for the camera.
pub fn cull(
    meshes: Query<Drawable>,
    lights: Query<(&LightSource, &GlobalTransform)>,
    (camera, viewport, settings, scene): (Res<Camera>, Res<Viewport>, Res<SceneSettings>, Res<SceneBounds>),
    clock: Res<Clock>,
    mut lists: ResMut<DrawLists>,
    mut scratch: Local<Scratch>,
) {
    let Scratch { candidates, casters } = &mut *scratch;
    let shadows = settings.0.shadows && lights.iter().any(|(light, _)| light.shadows);
    candidates.clear();
    casters.clear();
    for (entity, mesh, material, global, &sequence, reveal) in &meshes {
        if global.bounds.is_finite() && material.alpha > 0.0 {
            let blended = material.is_translucent() || mesh.0.translucent;
            let (overlay, shown) =
                (global.overlay, reveal.map_or(u32::MAX, |reveal| reveal.shown(clock.seconds)));
            let entry =
                DrawEntry { entity, blended, overlay, shown, distance: 0.0, turn: 0, first_turn: None };
            let casts_shadow = material.casts_shadow && !overlay;
            candidates.push(Candidate { sequence, entry, bounds: global.bounds, casts_shadow });
            casters.extend((shadows && casts_shadow).then(|| (mesh.0.bounds(), global.world_from_model)));
        }
    }
    candidates.sort_unstable_by_key(|candidate| candidate.sequence);

    let lists = &mut *lists;
    lists.lights.clear();
    lists.passes.clear();
    lists.entries.clear();
    let view =
        camera.view(viewport.0.clamp(glam::UVec2::ONE, glam::UVec2::splat(limits::PICTURE_SIDE)), &scene.0);
    let planner = ShadowPlanner { casters };
    for (source, &GlobalTransform { world_from_model: world_from_light, .. }) in &lights {
        let first = lists.passes.len();
        if shadows && source.shadows {
            planner
                .plan(source, &world_from_light, |view| add_pass(lists, Purpose::Shadow, view, candidates));
        }
        lists.lights.push(Light {
            source: source.clone(),
            world_from_light,
            shadows: first..lists.passes.len(),
        });
    }
    add_pass(lists, Purpose::Picture, view, candidates);
}

fn add_pass(lists: &mut DrawLists, purpose: Purpose, view: View, candidates: &[Candidate]) {
    let (first, frustum, for_shadow) =
        (lists.entries.len(), view.frustum(limits::LINE_WIDTH / 2.0), purpose == Purpose::Shadow);
    let wanted = candidates.iter().filter(|candidate| candidate.casts_shadow || !for_shadow);
    let seen = wanted.filter(|candidate| {
        candidate.entry.overlay || !frustum.iter().any(|&plane| candidate.bounds.reach(plane) < 0.0)
    });
    lists.entries.extend(seen.map(|candidate| {
        let middle = view.view_from_world.transform_point3(candidate.bounds.center());
        let distance = if view.lens.perspective { middle.length() } else { -middle.z };
        let distance = if candidate.entry.overlay { f32::NEG_INFINITY } else { distance };
        DrawEntry { blended: candidate.entry.blended && !for_shadow, distance, ..candidate.entry }
    }));
    lists.passes.push(Pass { purpose, view, draws: first..lists.entries.len() });
}
