//! One tile of 128 x 128 pixels, from its meshlets to its finished pixels. `draw.rs` has the order.
//!
//! | Step | Where |
//! |---|---|
//! | Gather the meshlets that were binned here | `bin.rs` |
//! | Rasterize the opaque ones into a visibility buffer | `visibility.rs`, `coverage_mask.rs` |
//! | Peel the translucent ones, near to far | `transparency.rs`, `disjoint.rs` |
//! | Sort the visible samples by meshlet | `span_sort.rs`, `span.rs` |
//! | Shade them | `shader.rs` |
//! | Blend the colours, and write them out | `composite.rs`, `resolve.rs`, `blocks.rs` |
//! | Write depths, normals and ids | `gbuffer.rs` |

mod bin;
mod blocks;
mod composite;
mod coverage_mask;
mod disjoint;
mod draw;
mod gbuffer;
mod resolve;
mod shader;
mod span;
mod span_sort;
mod transparency;
mod visibility;

pub use draw::{Targets, TileBuffers, TileJob};
pub use gbuffer::GBufferTarget;
pub use resolve::{ColorTarget, Rgba8, Texels};
