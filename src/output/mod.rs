//! Pictures, animations and measurements to files. Every file is written whole or not at all.

mod animation;
mod destination;
mod measurements;
mod palette;
mod still;

pub use animation::{AnimationFormat, Frames, write_animation};
pub use destination::{Destination, Inputs, discard_unfinished};
pub use measurements::{is_npy, write_depth, write_mask, write_normals};
pub use still::StillFormat;
