//! The components, resources and actions that the systems work on.

mod action;
mod camera;
mod components;
mod framing;
mod motion;
mod resources;
mod survey;
mod tally;

pub use action::{Action, Actions};
pub use camera::{Camera, Projection};
pub use components::{Anchor, GlobalTransform, Mesh, Mounting, Sequence, Transform, Unframed};
pub use framing::Framing;
pub use motion::{Cycle, Motion, Orbit};
pub use resources::{
    Clock, DrawEntry, DrawLists, FrameBuffer, Overlay, Presenter, Rasterizer, SceneBounds, SceneSettings,
    Screen, Viewport,
};
#[cfg(feature = "window")]
pub use survey::path_of;
pub use survey::{ModelPart, Survey, objects};
pub use tally::{Digit, Hits, Reading, Reveal, Tally};
