//! Shading: from a triangle that is visible at a pixel to that pixel's colour.
//!
//! A *fragment* is one triangle at one pixel. Fragments are shaded after visibility is settled, so
//! none is shaded in vain. They travel in *packets* of sixteen, one to a SIMD lane, and in *batches*
//! of sixteen packets. Each stage is a short loop over a batch, and fills one part of its fragments.
//!
//! | Step | Fills | Where |
//! |---|---|---|
//! | Barycentric coordinates, and the vertex attributes that they mix | `SurfacePoint` | `interpolate/` |
//! | Base colour, textures and normal maps | `MaterialSample` | `material/` |
//! | For each light: its direction, its cone and its shadow | `LightSample` | `light/` |
//! | What the surface reflects of that light | `Radiance` | `models/`, `brdf.rs` |
//! | Add up, tone map and premultiply | `ShadedBatch` | `output.rs`, `tone.rs` |
//!
//! `stages.rs` chooses the steps for a draw, and `shader.rs` runs them. Two files work earlier:
//! `alpha_test.rs` before the depth test, and `displace.rs` when a mesh is loaded. All positions and
//! directions are in view space.

mod alpha_test;
mod brdf;
mod displace;
mod fragments;
mod interpolate;
mod light;
mod lookups;
mod material;
mod models;
mod output;
mod shader;
mod stages;
mod tone;

pub use alpha_test::{AlphaTest, Cutout};
pub use displace::Displacement;
pub use fragments::BATCH;
pub use light::{
    CUBE_FACES, CUBE_SIDE, Capture, CaptureKind, LightKind, LightSource, Lighting, PENUMBRA_TEXELS,
    SOFT_TEXELS, ShadowMap, ShadowView, ViewLight, brdf_table, irradiance, looking_along, prefiltered,
};
pub use material::{
    Anisotropy, CaptureSlots, Checker, Clearcoat, Effects, Iridescence, Lobes, Mapped, Mapping, Material,
    Shading, Sheen, Specular, Surface, Transmission,
};
pub use models::DebugView;
pub use shader::Shader;
pub use stages::ShaderOutput;
pub use tone::{Tone, ToneMap};
