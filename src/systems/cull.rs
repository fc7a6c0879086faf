//! Step 3: plans the frame's views, and lists the meshes that each may see.

use bevy_ecs::prelude::*;
use glam::{UVec2, Vec3};

use super::{
    candidates::Candidates,
    reflections::{Reflections, Request},
    transform::FramedMeshes,
};
use crate::{
    ecs::*,
    geometry::{Bounds, Subject, sortable},
    limits,
    render::{Light, Pass, PassKind, Quality, ShadowPlanner, SkySample, sample_sky},
    shade::{LightSource, Material},
};

/// Starts the frame's [`DrawLists`] from the camera's view.
pub fn plan_camera(
    camera: Res<Camera>,
    viewport: Res<Viewport>,
    settings: Res<SceneSettings>,
    refinement: Option<Res<Refinement>>,
    scene: Res<SceneBounds>,
    mut candidates: ResMut<Candidates>,
    mut lists: ResMut<DrawLists>,
) {
    lists.settings.clone_from(&settings.0);
    lists.rounds = match refinement.as_deref() {
        None => 0..settings.0.quality.rounds(),
        Some(&Refinement::Round(round)) if round < settings.0.quality.rounds() => round..round + 1,
        Some(_) => {
            lists.settings.quality = Quality::Draft;
            0..1
        }
    };
    let size = viewport.0.clamp(UVec2::ONE, UVec2::splat(limits::PICTURE_SIDE));
    let mut view = camera.view(size, &scene.0);
    view.projection = view.projection.supersampled(lists.settings.sampling().supersampling(size));
    candidates.camera = Some(view);
    lists.clear();
    if candidates.has_shadows || settings.0.debug_view.is_some() {
        lists.depths = candidates.depth_range(&view);
    }
}

/// Lists the lights, and adds a pass for each of their shadow maps.
pub fn cull_for_shadows(
    lights: Query<(&LightSource, &GlobalTransform)>,
    candidates: Res<Candidates>,
    mut lists: ResMut<DrawLists>,
) {
    let Some(planner) = shadow_planner(&candidates, &lists) else { return };
    for (source, &GlobalTransform { world_from_model: world_from_light, anchored, .. }) in &lights {
        let first = lists.passes.len();
        if candidates.has_shadows && source.shadows {
            let kind = PassKind::Shadow { soft: source.softness > 0.0 };
            planner.plan(source, &world_from_light, |view| {
                candidates.add_pass(&Request::new(kind, view), &mut lists)
            });
        }
        let shadows = first..lists.passes.len();
        lists.lights.push(Light {
            source: source.clone(),
            world_from_light,
            follows_camera: anchored,
            shadows,
        });
    }
}

fn shadow_planner<'a>(candidates: &'a Candidates, lists: &DrawLists) -> Option<ShadowPlanner<'a>> {
    let has_penumbra = lists.settings.quality != Quality::Draft;
    Some(ShadowPlanner {
        casters: &candidates.casters,
        camera: candidates.camera.as_ref()?,
        depths: lists.depths,
        has_penumbra,
    })
}

/// What [`cull_for_sky`] keeps from frame to frame.
#[derive(Default)]
pub struct SkyPlan {
    /// The directions of all rounds, and the sky, ambient light and quality that they were chosen for.
    samples: Vec<(Vec3, f32)>,
    chosen_for: Option<(Option<u64>, Vec3, Quality)>,
    /// The box around the scene without its far strays, and the box with them that it was found for.
    subject: Bounds,
    found_for: Bounds,
    opacities: Vec<f32>,
}

/// Above a draft, adds a shadow pass for each sample of the sky. They all share one list of casters.
pub fn cull_for_sky(
    meshes: FramedMeshes,
    candidates: Res<Candidates>,
    mut lists: ResMut<DrawLists>,
    mut known: Local<SkyPlan>,
) {
    let Some(planner) = shadow_planner(&candidates, &lists) else { return };
    let DrawLists { settings, rounds, sky_samples, entries, .. } = &mut *lists;
    let (count, texels) = settings.quality.sky_maps(planner.camera.projection.without_supersampling().size);
    if count == 0 || !candidates.has_shadows {
        return;
    }
    // Directions that turned with the camera would flicker.
    let sky = settings.sky.as_deref().filter(|sky| !sky.follows_camera);
    let wanted = (sky.map(|sky| sky.map.texture.id), settings.ambient, settings.quality);
    if known.chosen_for.replace(wanted) != Some(wanted) {
        known.samples = sample_sky(sky, settings.ambient, settings.quality.rounds(), count);
    }
    let whole = meshes.bounds();
    if std::mem::replace(&mut known.found_for, whole) != whole && whole.is_finite() {
        known.subject = Subject::new(&meshes.placed()).bounds;
    }

    let first = entries.len();
    candidates.add_casters(entries, &mut known.opacities);
    for number in rounds.start * count..rounds.end * count {
        let (direction, weight) = known.samples[number];
        let Some(view) = planner.plan_whole(-direction, &known.subject, texels) else {
            return sky_samples.clear();
        };
        // A caster that stops half of the light is in half of the maps.
        let threshold = (number as f32 * std::f32::consts::SQRT_2).fract();
        let draws = first..first + known.opacities.partition_point(|&opacity| opacity > threshold);
        sky_samples
            .push(SkySample { weight, pass: Pass { kind: PassKind::Shadow { soft: false }, view, draws } });
    }
}

/// Adds the camera's pass. Each view asks for those that its mirrors and glass show, which go before it.
pub fn cull_for_camera(
    meshes: Query<(&Mesh, &Material, &GlobalTransform)>,
    candidates: Res<Candidates>,
    settings: Res<SceneSettings>,
    mut lists: ResMut<DrawLists>,
    mut reflections: Local<Reflections>,
    mut reflecting: Local<Vec<usize>>,
) {
    let Some(camera) = candidates.camera else { return };
    let lists = &mut *lists;
    let first = lists.passes.len();
    reflections.begin(Request::new(PassKind::Picture, camera), settings.0.mirror_depth);
    while let Some(request) = reflections.next() {
        let start = lists.entries.len();
        candidates.add_pass(&request, lists);
        // The number of views is limited, so the nearest meshes ask first.
        reflecting.clear();
        reflecting.extend((start..lists.entries.len()).filter(|&index| lists.entries[index].reflects));
        reflecting.sort_unstable_by_key(|&index| (sortable(lists.entries[index].distance), index));
        for &index in reflecting.iter() {
            let entry = &mut lists.entries[index];
            if let Ok((Mesh(geometry), material, global)) = meshes.get(entry.entity) {
                entry.captured =
                    reflections.serve(&request, entry, geometry, material, global, &mut lists.captures);
            }
        }
    }
    lists.passes[first..].reverse();
}
