//! Adds up a tile's shaded fragments into pixels.
//!
//! Blending far to near, `colour = alpha * new + (1 - alpha) * colour`, would need a colour for
//! every sample. The same sum can be taken near to far: each sample keeps only the share of light
//! that still gets through it, and each fragment adds to its pixel in proportion to that share.

use glam::{Vec3, Vec4};

use super::spans::Span;
use crate::{
    raster::{BLOCK_COLUMNS, BLOCKS, Cell, PixelRect, Samples},
    simd::*,
    texture::{ColorSpace, Colors},
};

/// The sums of one block.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Sums {
    color: [FloatLanes; 3],
    /// The share of each pixel that shows the background.
    uncovered: FloatLanes,
}

pub struct Compositor {
    /// All zero between tiles.
    sums: Box<[Sums; BLOCKS]>,
    /// For each block and sample position, the share of light that gets through to the eye.
    transmitted: Box<[FloatLanes; 4 * BLOCKS]>,
    samples: Samples,
    /// Whether the tile has anything translucent. If not, `transmitted` counts as 1.
    layered: bool,
}

impl Default for Compositor {
    fn default() -> Self {
        Self {
            sums: bytemuck::zeroed_box(),
            transmitted: bytemuck::zeroed_box(),
            samples: Samples::One,
            layered: false,
        }
    }
}

impl Compositor {
    #[inline(always)]
    pub fn begin(&mut self, samples: Samples, layered: bool) {
        (self.samples, self.layered) = (samples, layered);
        if layered {
            self.transmitted[..BLOCKS * samples as usize].fill(FloatLanes([1.0; LANES]));
        }
    }

    /// Forgets what was added to this tile.
    pub fn restart(&mut self) {
        self.sums.fill(bytemuck::Zeroable::zeroed());
        self.begin(self.samples, self.layered);
    }

    /// Whether so little light gets through the span's samples that nothing behind them can show.
    #[inline(always)]
    pub fn is_blocked<S: Simd>(&self, simd: S, span: &Span) -> bool {
        self.share(simd, span).simd_lt(1e-4).all_true()
    }

    /// How much of each pixel the span's samples still contribute.
    #[inline(always)]
    fn share<S: Simd>(&self, simd: S, span: &Span) -> Floats<S> {
        let (count, zero) = (self.samples as usize, floats(simd, 0.0));
        let (mut sum, first) = (zero, span.block().index() * count);
        for sample in 0..count {
            let transmitted =
                if self.layered { self.transmitted[first + sample].load(simd) } else { floats(simd, 1.0) };
            sum += sample_mask(simd, span, sample).select(transmitted, zero);
        }
        if count == 1 { sum } else { sum * 0.25 }
    }

    #[inline(always)]
    pub fn add_opaque<S: Simd>(&mut self, span: &Span, color: Vectors<S>) {
        let simd = color.x.simd;
        if !self.layered && span.samples.count_ones() == 16 * self.samples as u32 {
            return color.store(&mut self.sums[span.block().index()].color);
        }
        self.add(span, color * self.share(simd, span));
    }

    #[inline(always)]
    pub fn add_translucent<S: Simd>(&mut self, span: &Span, Colors { rgb, alpha }: Colors<S>) {
        let (simd, count) = (alpha.simd, self.samples as usize);
        self.add(span, rgb * (self.share(simd, span) * alpha));
        for (sample, transmitted) in
            self.transmitted[span.block().index() * count..][..count].iter_mut().enumerate()
        {
            transmitted.store(
                transmitted.load(simd)
                    * (1.0 - sample_mask(simd, span, sample).select(alpha, floats(simd, 0.0))),
            );
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, span: &Span, color: Vectors<S>) {
        let sum = &mut self.sums[span.block().index()].color;
        (Vectors::load(color.x.simd, sum) + color).store(sum);
    }

    #[inline(always)]
    pub fn add_background<S: Simd>(&mut self, simd: S, span: &Span) {
        let share = self.share(simd, span);
        let uncovered = &mut self.sums[span.block().index()].uncovered;
        uncovered.store(uncovered.load(simd) + share);
    }

    /// Writes the tile out, and clears the sums. Outside `drawn` there is only background.
    #[simd]
    #[inline(never)]
    pub fn resolve<S: Simd>(
        &mut self,
        simd: S,
        drawn: PixelRect,
        background: Vec4,
        space: ColorSpace,
        region: &mut Region<i32>,
    ) {
        let empty = encode(Vectors::splat(simd, Vec3::ZERO), floats(simd, 1.0), background, space);
        let (columns, rows) = (drawn.columns(), drawn.block_rows());
        write_blocks(
            simd,
            region,
            #[inline(always)]
            |block| {
                if !columns.contains(&block.column) || !rows.contains(&block.row) {
                    return empty;
                }
                let sums = std::mem::replace(&mut self.sums[block.index()], bytemuck::Zeroable::zeroed());
                let uncovered = sums.uncovered.load(simd);
                if !self.layered && uncovered.simd_eq(1.0).all_true() {
                    return empty;
                }
                encode(Vectors::load(simd, &sums.color), uncovered, background, space)
            },
        );
    }
}

#[inline(always)]
fn sample_mask<S: Simd>(simd: S, span: &Span, sample: usize) -> Mask<S> {
    Mask::from_bitmask(simd, span.samples >> (LANES * sample) & 0xffff)
}

/// Adds the background, and packs pixels as the bytes red, green, blue, alpha.
#[inline(always)]
fn encode<S: Simd>(
    color: Vectors<S>,
    uncovered: Floats<S>,
    background: Vec4,
    space: ColorSpace,
) -> Floats<S> {
    let simd = uncovered.simd;
    let (color, alpha) = if background.w > 0.0 {
        (color + Vectors::splat(simd, background.truncate()) * uncovered, ints(simd, 255))
    } else {
        let alpha = (1.0 - uncovered).max(0.0);
        (color * alpha.recip_or_zero(), (alpha * 255.0).round_small())
    };
    let color = color.min(1.0);
    (space.encode(color.x) | space.encode(color.y) << 8 | space.encode(color.z) << 16 | alpha << 24).bitcast()
}

/// Fills a region with 32-bit pixels that `block` gives 4 x 4 at a time.
#[inline(always)]
pub fn write_blocks<S: Simd, T: bytemuck::Pod>(
    simd: S,
    region: &mut Region<T>,
    mut block: impl FnMut(Cell) -> Floats<S>,
) {
    let mut strip = [floats(simd, 0.0); BLOCK_COLUMNS];
    let size = region.size();
    for row in 0..size.y.div_ceil(4) {
        let groups = &mut strip.as_chunks_mut::<4>().0[..size.x.div_ceil(16) as usize];
        for (group, blocks) in groups.iter_mut().enumerate() {
            for (k, pixels) in blocks.iter_mut().enumerate() {
                *pixels = block(Cell { column: (4 * group + k) as u32, row });
            }
            *blocks = transpose_quarters(*blocks);
        }
        for line in 0..4_u32 {
            region.stream_row(
                4 * row + line,
                #[inline(always)]
                |group| groups[group][line as usize],
            );
        }
    }
}
