//! The kinds of camera.

use glam::Vec2;

/// The vertical field of view where none is given, in degrees.
pub const USUAL_FOV: f32 = 30.0;

/// How space is flattened onto the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Distant things look smaller.
    Perspective {
        /// The vertical field of view, in degrees.
        fov: f32,
    },
    /// A calibrated camera.
    Pinhole {
        /// The focal lengths fx and fy, in pixels.
        focal: Vec2,
        /// The principal point, in pixels from the picture's top left corner.
        center: Vec2,
    },
    /// Parallel rays.
    Orthographic {
        /// How much of the world fits from the top of the picture to the bottom.
        height: f32,
    },
    /// Parallel rays, with units that are pixels.
    Pixels {
        /// Pixels for each unit, normally 1.
        zoom: f32,
    },
    /// Parallel rays, with this much of the world fitted into the picture.
    Canvas {
        /// The width and height that must show.
        size: Vec2,
    },
    /// Parallel rays, with exactly this much of the world stretched over the picture, as for a map.
    Extent {
        /// The width and height that show.
        size: Vec2,
    },
}

impl Default for Projection {
    fn default() -> Self {
        Self::Perspective { fov: USUAL_FOV }
    }
}
