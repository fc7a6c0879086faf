//! A scene file as it is written. `docs/scenes.md` describes each field.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    camera::CameraEntry,
    copies::CopiesEntry,
    lights::LightEntry,
    materials::MaterialEntry,
    meshes::MeshEntry,
    shorthands::{Color, Scale},
    sky::SkyEntry,
    values::*,
};
use crate::{
    ecs::Anchor,
    load::{Axis, Plate},
    render::{Antialias, HiddenSurfaces, Quality},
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
    pub quality: Quality,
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
    pub variant: Option<String>,
    pub file_lights: Option<Amount>,
    pub model: Option<String>,
    pub copies: Option<Box<CopiesEntry>>,
    pub colors: Vec<Color>,
    pub transform: TransformEntry,
    pub anchor: Option<Anchor>,
    pub spin: Option<Triple>,
    pub orbit: Option<Box<OrbitEntry>>,
    pub bob: Option<Box<CycleEntry>>,
    pub drift: Option<Box<CycleEntry>>,
    pub reveal: Option<RevealEntry>,
    pub animation: Option<Box<AnimationEntry>>,
    pub material: Option<Box<MaterialEntry>>,
    pub light: Option<Box<LightEntry>>,
    pub children: Vec<EntityEntry>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Transform")]
pub struct TransformEntry {
    pub translation: Triple,
    pub rotation: Triple,
    pub scale: Option<Scale>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "Orbit")]
pub struct OrbitEntry {
    pub radii: (Amount, Amount),
    pub speed: Real,
    pub phase: Option<Real>,
    pub turn: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "Cycle")]
pub struct CycleEntry {
    pub offset: Triple,
    pub period: Positive,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Reveal")]
pub struct RevealEntry {
    pub start: u32,
    pub rate: Amount,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Animation")]
pub struct AnimationEntry {
    pub clip: Option<String>,
    pub speed: Option<Real>,
    pub offset: Real,
    pub stagger: Real,
}
