//! What applies to a whole scene. A field that is missing or `None` stays as it is.

use std::path::PathBuf;

use pyo3::{exceptions::PyValueError, prelude::*};
use rastrum::{Axis, CameraOptions, ColorSpace, SceneOptions, Settings, glam::Vec4};
use serde::de::DeserializeOwned;

use crate::{convert::choice, look::light_of};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SettingsFields {
    /// In sRGB, with an alpha of 1 or 0.
    #[pyo3(default)]
    background: Option<[f32; 4]>,
    #[pyo3(default)]
    ambient: Option<[f32; 3]>,
    is_linear: bool,
    #[pyo3(default)]
    exposure: Option<f32>,
    #[pyo3(default)]
    quality: Option<String>,
    #[pyo3(default)]
    antialias: Option<String>,
    #[pyo3(default)]
    tone_map: Option<String>,
    #[pyo3(default)]
    color_space: Option<String>,
}

fn optional<T: DeserializeOwned>(argument: &str, name: &Option<String>) -> PyResult<Option<T>> {
    name.as_deref().map(|name| choice(argument, name)).transpose()
}

impl SettingsFields {
    pub fn apply(&self, old: &Settings) -> PyResult<Settings> {
        let color_space: ColorSpace = optional("color_space", &self.color_space)?.unwrap_or(old.color_space);
        let background = self.background.map(Vec4::from);
        Ok(Settings {
            background: background
                .map_or(old.background, |color| color_space.decode(color.truncate()).extend(color.w)),
            show_sky: old.show_sky && background.is_none(),
            ambient: self.ambient.map_or(old.ambient, |color| light_of(color, self.is_linear)),
            exposure: self.exposure.unwrap_or(old.exposure),
            quality: optional("quality", &self.quality)?.unwrap_or(old.quality),
            antialias: optional("antialias", &self.antialias)?.unwrap_or(old.antialias),
            tone_map: optional("tone_map", &self.tone_map)?.unwrap_or(old.tone_map),
            color_space,
            ..old.clone()
        })
    }
}

/// The command line's options of the same names.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct OpenFields {
    scene: Option<String>,
    quality: Option<String>,
    antialias: Option<String>,
    shading: Option<String>,
    tone_map: Option<String>,
    exposure: Option<f32>,
    background: Option<[f32; 4]>,
    color: Option<[f32; 3]>,
    sky: Option<PathBuf>,
    up: Option<String>,
    azimuth: Option<f32>,
    elevation: Option<f32>,
    zoom: Option<f32>,
    orthographic: Option<bool>,
    edges: bool,
    ground_shadow: bool,
    animation: Option<String>,
    variant: Option<String>,
}

impl OpenFields {
    pub fn options(self) -> PyResult<SceneOptions> {
        let Self { azimuth, elevation, zoom, orthographic, .. } = self;
        let axis = |name: String| match name.as_str() {
            "x" => Ok(Axis::X),
            "y" => Ok(Axis::Y),
            "z" => Ok(Axis::Z),
            "-x" => Ok(Axis::NegX),
            "-y" => Ok(Axis::NegY),
            "-z" => Ok(Axis::NegZ),
            _ => Err(PyValueError::new_err("`up` must be x, y or z, with or without a minus")),
        };
        Ok(SceneOptions {
            quality: optional("quality", &self.quality)?,
            antialias: optional("antialias", &self.antialias)?,
            shading: optional("shading", &self.shading)?,
            tone_map: optional("tone_map", &self.tone_map)?,
            up: self.up.map(axis).transpose()?,
            scene: self.scene,
            exposure: self.exposure,
            background: self.background.map(Vec4::from),
            color: self.color.map(Into::into),
            sky: self.sky,
            camera: CameraOptions { azimuth, elevation, zoom, orthographic, ..CameraOptions::default() },
            edges: self.edges,
            ground_shadow: self.ground_shadow,
            animation: self.animation,
            variant: self.variant,
            ..SceneOptions::default()
        })
    }
}
