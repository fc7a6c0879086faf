//! The accumulation buffer (Haeberli and Akeley, 1990): the sum of several rounds of one frame.
//!
//! Each round looks from a slightly different place within the pixel, and samples other directions
//! of the sky. Their mean converges on the true picture, in memory that does not grow with their number.

use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::{picture::Picture, tile::Rgba8};
use crate::{simd::*, texture::Colors};

/// Rows of premultiplied colours, from the top.
#[derive(Default)]
pub struct Accumulation {
    pub sums: Vec<Vec4>,
    rounds: usize,
}

impl Accumulation {
    /// Makes room for one more round. The first, or one of another size, starts afresh.
    pub fn begin_round(&mut self, size: UVec2, is_first: bool) {
        let pixels = size.element_product() as usize;
        if is_first || self.sums.len() != pixels {
            self.sums.clear();
            self.sums.resize(pixels, Vec4::ZERO);
            self.rounds = 0;
        }
        self.rounds += 1;
    }

    /// Writes the mean of the rounds into the picture's bytes.
    pub fn encode(&self, level: SimdLevel, encoding: &Rgba8, picture: &mut Picture) {
        const CHUNK: usize = 256 * LANES;
        let share = 1.0 / self.rounds as f32;
        let chunks = picture.pixels_mut().par_chunks_mut(CHUNK).zip(self.sums.par_chunks(CHUNK));
        chunks.for_each(
            |(pixels, sums)| dispatch!(level.level, simd => encode(simd, encoding, sums, share, pixels)),
        );
    }

    /// The same as premultiplied linear light.
    pub fn light(&self, Rgba8 { background, space, .. }: &Rgba8) -> impl Iterator<Item = Vec4> {
        self.sums.iter().map(move |sum| {
            let mean = sum / self.rounds as f32;
            let color = mean + background.truncate().extend(1.0) * (background.w * (1.0 - mean.w).max(0.0));
            space.to_linear(color.truncate()).extend(color.w)
        })
    }
}

#[simd]
fn encode<S: Simd>(simd: S, encoding: &Rgba8, sums: &[Vec4], share: f32, pixels: &mut [[u8; 4]]) {
    for (pixels, sums) in pixels.chunks_mut(LANES).zip(sums.chunks(LANES)) {
        let mut channels = [FloatLanes::default(); 4];
        for (lane, sum) in sums.iter().enumerate() {
            (0..4).for_each(|channel| channels[channel].0[lane] = sum[channel] * share);
        }
        let [red, green, blue, alpha] = &channels;
        let rgb = Vec3x16::new(red.load(simd), green.load(simd), blue.load(simd));
        let bytes = encoding.bytes(Colors { rgb, alpha: alpha.load(simd).min(1.0) }).to_array();
        pixels.copy_from_slice(&bytemuck::cast_slice(&bytes)[..pixels.len()]);
    }
}

/// Where in the pixel a round looks from, from its centre: a rank-1 lattice, in which no two of
/// sixteen rounds share a row or a column.
pub fn jitter(round: usize, rounds: usize) -> Vec2 {
    (Vec2::new(round as f32, (round * 7 % rounds) as f32) + 0.5) / rounds as f32 - 0.5
}
