//! Feeds spans through the shader and into the compositor.

use super::{
    compose::Compositor,
    items::{Items, PassData, Run},
    spans::{Span, Spans, TRIANGLE_BITS},
};
use crate::{
    raster::{Block, Layer, Tile},
    shade::{BATCH, Lighting, Output, Shader},
    simd::*,
    texture::ColorSpace,
};

/// A quadrilateral that shows in this many blocks is worth surveying.
const SURVEYED: usize = 128;

/// What stays the same while one tile is shaded.
pub struct Painter<'a, S: Simd> {
    pub shader: &'a mut Shader<S>,
    pub compositor: &'a mut Compositor,
    pub pass: &'a PassData<'a>,
    pub lighting: &'a Lighting<'a>,
    pub tile: &'a Tile,
    /// Whether the sky is drawn where there is nothing else.
    pub sky: bool,
    /// The output's colour space, if it takes each of the tile's pixels as four bytes.
    pub bytes: Option<ColorSpace>,
    /// Where in the shader's batch each of the spans there starts.
    pub starts: [u16; BATCH],
}

impl<S: Simd> Painter<'_, S> {
    /// Paints the spans that these runs have won in `layer`.
    #[simd]
    #[inline(never)]
    pub fn paint(&mut self, simd: S, items: &Items, runs: &[Run], all_spans: &Spans, layer: &Layer) {
        let (lighting, reach) = (self.lighting, self.tile.samples.reach());
        for run in runs {
            let spans = all_spans.of(run.slots.clone());
            if spans.is_empty() {
                continue;
            }
            let surface = &self.pass.surface(run.draw);
            self.shader.begin_draw(surface, lighting);
            // The spans from `painted` to `pushed` are in the batch.
            let (mut painted, mut pushed) = (0, 0);
            while let Some(slot) = spans.get(pushed).map(|span| span.slot(layer)) {
                let end = pushed + all_spans.of(slot..slot + 1).len();
                if let Some(next) = spans.get(end).filter(|_| run.is_worth_prefetching()) {
                    items.meshlet(self.pass, next.slot(layer)).prefetch_for_shading();
                }
                let meshlet = items.meshlet(self.pass, slot);
                self.shader.begin_meshlet(simd, surface, &meshlet, end - pushed, reach);
                if run.slots.len() == 1 && meshlet.triangle_count <= 2 && spans.len() >= SURVEYED {
                    self.shader.survey(
                        simd,
                        surface,
                        lighting,
                        0..meshlet.triangle_count as i32,
                        self.tile.size,
                    );
                }
                while pushed < end {
                    let starts = &mut self.starts[pushed - painted..];
                    pushed += push(simd, self.shader, &spans[pushed..end], layer, starts);
                    self.shader.interpolate(simd, surface, lighting);
                    if pushed < end || pushed == spans.len() || self.shader.is_full() {
                        self.shader.finish(simd, surface, lighting);
                        compose(
                            simd,
                            &mut self.shader.output,
                            &spans[painted..pushed],
                            &*all_spans.samples,
                            &self.starts,
                            self.compositor,
                        );
                        painted = pushed;
                    }
                }
            }
        }
    }

    /// Paints these blocks, which are the whole tile, with triangle `id`.
    #[simd]
    #[inline(never)]
    pub fn paint_sole(&mut self, simd: S, items: &Items, id: i32, blocks: &[Block]) {
        let (surface, lighting) = (&self.pass.surface(items.runs[0].draw), self.lighting);
        let (meshlet, triangle) =
            (items.meshlet(self.pass, id as usize >> TRIANGLE_BITS), id % (1 << TRIANGLE_BITS));
        self.shader.begin_draw(surface, lighting);
        self.shader.begin_meshlet(simd, surface, &meshlet, blocks.len(), self.tile.samples.reach());
        self.shader.survey(simd, surface, lighting, triangle..triangle + 1, self.tile.size);
        self.starts = std::array::from_fn(|k| (k * LANES % BATCH) as u16);
        for blocks in blocks.chunks(BATCH / LANES) {
            let (mut batch, mut spans) =
                (self.shader.open(), [Span { block: blocks[0], pixels: 0xffff }; BATCH / LANES]);
            for (span, &block) in spans.iter_mut().zip(blocks) {
                span.block = block;
                batch.push(block.pixels(simd), ints(simd, triangle), u16::MAX);
            }
            self.shader.interpolate(simd, surface, lighting);
            self.shader.finish(simd, surface, lighting);
            compose(
                simd,
                &mut self.shader.output,
                &spans[..blocks.len()],
                &[],
                &self.starts,
                self.compositor,
            );
        }
    }

    /// Paints the sky in spans that nothing else has won.
    #[simd]
    #[inline(never)]
    pub fn paint_sky(&mut self, simd: S, all_spans: &Spans, layer: &Layer) {
        let mut spans = all_spans.of(0..1);
        while !spans.is_empty() {
            let (batch, rest) = spans.split_at(push(simd, self.shader, spans, layer, &mut self.starts));
            self.shader.finish_sky(simd, self.lighting);
            compose(simd, &mut self.shader.output, batch, &*all_spans.samples, &self.starts, self.compositor);
            spans = rest;
        }
    }
}

/// Adds as many spans to the batch as it has room for, and returns their number.
#[simd]
#[inline(never)]
fn push<S: Simd>(
    simd: S,
    shader: &mut Shader<S>,
    spans: &[Span],
    layer: &Layer,
    starts: &mut [u16],
) -> usize {
    let (mut batch, mut count) = (shader.open(), 0);
    for (span, start) in spans.iter().zip(starts) {
        let triangles = layer.ids[span.block.cell()].load(simd) & ((1 << TRIANGLE_BITS) - 1);
        let Some(place) = batch.push(span.block.pixels(simd), triangles, span.pixels as u16) else {
            break;
        };
        (*start, count) = (place as u16, count + 1);
    }
    count
}

#[simd]
#[inline(never)]
fn compose<S: Simd>(
    simd: S,
    output: &mut Output,
    spans: &[Span],
    samples: &[IntLanes],
    starts: &[u16; BATCH],
    compositor: &mut Compositor,
) {
    if let Some(space) = compositor.direct {
        output.encode(simd, space);
        return compositor.set(
            simd,
            spans,
            #[inline(always)]
            |k, pixels| output.bytes(simd, starts[k % BATCH].into(), pixels),
        );
    }
    compositor.add(
        simd,
        spans,
        samples,
        #[inline(always)]
        |k, pixels| output.colors(simd, starts[k % BATCH].into(), pixels),
    );
}
