//! The kinds of value that 3MF's attributes hold.

use glam::{U8Vec4, Vec4};

use crate::{
    load::{text::quoted, xml::Tag},
    texture::ColorSpace,
};

/// Several attributes in one pass, since vertices come in millions.
pub fn pick<T: Copy, const N: usize>(
    tag: &Tag,
    names: [&str; N],
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<[Option<T>; N], String> {
    let mut values = [None; N];
    for (name, text) in tag.attributes() {
        if let Some(slot) = names.iter().position(|&wanted| wanted == name) {
            values[slot] = Some(parse(&text)?);
        }
    }
    Ok(values)
}

pub fn whole(text: &str) -> Result<u32, String> {
    text.trim().parse().map_err(|_| format!("expected a whole number, found {}", quoted(text.as_bytes())))
}

pub fn optional(tag: &Tag, name: &str) -> Result<Option<u32>, String> {
    tag.get(name).map(|text| whole(&text)).transpose()
}

pub fn required(tag: &Tag, name: &str) -> Result<u32, String> {
    optional(tag, name)?.ok_or_else(|| format!("the attribute `{name}` is missing"))
}

/// Values with spaces between them.
pub fn list<T>(tag: &Tag, name: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    tag.get(name).unwrap_or_default().split_whitespace().map(parse).collect()
}

/// `#RRGGBB` or `#RRGGBBAA`.
pub fn color(text: &str, space: ColorSpace) -> Result<Vec4, String> {
    let digits = format!("{:f<8}", text.trim().trim_start_matches('#'));
    let bits = u32::from_str_radix(&digits, 16)
        .map_err(|_| format!("expected a colour such as #RRGGBB, found {}", quoted(text.as_bytes())))?;
    let color = U8Vec4::from(bits.to_be_bytes()).as_vec4() / 255.0;
    Ok(space.decode(color.truncate()).extend(color.w))
}

/// The colour of a body. Some writers leave alpha at 0, and nobody prints an invisible part.
pub fn visible(color: Vec4) -> Vec4 {
    if color.w > 0.0 { color } else { color.with_w(1.0) }
}
