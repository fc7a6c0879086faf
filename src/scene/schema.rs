//! A scene file as it is written. `docs/scenes.md` describes each field.

use serde::Deserialize;

use super::{materials::MaterialEntry, meshes::MeshEntry, values::*};
use crate::{ecs::Anchor, load::Axis, render::Antialias, texture::ColorSpace};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "SceneFile")]
pub struct FileEntry {
    /// Files without one are version 1.
    #[serde(rename = "version")]
    _version: Version,
    pub scenes: Vec<SceneEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Scene")]
pub struct SceneEntry {
    pub name: Option<String>,
    pub camera: CameraEntry,
    pub background: Option<Color>,
    pub ambient: Option<Color>,
    pub antialias: Option<Antialias>,
    pub color_space: ColorSpace,
    pub up: Option<Axis>,
    pub entities: Vec<EntityEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Camera")]
pub struct CameraEntry {
    pub position: Option<Triple>,
    pub target: Option<Triple>,
    pub up: Option<Direction>,
    pub projection: Option<ProjectionEntry>,
    pub near: Option<Real>,
    pub far: Option<Positive>,
    pub azimuth: Option<Real>,
    pub elevation: Option<Real>,
    pub zoom: Option<Positive>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, rename = "Projection")]
pub enum ProjectionEntry {
    Perspective { fov: Option<Angle> },
    Orthographic { height: Option<Positive> },
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Entity")]
pub struct EntityEntry {
    pub name: Option<String>,
    pub mesh: Option<Box<MeshEntry>>,
    pub crease: Option<Crease>,
    pub transform: TransformEntry,
    pub anchor: Option<Anchor>,
    pub spin: Option<Triple>,
    pub material: Option<Box<MaterialEntry>>,
    pub light: Option<Box<LightEntry>>,
    pub children: Vec<EntityEntry>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Transform")]
pub struct TransformEntry {
    pub translation: Triple,
    pub rotation: Triple,
    pub scale: Option<Triple>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "Light")]
pub enum LightEntry {
    Directional {
        direction: Option<Direction>,
        color: Option<Color>,
        intensity: Option<Amount>,
        shadows: Option<bool>,
    },
    Point {
        color: Option<Color>,
        intensity: Option<Amount>,
    },
}
