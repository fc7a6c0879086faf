//! Scene files: their schema, and how they and lone models become entities.

mod assets;
mod build;
mod camera;
mod census;
mod copies;
mod drawings;
mod dressing;
mod legend;
mod lights;
mod maps;
mod materials;
mod meshes;
mod options;
mod parse;
mod playlist;
mod prepared;
mod schema;
mod sky;
#[cfg(feature = "window")]
mod staged;
mod studio;
mod values;

pub use options::{CameraOptions, SceneOptions};
pub use playlist::Playlist;
pub use prepared::{Contents, FileSpace};
#[cfg(feature = "window")]
pub use staged::Staged;
