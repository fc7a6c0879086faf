//! Shading models, a file each: what a surface sends to the eye of the light that arrives.
//!
//! Flat and Phong shading both use the Blinn-Phong equation, and differ only in their normals.
//! Gouraud shading uses it at the vertices. Unlit surfaces need no model.

mod blinn_phong;
mod debug_view;
mod exponent;
mod gouraud;
mod pbr;
mod shadow_catcher;

pub use blinn_phong::shade_blinn_phong;
pub use debug_view::{DebugView, world_normal};
pub use gouraud::Gouraud;
pub use pbr::{orient_lobes, shade_pbr};
pub use shadow_catcher::catch_shadows;
