//! Feeds one draw's spans through the shader and into the compositor.

use glam::IVec2;

use super::{
    compose::Compositor,
    items::PassData,
    spans::{Span, TRIANGLE_BITS},
};
use crate::{
    geometry::Meshlet,
    raster::{Layer, Tile},
    shade::{Lighting, Shader, Surface},
    simd::*,
};

/// What stays the same while one tile is shaded.
pub struct Stage<'a, S: Simd> {
    pub simd: S,
    pub shader: &'a mut Shader<S>,
    pub pass: &'a PassData<'a>,
    pub lighting: &'a Lighting<'a>,
    pub tile: &'a Tile,
    /// Whether the sky is drawn where there is nothing else.
    pub sky: bool,
}

impl<S: Simd> ExtractToken for Stage<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

pub struct Painter<'a, S: Simd> {
    pub shader: &'a mut Shader<S>,
    pub compositor: &'a mut Compositor,
    /// The spans in the shader's batch, and where the colours of each start.
    pub waiting: &'a mut Vec<(Span, usize)>,
    pub surface: Surface<'a>,
    pub lighting: &'a Lighting<'a>,
    pub tile_origin: IVec2,
    /// Whether enough lies in front that spans are worth testing for being hidden.
    pub deep: bool,
}

impl<S: Simd> Painter<'_, S> {
    /// Adds one meshlet's spans to the batch, and paints the batch whenever it is full. Returns
    /// whether any of them can be seen.
    #[simd]
    #[inline(never)]
    pub fn add<'s>(
        &mut self,
        simd: S,
        meshlet: &Meshlet,
        spans: impl Iterator<Item = &'s Span>,
        layer: &Layer,
    ) -> bool {
        self.shader.begin_meshlet(simd, &self.surface, meshlet);

        let mut seen = false;
        for span in spans {
            if self.deep && self.compositor.is_blocked(simd, span) {
                continue;
            }
            seen = true;
            if !self.shader.has_room(span.pixels()) {
                self.shader.interpolate(simd, &self.surface, self.lighting, self.tile_origin);
                self.flush(simd);
            }
            let triangles = layer.ids[usize::from(span.ids)].load(simd) & ((1 << TRIANGLE_BITS) - 1);

            let start = self.shader.push(places(simd, span) | triangles << 16, span.pixels());
            self.waiting.push((*span, start));
        }
        self.shader.interpolate(simd, &self.surface, self.lighting, self.tile_origin);
        seen
    }

    /// Paints what is in the batch.
    #[simd]
    #[inline(never)]
    pub fn flush(&mut self, simd: S) {
        if self.waiting.is_empty() {
            return;
        }
        self.shader.finish(simd, &self.surface, self.lighting);
        if self.surface.blended {
            for (span, start) in self.waiting.iter() {
                self.compositor.add_translucent(span, self.shader.colors(simd, *start, span.pixels()));
            }
        } else {
            for (span, start) in self.waiting.iter() {
                self.compositor.add_opaque(span, self.shader.colors(simd, *start, span.pixels()).rgb);
            }
        }
        self.waiting.clear();
    }
}

/// Paints the sky in the spans that nothing else has won.
#[simd]
#[inline(never)]
pub fn paint_sky<'s, S: Simd>(
    stage: &mut Stage<S>,
    compositor: &mut Compositor,
    waiting: &mut Vec<(Span, usize)>,
    spans: impl Iterator<Item = &'s Span>,
) {
    let (simd, mut spans) = (stage.simd, spans.peekable());
    while spans.peek().is_some() {
        while let Some(span) = spans.next_if(|span| stage.shader.has_room(span.pixels())) {
            waiting.push((*span, stage.shader.push(places(simd, span), span.pixels())));
        }
        stage.shader.finish_sky(simd, stage.lighting, stage.tile.origin);
        for (span, start) in waiting.drain(..) {
            compositor.add_opaque(&span, stage.shader.colors(simd, start, span.pixels()).rgb);
        }
    }
}

/// The x and y in the tile of each pixel of a span's block, a byte each.
#[inline(always)]
fn places<S: Simd>(simd: S, span: &Span) -> Ints<S> {
    let (lanes, corner) = (lane_numbers(simd), (span.block().column | span.block().row << 8) * 4);
    ((lanes & 3) | (lanes >> 2) << 8) + corner as i32
}
