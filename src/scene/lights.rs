//! The `light` of an entity.

use glam::Vec3;
use serde::Deserialize;

use super::values::*;
use crate::{
    shade::{LightKind, LightSource},
    texture::ColorSpace,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename = "Light")]
pub enum LightEntry {
    Directional {
        direction: Option<Direction>,
        color: Option<Color>,
        intensity: Option<Amount>,
        shadows: Option<bool>,
    },
    Sun {
        azimuth: Real,
        altitude: Real,
        color: Option<Color>,
        intensity: Option<Amount>,
        shadows: Option<bool>,
    },
    Point {
        color: Option<Color>,
        intensity: Option<Amount>,
    },
}

impl LightEntry {
    pub fn source(&self, space: ColorSpace) -> LightSource {
        let (kind, color, intensity, shadows) = match *self {
            Self::Directional { direction, color, intensity, shadows } => (
                LightKind::Directional { direction: direction.map_or(Vec3::NEG_Y, |direction| direction.0) },
                color,
                intensity,
                shadows,
            ),
            Self::Sun { azimuth, altitude, color, intensity, shadows } => {
                (LightKind::sun(azimuth.0, altitude.0), color, intensity, shadows.or(Some(true)))
            }
            Self::Point { color, intensity } => (LightKind::Point, color, intensity, None),
        };
        LightSource {
            kind,
            color: color.map_or(Vec3::ONE, |color| space.decode(color.0)),
            intensity: intensity.map_or(1.0, |intensity| intensity.0),
            shadows: shadows.unwrap_or(false),
        }
    }
}
