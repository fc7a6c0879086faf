//! Hidden-surface removal in one tile: rasterizes its meshlets, near to far, into a visibility buffer.

use super::{
    bin::{Queued, TileBin},
    coverage_mask::{MaskedMeshlet, RasterScratch},
    span_sort::Spans,
};
use crate::{
    raster::{
        Blocks, DepthOnly, DepthTest, KeepNearest, KeepNearestUntied, PixelRect, TRIANGLE_BITS, Tile,
        VisibilityBuffer,
    },
    render::{bin::BinEntry, pass_data::PassData},
    simd::*,
};

/// What is visible in the current tile, and the room to find out.
pub struct Visibility {
    pub bin: TileBin,
    pub queue: Vec<Queued>,
    pub scratch: RasterScratch,
    /// The nearest opaque triangle at each sample. It is empty between tiles.
    pub opaque: Box<VisibilityBuffer>,
    pub blocks: Blocks,
    pub spans: Spans,
}

impl Default for Visibility {
    fn default() -> Self {
        Self {
            bin: TileBin::default(),
            queue: Vec::new(),
            scratch: RasterScratch::default(),
            opaque: bytemuck::zeroed_box(),
            blocks: Blocks::default(),
            spans: Spans::default(),
        }
    }
}

impl Visibility {
    /// Finds the nearest opaque triangle at each sample, or for a shadow map only its depth.
    #[simd]
    #[inline(never)]
    pub fn find_opaque<S: Simd>(&mut self, simd: S, pass: &PassData, tile: &Tile) {
        let Self { bin, queue, scratch, opaque, .. } = self;
        let source = |id| bin.source(pass, id);
        // Ties are rare, but come in numbers. The meshlet that meets the first is drawn again.
        let mut breaks_ties = !pass.shortcuts.untied_depth_test;
        for range in bin.opaque() {
            bin.queue(range..range + 1, queue);
            for (position, &queued) in queue.iter().enumerate() {
                if let Some(next) =
                    queue.get(position + 1).filter(|_| bin.ranges[range].is_worth_prefetching())
                {
                    bin.meshlet(pass, next.slot()).prefetch();
                }
                if is_occluded(simd, pass, tile, &bin.slots[queued.slot()], opaque) {
                    continue;
                }
                if pass.pass.is_shadow() {
                    rasterize_meshlet(simd, bin, queued, pass, tile, scratch, DepthOnly(opaque));
                    continue;
                }
                if !breaks_ties {
                    let test = KeepNearestUntied::new(simd, opaque);
                    breaks_ties = rasterize_meshlet(simd, bin, queued, pass, tile, scratch, test).met_a_tie();
                }
                if breaks_ties {
                    let ties = &bin.tie_breaker(queued, &source);
                    rasterize_meshlet(
                        simd,
                        bin,
                        queued,
                        pass,
                        tile,
                        scratch,
                        KeepNearest { layer: opaque, ties },
                    );
                }
            }
        }
    }

    /// The id of the triangle that covers the whole tile, if it is opaque and nothing else is there.
    #[inline(always)]
    pub fn sole_triangle<S: Simd>(&mut self, simd: S, pass: &PassData, tile: &Tile) -> Option<i32> {
        let [_, entry] = self.bin.slots[..] else { return None };
        let draw = entry.draw as usize;
        if entry.rect != PixelRect::whole(tile) || pass.draws[draw].blended || pass.is_masked(draw) {
            return None;
        }
        let setup = &mut self.scratch.setup;
        setup.prepare(
            simd,
            tile,
            &pass.raster_state(draw),
            &self.bin.meshlet(pass, 1),
            1 << TRIANGLE_BITS,
            entry.clipped,
        );
        setup.sole_triangle(simd, tile)
    }
}

/// Occlusion culling: whether a meshlet's box lies wholly behind what `layer` holds.
#[inline(always)]
pub fn is_occluded<S: Simd>(
    simd: S,
    pass: &PassData,
    tile: &Tile,
    entry: &BinEntry,
    layer: &VisibilityBuffer,
) -> bool {
    pass.shortcuts.occlusion_culling && layer.hides(simd, entry.rect, tile.samples, entry.nearest)
}

/// Gives `test` the samples that one meshlet covers.
#[inline(always)]
pub fn rasterize_meshlet<S: Simd, K: DepthTest<S>>(
    simd: S,
    bin: &TileBin,
    queued: Queued,
    pass: &PassData,
    tile: &Tile,
    scratch: &mut RasterScratch,
    test: K,
) -> K {
    let slot = queued.slot();
    let BinEntry { draw, clipped, .. } = bin.slots[slot];
    let draw = draw as usize;
    let state = &pass.raster_state(draw);
    let meshlet = &bin.meshlet(pass, slot);
    scratch.setup.prepare(simd, tile, state, meshlet, (slot << TRIANGLE_BITS) as i32, clipped);
    if !pass.is_masked(draw) {
        return scratch.setup.fill(simd, tile, test);
    }
    let cutout = pass.bins.states[draw].cutout;
    MaskedMeshlet { pass, state, meshlet, draw, tile, cutout }.fill(simd, scratch, test)
}
