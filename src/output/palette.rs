//! One palette for a whole GIF, and the dithering that reaches the colours between its entries.
//!
//! The dither is ordered, so what does not move does not flicker, and compresses well.

use color_quant::NeuQuant;
use glam::{IVec3, U8Vec3};

use crate::Picture;

/// The entry for pixels that are more transparent than not.
pub const TRANSPARENT: u8 = 255;
/// The most pixels that each sample frame gives to the choice of colours.
const PIXELS_PER_FRAME: usize = 6000;
/// Entries for the commonest flat colours, which must come out exact.
const FLAT_COLORS: usize = 24;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// What a few frames say about an animation's colours.
#[derive(Default)]
pub struct Samples {
    varied: Vec<[u8; 4]>,
    flat: hashbrown::HashMap<[u8; 3], usize>,
}

impl Samples {
    pub fn add(&mut self, picture: &Picture) {
        let runs = picture.pixels().chunk_by(|a, b| a == b).filter(|run| run[0][3] >= 128);
        let step = runs.clone().count() / PIXELS_PER_FRAME + 1;
        for (number, run) in runs.enumerate() {
            let [red, green, blue, _] = run[0];
            if run.len() >= 24 {
                *self.flat.entry([red, green, blue]).or_default() += run.len();
            }
            self.varied.extend(number.is_multiple_of(step).then_some([red, green, blue, 255]));
        }
    }
}

/// Two entries, and how many sixteenths of the pixels take the second.
#[derive(Clone, Copy)]
struct Mix {
    color: [u8; 4],
    entries: [u8; 2],
    sixteenths: u8,
}

pub struct Palette {
    colors: Vec<IVec3>,
    /// The mixes found so far, by a hash of the colour.
    mixes: Vec<Option<Mix>>,
}

impl Palette {
    pub fn new(mut samples: Samples) -> Self {
        let mut flat: Vec<_> = samples.flat.into_iter().collect();
        flat.sort_unstable_by_key(|&(color, count)| (std::cmp::Reverse(count), color));
        let mut colors: Vec<[u8; 3]> = flat.iter().take(FLAT_COLORS).map(|&(color, _)| color).collect();
        samples.varied.push([0, 0, 0, 255]);
        // The network (Dekker, 1994) needs a few thousand pixels to settle.
        let training = samples.varied.repeat(8000_usize.div_ceil(samples.varied.len()));
        colors.extend(
            NeuQuant::new(1, usize::from(TRANSPARENT) - colors.len(), training.as_flattened())
                .color_map_rgb()
                .as_chunks()
                .0,
        );
        Self {
            colors: colors.into_iter().map(|color| U8Vec3::from(color).as_ivec3()).collect(),
            mixes: vec![None; 1 << 17],
        }
    }

    /// All 256 entries as red, green and blue.
    pub fn bytes(&self) -> Vec<u8> {
        self.colors.iter().chain([&IVec3::ZERO]).flat_map(|color| color.as_u8vec3().to_array()).collect()
    }

    pub fn dither(&mut self, picture: &Picture, indices: &mut Vec<u8>) {
        indices.clear();
        for (y, row) in picture.pixels().chunks(picture.size().x as usize).enumerate() {
            indices.extend(row.iter().enumerate().map(|(x, &color)| {
                let mix = self.mix(color);
                mix.entries[usize::from(BAYER[y % 4][x % 4] < mix.sixteenths)]
            }));
        }
    }

    #[inline]
    fn mix(&mut self, color: [u8; 4]) -> Mix {
        let slot = (u32::from_le_bytes(color).wrapping_mul(0x9e37_79b1) >> 15) as usize;
        match self.mixes[slot] {
            Some(mix) if mix.color == color => mix,
            _ => {
                let mix = self.find_mix(color);
                *self.mixes[slot].insert(mix)
            }
        }
    }

    /// The nearest entry, and the one that best makes up for its error.
    fn find_mix(&self, color @ [red, green, blue, alpha]: [u8; 4]) -> Mix {
        if alpha < 128 {
            return Mix { color, entries: [TRANSPARENT; 2], sixteenths: 0 };
        }
        let nearest = |to: IVec3| {
            self.colors
                .iter()
                .zip(0..)
                .map(|(entry, index)| entry.distance_squared(to) << 8 | index)
                .min()
                .unwrap_or(0) as u8
        };
        let wanted = U8Vec3::new(red, green, blue).as_ivec3();
        let first = nearest(wanted);
        let error = wanted - self.colors[usize::from(first)];
        let second = nearest(wanted + 3 * error);
        let step = self.colors[usize::from(second)] - self.colors[usize::from(first)];
        let sixteenths = (32 * error.dot(step) / step.length_squared().max(1) + 1) / 2;
        Mix { color, entries: [first, second], sixteenths: sixteenths.clamp(0, 16) as u8 }
    }
}
