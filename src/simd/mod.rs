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

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i32x16, mask32x16};

pub use canvas::{Canvas, Region};
pub use fearless_simd::{dispatch, prelude::*};
pub use fearless_simd_macros::simd;
pub use level::SimdLevel;
pub use lines::Lines;
pub use list::List;
pub use long_table::{Chosen, LONG_ROWS, TripleRows, Triples, Words};
pub use math::FloatMath;
pub use pack::{pack, pack_where, unpack};
pub use pairs::Pairs;
pub use prefetch::prefetch_whole;
pub use shuffle::{
    Starts, gather_at, load_quads, pick, pick_quads, transpose_quarters, transpose_within_quarters,
};
pub use table::{RowList, Rows, Table};
pub use vector::Vectors;

/// Lanes in every vector.
pub const LANES: usize = 16;

/// Stages loop over up to this many packets of sixteen fragments. Half or twice as many are no faster.
pub const BATCH_PACKETS: usize = 16;

/// Sixteen `f32`.
pub type Floats<S> = f32x16<S>;
/// Sixteen `i32`.
pub type Ints<S> = i32x16<S>;
/// Sixteen booleans.
pub type Mask<S> = mask32x16<S>;

/// [`Floats`] at rest: one cache line, tied to no instruction set.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct FloatLanes(pub [f32; LANES]);

/// [`Ints`] at rest.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct IntLanes(pub [i32; LANES]);

macro_rules! load_and_store {
    ($rest:ident, $vector:ident) => {
        impl $rest {
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }

            #[inline(always)]
            pub fn store<S: Simd>(&mut self, vector: $vector<S>) {
                vector.store_array(&mut self.0);
            }
        }

        impl<S: Simd> From<$vector<S>> for $rest {
            #[inline(always)]
            fn from(vector: $vector<S>) -> Self {
                Self(vector.to_array())
            }
        }
    };
}
load_and_store!(FloatLanes, Floats);
load_and_store!(IntLanes, Ints);

/// `value` in every lane.
#[inline(always)]
pub fn floats<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// `value` in every lane.
#[inline(always)]
pub fn ints<S: Simd>(simd: S, value: i32) -> Ints<S> {
    Ints::splat(simd, value)
}

/// 0, 1, ... 15.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> Ints<S> {
    Ints::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// The numbers of the packets of a batch whose bits are set.
#[inline(always)]
pub fn packets(bits: u64) -> impl Iterator<Item = usize> {
    // The remainder spares each loop its bounds checks.
    set_bits(bits).map(|packet| packet % BATCH_PACKETS)
}
