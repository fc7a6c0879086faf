//! A scene file as data. Nothing here loads a file that it names, or makes an entity.

mod camera;
mod copies;
mod file;
mod hints;
mod lights;
mod lobes;
mod maps;
mod materials;
mod meshes;
mod parse;
mod shorthands;
mod sky;
mod validation;
mod values;

pub use camera::{CameraEntry, ProjectionEntry};
pub use copies::CopiesEntry;
pub use file::{AnimationEntry, CycleEntry, EntityEntry, FileEntry, SceneEntry, TransformEntry};
pub use lights::LightEntry;
pub use maps::MapEntry;
pub use materials::{CheckerEntry, MaterialEntry};
pub use meshes::{MeshEntry, PaletteEntry};
pub use parse::SceneText;
pub use shorthands::Color;
pub use sky::SkyEntry;
pub use validation::validate;
pub use values::*;
