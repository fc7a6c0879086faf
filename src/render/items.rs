//! The meshlets in one tile, and what the rasterizer needs to know of each.

use std::ops::Range;

use super::{
    Draw, Pass, Purpose,
    bin::{Bins, Item},
    spans::TRIANGLE_BITS,
    stencil::Masking,
};
use crate::{
    geometry::Meshlet,
    raster::{Clipper, Culled, OddEven, PixelRect, Placement, Setup, Sink, Ties, Tile, Undecided},
    shade::{Shading, Surface},
    simd::*,
};

/// What all tiles of a pass read.
pub struct PassData<'a> {
    pub pass: &'a Pass,
    pub level: SimdLevel,
    pub draws: &'a [Draw<'a>],
    pub bins: &'a Bins,
    pub clipper: &'a Clipper,
}

impl<'a> PassData<'a> {
    pub fn is_shadow(&self) -> bool {
        matches!(self.pass.purpose, Purpose::Shadow { .. })
    }

    /// The depths that a shadow lookup compares lie up to one texel away on each axis, or four if
    /// it is soft.
    fn slope_bias(&self) -> f32 {
        match self.pass.purpose {
            Purpose::Shadow { soft: false } => 1.05,
            Purpose::Shadow { soft: true } => 4.05,
            _ => 0.0,
        }
    }

    #[inline(always)]
    fn placement(&self, draw: usize) -> Placement<'a> {
        let (draw, placed) = (&self.draws[draw], &self.bins.placed[draw]);
        Placement {
            screen_from_model: &placed.screen_from_model,
            clipper: self.clipper,
            culled: placed.culled,
            topology: draw.geometry.topology,
            wireframe: placed.shading == Shading::Wireframe,
            blended: draw.blended,
            line_width: placed.line_width,
            slope_bias: self.slope_bias(),
            shown: draw.shown,
            turns: draw.turns,
        }
    }

    /// Whether its triangles may have holes.
    #[inline(always)]
    fn is_masked(&self, draw: usize) -> bool {
        self.bins.placed[draw].cutout.is_some() || self.draws[draw].geometry.inside.is_some()
    }

    pub fn surface(&self, draw: usize) -> Surface<'a> {
        let (&Draw { geometry, material, blended, overlay, captured, .. }, placed) =
            (&self.draws[draw], &self.bins.placed[draw]);
        let (view_from_model, two_sided) = (&placed.view_from_model, placed.culled == Culled::Neither);
        Surface {
            material,
            shading: placed.shading,
            geometry,
            view_from_model,
            blended,
            two_sided,
            overlay,
            captured,
            index: draw,
        }
    }
}

/// The rasterizer's working space.
#[derive(Default)]
pub struct Tools {
    pub setup: Setup,
    pub polygons: OddEven,
    pub undecided: Undecided,
}

/// The items of one draw.
pub struct Run {
    pub draw: usize,
    turn: u32,
    pub blended: bool,
    pub slots: Range<usize>,
    pub rect: PixelRect,
}

impl Run {
    /// A few meshlets are likely to be in the cache already, from another tile or another copy.
    pub fn is_worth_prefetching(&self) -> bool {
        self.slots.len() > 16
    }
}

/// An item waiting to be rasterized.
#[derive(Clone, Copy)]
pub struct Queued {
    /// The complement of the item's depth, then its slot.
    pub key: u64,
    pub run: u32,
    /// Whether it lay wholly behind the last translucent layer.
    pub waits: bool,
}

impl Queued {
    pub fn slot(self) -> usize {
        self.key as u32 as usize
    }
}

#[derive(Default)]
pub struct Items {
    /// In the order of the entities, after one that stands for the background.
    pub slots: Vec<Item>,
    /// In the order of their turns: opaque near to far, then blended far to near.
    pub runs: Vec<Run>,
}

impl Items {
    pub fn gather(&mut self, pass: &PassData, tile: usize) {
        self.slots.clear();
        self.slots.push(Item { draw: 0, meshlet: 0, nearest: 0.0, rect: PixelRect::EMPTY, clipped: false });
        pass.bins.of(tile).for_each(|items| self.slots.extend_from_slice(items));
        self.runs.clear();
        let mut start = 1;
        for items in self.slots[1..].chunk_by(|a, b| a.draw == b.draw) {
            let (draw, end) = (items[0].draw as usize, start + items.len());
            let rect = items.iter().fold(PixelRect::EMPTY, |rect, item| rect.union(item.rect));
            let Draw { turn, blended, material, .. } = pass.draws[draw];
            // With thousands of entities, each of these is a miss.
            prefetch_whole(&pass.bins.placed[draw]);
            prefetch_whole(material);
            self.runs.push(Run { draw, turn, blended, slots: start..end, rect });
            start = end;
        }
        self.runs.sort_unstable_by_key(|run| run.turn);
    }

