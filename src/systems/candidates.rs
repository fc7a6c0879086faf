//! The meshes of a frame, as far as culling cares, and frustum culling itself.

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3};

use super::reflections::Request;
use crate::{
    ecs::*,
    geometry::{Bounds, sortable},
    limits,
    render::{Pass, PassKind, Quality, View},
    shade::{DebugView, LightSource, Material},
};

/// A shadow is full or there is none, so a surface with less alpha than this casts none.
const FAINTEST_CASTER: f32 = 0.1;

/// What the systems of the cull stage share.
#[derive(Default, Resource)]
pub struct Candidates {
    /// In the order of the entities.
    meshes: Vec<Candidate>,
    /// If any light has shadows: each caster's box in its own space, and its transform.
    pub casters: Vec<(Bounds, Affine3A)>,
    pub has_shadows: bool,
    pub camera: Option<View>,
}

struct Candidate {
    sequence: Sequence,
    entry: DrawEntry,
    bounds: Bounds,
    casts_shadow: bool,
    is_glass: bool,
    /// Above a draft: the share of the sky's light that it stops.
    opacity: f32,
}

type Drawable<'a> = (Entity, &'a Mesh, &'a Material, &'a GlobalTransform, &'a Sequence, Option<&'a Reveal>);

/// Lists the meshes that any view could show.
pub fn gather(
    meshes: Query<Drawable>,
    lights: Query<&LightSource>,
    settings: Res<SceneSettings>,
    clock: Res<Clock>,
    survey: Res<Survey>,
    mut candidates: ResMut<Candidates>,
) {
    let shows_overdraw = settings.0.debug_view == Some(DebugView::Overdraw);
    let candidates = &mut *candidates;
    candidates.has_shadows = settings.0.shadows
        && !survey.skips_picture
        && (settings.0.quality != Quality::Draft || lights.iter().any(|light| light.shadows));
    candidates.meshes.clear();
    candidates.casters.clear();
    for (entity, Mesh(geometry), material, global, &sequence, reveal) in &meshes {
        if !(global.bounds.is_finite() && material.alpha > 0.0) {
            continue;
        }
        let overlay = global.overlay;
        let effects = material.effects.as_deref();
        let entry = DrawEntry {
            entity,
            blended: material.cutout.is_none() && (material.is_translucent() || geometry.translucent)
                || shows_overdraw,
            overlay,
            reflects: effects.is_some_and(|effects| effects.reflects()) && !overlay && !survey.skips_picture,
            shown: reveal.map_or(u32::MAX, |reveal| reveal.shown(clock.seconds)),
            distance: 0.0,
            sort_key: 0,
            first_paint_order: None,
            captured: Default::default(),
        };
        let casts_shadow = material.casts_shadow && !overlay && material.alpha >= FAINTEST_CASTER;
        let is_glass = effects.is_some_and(|effects| effects.is_glass());
        let opacity = if settings.0.quality == Quality::Draft { 1.0 } else { material.opacity() };
        candidates.meshes.push(Candidate {
            sequence,
            entry,
            bounds: global.bounds,
            casts_shadow,
            is_glass,
            opacity,
        });
        if candidates.has_shadows && casts_shadow {
            candidates.casters.push((geometry.bounds(), global.world_from_model));
        }
    }
    candidates.meshes.sort_unstable_by_key(|candidate| candidate.sequence);
}

impl Candidates {
    /// Frustum culling: a mesh is dropped if its box lies wholly outside one of the view's planes.
    fn in_view<'a>(&'a self, view: &View) -> impl Iterator<Item = &'a Candidate> + use<'a> {
        let frustum = view.frustum(limits::LINE_WIDTH / 2.0);
        self.meshes.iter().filter(move |mesh| {
            mesh.entry.overlay || !frustum.iter().any(|&plane| mesh.bounds.reach(plane) < 0.0)
        })
    }

    /// How far ahead the nearest and the farthest mesh in a view may be.
    pub fn depth_range(&self, view: &View) -> (f32, f32) {
        let eye = Vec3::from(view.view_from_world.inverse().translation);
        // A point in the picture's corner is less far ahead than it is away.
        let slant = view.projection.corners(1.0, 1.0)[0].length();
        let widen = |(nearest, farthest): (f32, f32), &Candidate { bounds, .. }| {
            let seen = bounds.transformed(&view.view_from_world);
            let least = if view.projection.perspective {
                eye.distance(eye.clamp(bounds.min, bounds.max)) / slant
            } else {
                f32::MIN
            };
            (nearest.min(least.max(-seen.max.z)), farthest.max(-seen.min.z))
        };
        self.in_view(view).filter(|mesh| !mesh.entry.overlay).fold((f32::MAX, f32::MIN), widen)
    }

    /// Adds every caster to the entries, the most opaque first, and gives their opacities in that order.
    pub fn add_casters(&self, entries: &mut Vec<DrawEntry>, opacities: &mut Vec<f32>) {
        let first = entries.len();
        let casters = self.meshes.iter().filter(|mesh| mesh.casts_shadow);
        entries.extend(casters.zip(0..).map(|(mesh, sort_key)| DrawEntry {
            blended: false,
            distance: mesh.opacity,
            sort_key,
            ..mesh.entry
        }));
        entries[first..].sort_unstable_by_key(|entry| (!sortable(entry.distance), entry.sort_key));
        opacities.clear();
        opacities.extend(entries[first..].iter().map(|entry| entry.distance));
    }

    /// Adds a pass for a view, with the meshes that it may see.
    pub fn add_pass(&self, request: &Request, lists: &mut DrawLists) {
        let Request { kind, view, .. } = *request;
        let first = lists.entries.len();
        let is_shadow = matches!(kind, PassKind::Shadow { .. });
        lists.entries.extend(self.in_view(&view).filter_map(
            |&Candidate { entry, bounds, casts_shadow, is_glass, .. }| {
                let middle = view.view_from_world.transform_point3(bounds.center());
                let distance = match (entry.overlay, view.projection.perspective) {
                    (true, _) => f32::NEG_INFINITY,
                    (false, true) => middle.length(),
                    (false, false) => -middle.z,
                };
                let is_wanted = match kind {
                    PassKind::Shadow { .. } => casts_shadow,
                    PassKind::Capture { .. } => {
                        !entry.overlay && request.shows(entry.entity, &bounds, is_glass.then_some(distance))
                    }
                    PassKind::Picture => true,
                };
                is_wanted.then_some(DrawEntry { blended: entry.blended && !is_shadow, distance, ..entry })
            },
        ));
        lists.passes.push(Pass { kind, view, draws: first..lists.entries.len() });
    }
}
