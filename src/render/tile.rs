//! Draws one tile: what is visible, then what is translucent, then what is opaque.

use super::{
    items::{Items, PassData, Queued, Tools},
    paint::Painter,
    spans::Spans,
};
use crate::{
    raster::{Blocks, DepthOnly, Layer, Nearest, PixelRect, Samples, Tile, Untied},
    simd::*,
};

/// The buffers of one thread. Its layers are empty between tiles.
pub struct Worker {
    pub(super) items: Items,
    pub(super) queue: Vec<Queued>,
    pub(super) tools: Tools,
    pub opaque: Box<Layer>,
    /// The translucent layers being found. There are none until a tile needs them.
    pub(super) peeled: Vec<Layer>,
    /// At each sample, the farthest translucent triangle that has been shaded.
    pub(super) shaded: Box<Layer>,
    pub(super) layers_shaded: usize,
    pub(super) blocks: Blocks,
    pub(super) spans: Spans,
}

impl Default for Worker {
    fn default() -> Self {
        let (items, queue, tools, peeled, layers_shaded, blocks, spans) = Default::default();
        let (opaque, shaded) = (bytemuck::zeroed_box(), bytemuck::zeroed_box());

        Self { items, queue, tools, opaque, peeled, shaded, layers_shaded, blocks, spans }
    }
}

impl Worker {
    /// Takes up a tile. Returns the pixels that anything touches.
    pub fn begin(&mut self, pass: &PassData, number: usize) -> PixelRect {
        self.items.gather(pass, number);
        self.items.rect(0..self.items.runs.len())
    }

    /// See [`Items::sole_triangle`].
    #[inline(always)]
    pub fn sole_triangle<S: Simd>(&mut self, simd: S, pass: &PassData, tile: &Tile) -> Option<i32> {
        self.items.sole_triangle(simd, pass, tile, &mut self.tools)
    }

    /// Shades a tile that shows only triangle `id`, and has one sample a pixel.
    #[simd]
    #[inline(never)]
    pub fn shade_sole<S: Simd>(&mut self, simd: S, painter: &mut Painter<S>, id: i32) {
        painter.compositor.begin(Samples::One, false, painter.bytes);
        let blocks = self.blocks.within(simd, PixelRect::whole(painter.tile), Samples::One);
        painter.paint_sole(simd, &self.items, id, blocks);
    }

    /// Finds the nearest opaque triangle at each sample.
    #[simd]
    #[inline(never)]
    pub fn find_visible<S: Simd>(&mut self, simd: S, pass: &PassData, tile: &Tile) {
        let Self { items, queue, tools, opaque, .. } = self;
        let source = |id| items.source(pass, id);
        // Ties are rare, but come in numbers. After the first, each is settled as it comes.
        let mut has_ties = false;
        for run in 0..items.first_blended() {
            items.queue(run..run + 1, queue);
            for (position, &queued) in queue.iter().enumerate() {
                if let Some(next) = queue.get(position + 1).filter(|_| items.runs[run].is_worth_prefetching())
                {
                    items.meshlet(pass, next.slot()).prefetch();
                }
                let (item, ties) = (items.item(queued), &items.ties(queued, &source));
                if opaque.hides(simd, item.rect, tile.samples, item.nearest) {
                    continue;
                }
                if pass.is_shadow() {
                    items.rasterize(simd, queued, pass, tile, tools, DepthOnly(opaque));
                    continue;
                }
                has_ties = has_ties
                    || items
                        .rasterize(simd, queued, pass, tile, tools, Untied::new(simd, opaque))
                        .met_a_tie();
                if has_ties {
                    items.rasterize(simd, queued, pass, tile, tools, Nearest { layer: opaque, ties });
                }
            }
        }
    }

    /// Shades everything that shows, into the compositor.
    #[simd]
    #[inline(never)]
    pub fn shade<S: Simd>(&mut self, simd: S, painter: &mut Painter<S>) {
        let (tile, sky) = (painter.tile, painter.sky);
        let blended = self.items.first_blended()..self.items.runs.len();
        painter.compositor.begin(tile.samples, !blended.is_empty(), painter.bytes);
        self.shade_translucent(simd, painter);

        let rect = if sky { PixelRect::whole(tile) } else { self.items.rect(0..blended.start) };
        let blocks = self.blocks.within(simd, rect, tile.samples);
        let slots = usize::from(!sky)..self.items.slots.len();
        self.spans.find(simd, &mut self.opaque, blocks, tile.samples, slots, None);
        if sky {
            painter.paint_sky(simd, &self.spans, &self.opaque);
        }
        painter.paint(simd, &self.items, &self.items.runs[..blended.start], &self.spans, &self.opaque);
        self.opaque.clear(rect, tile.samples);
    }
}
