//! Between the sRGB values that files and screens hold, and the linear light that arithmetic needs.

use glam::Vec3;
use serde::Deserialize;

use crate::simd::*;

/// The values that a scene interpolates, lights and blends.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq)]
pub enum ColorSpace {
    /// Linear light: colours are decoded from sRGB, and the picture is encoded once at the end.
    #[default]
    Linear,
    /// Display values as they are written, as paint programs and the classic exercises do it.
    Display,
}

impl ColorSpace {
    /// For pictures of heights, normals and factors, which are numbers and so are never decoded.
    pub(crate) const DATA: Self = Self::Display;
    /// Brings one sRGB channel into this space (IEC 61966-2-1).
    pub fn decode_channel(self, value: f32) -> f32 {
        match self {
            Self::Display => value,
            Self::Linear if value <= 0.04045 => value / 12.92,
            Self::Linear => libm::powf((value + 0.055) / 1.055, 2.4),
        }
    }

    /// Brings an sRGB colour into this space.
    pub fn decode(self, color: Vec3) -> Vec3 {
        color.map(|value| self.decode_channel(value))
    }

    /// Brings linear light into this space.
    pub fn convert_linear(self, color: Vec3) -> Vec3 {
        let encode = |value: f32| {
            if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
        };
        if self == Self::Linear { color } else { color.map(encode) }
    }

    /// Undoes [`ColorSpace::convert_linear`].
    pub(crate) fn to_linear(self, color: Vec3) -> Vec3 {
        if self == Self::Linear { color } else { Self::Linear.decode(color) }
    }

    /// Turns colours from 0 up into 8-bit display values, and packs them with an alpha byte.
    #[inline(always)]
    pub(crate) fn encode<S: Simd>(self, Vec3x16 { x, y, z }: Vec3x16<S>, alpha: Ints<S>) -> Ints<S> {
        let display = match self {
            Self::Linear => Vec3x16::new(encode_srgb(x), encode_srgb(y), encode_srgb(z)),
            Self::Display => Vec3x16::new(x, y, z).min(1.0) * Vec3::splat(255.0) + Vec3::splat(0.5),
        };
        display.x.to_int::<Ints<S>>()
            | display.y.to_int::<Ints<S>>() << 8
            | display.z.to_int::<Ints<S>>() << 16
            | alpha << 24
    }
}

/// The linear light of an sRGB colour, for materials and lights made in code.
pub fn srgb(red: f32, green: f32, blue: f32) -> Vec3 {
    ColorSpace::Linear.decode(Vec3::new(red, green, blue))
}

/// Linear light from 0 up to sRGB 0..255, within 0.025 of a step, plus the half that rounds it.
///
/// The curve is cut where x + 2^-8 is a power of two, so that sum's exponent picks a minimax cubic.
#[inline(always)]
fn encode_srgb<S: Simd>(linear: Floats<S>) -> Floats<S> {
    /// By the exponent's three low bits, which makes the darkest piece the last.
    const CUBICS: [[f32; 4]; 8] = [
        [-0.212_322_2, 4_176.53, -214_180.97, 5_814_286.0],
        [6.461_38, 2_379.349_6, -47_260.7, 505_920.97],
        [14.430_531_5, 1_489.967_5, -13_325.903, 64_570.055],
        [24.594_858, 965.854_43, -4_115.877, 9_522.104],
        [37.881_157, 635.671_2, -1_323.360_6, 1_497.099_4],
        [55.438_11, 421.358_58, -433.633_27, 242.612_61],
        [78.757_94, 280.269_23, -143.405_62, 39.899_84],
        [0.522_391_1, 3_167.585, 106_721.68, -22_417_088.0],
    ];
    // Anything brighter rounds to 255 too. The 255 for 256 keeps a 0 that was rounded down in its piece.
    let x = linear.min(0.996);
    let [a, b, c, d] = pick_quads(&CUBICS, (x + 1.0 / 255.0).bitcast::<Ints<S>>() >> 23);
    a + x * (b + x * (c + x * d))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(linear: f32) -> i32 {
        dispatch!(SimdLevel::default().level, simd => ColorSpace::Linear.encode(Vec3x16::splat(simd, Vec3::X * linear), ints(simd, 0))[0])
    }

    #[test]
    fn every_byte_survives_decoding_and_encoding() {
        for byte in 0..=255 {
            assert_eq!(encode(ColorSpace::Linear.decode_channel(byte as f32 / 255.0)), byte);
        }
    }

    #[test]
    fn light_just_outside_the_range_is_black_or_white() {
        assert_eq!([-1e-6, -0.0, 1.0, 1.000_001, 1e9].map(encode), [0, 0, 255, 255, 255]);
    }

    #[test]
    fn half_of_the_light_is_188() {
        assert_eq!(encode(0.5), 188);
    }
}
