//! Points of the plane in half the room, so that one instruction works on both axes.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::ops::{Add, Mul, Sub};

use fearless_simd::{i16x8, i16x16, i16x32, u32x16};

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

    /// Takes the x, and the y, of `other` where that of `test` is below 0.
    #[inline(always)]
    pub fn or_if_negative(self, test: Self, other: Self) -> Self {
        Self(self.0 ^ ((self.0 ^ other.0) & (test.halves() >> 15).bitcast::<Ints<S>>()))
    }

    /// `self + (other - self) * share / 2^15`, rounded, for values that are not below 0.
    #[inline(always)]
    pub fn lerp(self, other: Self, share: Self) -> Self {
        self.plus(other.minus(self).scaled(share))
    }

    /// `(self * other + 2^14) >> 15`, which is one instruction on all but SSE2.
    #[inline(always)]
    pub fn scaled(self, other: Self) -> Self {
        let (a, b) = (self.halves(), other.halves());
        #[cfg(target_arch = "x86_64")]
        if level::is_avx512(a.simd) {
            // SAFETY: the token proves that the CPU has AVX-512.
            return Self(unsafe { _mm512_mulhrs_epi16(a.into(), b.into()) }.simd_into(a.simd));
        }
        let (a_low, a_high) = a.split();
        let (b_low, b_high) = b.split();
        Self(scaled_half(a_low, b_low).combine(scaled_half(a_high, b_high)).bitcast())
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

#[inline(always)]
fn scaled_half<S: Simd>(a: i16x16<S>, b: i16x16<S>) -> i16x16<S> {
    #[cfg(target_arch = "x86_64")]
    if level::is_avx2(a.simd) {
        // SAFETY: the token proves that the CPU has AVX2.
        return unsafe { _mm256_mulhrs_epi16(a.into(), b.into()) }.simd_into(a.simd);
    }
    let (a_low, a_high) = a.split();
    let (b_low, b_high) = b.split();
    scaled_quarter(a_low, b_low).combine(scaled_quarter(a_high, b_high))
}

#[inline(always)]
fn scaled_quarter<S: Simd>(a: i16x8<S>, b: i16x8<S>) -> i16x8<S> {
    // SAFETY: every x86-64 CPU has SSE2, and the token proves SSSE3 where that is used.
    #[cfg(target_arch = "x86_64")]
    return unsafe {
        let simd = a.simd;
        let a = a.into();
        let b = b.into();
        if simd.level().as_sse4_2().is_some() {
            return _mm_mulhrs_epi16(a, b).simd_into(simd);
        }
        let rest = _mm_avg_epu16(_mm_srli_epi16::<14>(_mm_mullo_epi16(a, b)), _mm_setzero_si128());
        _mm_add_epi16(_mm_slli_epi16::<1>(_mm_mulhi_epi16(a, b)), rest).simd_into(simd)
    };
    // SAFETY: every 64-bit ARM CPU has NEON.
    #[cfg(target_arch = "aarch64")]
    return unsafe { std::arch::aarch64::vqrdmulhq_s16(a.into(), b.into()) }.simd_into(a.simd);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    i16x8::from_fn(a.simd, |k| ((i32::from(a[k]) * i32::from(b[k]) + 0x4000) >> 15) as i16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_rounds_a_mix_to_the_nearest() {
        for level in SimdLevel::available() {
            dispatch!(level.level, simd => for share in (0..32_768).step_by(97) {
                let rising = lane_numbers(simd) * 2_184;
                let falling = 32_767 - lane_numbers(simd) * 1_001;
                let mixed = Pairs::new(rising, falling).lerp(Pairs::new(falling, rising), Pairs::splat(simd, share, share));
                let exact = |from: i32, to: i32| (f64::from(from) + f64::from((to - from) * share) / 32_768.0 + 0.5).floor() as i32;
                for lane in 0..LANES {
                    let up = rising[lane];
                    let down = falling[lane];
                    assert_eq!(mixed.0[lane], exact(up, down) << 16 | exact(down, up));
                }
            });
        }
    }
}
