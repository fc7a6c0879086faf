//! What a surface is made of.

use glam::Vec3;
use serde::Deserialize;

use super::{Checker, Mapping};
use crate::texture::Map;

/// Where the lighting equation is evaluated.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
pub enum Shading {
    /// Nowhere: the base colour as it is.
    Unlit,
    /// Only the edges, unlit.
    Wireframe,
    /// At each pixel, with the face's normal.
    Flat,
    /// At each vertex, then interpolated.
    Gouraud,
    /// At each pixel, with the interpolated normal.
    #[default]
    Phong,
}

/// How a mesh looks. Colours are in the scene's colour space, which is normally linear light:
/// see [`srgb`](crate::srgb).
#[derive(Clone, Debug)]
pub struct Material {
    /// The shading mode.
    pub shading: Shading,
    /// The base colour, which multiplies vertex colours and the texture.
    pub color: Vec3,
    /// Opacity. Below 1, the surface is blended over what lies behind it.
    pub alpha: f32,
    /// The colour of highlights.
    pub specular: Vec3,
    /// The exponent of highlights: higher is tighter.
    pub shininess: f32,
    /// A picture that multiplies the base colour and alpha.
    pub texture: Option<Map>,
    /// A chessboard that multiplies the base colour.
    pub checker: Option<Checker>,
    /// Where texture coordinates come from.
    pub mapping: Mapping,
    /// Whether the backs of triangles are drawn.
    pub double_sided: bool,
    /// Whether it blocks the lights that have shadows.
    pub casts_shadow: bool,
    /// The width of wireframes, lines and points, in pixels.
    pub line_width: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            color: Vec3::ONE,
            alpha: 1.0,
            specular: Vec3::ZERO,
            shininess: 32.0,
            texture: None,
            checker: None,
            mapping: Mapping::Uv,
            double_sided: false,
            casts_shadow: true,
            line_width: 1.0,
        }
    }
}

impl Material {
    /// Whether anything shows through it.
    pub(crate) fn is_translucent(&self) -> bool {
        self.alpha < 1.0 || self.texture.as_ref().is_some_and(|map| map.texture.is_translucent())
    }

    pub(super) fn needs_uvs(&self) -> bool {
        self.texture.is_some() || self.checker.is_some()
    }
}
