//! Everything that the renderer is told about one frame.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec4};
use serde::Deserialize;

use super::View;
use crate::{
    geometry::Geometry,
    raster::Samples,
    shade::{LightSource, Material, Shading},
    texture::ColorSpace,
};

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
pub enum Antialias {
    /// One sample at the centre of each pixel.
    #[default]
    Off,
    /// Four samples a pixel, shaded once for each triangle among them.
    Msaa4,
}

impl Antialias {
    pub(super) fn samples(self) -> Samples {
        if self == Self::Msaa4 { Samples::Four } else { Samples::One }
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
    /// The light that reaches everything.
    pub ambient: Vec3,
    /// How edges are smoothed.
    pub antialias: Antialias,
    /// The values that arithmetic is done on.
    pub color_space: ColorSpace,
    /// How it is decided which triangle shows.
    pub hidden_surfaces: HiddenSurfaces,
    /// Replaces every material's shading.
    pub shading: Option<Shading>,
    /// Drops the back faces of every material, or of none.
    pub cull: Option<bool>,
    /// Whether the lights that have shadows cast them.
    pub shadows: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            background: Vec4::W,
            ambient: Vec3::splat(0.1),
            antialias: Antialias::Off,
            color_space: ColorSpace::Linear,
            hidden_surfaces: HiddenSurfaces::DepthBuffer,
            shading: None,
            cull: None,
            shadows: true,
        }
    }
}

/// One mesh in one pass.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    pub geometry: &'a Geometry,
    pub material: &'a Material,
    pub world_from_model: &'a Affine3A,
    pub blended: bool,
    /// Its turn in the pass: opaque draws near to far, then blended ones far to near.
    pub turn: u32,
    /// Whether its "world" is the picture itself: see [`Lens::view_from_overlay`](crate::geometry::Lens).
    pub overlay: bool,
    /// Only triangles with lower numbers than this are drawn.
    pub shown: u32,
    /// Without a depth buffer, each triangle's turn as a depth that rises with it.
    pub turns: Option<&'a [f32]>,
}

pub struct Light {
    pub source: LightSource,
    pub world_from_light: Affine3A,
    /// The passes that draw its shadow maps.
    pub shadows: Range<usize>,
}

/// What a pass draws into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Shadow,
    Picture,
}

/// One view, and the draws that it may see.
#[derive(Clone, Debug)]
pub struct Pass {
    pub purpose: Purpose,
    pub view: View,
    /// Its part of [`Frame::draws`], in the order of the entities, which settles ties.
    pub draws: Range<usize>,
}

pub struct Frame<'a> {
    pub settings: &'a Settings,
    pub lights: &'a [Light],
    /// Shadow passes come first, and the picture last.
    pub passes: &'a [Pass],
    pub draws: &'a [Draw<'a>],
}
