//! An opaque texel in one word, for large pictures: half the memory, and half the cache misses.
//!
//! Each channel is the square root of linear light in 10 bits, which holds every sRGB byte, and one
//! multiplication decodes it. Red and green are the top bits of the word's two signed halves. Blue has the
//! five bits below each.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3, Vec4};

use super::texel::{Colors, Stored};
use crate::simd::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Packed(u32);

const WHITE: f32 = 1023.0;
/// What white is after it has been squared in 15 bits.
pub const SQUARED_WHITE: f32 = 32_704.0;

impl Packed {
    /// The 10 bits of a channel from 0 to 1.
    pub fn root(light: f32) -> u32 {
        (light.sqrt() * WHITE + 0.5) as u32
    }

    #[inline(always)]
    pub fn of_roots([red, green, blue]: [u32; 3]) -> Self {
        Self(red << 21 | green << 5 | (blue >> 5) << 16 | blue & 31)
    }

    #[inline(always)]
    fn squares(self) -> UVec3 {
        let roots = UVec3::new(self.0 >> 21, self.0 >> 5 & 1023, self.0 >> 11 & 31 << 5 | self.0 & 31);
        roots * roots
    }

    #[inline(always)]
    fn of_squares(squares: Vec3) -> Self {
        let root = |square: f32| (square.sqrt() + 0.5) as u32;
        Self::of_roots([root(squares.x), root(squares.y), root(squares.z)])
    }

    /// Sixteen bilinear mixes, as [`Format::mix`](super::texel::Format::mix) makes them.
    #[inline(always)]
    pub fn mix<S: Simd>(
        [upper, lower]: [&[f32]; 2],
        starts: &Starts,
        [right, down]: [Ints<S>; 2],
        weight: Floats<S>,
    ) -> Colors<S> {
        let [a, b, ..] = gather_at(weight.simd, upper, starts);
        let [c, d, ..] = gather_at(weight.simd, lower, starts);
        let (right, down) = (Pairs(right * 0x1_0001), Pairs(down * 0x1_0001));
        let Pairs(both) = red_and_green(a)
            .lerp(red_and_green(c), down)
            .lerp(red_and_green(b).lerp(red_and_green(d), down), right);
        let blues = blues(a, b).lerp(blues(c, d), down);
        let Pairs(blue) = blues.lerp(Pairs(blues.0 << 16), right);
        let rgb = Vec3x16::new((both >> 16).to_float(), (both & 0xffff).to_float(), (blue >> 16).to_float());
        Colors { rgb: rgb * weight, alpha: weight * SQUARED_WHITE }
    }
}

#[inline(always)]
fn red_and_green<S: Simd>(words: Floats<S>) -> Pairs<S> {
    let roots = Pairs(words.bitcast::<Ints<S>>() & 0x7fe0_7fe0);
    roots.scaled(roots)
}

/// The blue of two texels, side by side.
#[inline(always)]
fn blues<S: Simd>(left: Floats<S>, right: Floats<S>) -> Pairs<S> {
    let places = Pairs::splat(left.simd, 1 << 10, 1 << 5);
    let left = Pairs(left.bitcast::<Ints<S>>() & 0x1f_001f).dot(places);
    let right = Pairs(right.bitcast::<Ints<S>>() & 0x1f_001f).dot(places);
    let roots = Pairs(left << 16 | right);
    roots.scaled(roots)
}

impl Stored for Packed {
    #[inline]
    fn premultiplied(self) -> Vec4 {
        (self.squares().as_vec3() / (WHITE * WHITE)).extend(1.0)
    }

    #[inline]
    fn of_premultiplied(color: Vec4) -> Self {
        Self::of_squares(color.truncate().min(Vec3::ONE) * (WHITE * WHITE))
    }

    #[inline(always)]
    fn mean([a, b, c, d]: [Self; 4]) -> Self {
        Self::of_squares((a.squares() + b.squares() + c.squares() + d.squares()).as_ivec3().as_vec3() * 0.25)
    }
}
