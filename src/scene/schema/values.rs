//! Numbers that check themselves while the file is parsed, so that a mistake has a line and column.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Deserializer, de::Error};

use super::shorthands::Color;
use crate::{geometry::Lettering, limits};

macro_rules! checked {
    ($($name:ident($inner:ty) = $test:expr, $expected:expr;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct $name(pub $inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let (value, test): (_, fn($inner) -> bool) = (<$inner>::deserialize(deserializer)?, $test);
                match test(value) {
                    true => Ok(Self(value)),
                    false => Err(D::Error::custom(format_args!("expected {}, found {value}", $expected))),
                }
            }
        }
    )*};
}

checked! {
    Real(f32) = f32::is_finite, "a finite number";
    Positive(f32) = |value| value.is_finite() && value > 0.0, "a number above 0";
    Amount(f32) = |value| value.is_finite() && value >= 0.0, "a number that is 0 or more";
    Fraction(f32) = |value| (0.0..=1.0).contains(&value), "a number from 0 to 1";
    Channel(f32) = |value| (0.0..=10.0).contains(&value), "a colour value from 0 to 1 (divide bytes by 255)";
    Angle(f32) = |value| value > 0.0 && value < 180.0, "an angle between 0 and 180 degrees";
    Crease(f32) = |value| (0.0..=180.0).contains(&value), "an angle from 0 to 180 degrees";
    LineWidth(f32) = |value| value > 0.0 && value <= limits::LINE_WIDTH, "a width above 0 and up to 64 pixels";
    Index(f32) = |value| (1.0..=5.0).contains(&value), "an index of refraction from 1 to 5";
    Bounces(u32) = |value| value <= 16, "a count from 0 to 16";
    Segments(u32) = |value| (3..=4096).contains(&value), "a count from 3 to 4096";
    PointCount(u32) = |value| (1..10_000_000).contains(&value), "a count from 1 to 9999999";
    Version(u32) = |value| value == 1, "version 1, the newest that this Rastrum reads";
}

/// Two numbers.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(from = "(Real, Real)")]
pub struct Pair(pub Vec2);

impl From<(Real, Real)> for Pair {
    fn from((x, y): (Real, Real)) -> Self {
        Self(Vec2::new(x.0, y.0))
    }
}

/// A list of at least `LEAST` points.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<Pair>")]
pub struct Points<const LEAST: usize>(pub Vec<Vec2>);

impl<const LEAST: usize> TryFrom<Vec<Pair>> for Points<LEAST> {
    type Error = String;

    fn try_from(pairs: Vec<Pair>) -> Result<Self, String> {
        let points = Self(pairs.iter().map(|pair| pair.0).collect());
        if pairs.len() >= LEAST {
            Ok(points)
        } else {
            Err(format!("expected at least {LEAST} points, found {}", pairs.len()))
        }
    }
}

/// Rising elevations, each with a colour.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<(Real, Color)>")]
pub struct Stops(pub Vec<(f32, Vec3)>);

impl TryFrom<Vec<(Real, Color)>> for Stops {
    type Error = &'static str;

    fn try_from(stops: Vec<(Real, Color)>) -> Result<Self, Self::Error> {
        let stops: Vec<_> = stops.iter().map(|(height, color)| (height.0, color.0)).collect();
        let rising = !stops.is_empty() && stops.is_sorted_by(|a, b| a.0 < b.0);
        rising.then_some(Self(stops)).ok_or("expected one or more (elevation, colour) pairs, lowest first")
    }
}

/// Text that the font has letters for.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Label(pub String);

impl TryFrom<String> for Label {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text
            .chars()
            .find(|&letter| letter != '\n' && letter != '\u{ad}' && !Lettering::has_glyph(letter))
        {
            Some(letter) => {
                Err(format!("expected Latin, Greek or Cyrillic text, found {letter:?}, which the font lacks"))
            }
            // A soft hyphen shows only where a line is broken, and none is.
            None => Ok(Self(text.replace('\u{ad}', ""))),
        }
    }
}

/// Three numbers.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(from = "(Real, Real, Real)")]
pub struct Triple(pub Vec3);

impl From<(Real, Real, Real)> for Triple {
    fn from((x, y, z): (Real, Real, Real)) -> Self {
        Self(Vec3::new(x.0, y.0, z.0))
    }
}

/// Three numbers that are not all 0.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(try_from = "Triple")]
pub struct Direction(pub Vec3);

impl TryFrom<Triple> for Direction {
    type Error = &'static str;

    fn try_from(Triple(vector): Triple) -> Result<Self, Self::Error> {
        vector.try_normalize().map(|_| Self(vector)).ok_or("expected a direction, found a vector of length 0")
    }
}
