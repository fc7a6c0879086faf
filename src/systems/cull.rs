//! Step 3: chooses the frame's views, and lists the meshes that each may see.

use bevy_ecs::prelude::*;
use glam::{Affine3A, UVec2, Vec3};

use super::reflections::{Reflections, Request};
use crate::{
    ecs::*,
    geometry::Bounds,
    limits,
    render::{Light, Pass, Purpose, ShadowPlanner, View},
    shade::{DebugView, LightSource, Material},
};

/// A mesh, as far as culling cares.
struct Candidate {
    sequence: Sequence,
    entry: DrawEntry,
    bounds: Bounds,
    casts_shadow: bool,
    is_glass: bool,
}

pub(super) type Drawable<'a> =
    (Entity, &'a Mesh, &'a Material, &'a GlobalTransform, &'a Sequence, Option<&'a Reveal>);

/// What `cull` keeps between frames, so as not to allocate.
#[derive(Default)]
pub struct Scratch {
    candidates: Vec<Candidate>,
    casters: Vec<(Bounds, Affine3A)>,
    reflections: Reflections,
}

/// Writes the [`DrawLists`]: passes for shadow maps, then for reflections, then for the camera.
pub fn cull(
    meshes: Query<Drawable>,
    lights: Query<(&LightSource, &GlobalTransform)>,
    (camera, viewport, settings): (Res<Camera>, Res<Viewport>, Res<SceneSettings>),
    (scene, clock): (Res<SceneBounds>, Res<Clock>),
    mut lists: ResMut<DrawLists>,
    mut scratch: Local<Scratch>,
) {
    let (lists, settings) = (&mut *lists, &settings.0);
    let shadows = settings.shadows && lights.iter().any(|(light, _)| light.shadows);
    scratch.gather(&meshes, clock.seconds, shadows, settings.debug_view == Some(DebugView::Overdraw));
    let Scratch { candidates, casters, reflections } = &mut *scratch;
    lists.clear();

    let size = viewport.0.clamp(UVec2::ONE, UVec2::splat(limits::PICTURE_SIDE));
    let mut view = camera.view(size, &scene.0);
    view.lens = view.lens.magnified(settings.antialias.supersampling(size));

    if shadows || settings.debug_view.is_some() {
        lists.depths = depth_range(&view, candidates);
    }
    let planner = ShadowPlanner { casters, camera: &view, depths: lists.depths };
    for (source, &GlobalTransform { world_from_model: world_from_light, .. }) in &lights {
        let (first, purpose) = (lists.passes.len(), Purpose::Shadow { soft: source.softness > 0.0 });
        if shadows && source.shadows {
            planner.plan(source, &world_from_light, |view| {
                add_pass(lists, &Request::new(purpose, view), candidates)
            });
        }
        lists.lights.push(Light {
            source: source.clone(),
            world_from_light,
            shadows: first..lists.passes.len(),
        });
    }

    // Each view asks for those that its mirrors and glass show. They are drawn before it.
    let first = lists.passes.len();
    reflections.begin(Request::new(Purpose::Picture, view), settings.mirror_depth);
    while let Some(request) = reflections.next() {
        let start = lists.entries.len();
        add_pass(lists, &request, candidates);
        for entry in lists.entries[start..].iter_mut().filter(|entry| entry.reflects) {
            if let Ok((_, Mesh(geometry), Material { effects: Some(effects), .. }, global, ..)) =
                meshes.get(entry.entity)
            {
                entry.captured =
                    reflections.serve(&request, entry, geometry, effects, global, &mut lists.captures);
            }
        }
    }
    lists.passes[first..].reverse();
}

impl Scratch {
    fn gather(&mut self, meshes: &Query<Drawable>, seconds: f64, shadows: bool, see_through: bool) {
        self.candidates.clear();
        self.casters.clear();
        for (entity, Mesh(geometry), material, global, &sequence, reveal) in meshes {
            if !(global.bounds.is_finite() && material.alpha > 0.0) {
                continue;
            }
            let (overlay, effects) = (global.overlay, material.effects.as_deref());
            let entry = DrawEntry {
                entity,
                blended: material.cutout.is_none() && (material.is_translucent() || geometry.translucent)
                    || see_through,
                overlay,
                reflects: effects.is_some_and(|effects| effects.reflects()) && !overlay,
                shown: reveal.map_or(u32::MAX, |reveal| reveal.shown(seconds)),
                distance: 0.0,
                turn: 0,
                first_turn: None,
                captured: Default::default(),
            };
            let (casts_shadow, is_glass) = (
                material.casts_shadow && !overlay,
                effects.is_some_and(|effects| effects.refraction.is_some()),
            );
            self.candidates.push(Candidate {
                sequence,
                entry,
                bounds: global.bounds,
                casts_shadow,
                is_glass,
            });
            self.casters
                .extend((shadows && casts_shadow).then(|| (geometry.bounds(), global.world_from_model)));
        }
        self.candidates.sort_unstable_by_key(|candidate| candidate.sequence);
    }
}

fn in_view<'a>(view: &View, candidates: &'a [Candidate]) -> impl Iterator<Item = &'a Candidate> + use<'a> {
    let frustum = view.frustum(limits::LINE_WIDTH / 2.0);
    candidates.iter().filter(move |candidate| {
        candidate.entry.overlay || !frustum.iter().any(|&plane| candidate.bounds.reach(plane) < 0.0)
    })
}

/// How far ahead the nearest and the farthest mesh in a view may be.
fn depth_range(view: &View, candidates: &[Candidate]) -> (f32, f32) {
    let eye = Vec3::from(view.view_from_world.inverse().translation);
    // A point in the picture's corner is less far ahead than it is away.
    let slant = view.lens.corners(1.0, 1.0)[0].length();
    in_view(view, candidates).filter(|candidate| !candidate.entry.overlay).fold(
        (f32::MAX, f32::MIN),
        |(nearest, farthest), candidate| {
            let (bounds, seen) = (candidate.bounds, candidate.bounds.transformed(&view.view_from_world));
            let least = if view.lens.perspective {
                eye.distance(eye.clamp(bounds.min, bounds.max)) / slant
            } else {
                f32::MIN
            };
            (nearest.min(least.max(-seen.max.z)), farthest.max(-seen.min.z))
        },
    )
}

fn add_pass(lists: &mut DrawLists, request: &Request, candidates: &[Candidate]) {
    let (first, &Request { purpose, view, .. }) = (lists.entries.len(), request);
    let for_shadow = matches!(purpose, Purpose::Shadow { .. });
    lists.entries.extend(in_view(&view, candidates).filter_map(
        |&Candidate { entry, bounds, casts_shadow, is_glass, .. }| {
            let middle = view.view_from_world.transform_point3(bounds.center());
            let distance = match (entry.overlay, view.lens.perspective) {
                (true, _) => f32::NEG_INFINITY,
                (false, true) => middle.length(),
                (false, false) => -middle.z,
            };
            let wanted = match purpose {
                Purpose::Shadow { .. } => casts_shadow,
                Purpose::Capture { .. } => {
                    !entry.overlay && request.shows(entry.entity, &bounds, is_glass.then_some(distance))
                }
                Purpose::Picture => true,
            };
            wanted.then_some(DrawEntry { blended: entry.blended && !for_shadow, distance, ..entry })
        },
    ));
    lists.passes.push(Pass { purpose, view, draws: first..lists.entries.len() });
}
