//! The colours of a PLY element's rows. Their ranges are known only once all are read.

use glam::Vec4;

use super::{
    body::Row,
    header::{Element, Scalar},
};
use crate::texture::ColorSpace;

/// The constant spherical harmonic, 1 / (2 sqrt(pi)), of which Gaussian splats give the factor.
const HARMONIC: f32 = 0.282_094_8;

pub struct Colors {
    /// The properties of red, green, blue and alpha, and their types.
    channels: [Option<(usize, Scalar)>; 4],
    is_harmonic: bool,
    values: Vec<Vec4>,
}

impl Colors {
    pub fn of(element: &Element, is_splat: bool) -> Self {
        let alpha = if is_splat { "" } else { "alpha diffuse_alpha opacity" };
        let names =
            ["red r diffuse_red f_dc_0", "green g diffuse_green f_dc_1", "blue b diffuse_blue f_dc_2", alpha];
        let channels =
            names.map(|names| element.find(names).map(|index| (index, element.properties[index].scalar)));
        let is_harmonic = channels[0].is_some_and(|(red, _)| element.properties[red].name == b"f_dc_0");
        Self { channels, is_harmonic, values: Vec::new() }
    }

    pub fn push(&mut self, row: &Row) {
        if self.channels[..3].iter().all(Option::is_some) {
            let color = Vec4::from(
                self.channels.map(|channel| channel.map_or(0.0, |(index, _)| row.value(index) as f32)),
            );
            self.values.push(if self.is_harmonic {
                (color * HARMONIC + 0.5).min(Vec4::ONE).with_w(0.0)
            } else {
                color
            });
        }
    }

    pub fn finish(mut self, space: ColorSpace) -> Vec<Vec4> {
        let most = self.values.iter().fold(Vec4::ZERO, |most, &color| most.max(color));
        let scalar = |channel: usize| self.channels[channel].map(|(_, scalar)| scalar);
        // The type says little: bytes are written as floats and as shorts too. Colour channels of
        // one type share a range, so that a dark one is not taken for another kind.
        let ranges = [0, 1, 2, 3].map(|channel| {
            let peers =
                (0..4).filter(|&other| scalar(other) == scalar(channel) && (other == 3) == (channel == 3));
            match peers.map(|other| most[other]).fold(0.0, f32::max) {
                ..=2.0 if matches!(scalar(channel), Some(Scalar::Float(_))) => 1.0,
                ..=255.0 => 255.0,
                _ => 65535.0,
            }
        });
        let bytes: [f32; 256] = std::array::from_fn(|byte| space.decode_channel(byte as f32 / 255.0));
        let decode = |value: f32, range: f32| match range {
            255.0 => bytes[value as u8 as usize],
            _ => space.decode_channel((value / range).max(0.0)),
        };
        for color in &mut self.values {
            // An alpha that is 0 throughout was never filled in.
            let alpha = if most.w > 0.0 { color.w / ranges[3] } else { 1.0 };
            *color = Vec4::new(
                decode(color.x, ranges[0]),
                decode(color.y, ranges[1]),
                decode(color.z, ranges[2]),
                alpha,
            );
        }
        self.values
    }
}
