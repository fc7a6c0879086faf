//! Physically based shading by glTF's model. `brdf.rs` has the terms.
//!
//! The material is a stack of layers, and each passes on the light that it does not reflect:
//!
//! | From the top | File |
//! |---|---|
//! | Clearcoat | `clearcoat.rs` |
//! | Sheen | `sheen.rs` |
//! | A GGX specular lobe, of metal or a dielectric | `base.rs`, changed by `iridescence.rs` and `anisotropy.rs` |
//! | Lambert's diffuse lobe, or transmission | `base.rs`, `transmission.rs` |
//!
//! So a white surface under a white sky is white, whatever its layers. `layers.rs` has their order.

mod anisotropy;
mod base;
mod clearcoat;
mod iridescence;
mod layers;
mod sheen;
mod transmission;

pub use layers::{orient_lobes, shade_pbr};
