//! Files in, geometry and textures out: one file or folder for each format.

pub mod built_in;
mod format;
mod gltf;
mod grid;
mod loader;
mod model;
mod obj;
pub mod picture;
mod ply;
mod side_files;
mod source;
mod stl;
pub mod text;
mod threemf;
mod tree;
mod tri;

pub use format::{Format, has_extension};
pub use grid::{Palette, Relief, ReliefOptions};
pub use loader::{Loader, MeshOptions};
pub use model::{Axis, Kind, Model, Part};
pub use source::Source;
pub use tree::models_under;
