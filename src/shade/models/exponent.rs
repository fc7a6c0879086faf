//! A fast power function for highlights.

use crate::simd::*;

/// Raises numbers in 0..1 to one power.
pub struct Exponent {
    power: f32,
    /// Below this, the result is under e^-12, which no 8-bit picture shows.
    pub faintest: f32,
    /// The power is `2^squarings * root`, with the root in 1..2.
    squarings: i32,
    /// The binomial series of (1 + t)^root.
    series: [f32; 4],
}

impl Exponent {
    #[inline(always)]
    pub fn new(power: f32) -> Self {
        let faintest = (0..3).fold((1.0 - 1.5 / power).max(0.0), |base, _| base * base);
        let squarings = (power.to_bits() >> 23) as i32 - 127;
        let root = f32::from_bits(power.to_bits() & 0x7f_ffff | 127 << 23);
        let second = root * (root - 1.0) * 0.5;
        Self { power, faintest, squarings, series: [1.0, root, second, second * (root - 2.0) * (1.0 / 3.0)] }
    }

    #[inline(always)]
    pub fn raise<S: Simd>(&self, base: Floats<S>) -> Floats<S> {
        let clamped = base.max(self.faintest).min(1.0);
        // Here only bases near 1 count, and the series is within 2e-4. More squarings would add rounding.
        let result = if (3..=9).contains(&self.squarings) {
            let mut result = (clamped - 1.0).polynomial(self.series);
            for _ in 0..self.squarings {
                result *= result;
            }
            result
        } else {
            (clamped.log2() * self.power).exp2()
        };
        base.simd_gt(self.faintest).select(result, floats(base.simd, 0.0))
    }
}
