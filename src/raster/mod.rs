//! Rasterization: which triangle is in front at each sample of one tile. Nothing here knows of colour.
//!
//! A point is inside a triangle if it is on the inner side of all three edges (Pineda, "A Parallel
//! Algorithm for Polygon Rasterization", 1988). Corners are snapped to 1/256 of a pixel and these
//! *edge functions* are evaluated in integers, so two triangles that share an edge never both cover a
//! sample, and never both miss it.
//!
//! Triangles arrive in *meshlets*: patches of a mesh with up to 64 vertices and 96 triangles.
//!
//! | Step | Where |
//! |---|---|
//! | Transform a meshlet's vertices, and list its triangles | `setup.rs`, `state.rs`, `packet.rs` |
//! | Clip, project and snap; widen lines and points | `clip.rs`, `project.rs`, `lines.rs` |
//! | Find the covered samples | `small.rs`, `large.rs`, on the samples of `grid.rs` |
//! | Drop those in the holes of cut-outs and exact shapes | `masked.rs`, `odd_even.rs` |
//! | Keep the nearest, or for transparency the next nearest | `depth_test.rs`, `ties.rs`, `peel.rs` |
//! | The result: a depth and a triangle for each sample | `visibility_buffer.rs` |

mod clip;
mod depth_test;
mod grid;
mod large;
mod lines;
mod masked;
mod odd_even;
mod packet;
mod peel;
mod project;
mod setup;
mod small;
mod state;
mod ties;
mod visibility_buffer;

pub use clip::{Clipper, GUARD_BAND};
pub use depth_test::{DepthOnly, DepthTest, KeepNearest, KeepNearestUntied};
pub use grid::{BLOCK_COLUMNS, BLOCKS, Cell, PixelRect, Samples, TILE, Tile};
pub use masked::{CoverageMask, MaskedTest, PendingMasks};
pub use odd_even::OddEven;
pub use peel::{FirstLayer, NextLayers, OnlyLayer};
pub use setup::Setup;
pub use state::{CullMode, RasterState};
pub use ties::TieBreaker;
pub use visibility_buffer::{Block, Blocks, TRIANGLE_BITS, VisibilityBuffer};
