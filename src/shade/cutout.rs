//! Alpha at each sample of a triangle, so that cut-outs can be decided before the depth test.

use super::{
    Surface, fragments::Fragments, interpolate::Interpolator, rays::Rays, surface::Fitted, tables::Tables,
};
use crate::{
    geometry::{Lens, Meshlet},
    simd::*,
    texture::{Coordinates, Sampler},
};

/// One meshlet of a cut-out material.
pub struct Cutout<'a, S: Simd> {
    surface: &'a Surface<'a>,
    threshold: f32,
    fitted: Fitted,
    rays: Rays,
    tables: Tables,
    sampler: Sampler<S>,
}

impl<'a, S: Simd> Cutout<'a, S> {
    /// `surface` must be unlit and blended, so that alpha is worked out and nothing else.
    #[inline(always)]
    pub fn new(
        simd: S,
        surface: &'a Surface<'a>,
        threshold: f32,
        meshlet: &Meshlet,
        lens: &Lens,
        tile_origin: glam::IVec2,
    ) -> Self {
        let (fitted, rays, mut tables) =
            (Fitted::new(surface, false), Rays::new(lens, tile_origin), Tables::default());
        tables.load(simd, surface, &fitted, &rays, meshlet);
        Self { surface, threshold, fitted, rays, tables, sampler: Sampler::new(simd) }
    }

    /// A bit for each of sixteen samples, given in pixels of the tile, where a triangle is solid.
    #[simd]
    pub fn solid(&mut self, simd: S, triangle: usize, x: Floats<S>, y: Floats<S>) -> u16 {
        let (mut fragments, mut uvs) = (Fragments::new(simd), Coordinates::sharp(x, y));
        let interpolator = Interpolator {
            surface: self.surface,
            tables: &self.tables,
            rays: self.rays,
            fitted: &self.fitted,
        };
        (fragments.ray, fragments.base.alpha) =
            (self.rays.through(x - 0.5, y - 0.5), floats(simd, self.surface.material.alpha));
        interpolator.probe(self.tables.triangles.get(triangle), &mut fragments, &mut uvs);
        let mut alpha = fragments.base.alpha;
        if let Some(map) = &self.surface.material.texture {
            let mut texels = [fragments.base];
            self.sampler.sample::<true>(simd, map, &[uvs], &mut texels);
            alpha *= texels[0].alpha;
        }
        // The slack is for the rounding of the filter's weights.
        alpha.simd_ge(self.threshold * 0.9999).to_bitmask() as u16
    }
}
