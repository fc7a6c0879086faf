//! Files in, geometry and textures out: one file or folder for each format.

mod built_in;
mod loader;
mod model;
mod obj;
mod picture;
mod side_files;
mod source;
mod text;

pub use loader::{Loader, MeshOptions};
pub use model::{Axis, Model, Part};
pub use source::Source;
