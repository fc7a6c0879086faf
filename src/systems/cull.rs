//! Step 3: plans the frame's views, and lists the meshes that each may see.

use bevy_ecs::prelude::*;
use glam::{Affine3A, UVec2, Vec3};

use super::{
    candidates::Candidates,
    reflections::{Reflections, Request},
};
use crate::{
    ecs::*,
    geometry::{Bounds, Subject, sortable},
    limits,
    render::{Light, PassKind, Quality, Settings, ShadowPlanner, sample_sky},
    shade::{LightSource, Material},
};

/// Starts the frame's [`DrawLists`] from the camera's view.
pub fn plan_camera(
    camera: Res<Camera>,
    viewport: Res<Viewport>,
    settings: Res<SceneSettings>,
    scene: Res<SceneBounds>,
    mut candidates: ResMut<Candidates>,
    mut lists: ResMut<DrawLists>,
) {
    let size = viewport.0.clamp(UVec2::ONE, UVec2::splat(limits::PICTURE_SIDE));
    let mut view = camera.view(size, &scene.0);
    view.projection = view.projection.supersampled(settings.0.antialias.supersampling(size));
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
    let Some(camera) = &candidates.camera else { return };
    let planner = ShadowPlanner { casters: &candidates.casters, camera, depths: lists.depths };
    for (source, &GlobalTransform { world_from_model: world_from_light, .. }) in &lights {
        let first = lists.passes.len();
        if candidates.has_shadows && source.shadows {
            let kind = PassKind::Shadow { soft: source.softness > 0.0 };
            planner.plan(source, &world_from_light, |view| {
                candidates.add_pass(&Request::new(kind, view), &mut lists)
            });
        }
        let shadows = first..lists.passes.len();
        lists.lights.push(Light { source: source.clone(), world_from_light, shadows });
    }
}

/// The directions that stand for the sky, and the sky, ambient light and quality that they were chosen for.
#[derive(Default)]
pub struct SkySamples {
    samples: Vec<(Vec3, f32)>,
    chosen_for: Option<(Option<u64>, Vec3, Quality)>,
    /// The box around the scene without its far strays, and the box with them that it was found for.
    subject: Bounds,
    found_for: Bounds,
}

/// Above a draft, adds a light and a shadow pass for each sample of the sky.
pub fn cull_for_sky(
    meshes: Query<(&GlobalTransform, &Mesh), Without<Unframed>>,
    candidates: Res<Candidates>,
    settings: Res<SceneSettings>,
    mut lists: ResMut<DrawLists>,
    mut known: Local<SkySamples>,
) {
    let Settings { ref sky, ambient, quality, shadows, .. } = settings.0;
    let (count, texels) = quality.sky_maps();
    let Some(camera) = candidates.camera.as_ref().filter(|_| shadows && count > 0) else { return };
    let wanted = (sky.as_ref().map(|sky| sky.map.texture.id), ambient, quality);
    if known.chosen_for.replace(wanted) != Some(wanted) {
        sample_sky(sky.as_deref(), ambient, count, &mut known.samples);
    }
    let planner = ShadowPlanner { casters: &candidates.casters, camera, depths: lists.depths };
    let placed = || meshes.iter().filter(|(global, _)| global.bounds.is_finite() && !global.anchored);
    let whole = placed().fold(Bounds::EMPTY, |all, (global, _)| all.union(global.bounds));
    if std::mem::replace(&mut known.found_for, whole) != whole && whole.is_finite() {
        let meshes: Vec<_> = placed().map(|(global, mesh)| (&*mesh.0, global.world_from_model)).collect();
        known.subject = Subject::new(&meshes).bounds;
    }
    for &(direction, intensity) in &known.samples {
        let Some(view) = planner.plan_whole(-direction, &known.subject, texels) else { continue };
        let shadows = lists.passes.len()..lists.passes.len() + 1;
        candidates.add_pass(&Request::new(PassKind::Shadow { soft: false }, view), &mut lists);
        let source = LightSource { intensity, ..LightSource::directional(-direction) };
        lists.lights.push(Light { source, world_from_light: Affine3A::IDENTITY, shadows });
        lists.sky_samples += 1;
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
