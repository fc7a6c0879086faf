//! Compositing: adds up a tile's shaded fragments into pixels.
//!
//! Blending far to near with the *over* operator (Porter and Duff, 1984), `colour = alpha * new +
//! (1 - alpha) * colour`, would need a colour for every sample. The same sum can be taken near to far:
//! each sample keeps only its opacity so far, and each fragment adds to its pixel what gets through that.

use super::span::Span;
use crate::{
    raster::{BLOCK_COLUMNS, BLOCKS, Cell, Samples},
    simd::*,
    texture::{ColorSpace, Colors},
};

/// The sums of one block.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct BlockColors {
    color: [FloatLanes; 3],
    /// The share of each pixel that the background cannot reach.
    covered: FloatLanes,
}

impl BlockColors {
    /// Whether nothing covers the block. Its premultiplied colours are then 0 too.
    #[inline(always)]
    pub fn is_empty<S: Simd>(&self, simd: S) -> bool {
        self.covered.load(simd).simd_eq(0.0).all_true()
    }

    /// Returns the colours, premultiplied by the share of each pixel that they cover, and clears them.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S) -> Colors<S> {
        let colors = Colors { rgb: Vec3x16::load(simd, &self.color), alpha: self.covered.load(simd) };
        *self = bytemuck::Zeroable::zeroed();
        colors
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, Colors { rgb, alpha }: Colors<S>, share: Floats<S>) {
        (Vec3x16::load(share.simd, &self.color) + rgb * share).store(&mut self.color);
        self.covered.store(self.covered.load(share.simd) + alpha * share);
    }
}

pub struct Compositor {
    /// All zero between tiles.
    sums: Box<[BlockColors; BLOCKS]>,
    /// With four samples, the share of light that is blocked at each. With one, that is `covered`.
    opacity: Box<[[FloatLanes; 4]; BLOCKS]>,
    /// Finished pixels, or 0. All zero between tiles.
    pixels: Box<[IntLanes; BLOCKS]>,
    /// Set if the tile has one fragment at each pixel. There is then nothing to add up, so fragments
    /// are encoded in this space at once, and go to `pixels`.
    pub direct: Option<ColorSpace>,
    samples: Samples,
    /// Whether the tile has anything translucent. If not, no sample is drawn twice.
    layered: bool,
}

impl Default for Compositor {
    fn default() -> Self {
        Self {
            sums: bytemuck::zeroed_box(),
            opacity: bytemuck::zeroed_box(),
            pixels: bytemuck::zeroed_box(),
            direct: None,
            samples: Samples::One,
            layered: false,
        }
    }
}

impl Compositor {
    /// `bytes` is the output's colour space, if it takes each of the tile's pixels as four bytes.
    pub fn begin(&mut self, samples: Samples, layered: bool, bytes: Option<ColorSpace>) {
        self.samples = samples;
        self.layered = layered;
        self.direct = bytes.filter(|_| samples == Samples::One && !layered);
        if layered && samples == Samples::Four {
            self.opacity.fill(Default::default());
        }
    }

    /// Forgets what was added to this tile.
    pub fn restart(&mut self) {
        self.sums.fill(bytemuck::Zeroable::zeroed());
        self.begin(self.samples, self.layered, None);
    }

    /// Whether enough light gets through any of the span's samples for it to show.
    #[inline(always)]
    pub fn is_open<S: Simd>(&self, simd: S, span: Span, samples: &[IntLanes]) -> bool {
        let mut opacity = self.sums[span.block.index()].covered.load(simd);
        if self.samples == Samples::Four {
            opacity = floats(simd, 1.0);
            for (sample, own) in self.opacity[span.block.index()].iter().enumerate() {
                opacity =
                    has_sample(simd, samples, span, sample).select(opacity.min(own.load(simd)), opacity);
            }
        }
        opacity.simd_le(1.0 - 1e-4).to_bitmask() as u32 & span.pixels != 0
    }

    /// Puts spans behind what is there. `colors` gives those of each, by its place in `spans`:
    /// premultiplied by their alpha, and 0 at the block's other pixels. `samples` is
    /// for [`Span::samples`].
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        spans: &[Span],
        samples: &[IntLanes],
        colors: impl Fn(usize, u16) -> Colors<S>,
    ) {
        let all_sums = &mut *self.sums;
        let zero = floats(simd, 0.0);
        if self.samples == Samples::One {
            for (k, span) in spans.iter().enumerate() {
                let sums = &mut all_sums[span.block.index()];
                sums.add(colors(k, span.pixels as u16), 1.0 - sums.covered.load(simd));
            }
        } else if !self.layered {
            for (k, span) in spans.iter().enumerate() {
                let share = (span.samples(simd, samples) >> 4).to_float::<Floats<S>>() * 0.25;
                all_sums[span.block.index()].add(colors(k, span.pixels as u16), share);
            }
        } else {
            for (k, span) in spans.iter().enumerate() {
                let colors = colors(k, span.pixels as u16);
                let mut share = zero;
                for (sample, opacity) in self.opacity[span.block.index()].iter_mut().enumerate() {
                    let open =
                        has_sample(simd, samples, *span, sample).select(1.0 - opacity.load(simd), zero);
                    opacity.store(opacity.load(simd) + open * colors.alpha);
                    share += open;
                }
                all_sums[span.block.index()].add(colors, share * 0.25);
            }
        }
    }

    /// [`Compositor::add`] for a direct tile.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, spans: &[Span], bytes: impl Fn(usize, u16) -> Ints<S>) {
        let all_pixels = &mut *self.pixels;
        for (k, span) in spans.iter().enumerate() {
            let pixels = &mut all_pixels[span.block.index()];
            pixels.store(pixels.load(simd) | bytes(k, span.pixels as u16));
        }
    }

    /// One row of a direct tile's blocks, which the reader must clear.
    #[inline(always)]
    pub fn pixel_row(&mut self, row: u32) -> &mut [IntLanes] {
        &mut self.pixels[Cell { column: 0, row }.index()..][..BLOCK_COLUMNS]
    }

    /// One row of blocks. Whoever reads one that was drawn in must [`take`](BlockColors::take) it.
    #[inline(always)]
    pub fn row(&mut self, row: u32) -> &mut [BlockColors; BLOCK_COLUMNS] {
        self.sums[Cell { column: 0, row }.index()..].first_chunk_mut().expect("the row is in the tile")
    }
}

#[inline(always)]
fn has_sample<S: Simd>(simd: S, samples: &[IntLanes], span: Span, sample: usize) -> Mask<S> {
    (span.samples(simd, samples) & 1 << sample).simd_gt(0)
}
