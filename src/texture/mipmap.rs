//! A texture and its chain of ever smaller copies (Williams, "Pyramidal Parametrics", 1983).

use std::{
    fmt,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::texel::{self, Texel};
use crate::simd::FloatLanes;

/// A picture ready for sampling: any size, with mip levels averaged in the values that it is given.
///
/// Rows run from the top. Each level has a border of one texel, copied from its opposite edge, so
/// the four texels of a bilinear footprint are always two pairs of neighbours in memory.
pub struct Texture {
    pub(super) texels: Vec<Texel>,
    pub(super) levels: Vec<Level>,
    /// The levels' starts, as the bits of integers, then their widths and their heights.
    pub(super) level_table: [FloatLanes; 3],
    slopes: OnceLock<Arc<Self>>,
    translucent: bool,
    /// Tells it from every other texture, even one that is later made at the same address.
    pub(crate) id: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    /// The index of the border's top left texel.
    pub start: usize,
    pub size: UVec2,
}

impl Level {
    fn stride(self) -> usize {
        self.size.x as usize + 2
    }

    fn end(self) -> usize {
        self.start + self.stride() * (self.size.y as usize + 2)
    }
}

impl Texture {
    /// Makes a texture from the colour and alpha at each (x, y), counted from the top left.
    ///
    /// # Panics
    /// If a side is 0 or above 16384.
    pub fn from_fn(size: UVec2, color: impl Fn(u32, u32) -> Vec4 + Sync) -> Self {
        assert!(
            size.min_element() > 0 && size.max_element() <= crate::limits::TEXTURE_SIDE,
            "a {size} texture"
        );
        let mut levels = vec![Level { start: 0, size }];
        while let Some(&last) = levels.last().filter(|last| last.size != UVec2::ONE) {
            levels.push(Level { start: last.end(), size: (last.size / 2).max(UVec2::ONE) });
        }
        let mut texels = vec![[0; 2]; levels[levels.len() - 1].end()];
        fill(&mut texels, levels[0], color);
        for pair in levels.windows(2) {
            let (larger, smaller) = texels.split_at_mut(pair[1].start);
            let columns: Vec<_> = (0..pair[1].size.x).map(|x| box_filter(x, pair[0].size.x)).collect();
            fill(smaller, Level { start: 0, ..pair[1] }, |x, y| {
                average(
                    &larger[pair[0].start..],
                    pair[0].stride(),
                    &columns[x as usize],
                    box_filter(y, pair[0].size.y),
                )
            });
        }
        let translucent = texels[..levels[0].end()].par_iter().any(|&texel| texel::unpack(texel).w < 1.0);
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            texels,
            level_table: level_table(&levels),
            levels,
            slopes: OnceLock::new(),
            translucent,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// Makes this one level of `size` for a renderer to fill, and returns its rows and their stride.
    /// Its border is left as it is, so it must be clamped.
    pub(crate) fn redraw(&mut self, size: UVec2) -> (&mut [Texel], usize) {
        let level = Level { start: 0, size };
        self.levels.clear();
        self.levels.push(level);
        self.level_table = level_table(&self.levels);
        if self.texels.len() < level.end() {
            self.texels = vec![[0; 2]; level.end().next_power_of_two()];
        }
        (&mut self.texels[level.stride() + 1..], level.stride())
    }

    /// How much red rises from one texel to the next, so that a bump map needs one lookup, not four.
    /// Texels have no sign, so the rise along u is red minus blue, and along v green minus blue.
    pub(crate) fn slopes(&self) -> &Arc<Self> {
        let (level, size) = (self.levels[0], self.size());
        let height = |x: u32, y: u32| self.texel(level, UVec2::new(x, y) % size).x;
        self.slopes.get_or_init(|| {
            Arc::new(Self::from_fn(size, |x, y| {
                let rise = Vec2::new(
                    height(x + 1, y) - height(x + size.x - 1, y),
                    height(x, y + size.y - 1) - height(x, y + 1),
                ) / 2.0;
                let lift = (-rise.min_element()).max(0.0);
                (rise + lift).extend(lift).extend(1.0)
            }))
        })
    }

    fn texel(&self, level: Level, at: UVec2) -> Vec4 {
        texel::unpack(self.texels[level.start + (at.y as usize + 1) * level.stride() + at.x as usize + 1])
    }

    /// One clamped lookup in the full-size level, for work at load time. `at` is from the top left.
    pub(super) fn bilinear(&self, at: Vec2) -> Vec4 {
        let (level, last) = (self.levels[0], self.size() - 1);
        let place = (at * level.size.as_vec2() - 0.5).clamp(Vec2::ZERO, last.as_vec2());
        let texel = |x, y| self.texel(level, (place.as_uvec2() + UVec2::new(x, y)).min(last));
        let row = |y| texel(0, y).lerp(texel(1, y), place.x.fract());
        row(0).lerp(row(1), place.y.fract())
    }

    /// The middles, from the top left, and colours of the first level that is at most `width` wide.
    pub(super) fn coarse_texels(&self, width: u32) -> impl Iterator<Item = (Vec2, Vec4)> {
        let level = self.levels[self.levels.partition_point(|level| level.size.x > width)];
        let places = (0..level.size.y).flat_map(move |y| (0..level.size.x).map(move |x| UVec2::new(x, y)));
        places.map(move |at| ((at.as_vec2() + 0.5) / level.size.as_vec2(), self.texel(level, at)))
    }

    /// `color`, or white, with its alpha from `mask`: that picture's own alpha, or else its grey.
    pub(crate) fn masked(color: Option<&Self>, mask: &Self) -> Self {
        let size = color.map_or(mask.size(), |color| color.size().max(mask.size()));
        Self::from_fn(size, |x, y| {
            let at = (UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2();
            color
                .map_or(Vec4::ONE, |color| color.bilinear(at))
                .with_w(mask.bilinear(at)[if mask.translucent { 3 } else { 0 }])
        })
    }

    pub(crate) fn mean(&self) -> Vec4 {
        self.texel(self.levels[self.levels.len() - 1], UVec2::ZERO)
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.levels[0].size
    }

    /// Whether any texel has an alpha below 1.
    pub fn is_translucent(&self) -> bool {
        self.translucent
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Texture({}, {})", self.id, self.size())
    }
}

fn level_table(levels: &[Level]) -> [FloatLanes; 3] {
    let column =
        |value: fn(Level) -> f32| FloatLanes(std::array::from_fn(|k| value(levels[k.min(levels.len() - 1)])));
    [
        column(|level| f32::from_bits(level.start as u32)),
        column(|level| level.size.x as f32),
        column(|level| level.size.y as f32),
    ]
}

fn fill(texels: &mut [Texel], level: Level, color: impl Fn(u32, u32) -> Vec4 + Sync) {
    let (stride, height) = (level.stride(), level.size.y as usize);
    let rows = texels[level.start + stride..][..stride * height].par_chunks_mut(stride).with_min_len(32);
    rows.enumerate().for_each(|(y, row)| {
        for (x, texel) in row[1..stride - 1].iter_mut().enumerate() {
            *texel = texel::pack(color(x as u32, y as u32));
        }
        (row[0], row[stride - 1]) = (row[stride - 2], row[1]);
    });
    let texels = &mut texels[level.start..];
    texels.copy_within(height * stride..(height + 1) * stride, 0);
    texels.copy_within(stride..2 * stride, (height + 1) * stride);
}

/// The first texel, in a row of `length`, under texel `index` of the next level, and the shares of
/// it and its successors. In a row of odd length, a texel covers parts of three.
fn box_filter(index: u32, length: u32) -> (usize, [f32; 3]) {
    let (at, half) = (index as f32, (length / 2) as f32);
    let shares = match length {
        1 => [1.0, 0.0, 0.0],
        _ if length.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [half - at, half, at + 1.0].map(|share| share / length as f32),
    };
    (2 * index as usize + 1, shares)
}

fn average(texels: &[Texel], stride: usize, columns: &(usize, [f32; 3]), rows: (usize, [f32; 3])) -> Vec4 {
    let mut sum = Vec4::ZERO;
    for (y, down) in rows.1.into_iter().enumerate().take_while(|(_, share)| *share > 0.0) {
        for (x, across) in columns.1.into_iter().enumerate().take_while(|(_, share)| *share > 0.0) {
            let color = texel::unpack(texels[(rows.0 + y) * stride + columns.0 + x]);
            // Colours count by their alpha, so those of holes do not bleed into a cut-out.
            sum += color.with_w(1.0) * (color.w * across * down);
        }
    }
    (sum / sum.w).with_w(sum.w)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_level_of_an_odd_texture_is_its_mean() {
        let texture =
            Texture::from_fn(UVec2::new(7, 5), |x, y| Vec4::new(f32::from(x == 6), y as f32, 0.5, 1.0));
        let last = texture.levels[texture.levels.len() - 1];
        let mean = texel::unpack(texture.texels[last.start + last.stride() + 1]);
        assert!(mean.abs_diff_eq(Vec4::new(1.0 / 7.0, 2.0, 0.5, 1.0), 1e-3), "{mean}");
        assert!(!texture.is_translucent());
    }
}
