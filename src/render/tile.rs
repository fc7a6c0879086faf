//! Draws one tile: what is visible, then what is translucent, then what is opaque.

use std::ops::Range;

use super::{
    compose::Compositor,
    items::{Items, PassData, Queued, Tools},
    paint::{Painter, Stage, paint_sky},
    spans::{Span, Spans},
};
use crate::{
    raster::{DepthOnly, Layer, Nearest, Peel, PixelRect, Tile},
    simd::*,
};

/// After this many translucent layers, spans are tested for being hidden before they are shaded.
const DEEP: usize = 12;

/// The buffers of one thread. Its layers are empty between tiles.
#[derive(Default)]
pub struct Worker {
    items: Items,
    queue: Vec<Queued>,
    tools: Tools,
    pub opaque: Layer,
    /// The translucent layer being found.
    peeled: Layer,
    /// At each sample, the farthest translucent triangle that has been shaded.
    shaded: Layer,
    layers_shaded: usize,
    spans: Spans,
    waiting: Vec<(Span, usize)>,
    pub compositor: Compositor,
}

impl Worker {
    /// Finds the nearest opaque triangle at each sample. Returns the pixels that anything touches.
    #[simd]
    #[inline(never)]
    pub fn find_visible<S: Simd>(
        &mut self,
        simd: S,
        pass: &PassData,
        tile: &Tile,
        number: usize,
    ) -> PixelRect {
        let Self { items, queue, tools, opaque, .. } = self;
        items.gather(pass, number);
        let source = |id| items.source(pass, id);
        for run in 0..items.first_blended() {
            items.queue(run..run + 1, queue);
            for &queued in queue.iter() {
                let (item, ties) = (items.item(queued), &items.ties(queued, &source));
                if opaque.hides(simd, item.rect, tile.samples, item.nearest) {
                    continue;
                }
                match pass.is_shadow() {
                    true => items.rasterize(simd, queued, pass, tile, tools, &mut DepthOnly(opaque)),
                    false => {
                        items.rasterize(simd, queued, pass, tile, tools, &mut Nearest { layer: opaque, ties })
                    }
                }
            }
        }
        items.rect(0..items.runs.len())
    }

    /// Shades everything that shows, into the compositor.
    #[simd]
    #[inline(never)]
    pub fn shade<S: Simd>(&mut self, stage: &mut Stage<S>, drawn: PixelRect) {
        let (simd, samples) = (stage.simd, stage.tile.samples);
        let blended = self.items.first_blended()..self.items.runs.len();
        self.compositor.begin(samples, !blended.is_empty());
        self.spans.reset(self.items.slots.len());
        self.layers_shaded = 0;

        // Taking the draws one by one, nearest first, is nearly always right at every sample.
        // Where they cross or nest it is not, and the tile starts again with them all together.
        let rect = self.items.rect(blended.clone());
        if !blended.clone().rev().all(|run| self.peel(stage, run..run + 1)) {
            self.compositor.restart();
            self.shaded.clear(rect, samples);
            self.peel(stage, blended.clone());
        }
        self.shaded.clear(rect, samples);

        self.spans.collect(simd, &mut self.opaque, drawn, samples, true);
        let background = self.spans.take(0).into_iter().flatten();
        if stage.sky {
            paint_sky(stage, &mut self.compositor, &mut self.waiting, background);
        } else {
            for span in background {
                self.compositor.add_background(simd, span);
            }
        }
        self.paint(stage, 0..blended.start);
    }

    /// Shades translucent runs one layer at a time. Gives up, and returns false, if they have a
    /// sample in front of one that was shaded before.
    #[simd]
    #[inline(never)]
    fn peel<S: Simd>(&mut self, stage: &mut Stage<S>, runs: Range<usize>) -> bool {
        let (simd, samples, rect) = (stage.simd, stage.tile.samples, self.items.rect(runs.clone()));
        self.items.queue(runs.clone(), &mut self.queue);
        for depth in 0.. {
            let deeper = self.find_layer(stage, depth == 0);
            if self.queue.is_empty() {
                break;
            }
            if !self.shaded.advance(simd, &self.peeled, rect, samples) && depth == 0 {
                self.peeled.clear(rect, samples);
                return false;
            }
            self.spans.collect(simd, &mut self.peeled, rect, samples, false);
            let seen = self.paint(stage, runs.clone());
            self.peeled.clear(rect, samples);
            self.layers_shaded += 1;
            if !(deeper && seen) {
                break;
            }
        }
        true
    }

    /// Rasterizes the next layer, and leaves in the queue the items that may be in it or behind it.
    /// Returns whether there may be another layer.
    #[inline(always)]
    fn find_layer<S: Simd>(&mut self, stage: &Stage<S>, first: bool) -> bool {
        let (Self { items, queue, tools, opaque, peeled, shaded, .. }, &Stage { simd, pass, tile, .. }) =
            (self, stage);
        let source = |id| items.source(pass, id);
        let (mut deeper, mut kept) = (false, 0);
        for position in 0..queue.len() {
            let queued = queue[position];
            let (item, ties) = (items.item(queued), &items.ties(queued, &source));
            let waits = kept > 0 && peeled.hides(simd, item.rect, tile.samples, item.nearest);
            let last = (!first).then_some(&*shaded);
            let mut peel = Peel { nearest: Nearest { layer: peeled, ties }, opaque, last, lanes_met: 0 };
            if !waits && !opaque.hides(simd, item.rect, tile.samples, item.nearest) {
                items.rasterize(simd, queued, pass, tile, tools, &mut peel);
            }
            deeper |= waits || peel.overlapped();
            queue[kept] = queued;
            kept += usize::from(waits || peel.found());
        }
        queue.truncate(kept);
        deeper
    }

    /// Shades the spans that these runs have won. Returns whether any of them can be seen.
    #[simd]
    #[inline(never)]
    fn paint<S: Simd>(&mut self, stage: &mut Stage<S>, runs: Range<usize>) -> bool {
        let (simd, pass, mut seen) = (stage.simd, stage.pass, false);
        for run in &self.items.runs[runs] {
            let surface = pass.surface(run.draw);
            let mut painter = Painter {
                shader: stage.shader,
                compositor: &mut self.compositor,
                waiting: &mut self.waiting,
                surface,
                lighting: stage.lighting,
                tile_origin: stage.tile.origin,
                deep: self.layers_shaded >= DEEP,
            };
            let layer = if run.blended { &self.peeled } else { &self.opaque };
            for slot in run.slots.clone() {
                if let Some(spans) = self.spans.take(slot) {
                    if painter.waiting.is_empty() {
                        painter.shader.begin_draw(&surface);
                    }
                    seen |= painter.add(simd, &self.items.meshlet(pass, slot), spans, layer);
                }
            }
            painter.flush(simd);
        }
        seen
    }
}
