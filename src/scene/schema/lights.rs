//! The `light` of an entity.

use serde::Deserialize;

use super::{maps::MapEntry, shorthands::Color, values::*};

/// Declares the kinds of light, each with its own fields and those that all have.
macro_rules! lights {
    ($($kind:ident { $($field:ident: $type:ty),* }),* $(,)?) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename = "Light")]
        pub enum LightEntry {
            $($kind { $($field: $type,)* color: Option<Color>, intensity: Option<Amount>, shadows: Option<bool>, softness: Option<Amount> }),*
        }

        impl LightEntry {
            pub fn common(&self) -> (Option<Color>, Option<Amount>, Option<bool>, Option<Amount>) {
                let ($(Self::$kind { color, intensity, shadows, softness, .. })|*) = *self;
                (color, intensity, shadows, softness)
            }
        }
    };
}

lights! {
    Directional { direction: Option<Direction> },
    Sun { azimuth: Real, altitude: Real },
    Point { range: Option<Positive> },
    Spot { direction: Option<Direction>, angle: Option<Angle>, blend: Option<Fraction>, slide: Option<MapEntry>, range: Option<Positive> },
}
