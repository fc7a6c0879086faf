//! Scene files: their schema, and how they and lone models become entities.

mod build;
mod materials;
mod meshes;
mod options;
mod parse;
mod playlist;
mod prepared;
mod schema;
mod studio;
mod values;

pub use options::SceneOptions;
pub use playlist::Playlist;
