//! Adds up a tile's shaded fragments into pixels.
//!
//! Blending far to near, `colour = alpha * new + (1 - alpha) * colour`, would need a colour for
//! every sample. The same sum can be taken near to far: each sample keeps only the share of light
//! that still gets through it, and each fragment adds to its pixel in proportion to that share.

use super::spans::Span;
use crate::{
    raster::{BLOCKS, Cell, PixelRect, Samples},
    simd::*,
    texture::Colors,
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

    /// Clears a block, and returns its colours with the share of each that shows the background in
    /// place of alpha. Returns nothing if it shows only background.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, block: Cell, drawn: PixelRect) -> Option<Colors<S>> {
        if !drawn.columns().contains(&block.column) || !drawn.block_rows().contains(&block.row) {
            return None;
        }
        let sums = std::mem::replace(&mut self.sums[block.index()], bytemuck::Zeroable::zeroed());
        let colors = Colors { rgb: Vectors::load(simd, &sums.color), alpha: sums.uncovered.load(simd) };
        (self.layered || !colors.alpha.simd_eq(1.0).all_true()).then_some(colors)
    }
}

#[inline(always)]
fn sample_mask<S: Simd>(simd: S, span: &Span, sample: usize) -> Mask<S> {
    Mask::from_bitmask(simd, span.samples >> (LANES * sample) & 0xffff)
}
