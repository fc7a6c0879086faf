//! Values that people write in more than one way.

use std::fmt;

use glam::Vec3;
use serde::{
    Deserialize, Deserializer,
    de::{Error, SeqAccess, Visitor, value::SeqAccessDeserializer},
};

use super::values::{Channel, Real};

/// Red, green and blue in sRGB, and an alpha if one is given: as three or four numbers, or as in CSS.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec3, pub Option<f32>);

/// A factor for each axis, or one for all.
#[derive(Clone, Copy, Debug)]
pub struct Scale(pub Vec3);

struct ColorVisitor;

impl<'de> Visitor<'de> for ColorVisitor {
    type Value = Color;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(r##"a colour such as (1, 0.5, 0), "#ff8000" or "orange""##)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Color, E> {
        let color = csscolorparser::parse(text)
            .map_err(|_| E::invalid_value(serde::de::Unexpected::Str(text), &self))?;
        Ok(Color(Vec3::new(color.r, color.g, color.b), Some(color.a).filter(|&alpha| alpha < 1.0)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<Color, A::Error> {
        match Vec::<Channel>::deserialize(SeqAccessDeserializer::new(values))?[..] {
            [red, green, blue, ref alpha @ ..] if alpha.len() <= 1 => {
                Ok(Color(Vec3::new(red.0, green.0, blue.0), alpha.first().map(|alpha| alpha.0.min(1.0))))
            }
            ref values => Err(A::Error::invalid_length(values.len(), &self)),
        }
    }
}

struct ScaleVisitor;

impl<'de> Visitor<'de> for ScaleVisitor {
    type Value = Scale;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a finite number, or one for each of x, y and z")
    }

    fn visit_f64<E: Error>(self, factor: f64) -> Result<Scale, E> {
        let scale = Some(Vec3::splat(factor as f32)).filter(|scale| scale.is_finite());
        scale.map(Scale).ok_or_else(|| E::invalid_value(serde::de::Unexpected::Float(factor), &self))
    }

    fn visit_i64<E: Error>(self, factor: i64) -> Result<Scale, E> {
        self.visit_f64(factor as f64)
    }

    fn visit_u64<E: Error>(self, factor: u64) -> Result<Scale, E> {
        self.visit_f64(factor as f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<Scale, A::Error> {
        match Vec::<Real>::deserialize(SeqAccessDeserializer::new(values))?[..] {
            [x, y, z] => Ok(Scale(Vec3::new(x.0, y.0, z.0))),
            ref values => Err(A::Error::invalid_length(values.len(), &self)),
        }
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ColorVisitor)
    }
}

impl<'de> Deserialize<'de> for Scale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScaleVisitor)
    }
}
