//! Fragments in, colours out.
//!
//! A *fragment* is one triangle at one pixel. The [`Shader`] collects up to 256 fragments of one
//! draw, then runs a row of short stages over them, each a loop over packets of sixteen. The
//! material picks the stages, so an effect that is not used costs nothing.
//!
//! All vectors are in view space, where the eye is at the origin and looks along -Z.

mod fragments;
mod gouraud;
mod interpolate;
mod light;
mod lighting;
mod mapping;
mod material;
mod shader;
mod shadow;

pub use fragments::Surface;
pub use light::{LightKind, LightSource, Lighting, ViewLight};
pub use mapping::{Checker, Mapping};
pub use material::{Material, Shading};
pub use shader::Shader;
pub use shadow::{ShadowMap, ShadowView};
