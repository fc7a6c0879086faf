//! The values of options.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{U8Vec4, UVec2, Vec4};

use crate::limits;

/// Parses one of some names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|given| {
        choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&given))
            .map(|&(_, value)| value)
            .ok_or("unknown name")
    })
}

pub fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=limits::PICTURE_SIDE).contains(side));
    let size = text
        .split_once(['x', 'X', ','])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or(format!("expected WIDTHxHEIGHT, each from 1 to the limit of {}", limits::PICTURE_SIDE))
}

pub fn color(text: &str) -> Result<Vec4, String> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let rgb = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6 && !digits.starts_with('+'));
    Ok(U8Vec4::from((rgb.ok_or("expected a colour such as '#20a0ff'")? << 8 | 0xff).to_be_bytes()).as_vec4()
        / 255.0)
}

pub fn background(text: &str) -> Result<Vec4, String> {
    if text.eq_ignore_ascii_case("transparent") {
        Ok(Vec4::ZERO)
    } else {
        color(text).map_err(|cause| cause + ", or transparent")
    }
}

pub fn finite(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value: &f64| (*value as f32).is_finite())
        .ok_or("expected a finite number".into())
}

pub fn positive(text: &str) -> Result<f32, String> {
    Some(finite(text)? as f32).filter(|&value| value > 0.0).ok_or("expected a number above 0".into())
}

/// Numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let values = text
        .split(',')
        .map(|part| finite(part.trim()).map(|value| value as f32))
        .collect::<Result<Vec<_>, _>>()?;
    values.try_into().map_err(|_| format!("expected {N} numbers with commas between them"))
}
