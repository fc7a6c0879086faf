//! Working space for a batch of texture lookups, which every stage with a map shares.

use glam::Vec4;

use crate::{
    simd::*,
    texture::{Colors, Coordinates, Map, Sampler},
};

pub struct Lookups<S: Simd> {
    sampler: Sampler<S>,
    /// For a stage to fill, when it does not look up the mesh's own coordinates.
    pub places: [Coordinates<S>; BATCH_PACKETS],
    /// What the last lookup found.
    pub texels: [Colors<S>; BATCH_PACKETS],
}

impl<S: Simd> Lookups<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = floats(simd, 0.0);
        Self {
            sampler: Sampler::new(simd),
            places: [Coordinates::sharp(zero, zero); _],
            texels: [Colors::splat(simd, Vec4::ZERO); _],
        }
    }

    /// The colours of `map` at these coordinates.
    #[inline(always)]
    pub fn colors(&mut self, simd: S, map: &Map, places: &[Coordinates<S>]) -> &[Colors<S>] {
        self.sampler.sample::<false>(simd, map, places, &mut self.texels);
        &self.texels[..places.len()]
    }

    /// The same, with alpha.
    #[inline(always)]
    pub fn colors_and_alphas(&mut self, simd: S, map: &Map, places: &[Coordinates<S>]) -> &[Colors<S>] {
        self.sampler.sample::<true>(simd, map, places, &mut self.texels);
        &self.texels[..places.len()]
    }

    /// The colours of `map` at the first `count` of [`Lookups::places`].
    #[inline(always)]
    pub fn colors_at_places(&mut self, simd: S, map: &Map, count: usize) -> &[Colors<S>] {
        self.sampler.sample::<false>(simd, map, &self.places[..count], &mut self.texels);
        &self.texels[..count]
    }

    /// The same, with alpha.
    #[inline(always)]
    pub fn colors_and_alphas_at_places(&mut self, simd: S, map: &Map, count: usize) -> &[Colors<S>] {
        self.sampler.sample::<true>(simd, map, &self.places[..count], &mut self.texels);
        &self.texels[..count]
    }
}
