//! Feeds one draw's spans through the shader and into the compositor.

use glam::IVec2;

use super::{
    compose::Compositor,
    spans::{Span, TRIANGLE_BITS},
};
use crate::{
    geometry::Meshlet,
    raster::Layer,
    shade::{Lighting, Shader, Surface},
    simd::*,
};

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
        let in_block = (lane_numbers(simd) & 3) | (lane_numbers(simd) >> 2) << 8;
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
            let corner = (span.block().column | span.block().row << 8) * 4;
            let start = self.shader.push((in_block + corner as i32) | triangles << 16, span.pixels());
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
