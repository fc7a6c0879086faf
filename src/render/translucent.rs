//! Shades what is translucent in one tile, from near to far.

use std::ops::Range;

use super::{apart::are_in_order, items::Queued, paint::Painter, tile::Worker};
use crate::{
    raster::{Culled, FirstLayer, Nearest, NextLayers, OnlyLayer},
    simd::*,
};

/// After this many translucent layers, spans are tested for being hidden before they are shaded.
const DEEP: usize = 12;
/// Finding several layers at once saves rasterizing for each.
const LAYERS_AT_ONCE: usize = 16;

impl Worker {
    #[inline(always)]
    pub(super) fn shade_translucent<S: Simd>(&mut self, simd: S, painter: &mut Painter<S>) {
        let (blended, tile) = (self.items.first_blended()..self.items.runs.len(), painter.tile);
        if blended.is_empty() {
            return;
        }
        self.keep_layers(1);
        self.layers_shaded = 0;

        // Taking the draws one by one, nearest first, is nearly always right at every sample.
        // Where they cross or nest it is not, and the tile starts again with them all together.
        let rect = self.items.rect(blended.clone());
        let proven = are_in_order(painter.pass, &self.items.runs[blended.clone()]);
        // With nothing opaque in the tile either, no depth need be compared.
        let alone = proven && blended.start == 0;
        if !blended.clone().rev().all(|run| {
            alone && self.paint_only_layer(simd, painter, run)
                || self.peel(simd, painter, run..run + 1, proven)
        }) {
            painter.compositor.restart();
            self.shaded.clear(rect, tile.samples);
            self.peel(simd, painter, blended.clone(), true);
        }
        self.shaded.clear(rect, tile.samples);
    }

    fn keep_layers(&mut self, count: usize) {
        if self.peeled.len() < count {
            self.peeled = bytemuck::zeroed_vec(count);
        }
    }

    /// Shades a run that is known to be the next at every sample, if it has one layer, as the near
    /// side of a convex mesh does. Its depths are then not needed. Returns whether it has.
    #[simd]
    #[inline(never)]
    fn paint_only_layer<S: Simd>(&mut self, simd: S, painter: &mut Painter<S>, run: usize) -> bool {
        let (
            Self { items, queue, tools, opaque, peeled, spans, blocks, .. },
            &mut Painter { pass, tile, .. },
        ) = (self, &mut *painter);
        let (own, layer, mut only) = (&items.runs[run], &mut peeled[0], true);
        if pass.bins.placed[own.draw].culled == Culled::Neither {
            return false;
        }
        items.queue(run..run + 1, queue);
        for &queued in queue.iter() {
            let sink = OnlyLayer { layer, opaque, left_over: ints(simd, 0) };
            only = only
                && items.rasterize(simd, queued, pass, tile, tools, sink).left_over.simd_eq(0).all_true();
        }
        let blocks = blocks.touched(simd, own.rect, tile.samples, layer);
        if only {
            spans.find(simd, layer, blocks, tile.samples, own.slots.clone(), None);
            painter.paint(simd, items, std::slice::from_ref(own), spans, layer);
        }
        layer.clear_ids(blocks, tile.samples);
        only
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
            // Most meshes have one layer or two, so room for more is made only once a round has filled it.
            self.keep_layers(if round > 1 && !strokes {
                LAYERS_AT_ONCE.min(2 * self.peeled.len())
            } else {
                1
            });
            let count = if round == 0 || strokes { 1 } else { self.peeled.len() };
            self.find_layers(simd, painter, round == 0, count);
            let Self { items, opaque, peeled, shaded, spans, .. } = self;
            let mut seen = true;
            for layer in &mut peeled[..count] {
                let blocks = self.blocks.touched(simd, rect, samples, layer);
                if blocks.is_empty() {
                    seen = false;
                    break;
                }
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
        let (mut left_over, mut kept) = (false, 0);
        for position in 0..queue.len() {
            let queued = queue[position];
            let (item, ties) = (items.item(queued), &items.ties(queued, &source));
            let waits = kept > 0 && layers[count - 1].hides(simd, item.rect, tile.samples, item.nearest);
            let stays = if waits || covered && opaque.hides(simd, item.rect, tile.samples, item.nearest) {
                waits
            } else if first {
                let sink =
                    FirstLayer { nearest: Nearest { layer: &mut layers[0], ties }, opaque, left_over: zero };
                left_over |=
                    items.rasterize(simd, queued, pass, tile, tools, sink).left_over.simd_ne(0).any_true();
                true
            } else {
                let sink = NextLayers { layers, last: shaded, opaque, ties, found: false, left_over };
                let sink = items.rasterize(simd, queued, pass, tile, tools, sink);
                left_over = sink.left_over;
                sink.found
            };
            queue[kept] = Queued { waits, ..queued };
            kept += usize::from(stays);
        }
        queue.truncate(kept);
        if !left_over {
            queue.retain(|queued| queued.waits);
        }
    }
}
