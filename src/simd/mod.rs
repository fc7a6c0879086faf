//! Sixteen-lane vectors, on whatever instruction set the CPU has.
//!
//! Kernels are written once, generic over a [`Simd`] token, and always work on sixteen lanes: one
//! AVX-512 register, two of AVX2, or four of SSE or NEON. They use only operations that IEEE 754
//! defines exactly (no fused multiply-add, no reciprocal estimates), so every level gives the same
//! bits.
//!
//! A function that touches vectors must be `#[simd]` (a stage) or `#[inline(always)]` (a helper).
//! Anything else, closures included, is compiled for the baseline CPU and runs many times slower.
//! Loop over an array of vectors by reference: by value, each is copied through the stack.

#![allow(unsafe_code, reason = "this module holds all of the crate's unsafe code")]

mod canvas;
mod lanes;
mod level;
mod lines;
mod list;
mod long_table;
mod math;
mod pack;
mod pairs;
mod prefetch;
mod shuffle;
mod table;
mod vector;

use bytemuck::Pod;
pub use canvas::{Canvas, Region};
pub use fearless_simd::{dispatch, prelude::*};
pub use fearless_simd_macros::simd;
pub use lanes::{packets, *};
pub use level::SimdLevel;
pub use lines::Lines;
pub use list::List;
pub use long_table::{Chosen, LONG_ROWS, TripleRows, Triples, Words};
pub use math::FloatMath;
pub use pack::{pack, pack_where, unpack};
pub use pairs::Pairs;
pub use prefetch::prefetch_whole;
pub use shuffle::{
    Starts, gather_at, gather_quads, load_quads, pick, pick_quads, transpose_quarters,
    transpose_within_quarters,
};
pub use table::{RowList, Rows, Table};
pub use vector::Vec3x16;
