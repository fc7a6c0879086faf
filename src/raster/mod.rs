//! Coverage and depth: which triangle is in front at each sample of one tile.
//!
//! A point is inside a triangle if it is on the inner side of all three edges (Pineda, "A Parallel
//! Algorithm for Polygon Rasterization", 1988). Corners are snapped to 1/256 of a pixel and the
//! edges are evaluated in integers, so two triangles that share an edge never both cover a sample,
//! and never both miss it.
//!
//! [`Setup::prepare`] projects a meshlet and lists its triangles; [`Setup::fill`] then offers every
//! covered cell to a [`Sink`]. Nothing here knows about colour.

mod clip;
mod grid;
mod large;
mod layer;
mod lines;
mod odd_even;
mod peel;
mod setup;
mod sink;
mod small;

pub use clip::{Clipper, GUARD_BAND};
pub use grid::{BLOCK_COLUMNS, BLOCKS, Cell, PixelRect, Samples, TILE, Tile};
pub use layer::{Block, Blocks, Layer};
pub use odd_even::OddEven;
pub use peel::{FirstLayer, NextLayers, OnlyLayer};
pub use setup::{Culled, Placement, Setup};
pub use sink::{DepthOnly, Masked, Nearest, Offer, Sink, TRIANGLE_BITS, Ties, Undecided, Untied};
