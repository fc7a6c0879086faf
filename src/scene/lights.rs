//! The `light` of an entity.

use glam::Vec3;
use serde::Deserialize;

use super::{assets::Assets, maps::MapEntry, values::*};
use crate::{
    Result,
    shade::{LightKind, LightSource},
    texture::{ColorSpace, Map, Wrap},
};

/// Declares the kinds of light, each with its own fields and those that all have.
macro_rules! lights {
    ($($kind:ident { $($field:ident: $type:ty),* }),* $(,)?) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename = "Light")]
        pub enum LightEntry {
            $($kind { $($field: $type,)* color: Option<Color>, intensity: Option<Amount>, shadows: Option<bool>, softness: Option<Amount> }),*
        }

        impl LightEntry {
            fn common(&self) -> (Option<Color>, Option<Amount>, Option<bool>, Option<Amount>) {
                let ($(Self::$kind { color, intensity, shadows, softness, .. })|*) = *self;
                (color, intensity, shadows, softness)
            }
        }
    };
}

lights! {
    Directional { direction: Option<Direction> },
    Sun { azimuth: Real, altitude: Real },
    Point {},
    Spot { direction: Option<Direction>, angle: Option<Angle>, blend: Option<Fraction>, slide: Option<MapEntry> },
}

impl LightEntry {
    pub fn source(&self, assets: &mut Assets, space: ColorSpace) -> Result<LightSource> {
        let or_down = |direction: &Option<Direction>| direction.map_or(Vec3::NEG_Y, |direction| direction.0);
        let kind = match self {
            Self::Directional { direction, .. } => LightKind::Directional { direction: or_down(direction) },
            Self::Sun { azimuth, altitude, .. } => LightKind::sun(azimuth.0, altitude.0),
            Self::Point { .. } => LightKind::Point,
            Self::Spot { direction, angle, blend, slide, .. } => LightKind::Spot {
                direction: or_down(direction),
                angle: angle.map_or(45.0, |angle| angle.0),
                blend: blend.map_or(0.15, |blend| blend.0),
                slide: slide.as_ref().map(|slide| slide.load(assets, space)).transpose()?.map(
                    |map| match map.transform == glam::Affine2::IDENTITY {
                        // A slide that is shown once must not blend its edges with their opposites.
                        true => Map { wrap: [Wrap::Clamp; 2], ..map },
                        false => map,
                    },
                ),
            },
        };
        let (color, intensity, shadows, softness) = self.common();
        Ok(LightSource {
            kind,
            color: color.map_or(Vec3::ONE, |color| space.decode(color.0)),
            intensity: intensity.map_or(1.0, |intensity| intensity.0),
            shadows: shadows.unwrap_or(
                softness.is_some() || matches!(self, Self::Sun { .. } | Self::Spot { slide: Some(_), .. }),
            ),
            softness: softness.unwrap_or_default().0,
        })
    }
}
