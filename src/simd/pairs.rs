//! Points of the plane in half the room, so that one instruction works on both axes.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{i16x32, u32x16};

use super::*;

/// Lanes that each hold an (x, y) pair of wrapping `i16`, x in the high half.
#[derive(Clone, Copy)]
pub struct Pairs<S: Simd>(pub Ints<S>);

macro_rules! on_halves {
    ($($name:ident $method:ident),*) => {$(
        #[inline(always)]
        pub fn $name(self, other: Self) -> Self {
            Self(self.halves().$method(other.halves()).bitcast())
        }
    )*};
}

impl<S: Simd> Pairs<S> {
    on_halves!(plus add, minus sub, times mul, min min, max max);

    #[inline(always)]
    pub fn new(x: Ints<S>, y: Ints<S>) -> Self {
        Self((x << 16) | (y & 0xffff))
    }

    #[inline(always)]
    pub fn splat(simd: S, x: i32, y: i32) -> Self {
        Self(ints(simd, x << 16 | y & 0xffff))
    }

    #[inline(always)]
    pub fn to_floats(self) -> [Floats<S>; 2] {
        [(self.0 >> 16).to_float(), (self.0 << 16 >> 16).to_float()]
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.halves().abs().bitcast())
    }

    /// (y, x).
    #[inline(always)]
    pub fn swapped(self) -> Self {
        let word: u32x16<S> = self.0.bitcast();
        Self((word << 16 | word >> 16).bitcast())
    }

    /// Where neither x nor y is below 0.
    #[inline(always)]
    pub fn not_negative(self) -> Mask<S> {
        (self.0 & 0x8000_8000_u32 as i32).simd_eq(0)
    }

    /// `x * other.x + y * other.y`, exact in 32 bits and a single instruction on x86.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Ints<S> {
        self.halves().pairwise_dot_product(other.halves())
    }

    #[inline(always)]
    fn halves(self) -> i16x32<S> {
        self.0.bitcast()
    }
}
