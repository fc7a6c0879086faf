//! A texture and its chain of ever smaller copies (Williams, "Pyramidal Parametrics", 1983).

use std::{
    fmt,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::{UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::texel::{
    Format, Texel, {self},
};
use crate::{simd::*, sync::once};

/// A strip's row is one cache line: this many texels, and a copy of the next strip's first.
const STRIP: usize = 7;
type Row = [Texel; STRIP + 1];
/// Texels that one thread takes at a time.
const CHUNK: usize = 1 << 15;
/// Strips that are filled side by side, so that their source is read along its rows.
const STRIPS_TOGETHER: usize = 8;

/// A picture ready for sampling: any size, with mip levels averaged in the values that it is given.
///
/// Each level has a border of one texel, copied from its opposite edge, and is cut into upright
/// strips whose rows run from the top. So the four texels of a bilinear footprint are always two
/// pairs of neighbours, in two cache lines that follow each other.
pub struct Texture {
    lines: Lines,
    pub(super) format: Format,
    pub(super) levels: Vec<Level>,
    /// The levels' starts, as the bits of integers.
    starts: FloatLanes,
    /// The texels from one row to the next, if it has plain rows in place of strips.
    stride: Option<usize>,
    slopes: OnceLock<Arc<Self>>,
    translucent: bool,
    /// Tells it from every other texture, even one that is later made at the same address.
    pub(crate) id: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    /// The number of its first row.
    start: usize,
    size: UVec2,
}

impl Level {
    fn strip_rows(self) -> usize {
        self.size.y as usize + 2
    }

    fn end(self) -> usize {
        self.start + self.strip_rows() * (self.size.x as usize / STRIP + 1)
    }

    /// Coordinates count the border, so they start at 1.
    #[inline]
    fn texel(self, rows: &[Row], x: usize, y: usize) -> Texel {
        rows[self.start + x / STRIP * self.strip_rows() + y][x % STRIP]
    }
}

impl Texture {
    /// Makes a texture from the colour and alpha at each (x, y), counted from the top left.
    ///
    /// # Panics
    /// If a side is 0 or above 16384.
    pub fn from_fn(size: UVec2, color: impl Fn(u32, u32) -> Vec4 + Sync) -> Self {
        Self::build(size, |levels, rows| {
            fill(&mut rows[..levels[0].end()], size, color);
            for pair in levels.windows(2) {
                let (larger, smaller) = rows[..pair[1].end()].split_at_mut(pair[1].start);
                let [across, down] = [0, 1].map(|axis| {
                    (0..pair[1].size[axis])
                        .map(|index| box_filter(index, pair[0].size[axis]))
                        .collect::<Vec<_>>()
                });
                let is_even = pair[0].size % 2 == UVec2::ZERO;
                fill(
                    smaller,
                    pair[1].size,
                    #[inline(always)]
                    |x, y| match is_even {
                        true => average::<2>(larger, pair[0], &across[x as usize], &down[y as usize]),
                        false => average::<3>(larger, pair[0], &across[x as usize], &down[y as usize]),
                    },
                );
            }
        })
    }

    /// An opaque texture whose levels are not averaged: `level` gives the rows of each, by its size.
    pub(crate) fn from_levels(size: UVec2, level: impl Fn(UVec2) -> Vec<Vec3>) -> Self {
        Self::build(size, |levels, rows| {
            for &own in levels {
                let colors = level(own.size);
                fill(&mut rows[own.start..own.end()], own.size, |x, y| {
                    colors[(y * own.size.x + x) as usize].extend(1.0)
                });
            }
        })
    }

    /// A copy, with mip levels, of a texture that was [redrawn](Texture::redraw).
    pub(crate) fn with_mip_levels(&self) -> Self {
        let stride = self.size().x as usize + 2;
        let texels: &[Texel] = self.lines.get();
        Self::from_fn(self.size(), |x, y| {
            self.format.unpack(texels[(y as usize + 1) * stride + x as usize + 1])
        })
    }

    fn build(size: UVec2, fill_levels: impl FnOnce(&[Level], &mut [Row])) -> Self {
        assert!(
            size.min_element() > 0 && size.max_element() <= crate::limits::TEXTURE_SIDE,
            "a {size} texture"
        );
        let mut levels = vec![Level { start: 0, size }];
        while let Some(&last) = levels.last().filter(|last| last.size != UVec2::ONE) {
            levels.push(Level { start: last.end(), size: (last.size / 2).max(UVec2::ONE) });
        }
        let mut lines = Lines::zeroed(levels[levels.len() - 1].end());
        let rows: &mut [Row] = lines.get_mut();
        fill_levels(&levels, rows);

        let full_size = rows[..levels[0].end()].as_flattened();
        let translucent = full_size.par_chunks(CHUNK).any(texel::has_translucent);
        let fixed = full_size.par_chunks(CHUNK).all(texel::suit_fixed)
            && full_size.par_chunks(CHUNK).any(texel::has_bright);
        if fixed {
            rows.as_flattened_mut().par_chunks_mut(CHUNK).for_each(texel::make_fixed);
        }
        let start = |level: usize| levels[level.min(levels.len() - 1)].start * (STRIP + 1);
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            lines,
            format: if fixed { Format::Fixed } else { Format::Float },
            starts: FloatLanes(std::array::from_fn(|level| f32::from_bits(start(level) as u32))),
            levels,
            stride: None,
            slopes: OnceLock::new(),
            translucent,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// Makes this one level of `size` for a renderer to fill, and returns its rows and their stride.
    /// Its border is left as it is, so it must be clamped, and only a sampler can read it.
    pub(crate) fn redraw(&mut self, size: UVec2) -> (&mut [Texel], usize) {
        let stride = size.x as usize + 2;
        self.levels.clear();
        self.levels.push(Level { start: 0, size });
        self.starts = FloatLanes::default();
        self.stride = Some(stride);
        self.format = Format::Float;
        let needed = (stride * (size.y as usize + 2)).div_ceil(STRIP + 1);
        self.lines.make_room(needed);
        (&mut self.lines.get_mut()[stride + 1..], stride)
    }

    /// All the texels as two words each, and the same from one row further down.
    #[inline(always)]
    pub(super) fn words(&self) -> [&[f32]; 2] {
        let (words, row): (&[f32], _) = (self.lines.get(), 2 * self.stride.unwrap_or(STRIP + 1));
        [&words[..words.len() - row], &words[row..]]
    }

    /// The widths and heights of sixteen levels.
    #[inline(always)]
    pub(super) fn level_sizes<S: Simd>(&self, levels: Ints<S>) -> [Ints<S>; 2] {
        let size = self.size().as_ivec2();
        [(ints(levels.simd, size.x) >> levels).max(1), (ints(levels.simd, size.y) >> levels).max(1)]
    }

    /// Where sixteen texels are in [`Texture::words`]. Coordinates count the border.
    #[inline(always)]
    pub(super) fn word_at<S: Simd>(
        &self,
        level: Ints<S>,
        height: Ints<S>,
        x: Ints<S>,
        y: Ints<S>,
    ) -> Ints<S> {
        let Some(stride) = self.stride else {
            // This divides by 7 for all x below 43,690.
            let strip = (x * 18_725) >> 17;
            let jump = (height << 3) + (2 * 8 - STRIP as i32);
            return (pick(&self.starts, level).bitcast::<Ints<S>>() + (y << 3) + x + strip * jump) << 1;
        };
        (y * stride as i32 + x) << 1
    }

    /// How much red rises from one texel to the next, so that a bump map needs one lookup, not four.
    /// Texels have no sign, so the rise along u is red minus blue, and along v green minus blue.
    pub(crate) fn slopes(&self) -> &Arc<Self> {
        let level = self.levels[0];
        let size = self.size();
        let height = |x: u32, y: u32| self.texel(level, UVec2::new(x, y) % size).x;
        let slope = |x, y| {
            let rise = Vec2::new(
                height(x + 1, y) - height(x + size.x - 1, y),
                height(x, y + size.y - 1) - height(x, y + 1),
            ) / 2.0;
            let lift = (-rise.min_element()).max(0.0);
            (rise + lift).extend(lift).extend(1.0)
        };
        once(&self.slopes, || Arc::new(Self::from_fn(size, slope)))
    }

    fn texel(&self, level: Level, at: UVec2) -> Vec4 {
        self.format.unpack(level.texel(self.lines.get(), at.x as usize + 1, at.y as usize + 1))
    }

    /// One clamped lookup in the full-size level, for work at load time. `at` is from the top left.
    pub(super) fn bilinear(&self, at: Vec2) -> Vec4 {
        let level = self.levels[0];
        let last = self.size() - 1;
        let place = (at * level.size.as_vec2() - 0.5).clamp(Vec2::ZERO, last.as_vec2());
        let texel = |x, y| self.texel(level, (place.as_uvec2() + UVec2::new(x, y)).min(last));
        let row = |y| texel(0, y).lerp(texel(1, y), place.x.fract());
        row(0).lerp(row(1), place.y.fract())
    }

    /// The texel at a point, from the top left, of the first level that is at most `width` wide.
    pub(super) fn coarse_texel(&self, width: u32, at: Vec2) -> Vec4 {
        let level = self.levels[self.levels.partition_point(|level| level.size.x > width)];
        self.texel(level, (at * level.size.as_vec2()).as_uvec2().min(level.size - 1))
    }

    /// A texture of `size` whose texels `mix` makes from those of two others. One that is missing is white.
    pub(crate) fn combined(
        size: UVec2,
        sources: [Option<&Self>; 2],
        mix: impl Fn(Vec4, Vec4) -> Vec4 + Sync,
    ) -> Self {
        Self::from_fn(size, |x, y| {
            let at = (UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2();
            let [first, second] =
                sources.map(|source| source.map_or(Vec4::ONE, |source| source.bilinear(at)));
            mix(first, second)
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

/// Writes the strips of one level.
fn fill(rows: &mut [Row], size: UVec2, color: impl Fn(u32, u32) -> Vec4 + Sync) {
    let (width, height) = (size.x as usize, size.y as usize);
    let strips = rows.par_chunks_mut(STRIPS_TOGETHER * (height + 2)).with_min_len(256_usize.div_ceil(height));
    strips.enumerate().for_each(|(group, rows)| {
        let first = group * STRIPS_TOGETHER * STRIP + width - 1;
        for y in 0..height {
            let mut x = (first % width) as u32;
            let mut last = texel::pack(color(x, y as u32));
            for row in rows[y + 1..].iter_mut().step_by(height + 2) {
                row[0] = last;
                for texel in &mut row[1..] {
                    x = if x + 1 == size.x { 0 } else { x + 1 };
                    *texel = texel::pack(color(x, y as u32));
                }
                last = row[STRIP];
            }
        }
        for strip in rows.chunks_mut(height + 2) {
            strip[0] = strip[height];
            strip[height + 1] = strip[1];
        }
    });
}

/// The first texel, in a row of `length`, under texel `index` of the next level, and the shares of
/// it and its successors. In a row of odd length, a texel covers parts of three.
fn box_filter(index: u32, length: u32) -> (usize, [f32; 3]) {
    let at = index as f32;
    let half = (length / 2) as f32;
    let shares = match length {
        1 => [1.0, 0.0, 0.0],
        _ if length.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [half - at, half, at + 1.0].map(|share| share / length as f32),
    };
    (2 * index as usize + 1, shares)
}

/// The mean of `TAPS` by `TAPS` texels. A constant count lets the loops unroll.
#[inline(always)]
fn average<const TAPS: usize>(
    texels: &[Row],
    level: Level,
    columns: &(usize, [f32; 3]),
    rows: &(usize, [f32; 3]),
) -> Vec4 {
    let mut sum = Vec4::ZERO;
    for y in 0..TAPS {
        for x in 0..TAPS {
            let share = columns.1[x] * rows.1[y];
            if TAPS == 2 || share > 0.0 {
                let color = Format::Float.unpack(level.texel(texels, columns.0 + x, rows.0 + y));
                // Colours count by their alpha, so those of holes do not bleed into a cut-out.
                sum += color.with_w(1.0) * (color.w * share);
            }
        }
    }
    (sum / sum.w).with_w(sum.w)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn only_pictures_that_fixed_point_holds_well_are_kept_in_it() {
        let format = |dark: f32, bright: f32| {
            Texture::from_fn(UVec2::new(9, 2), |x, _| Vec3::splat([dark, bright][x as usize / 8]).extend(1.0))
                .format
        };
        assert!(format(0.0, 1.0) == Format::Fixed && format(1.0 / 255.0 / 12.92, 0.5) == Format::Fixed);
        assert!([format(0.0, 1.01), format(1e-4, 1.0), format(0.001, 0.01)] == [Format::Float; 3]);
    }

    #[test]
    fn the_last_level_of_an_odd_texture_is_its_mean() {
        let texture =
            Texture::from_fn(UVec2::new(7, 5), |x, y| Vec4::new(f32::from(x == 6), y as f32, 0.5, 1.0));
        let mean = texture.mean();
        assert!(mean.abs_diff_eq(Vec4::new(1.0 / 7.0, 2.0, 0.5, 1.0), 1e-3), "{mean}");
        assert!(!texture.is_translucent());
    }
}
