//! Choices that override what a file says.

use std::path::PathBuf;

use glam::Vec4;

use super::prepared::Scene;
use crate::{
    load::Axis,
    render::{Antialias, HiddenSurfaces},
    shade::Shading,
};

/// What to change in every scene that is opened. The command line's options fill this in.
#[derive(Clone, Debug, Default)]
pub struct SceneOptions {
    /// The name of the scene to start with, instead of the first.
    pub scene: Option<String>,
    /// One shading for every material.
    pub shading: Option<Shading>,
    /// How edges are smoothed.
    pub antialias: Option<Antialias>,
    /// Whether back faces are dropped, whatever the materials say.
    pub cull: Option<bool>,
    /// The background in sRGB, with an alpha of 1 or 0.
    pub background: Option<Vec4>,
    /// The axis of the file that points up.
    pub up: Option<Axis>,
    /// How it is decided which triangle shows.
    pub hidden_surfaces: Option<HiddenSurfaces>,
    /// Added to every seed in the scene.
    pub seed: u64,
    /// Multiplies the heights of a grid that is opened on its own.
    pub exaggeration: Option<f32>,
    /// The azimuth and altitude, in degrees, of the sun over a grid that is opened on its own.
    pub sun: Option<(f32, f32)>,
    /// Further folders that models may read their materials and textures from.
    pub asset_roots: Vec<PathBuf>,
}

impl SceneOptions {
    pub(super) fn apply(&self, scene: &mut Scene) {
        let settings = &mut scene.settings;
        settings.shading = self.shading.or(settings.shading);
        settings.antialias = self.antialias.unwrap_or(settings.antialias);
        settings.hidden_surfaces = self.hidden_surfaces.unwrap_or(settings.hidden_surfaces);
        settings.cull = self.cull.or(settings.cull);
        if let Some(color) = self.background {
            settings.background = settings.color_space.decode(color.truncate()).extend(color.w);
            settings.show_sky = false;
        }
    }
}
