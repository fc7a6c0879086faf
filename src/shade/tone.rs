//! From light of any brightness to what a screen can show.

use glam::Vec3;
use serde::Deserialize;

use crate::simd::*;

/// What becomes of light that is brighter than white.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum ToneMap {
    /// It is cut off at white.
    #[default]
    Clamp,
    /// x / (1 + x) (Reinhard et al., 2002).
    Reinhard,
    /// A film-like curve (Narkowicz's fit to ACES, 2016).
    Aces,
    /// Khronos PBR Neutral (2024): colours stay as they are up to 0.76, and then fade to white.
    Neutral,
    /// Nothing: it is blended as it is, and the picture keeps it in [`light`](crate::Picture::light).
    None,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    /// For the picture: a factor, and then a curve.
    Mapped(f32, ToneMap),
    /// For a reflection that will be mapped with the picture that it appears in.
    Unlimited,
}

impl Tone {
    pub const PLAIN: Self = Self::Mapped(1.0, ToneMap::Clamp);

    /// Whether it bends the light, so that blending must come first. A clamp comes before blending.
    pub fn is_curve(self) -> bool {
        matches!(self, Self::Mapped(_, ToneMap::Reinhard | ToneMap::Aces | ToneMap::Neutral))
    }

    /// The light that a dark colour comes of. Without this, glass would darken a dark background.
    pub fn before_toe(self, color: Vec3) -> Vec3 {
        let Self::Mapped(exposure, ToneMap::Neutral) = self else { return color };
        let least = color.min_element().clamp(0.0, 0.04);
        (color + (least / 6.25).sqrt() - least) / exposure
    }

    #[inline(always)]
    pub fn apply<S: Simd>(self, light: Vec3x16<S>) -> Vec3x16<S> {
        let light = light.max(0.0);
        match self {
            Self::PLAIN => light.min(1.0),
            Self::Unlimited => light,
            Self::Mapped(exposure, curve) => curve.apply((light * Vec3::splat(exposure)).min(1e6)),
        }
    }
}

impl ToneMap {
    #[inline(always)]
    fn apply<S: Simd>(self, light: Vec3x16<S>) -> Vec3x16<S> {
        let Vec3x16 { x, y, z } = light;
        match self {
            Self::Clamp => light.min(1.0),
            Self::Reinhard => Vec3x16::new(x / (x + 1.0), y / (y + 1.0), z / (z + 1.0)),
            Self::Aces => Vec3x16::new(aces(x), aces(y), aces(z)).min(1.0),
            Self::Neutral => neutral(light).min(1.0),
            Self::None => light,
        }
    }
}

#[inline(always)]
fn aces<S: Simd>(x: Floats<S>) -> Floats<S> {
    x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14)
}

#[inline(always)]
fn neutral<S: Simd>(light: Vec3x16<S>) -> Vec3x16<S> {
    const START: f32 = 0.76;
    const ROOM: f32 = 1.0 - START;
    // The 4% that a dielectric reflects is taken off, so that its base colour shows true.
    let least = light.x.min(light.y).min(light.z).min(0.08);
    let light = light - Vec3x16::grey(least - least * least * 6.25);
    let peak = light.max_element().max(START);
    let compressed = 1.0 - ROOM * ROOM / (peak + (ROOM - START));
    let whiteness = 1.0 - 1.0 / ((peak - compressed) * 0.15 + 1.0);
    (light * (compressed / peak)).lerp(Vec3x16::grey(compressed), whiteness).max(0.0)
}
