//! Pictures, animations and arrays to files.
//!
//! Each is written under a temporary name, and renamed once it is whole, so no reader sees half of one.

mod animation;
mod destination;
mod format;
mod geotiff;
mod guard;
mod measurements;
mod palette;
mod still;

pub use animation::{FrameSource, write_animation};
pub use destination::{Destination, Written, discard_unfinished, resolve};
pub use format::FileFormat;
pub use geotiff::{sidecars, write_tiff};
pub use guard::Guard;
pub use measurements::{is_npy, write_depth, write_mask, write_normals};
pub use still::{JPEG_QUALITY, write_still};
