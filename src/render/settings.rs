//! The choices that apply to a whole scene.

use std::sync::Arc;

use glam::{UVec2, Vec3, Vec4};
use serde::Deserialize;

use crate::{
    limits,
    raster::Samples,
    shade::{DebugView, Shading, ToneMap},
    texture::{ColorSpace, Sky},
};

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
pub enum Antialias {
    /// One sample at the centre of each pixel.
    #[default]
    Off,
    /// Four samples a pixel, shaded once for each triangle among them.
    Msaa4,
    /// The picture is drawn twice as wide and high, then averaged. This smooths shading too.
    Ssaa4,
    /// The same at four times the width and height, for stills.
    Ssaa16,
}

impl Antialias {
    /// How many times as wide and high a picture of this size is drawn, within the size limit.
    pub fn supersampling(self, size: UVec2) -> u32 {
        let wanted = match self {
            Self::Off | Self::Msaa4 => 1,
            Self::Ssaa4 => 2,
            Self::Ssaa16 => 4,
        };
        [4, 2]
            .into_iter()
            .find(|&factor| factor <= wanted && size.max_element() <= limits::PICTURE_SIDE / factor)
            .unwrap_or(1)
    }
    pub(crate) fn samples(self) -> Samples {
        if self == Self::Msaa4 { Samples::Four } else { Samples::One }
    }
}

/// How much work goes into light.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
pub enum Quality {
    /// The sky and the ambient light reach everything.
    #[default]
    Draft,
    /// Meshes block them, and shadows soften with the distance from their casters.
    Good,
    /// The same, summed over sixteen rounds, which leaves no bands and smooths edges finely.
    Best,
}

impl Quality {
    /// How many times a frame is drawn.
    pub(crate) fn rounds(self) -> usize {
        if self == Self::Best { 16 } else { 1 }
    }

    /// How many directions of the sky get a shadow map in each round, and how many texels across
    /// each map is for a picture of this size.
    pub(crate) fn sky_maps(self, size: UVec2) -> (usize, u32) {
        let side = size.min_element();
        match self {
            Self::Draft => (0, 0),
            Self::Good => (48, (side * 2 / 3).clamp(256, 768)),
            Self::Best => (32, (side * 3 / 2).clamp(384, 1024)),
        }
    }
}

/// How it is decided which triangle shows.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
pub enum HiddenSurfaces {
    /// The nearest at each sample. This is always right.
    #[default]
    DepthBuffer,
    /// The painter's algorithm: whole triangles, far to near by their middles.
    Painter,
    /// Whole triangles, in the order of the entities and of their files.
    FileOrder,
}

/// What applies to a whole scene. Colours are in [`Settings::color_space`].
#[derive(Clone, Debug)]
pub struct Settings {
    /// The colour where there is nothing, with an alpha of 1, or of 0 to leave it transparent.
    pub background: Vec4,
    /// What surrounds the scene. Surfaces reflect it, and it lights [`Shading::Pbr`].
    pub sky: Option<Arc<Sky>>,
    /// Whether the sky is also seen in place of the background.
    pub show_sky: bool,
    /// Multiplies all light before it is mapped.
    pub exposure: f32,
    /// What becomes of light that is brighter than white.
    pub tone_map: ToneMap,
    /// How many times a ray may bounce between mirrors.
    pub mirror_depth: u32,
    /// The light that reaches everything.
    pub ambient: Vec3,
    /// How much work goes into light.
    pub quality: Quality,
    /// How edges are smoothed.
    pub antialias: Antialias,
    /// The values that arithmetic is done on.
    pub color_space: ColorSpace,
    /// How it is decided which triangle shows.
    pub hidden_surfaces: HiddenSurfaces,
    /// Replaces every material's shading.
    pub shading: Option<Shading>,
    /// Shows one stage's results in place of the shaded picture.
    pub debug_view: Option<DebugView>,
    /// Drops the back faces of every material, or of none.
    pub cull: Option<bool>,
    /// Whether the lights that have shadows cast them.
    pub shadows: bool,
}

impl Settings {
    /// The anti-aliasing in effect. Jittered rounds would blur textures, unless they are supersampled.
    pub(crate) fn sampling(&self) -> Antialias {
        match self.antialias {
            Antialias::Off | Antialias::Msaa4 if self.quality == Quality::Best => Antialias::Ssaa4,
            own => own,
        }
    }

    /// Whether the picture is drawn into floats first.
    pub(crate) fn accumulates(&self) -> bool {
        self.quality.rounds() > 1 || self.tone_map == ToneMap::None
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            background: Vec4::W,
            sky: None,
            show_sky: true,
            exposure: 1.0,
            tone_map: ToneMap::Clamp,
            mirror_depth: 4,
            ambient: Vec3::splat(0.1),
            quality: Quality::Draft,
            antialias: Antialias::Off,
            color_space: ColorSpace::Linear,
            hidden_surfaces: HiddenSurfaces::DepthBuffer,
            shading: None,
            debug_view: None,
            cull: None,
            shadows: true,
        }
    }
}
