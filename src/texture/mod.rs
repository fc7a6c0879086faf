//! Colour encodings, mip-mapped textures, and how they are sampled.

mod color;
mod map;
mod mipmap;
mod pattern;
mod sample;
mod sky;
mod texel;

pub use color::{ColorSpace, srgb};
pub use map::{Filter, Map, Wrap};
pub use mipmap::Texture;
pub use pattern::Pattern;
pub use sample::{Coordinates, Sampler};
pub use sky::Sky;
pub use texel::{Colors, Texel, pack_texels};
