//! A texture, and the way that it is laid on a surface.

use std::sync::Arc;

use glam::Affine2;
use serde::Deserialize;

use super::Texture;
use crate::simd::*;

/// What lies outside the unit square of texture coordinates.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq)]
pub enum Wrap {
    /// The picture again.
    #[default]
    Repeat,
    /// Its edge texels.
    Clamp,
    /// The picture again, every other copy mirrored.
    Mirror,
    /// Nothing: transparent black.
    Border,
}

impl Wrap {
    /// Brings a coordinate into 0..1.
    #[inline(always)]
    pub(super) fn fold<S: Simd>(self, coordinate: Floats<S>) -> Floats<S> {
        match self {
            Self::Repeat => coordinate - coordinate.floor(),
            Self::Clamp | Self::Border => coordinate.saturate(),
            Self::Mirror => 1.0 - (coordinate - (coordinate * 0.5).floor() * 2.0 - 1.0).abs(),
        }
    }

    /// The derivative of [`Wrap::fold`].
    #[inline(always)]
    pub(crate) fn slope<S: Simd>(self, coordinate: Floats<S>) -> Floats<S> {
        let zero = floats(coordinate.simd, 0.0);
        let one = floats(coordinate.simd, 1.0);
        match self {
            Self::Repeat => one,
            Self::Clamp | Self::Border => coordinate.simd_eq(coordinate.saturate()).select(one, zero),
            Self::Mirror => one.copysign(1.0 - (coordinate - (coordinate * 0.5).floor() * 2.0)),
        }
    }
}

/// How texels are weighed.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq)]
pub enum Filter {
    /// The nearest texel of the full-size picture.
    Nearest,
    /// Four texels from each of the two mip levels nearest to the pixel's size.
    #[default]
    Trilinear,
    /// Up to eight trilinear lookups along the pixel's longer axis: sharp at glancing angles.
    Anisotropic,
}

/// A texture and the way it is laid on a surface.
#[derive(Clone, Debug)]
pub struct Map {
    /// The picture.
    pub texture: Arc<Texture>,
    /// Takes the mesh's texture coordinates to the picture's, where v = 0 is the bottom edge.
    pub transform: Affine2,
    /// Wrapping along u and along v.
    pub wrap: [Wrap; 2],
    /// The filter.
    pub filter: Filter,
    /// Whether it uses the mesh's second set of coordinates, if that has one. A material's base
    /// texture and its bump map always use the first.
    pub second_uvs: bool,
}

impl Map {
    /// A repeating, trilinear map with the mesh's own coordinates.
    pub fn new(texture: impl Into<Arc<Texture>>) -> Self {
        Self {
            texture: texture.into(),
            transform: Affine2::IDENTITY,
            wrap: Default::default(),
            filter: Filter::default(),
            second_uvs: false,
        }
    }
}
