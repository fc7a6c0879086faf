//! The options between a map's keyword and its file name.

use glam::{Affine2, Vec2};

use crate::{
    load::text::{finite, words},
    texture::Wrap,
};

pub struct MapOptions {
    pub file: String,
    pub transform: Affine2,
    pub wrap: Wrap,
    /// The factor for a bump map.
    pub bump: f32,
    /// The channel that holds a single value, if the file says.
    pub channel: Option<usize>,
    /// An option that would change the picture, and is not read.
    pub unread: Option<&'static str>,
}

impl MapOptions {
    pub fn parse(statement: &str) -> Self {
        let mut options = Self {
            file: String::new(),
            transform: Affine2::IDENTITY,
            wrap: Wrap::Repeat,
            bump: 1.0,
            channel: None,
            unread: None,
        };
        let mut rest = words(statement.as_bytes());
        loop {
            let mut after = rest.clone();
            let option = after.next().unwrap_or_default();
            let most = match option {
                b"-s" | b"-o" | b"-t" => 3,
                b"-mm" => 2,
                b"-bm" | b"-boost" | b"-texres" | b"-clamp" | b"-blendu" | b"-blendv" | b"-cc"
                | b"-imfchan" | b"-type" | b"-colorspace" => 1,
                _ => break,
            };
            let first = after.next().unwrap_or_default();
            let mut values: Vec<f32> = finite(first).iter().map(|&value| value as f32).collect();
            // Later numbers are optional, and the last word is always the name.
            let mut ahead = after.clone();
            while let Some(Ok(value)) =
                ahead.next().filter(|_| values.len() < most && !ahead.rest().is_empty()).map(finite)
            {
                values.push(value as f32);
                after = ahead.clone();
            }
            let pair =
                |missing: f32| Vec2::from_array([0, 1].map(|k| values.get(k).copied().unwrap_or(missing)));
            match option {
                b"-s" => options.transform.matrix2 = glam::Mat2::from_diagonal(pair(1.0)),
                b"-o" => options.transform.translation = pair(0.0),
                b"-bm" => options.bump = pair(1.0).x,
                b"-clamp" if first == b"on" => options.wrap = Wrap::Clamp,
                b"-imfchan" => {
                    options.channel = [b"r", b"g", b"b", b"m"].iter().position(|name| *name == first)
                }
                b"-mm" if pair(1.0) != Vec2::Y => options.unread = Some("-mm"),
                b"-t" if pair(0.0) != Vec2::ZERO => options.unread = Some("-t"),
                _ => {}
            }
            rest = after;
        }
        Self { file: file_name(rest.rest()), ..options }
    }
}

pub fn file_name(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim_matches('"').to_owned()
}
