//! The fixed-function state of a draw: what the rasterizer is told besides the triangles.

use glam::Mat4;

use super::clip::Clipper;
use crate::{geometry::Topology, simd::*};

/// The triangles to drop, by their winding as the viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CullMode {
    None,
    Clockwise,
    CounterClockwise,
}

impl CullMode {
    /// The lanes to keep, given which areas are below and above zero. As y runs down the screen,
    /// clockwise triangles have positive areas.
    #[inline(always)]
    pub(super) fn keeps<T: std::ops::BitOr<Output = T>>(self, negative: T, positive: T) -> T {
        match self {
            Self::None => negative | positive,
            Self::Clockwise => negative,
            Self::CounterClockwise => positive,
        }
    }

    /// The same for integer areas, without a branch.
    #[inline(always)]
    pub(super) fn keeps_areas<S: Simd>(self, areas: Ints<S>) -> Mask<S> {
        let below = if self == Self::CounterClockwise { i32::MIN } else { 0 };
        areas.simd_lt(below) | areas.simd_gt(if self == Self::Clockwise { i32::MAX } else { 0 })
    }
}

/// How the meshlets of one draw become samples.
pub struct RasterState<'a> {
    pub screen_from_model: &'a Mat4,
    pub clipper: &'a Clipper,
    pub cull_mode: CullMode,
    pub topology: Topology,
    /// Draws only the edges of triangles.
    pub wireframe: bool,
    /// Whether drawing a sample twice would show.
    pub blended: bool,
    /// The width of lines and points in pixels.
    pub line_width: f32,
    /// Pushes each triangle back by this many pixels' worth of its own slope, for shadow maps.
    pub slope_bias: f32,
    /// Only triangles with lower numbers than this are drawn.
    pub shown: u32,
    /// For the painter's algorithm: a depth for each triangle, by its number, that rises with the
    /// order in which they are painted. It takes the place of their real depths.
    pub paint_order: Option<&'a [f32]>,
}
