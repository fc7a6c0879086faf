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

    /// Turns values in 0..1 into 8-bit display values.
    #[inline(always)]
    pub(crate) fn encode<S: Simd>(self, values: Floats<S>) -> Ints<S> {
        match self {
            Self::Linear => encode_srgb(values).round_small(),
            Self::Display => (values * 255.0).round_small(),
        }
    }
}

/// The linear light of an sRGB colour, for materials and lights made in code.
pub fn srgb(red: f32, green: f32, blue: f32) -> Vec3 {
    ColorSpace::Linear.decode(Vec3::new(red, green, blue))
}

/// Linear 0..1 to sRGB 0..255, within 0.1 of a step: the curve is nearly a polynomial in sqrt(x).
#[inline(always)]
pub fn encode_srgb<S: Simd>(linear: Floats<S>) -> Floats<S> {
    let curve =
        linear.sqrt().polynomial([-10.149_882, 385.252_17, -345.373_02, 485.989_04, -379.791_02, 119.164_5]);
    linear.simd_le(0.003_130_8).select(linear * (12.92 * 255.0), curve)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(linear: f32) -> i32 {
        dispatch!(SimdLevel::default().level, simd => ColorSpace::Linear.encode(floats(simd, linear))[0])
    }

    #[test]
    fn every_byte_survives_decoding_and_encoding() {
        for byte in 0..=255 {
            assert_eq!(encode(ColorSpace::Linear.decode_channel(byte as f32 / 255.0)), byte);
        }
    }

    #[test]
    fn half_of_the_light_is_188() {
        assert_eq!(encode(0.5), 188);
    }
}
