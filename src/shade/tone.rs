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

    #[inline(always)]
    pub(super) fn apply<S: Simd>(self, light: Vec3x16<S>) -> Vec3x16<S> {
        let light = light.max(0.0);
        match self {
            Self::PLAIN => light.min(1.0),
            Self::Unlimited => light,
            Self::Mapped(exposure, curve) => {
                let Vec3x16 { x, y, z } = (light * Vec3::splat(exposure)).min(1e6);
                Vec3x16::new(curve.apply(x), curve.apply(y), curve.apply(z)).min(1.0)
            }
        }
    }
}

impl ToneMap {
    #[inline(always)]
    fn apply<S: Simd>(self, x: Floats<S>) -> Floats<S> {
        match self {
            Self::Clamp => x,
            Self::Reinhard => x / (x + 1.0),
            Self::Aces => x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14),
        }
    }
}
