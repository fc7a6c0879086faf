//! Scene files, and how they and lone models become entities.
//!
//! `schema/` reads a file as data. `build/` loads what it names and makes a list of nodes, as `studio.rs`
//! does around a lone model. Only a whole list is spawned, so a faulty scene never replaces a good one.

mod build;
mod clips;
mod file_camera;
mod helpers;
mod legend;
mod model;
mod options;
#[cfg(feature = "window")]
mod pending;
mod playlist;
mod prepared;
mod relief;
mod schema;
mod spawn;
mod studio;
mod studio_sky;

pub use build::load_panorama;
pub use legend::LEGEND_ROOM;
pub use model::spawn_model;
pub use options::{CameraOptions, SceneOptions};
#[cfg(feature = "window")]
pub use pending::PendingScene;
pub use playlist::Playlist;
pub use prepared::{Contents, FileSpace};
pub use relief::camera_above;