    pub fn first_blended(&self) -> usize {
        self.runs.partition_point(|run| !run.blended)
    }

    /// The pixels that these runs may touch.
    pub fn rect(&self, runs: Range<usize>) -> PixelRect {
        self.runs[runs].iter().fold(PixelRect::EMPTY, |rect, run| rect.union(run.rect))
    }

    /// A range that holds all the slots of these runs, of which there must be one.
    pub fn slots_of(&self, runs: Range<usize>) -> Range<usize> {
        let first = self.runs[runs.start].slots.clone();
        self.runs[runs]
            .iter()
            .fold(first, |all, run| all.start.min(run.slots.start)..all.end.max(run.slots.end))
    }

    /// Queues the items of these runs. Near ones go first, so that they can hide far ones.
    pub fn queue(&self, runs: Range<usize>, queue: &mut Vec<Queued>) {
        queue.clear();
        for run in runs {
            let key = |slot: usize| u64::from(!self.slots[slot].nearest.to_bits()) << 32 | slot as u64;
            queue.extend(self.runs[run].slots.clone().map(|slot| Queued {
                key: key(slot),
                run: run as u32,
                waits: false,
            }));
        }
        queue.sort_unstable_by_key(|queued| queued.key);
    }

    #[inline(always)]
    pub fn item(&self, queued: Queued) -> &Item {
        &self.slots[queued.slot()]
    }

    #[inline(always)]
    pub fn meshlet<'a>(&self, pass: &PassData<'a>, slot: usize) -> Meshlet<'a> {
        let item = &self.slots[slot];
        pass.draws[item.draw as usize].geometry.meshlet(item.meshlet)
    }

    /// The number that the triangle with this id has in its mesh.
    pub fn source(&self, pass: &PassData, id: i32) -> u32 {
        self.meshlet(pass, id as usize >> TRIANGLE_BITS).source(id as usize % (1 << TRIANGLE_BITS))
    }

    #[inline(always)]
    pub fn ties<'a>(&self, queued: Queued, source: &'a dyn Fn(i32) -> u32) -> Ties<'a> {
        let slots = &self.runs[queued.run as usize].slots;
        Ties { draw: (slots.start << TRIANGLE_BITS) as i32..(slots.end << TRIANGLE_BITS) as i32, source }
    }

    /// The id of the triangle that covers the whole tile, if it is opaque and nothing else is there.
    #[inline(always)]
    pub fn sole_triangle<S: Simd>(
        &self,
        simd: S,
        pass: &PassData,
        tile: &Tile,
        tools: &mut Tools,
    ) -> Option<i32> {
        let [_, item] = self.slots[..] else { return None };
        let draw = item.draw as usize;
        if item.rect != PixelRect::whole(tile) || pass.draws[draw].blended || pass.is_masked(draw) {
            return None;
        }
        let (placement, meshlet) = (pass.placement(draw), self.meshlet(pass, 1));
        tools.setup.prepare(simd, tile, &placement, &meshlet, 1 << TRIANGLE_BITS, item.clipped);
        tools.setup.sole_triangle(simd, tile)
    }

    #[inline(always)]
    pub fn rasterize<S: Simd, K: Sink<S>>(
        &self,
        simd: S,
        queued: Queued,
        pass: &PassData,
        tile: &Tile,
        tools: &mut Tools,
        sink: K,
    ) -> K {
        let (slot, &Item { draw, clipped, .. }) = (queued.slot(), self.item(queued));
        let (draw, placement, meshlet) =
            (draw as usize, &pass.placement(draw as usize), &self.meshlet(pass, slot));
        tools.setup.prepare(simd, tile, placement, meshlet, (slot << TRIANGLE_BITS) as i32, clipped);
        if !pass.is_masked(draw) {
            return tools.setup.fill(simd, tile, sink);
        }
        let cutout = pass.bins.placed[draw].cutout;
        Masking { pass, placement, meshlet, draw, tile, cutout }.fill(simd, tools, sink)
    }
}
