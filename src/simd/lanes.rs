//! The vector types, in registers and at rest.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};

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
