//! A real-time 3D renderer that draws every pixel on the CPU.

pub mod simd;
pub mod limits;
pub mod texture;
pub mod geometry;
pub mod raster;
pub mod shade;
pub mod render;
pub mod error;
pub mod load;
pub use error::{Error, Result};
