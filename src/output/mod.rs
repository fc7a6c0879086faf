//! Pictures to files. Every file is written whole or not at all.

mod destination;
mod still;

pub use destination::Destination;
pub use still::StillFormat;
