//! Working space for a batch of texture lookups, which every stage with a map shares.

use glam::Vec4;

use super::fragments::Fragments;
use crate::{
    simd::*,
    texture::{Colors, Map, Sampler, TexCoords},
};

pub struct Lookups<S: Simd> {
    sampler: Sampler<S>,
    /// For a stage to fill, when it does not look up the mesh's own coordinates.
    pub coordinates: [TexCoords<S>; BATCH_PACKETS],
    /// What the last lookup found.
    pub texels: [Colors<S>; BATCH_PACKETS],
}

impl<S: Simd> Lookups<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = floats(simd, 0.0);
        Self {
            sampler: Sampler::new(simd),
            coordinates: [TexCoords::sharp(zero, zero); _],
            texels: [Colors::splat(simd, Vec4::ZERO); _],
        }
    }

    /// The colours of `map` at these coordinates.
    #[inline(always)]
    pub fn colors(&mut self, simd: S, map: &Map, coordinates: &[TexCoords<S>]) -> &[Colors<S>] {
        self.sampler.sample::<false>(simd, map, coordinates, &mut self.texels);
        &self.texels[..coordinates.len()]
    }

    /// The same, with alpha.
    #[inline(always)]
    pub fn colors_and_alphas(&mut self, simd: S, map: &Map, coordinates: &[TexCoords<S>]) -> &[Colors<S>] {
        self.sampler.sample::<true>(simd, map, coordinates, &mut self.texels);
        &self.texels[..coordinates.len()]
    }

    /// The colours of `map` at the first `count` of [`Lookups::coordinates`].
    #[inline(always)]
    pub fn colors_at_own(&mut self, simd: S, map: &Map, count: usize) -> &[Colors<S>] {
        self.sampler.sample::<false>(simd, map, &self.coordinates[..count], &mut self.texels);
        &self.texels[..count]
    }

    /// The same, with alpha.
    #[inline(always)]
    pub fn colors_and_alphas_at_own(&mut self, simd: S, map: &Map, count: usize) -> &[Colors<S>] {
        self.sampler.sample::<true>(simd, map, &self.coordinates[..count], &mut self.texels);
        &self.texels[..count]
    }
}

/// A batch of fragments with their texture coordinates, and the means to look them up.
pub struct Batch<'a, S: Simd> {
    pub fragments: &'a mut [Fragments<S>],
    pub uvs: &'a [TexCoords<S>],
    pub lookups: &'a mut Lookups<S>,
}

impl<S: Simd> Batch<'_, S> {
    /// Each packet, with the colours of `map` at its texture coordinates.
    #[inline(always)]
    pub fn with_texels(
        &mut self,
        simd: S,
        map: &Map,
    ) -> impl Iterator<Item = (&mut Fragments<S>, &Colors<S>)> {
        self.fragments.iter_mut().zip(self.lookups.colors(simd, map, self.uvs))
    }
}
