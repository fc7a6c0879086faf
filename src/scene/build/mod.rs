//! From a scene file's entries to the nodes that become entities, loading what they name.

mod assets;
mod camera;
mod copies;
mod drawings;
mod entities;
mod labels;
mod lights;
mod lobes;
mod maps;
mod materials;
mod meshes;
mod motion;
mod sky;

pub use assets::Assets;
pub use entities::build;
pub use meshes::drawing_material;
pub use sky::load_panorama;
