//! Makes the light of an entity.

use glam::Vec3;

use super::assets::Assets;
use crate::{
    Result,
    scene::schema::*,
    shade::{LightKind, LightSource},
    texture::{ColorSpace, Map, Wrap},
};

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
            inner_angle: None,
            range: match self {
                Self::Point { range, .. } | Self::Spot { range, .. } => range.map(|range| range.0),
                _ => None,
            },
        })
    }
}
