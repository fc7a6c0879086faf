//! Alpha at each sample of a triangle, so that cut-outs can be decided before the depth test.

use super::{
    Surface, fragments::Fragments, interpolate::Interpolator, lookups::Lookups, rays::Rays, surface::Fitted,
    tables::Tables,
};
use crate::{
    geometry::{Lens, Meshlet},
    simd::*,
    texture::{Filter, Map},
};

/// Which samples of a surface count.
#[derive(Clone, Copy)]
pub struct AlphaTest {
    /// The least alpha that passes.
    pub threshold: f32,
    /// Whether it reads the one texel at the sample. A filter would spread a low threshold's area
    /// over the holes around it.
    pub unfiltered: bool,
}

impl AlphaTest {
    pub fn filtered(threshold: f32) -> Self {
        Self { threshold, unfiltered: false }
    }
}

/// One meshlet of a cut-out material.
pub struct Cutout<'a, S: Simd> {
    surface: &'a Surface<'a>,
    test: AlphaTest,
    fitted: Fitted,
    rays: Rays,
    tables: Tables,
    fragments: Fragments<S>,
    lookups: Lookups<S>,
    alphas: [Floats<S>; BATCH_PACKETS],
}

impl<'a, S: Simd> Cutout<'a, S> {
    /// `surface` must be unlit and blended, so that alpha is worked out and nothing else.
    #[inline(always)]
    pub fn new(
        simd: S,
        surface: &'a Surface<'a>,
        test: AlphaTest,
        meshlet: &Meshlet,
        lens: &Lens,
        tile_origin: glam::IVec2,
    ) -> Self {
        let (fitted, rays, mut tables) =
            (Fitted::new(surface, false), Rays::new(lens, tile_origin), Tables::default());
        tables.load(simd, surface, &fitted, &rays, meshlet);
        Self {
            surface,
            test,
            fitted,
            rays,
            tables,
            fragments: Fragments::new(simd),
            lookups: Lookups::new(simd),
            alphas: [floats(simd, 0.0); _],
        }
    }

    /// Sets one packet of a batch to sixteen samples of a triangle, given in pixels of the tile.
    #[inline(always)]
    pub fn aim(&mut self, packet: usize, triangle: usize, [x, y]: [Floats<S>; 2]) {
        let Self { surface, tables, rays, fitted, fragments, .. } = self;
        (fragments.ray, fragments.base.alpha) =
            (rays.through(x - 0.5, y - 0.5), floats(x.simd, surface.material.alpha));
        let interpolator = Interpolator { surface, tables, rays: *rays, fitted };
        interpolator.probe(tables.triangles.get(triangle), fragments, &mut self.lookups.places[packet]);
        self.alphas[packet] = fragments.base.alpha;
    }

    /// Reads the texture for the first `count` packets.
    #[inline(always)]
    pub fn look_up(&mut self, simd: S, count: usize) {
        if let Some(map) = &self.surface.material.texture {
            let unfiltered = self.test.unfiltered.then(|| Map { filter: Filter::Nearest, ..map.clone() });
            let map = unfiltered.as_ref().unwrap_or(map);
            for (alpha, texels) in
                self.alphas.iter_mut().zip(self.lookups.colors_and_alphas_at_places(simd, map, count))
            {
                *alpha *= texels.alpha;
            }
        }
    }

    /// A bit for each sample of a packet where the triangle is solid.
    #[inline(always)]
    pub fn solid(&self, packet: usize) -> u16 {
        // The slack is for the rounding of the filter's weights.
        self.alphas[packet].simd_ge(self.test.threshold * 0.9999).to_bitmask() as u16
    }
}
