//! A scene file as it is written. `docs/scenes.md` describes each field.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::{
    camera::CameraEntry, copies::CopiesEntry, lights::LightEntry, materials::MaterialEntry,
    meshes::MeshEntry, sky::SkyEntry, values::*,
};
use crate::{
    ecs::{Anchor, Cycle, Motion, Orbit, Transform},
    load::{Axis, Plate},
    render::{Antialias, HiddenSurfaces},
    shade::{Shading, ToneMap},
    texture::ColorSpace,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "SceneFile")]
pub struct FileEntry {
    /// Files without one are version 1.
    #[serde(rename = "version")]
    _version: Version,
    pub models: BTreeMap<String, Vec<EntityEntry>>,
    pub scenes: Vec<SceneEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Scene")]
pub struct SceneEntry {
    pub name: Option<String>,
    pub camera: CameraEntry,
    pub background: Option<Color>,
    pub sky: Option<SkyEntry>,
    pub show_sky: Option<bool>,
    pub exposure: Option<Positive>,
    pub tone_map: ToneMap,
    pub mirror_depth: Option<Bounces>,
    pub ambient: Option<Color>,
    pub antialias: Antialias,
    pub color_space: ColorSpace,
    pub hidden_surfaces: HiddenSurfaces,
    pub shading: Option<Shading>,
    pub up: Option<Axis>,
    pub entities: Vec<EntityEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Entity")]
pub struct EntityEntry {
    pub name: Option<String>,
    pub mesh: Option<Box<MeshEntry>>,
    pub segments: Option<Segments>,
    pub crease: Option<Crease>,
    pub plate: Option<Plate>,
    pub model: Option<String>,
    pub copies: Option<Box<CopiesEntry>>,
    pub colors: Vec<Color>,
    transform: TransformEntry,
    pub anchor: Option<Anchor>,
    spin: Option<Triple>,
    orbit: Option<Box<OrbitEntry>>,
    bob: Option<Box<CycleEntry>>,
    drift: Option<Box<CycleEntry>>,
    pub reveal: Option<RevealEntry>,
    pub material: Option<Box<MaterialEntry>>,
    pub light: Option<Box<LightEntry>>,
    pub children: Vec<EntityEntry>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Transform")]
struct TransformEntry {
    translation: Triple,
    rotation: Triple,
    scale: Option<Triple>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "Orbit")]
struct OrbitEntry {
    radii: (Amount, Amount),
    speed: Real,
    phase: Option<Real>,
    turn: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "Cycle")]
struct CycleEntry {
    offset: Triple,
    period: Positive,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Reveal")]
pub struct RevealEntry {
    pub start: u32,
    pub rate: Amount,
}

impl EntityEntry {
    pub fn transform(&self) -> Transform {
        let TransformEntry { translation, rotation, scale } = self.transform;
        Transform {
            translation: translation.0,
            rotation: rotation.0,
            scale: scale.map_or(Vec3::ONE, |scale| scale.0),
        }
    }

    pub fn motion(&self) -> Option<Motion> {
        let cycle = |entry: &CycleEntry| Cycle { offset: entry.offset.0, period: entry.period.0 };
        let orbit = self.orbit.as_deref().map(|entry| Orbit {
            radii: Vec2::new(entry.radii.0.0, entry.radii.1.0),
            speed: entry.speed.0,
            phase: entry.phase.unwrap_or_default().0,
            turn: entry.turn == Some(true),
        });
        let (bob, drift) = (self.bob.as_deref().map(cycle), self.drift.as_deref().map(cycle));
        Some(Motion { spin: self.spin.unwrap_or_default().0, orbit, bob, drift, lead: 0.0 })
            .filter(|motion| *motion != Motion::default())
    }
}
