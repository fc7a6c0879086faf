//! Draws one tile: what is visible, then what is translucent, then what is opaque.

use std::ops::Range;

use super::{
    apart::are_in_order,
    items::{Items, PassData, Queued, Tools},
    paint::Painter,
    spans::Spans,
};
use crate::{
    raster::{Blocks, DepthOnly, FirstLayer, Layer, Nearest, NextLayers, PixelRect, Samples, Tile},
    simd::*,
};

/// After this many translucent layers, spans are tested for being hidden before they are shaded.
const DEEP: usize = 12;
/// Finding several layers at once saves rasterizing for each. More than this outgrow the cache.
const LAYERS_AT_ONCE: usize = 4;

/// The buffers of one thread. Its layers are empty between tiles.
pub struct Worker {
    items: Items,
    queue: Vec<Queued>,
    tools: Tools,
    pub opaque: Box<Layer>,
    /// The translucent layers being found.
    peeled: [Box<Layer>; LAYERS_AT_ONCE],
    /// At each sample, the farthest translucent triangle that has been shaded.
    shaded: Box<Layer>,
    layers_shaded: usize,
    blocks: Blocks,
    spans: Spans,
}

impl Default for Worker {
    fn default() -> Self {
        let (items, queue, tools, layers_shaded, blocks, spans) = Default::default();
        let (opaque, shaded) = (bytemuck::zeroed_box(), bytemuck::zeroed_box());
        let peeled = std::array::from_fn(|_| bytemuck::zeroed_box());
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
        for run in 0..items.first_blended() {
            items.queue(run..run + 1, queue);
            for (position, &queued) in queue.iter().enumerate() {
                if let Some(next) = queue.get(position + 1) {
                    items.meshlet(pass, next.slot()).prefetch();
                }
                let (item, ties) = (items.item(queued), &items.ties(queued, &source));
                if opaque.hides(simd, item.rect, tile.samples, item.nearest) {
                    continue;
                }
                if pass.is_shadow() {
                    items.rasterize(simd, queued, pass, tile, tools, DepthOnly(opaque));
                } else {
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
        self.layers_shaded = 0;

        // Taking the draws one by one, nearest first, is nearly always right at every sample.
        // Where they cross or nest it is not, and the tile starts again with them all together.
        let rect = self.items.rect(blended.clone());
        let proven = are_in_order(painter.pass, &self.items.runs[blended.clone()]);
        if !blended.clone().rev().all(|run| self.peel(simd, painter, run..run + 1, proven)) {
            painter.compositor.restart();
            self.shaded.clear(rect, tile.samples);
            self.peel(simd, painter, blended.clone(), true);
        }
        self.shaded.clear(rect, tile.samples);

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

    /// Shades translucent runs layer by layer. Gives up, and returns false, if they have a
    /// sample in front of one that was shaded before, unless it is `proven` that none is.
    #[simd]
    #[inline(never)]
    fn peel<S: Simd>(&mut self, simd: S, painter: &mut Painter<S>, runs: Range<usize>, proven: bool) -> bool {
        let (samples, rect) = (painter.tile.samples, self.items.rect(runs.clone()));
        self.items.queue(runs.clone(), &mut self.queue);
        // The strokes of one triangle meet at its corners, and only a layer at a time counts them once.
        let strokes = self.items.runs[runs.clone()]
            .iter()
            .any(|run| painter.pass.bins.placed[run.draw].line_width > 0.0);
        for round in 0.. {
            // Most meshes have one layer or two. The more there have been, the more are looked for.
            let count = usize::clamp(round, 1, if strokes { 1 } else { LAYERS_AT_ONCE });
            self.find_layers(simd, painter, round == 0, count);
            let Self { items, opaque, peeled, shaded, spans, .. } = self;
            let (blocks, mut seen) = (self.blocks.touched(simd, rect, samples, &mut peeled[0]), true);
            for layer in &mut peeled[..count] {
                if seen {
                    if items.first_blended() > 0 {
                        layer.hide_behind(simd, opaque, blocks, samples);
                    }
                    let only = proven && round == 0 && self.queue.is_empty();
                    if !only && !shaded.advance(simd, layer, blocks, samples) && round == 0 && !proven {
                        layer.clear_blocks(blocks, samples);
                        return false;
                    }
                    let in_front = (self.layers_shaded >= DEEP).then_some(&*painter.compositor);
                    seen = spans.find(simd, layer, blocks, samples, items.slots_of(runs.clone()), in_front);
                    painter.paint(simd, items, &items.runs[runs.clone()], spans, layer);
                    self.layers_shaded += usize::from(seen);
                }
                layer.clear_blocks(blocks, samples);
            }
            if !seen || self.queue.is_empty() {
                break;
            }
        }
        true
    }

    /// Rasterizes the next `count` layers, and leaves in the queue the items that may be behind them.
    #[inline(always)]
    fn find_layers<S: Simd>(&mut self, simd: S, painter: &Painter<S>, first: bool, count: usize) {
        let (Self { items, queue, tools, opaque, peeled, shaded, .. }, &Painter { pass, tile, .. }) =
            (self, painter);
        let (source, zero) = (|id| items.source(pass, id), ints(simd, 0));
        let (layers, covered) = (&mut peeled[..count], items.first_blended() > 0);
        let (mut left_over, mut kept) = (zero, 0);
        for position in 0..queue.len() {
            let queued = queue[position];
            let (item, ties) = (items.item(queued), &items.ties(queued, &source));
            let waits = kept > 0 && layers[count - 1].hides(simd, item.rect, tile.samples, item.nearest);
            let stays = if waits || covered && opaque.hides(simd, item.rect, tile.samples, item.nearest) {
                waits
            } else if first {
                let sink = FirstLayer { nearest: Nearest { layer: &mut layers[0], ties }, opaque, left_over };
                left_over = items.rasterize(simd, queued, pass, tile, tools, sink).left_over;
                true
            } else {
                let sink = NextLayers { layers, last: shaded, opaque, ties, found: zero, left_over };
                let sink = items.rasterize(simd, queued, pass, tile, tools, sink);
                left_over = sink.left_over;
                sink.found.simd_ne(0).any_true()
            };
            queue[kept] = Queued { waits, ..queued };
            kept += usize::from(stays);
        }
        queue.truncate(kept);
        if left_over.simd_eq(0).all_true() {
            queue.retain(|queued| queued.waits);
        }
    }
}
