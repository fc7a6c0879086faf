//! How one texel is stored: four unsigned 16-bit floats, in linear light.
//!
//! A channel is bits 12 to 27 of an `f32`: five bits of exponent and eleven of mantissa. That spans
//! 2^-16 to 2^14 within 0.025%, enough for the darkest sRGB step and for a sun alike, and a shift
//! turns it back into a float that only lacks its scale.

use glam::Vec4;

use crate::simd::*;

/// Red and green, then blue and alpha, each word with its first channel in the high half.
pub type Texel = [u32; 2];

/// What a shifted channel must be multiplied by, 2^110.
pub const SCALE: f32 = f32::from_bits((127 + 110) << 23);
/// Black is stored as this, a twentieth of an sRGB step, because denormals are slow.
const DARKEST: f32 = 1.0 / 65536.0;
const BRIGHTEST: f32 = 16384.0;

/// Sixteen colours with their alpha.
#[derive(Clone, Copy)]
pub struct Colors<S: Simd> {
    pub rgb: Vectors<S>,
    pub alpha: Floats<S>,
}

impl<S: Simd> Colors<S> {
    #[inline(always)]
    pub fn splat(simd: S, color: Vec4) -> Self {
        Self { rgb: Vectors::splat(simd, color.truncate()), alpha: floats(simd, color.w) }
    }

    /// Texels, given as the bits of their two words, times `weight`, which must include [`SCALE`].
    #[inline(always)]
    pub(super) fn of_texels(first: Floats<S>, second: Floats<S>, weight: Floats<S>) -> Self {
        let (first, second) = (first.to_bits(), second.to_bits());
        // The low channel stays below the high one's last bit, so it needs no masking there.
        let rgb = Vectors::new((first >> 4).bitcast(), (first << 16 >> 4).bitcast(), (second >> 4).bitcast());
        Self { rgb: rgb * weight, alpha: (second << 16 >> 4).bitcast::<Floats<S>>() * weight }
    }
}

impl<S: Simd> std::ops::Add for Colors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { rgb: self.rgb + other.rgb, alpha: self.alpha + other.alpha }
    }
}

pub fn unpack([first, second]: Texel) -> Vec4 {
    let channels = [first >> 16, first & 0xffff, second >> 16, second & 0xffff];
    Vec4::from_array(channels.map(|channel| f32::from_bits(channel << 12))) * SCALE
}

pub fn pack(color: Vec4) -> Texel {
    let scaled = color.max(Vec4::splat(DARKEST)).min(Vec4::splat(BRIGHTEST)) / SCALE;
    let [red, green, blue, alpha] = scaled.to_array().map(|channel| (channel.to_bits() + 0x800) >> 12);
    [red << 16 | green, blue << 16 | alpha]
}

/// [`pack`] for sixteen opaque colours: the bits of their first words, then of their second.
#[inline(always)]
pub fn pack_texels<S: Simd>(color: Vectors<S>) -> [Floats<S>; 2] {
    #[inline(always)]
    fn channel<S: Simd>(value: Floats<S>) -> Ints<S> {
        ((value.max(DARKEST).min(BRIGHTEST) * (1.0 / SCALE)).bitcast::<Ints<S>>() + 0x800) >> 12
    }
    let opaque = channel(floats(color.x.simd, 1.0));
    [(channel(color.x) << 16 | channel(color.y)).bitcast(), (channel(color.z) << 16 | opaque).bitcast()]
}
