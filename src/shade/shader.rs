//! The batch of fragments, and the order of the stages.

use glam::{Mat3A, Vec4};

use super::{
    Lighting, Shading, Surface,
    fragments::{Fitted, Fragments},
    gouraud::Gouraud,
    interpolate::{Interpolator, Rays, Tables},
    lighting, shadow,
};
use crate::{
    geometry::Meshlet,
    simd::*,
    texture::{BATCH_PACKETS, Colors, Coordinates, Sampler},
};

const BATCH: usize = BATCH_PACKETS * LANES;

/// Shades the fragments of one draw, up to 256 at a time.
///
/// The calls nest: [`begin_draw`](Self::begin_draw), then for each meshlet
/// [`begin_meshlet`](Self::begin_meshlet), [`push`](Self::push) while there is room, and
/// [`interpolate`](Self::interpolate); then [`finish`](Self::finish) and [`colors`](Self::colors).
pub struct Shader<S: Simd> {
    fitted: Fitted,
    tables: Tables,
    /// One packet longer than a batch, so that whole vectors can be written and read at any place.
    places: [IntLanes; BATCH_PACKETS + 1],
    output: [[FloatLanes; BATCH_PACKETS + 1]; 4],
    /// The number of fragments, and of packets already interpolated.
    len: usize,
    interpolated: usize,
    fragments: [Fragments<S>; BATCH_PACKETS],
    uvs: [Coordinates<S>; BATCH_PACKETS],
    texels: [Colors<S>; BATCH_PACKETS],
    sampler: Sampler<S>,
    gouraud: Gouraud<S>,
}

impl<S: Simd> Shader<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            fitted: Fitted { view_from_normal: Mat3A::IDENTITY, mirrored: false, projector: None },
            tables: Tables::default(),
            places: Default::default(),
            output: Default::default(),
            len: 0,
            interpolated: 0,
            fragments: [Fragments::new(simd); _],
            uvs: [Coordinates::sharp(floats(simd, 0.0), floats(simd, 0.0)); _],
            texels: [Colors::splat(simd, Vec4::ZERO); _],
            sampler: Sampler::new(simd),
            gouraud: Gouraud::new(simd),
        }
    }

    #[inline(always)]
    pub fn begin_draw(&mut self, surface: &Surface) {
        self.fitted = Fitted::new(surface);
    }

    #[inline(always)]
    pub fn begin_meshlet(&mut self, simd: S, surface: &Surface, meshlet: &Meshlet) {
        self.tables.load(simd, surface, &self.fitted, meshlet);
    }

    #[inline(always)]
    pub fn has_room(&self, lanes: u16) -> bool {
        self.len + lanes.count_ones() as usize <= BATCH
    }

    /// Adds the chosen lanes of `places`, each a pixel's x and y in the tile and a triangle's
    /// number, a byte apiece. Returns where their colours will start.
    #[inline(always)]
    pub fn push(&mut self, places: Ints<S>, lanes: u16) -> usize {
        let start = self.len;
        let packed = places.compress(Mask::from_bitmask(places.simd, lanes.into()));
        packed.store_slice(&mut bytemuck::cast_slice_mut(&mut self.places)[start..][..LANES]);
        self.len += lanes.count_ones() as usize;
        start
    }

    /// Runs the stages that need the current meshlet over the fragments added since the last call.
    #[inline(always)]
    pub fn interpolate(&mut self, simd: S, surface: &Surface, lighting: &Lighting, tile_origin: glam::IVec2) {
        let packets = self.interpolated..self.len.div_ceil(LANES);
        if packets.is_empty() {
            return;
        }
        // Repeating the last fragment fills its packet with valid work.
        let places: &mut [i32] = bytemuck::cast_slice_mut(&mut self.places);
        ints(simd, places[self.len - 1]).store_slice(&mut places[self.len..][..LANES]);
        (self.len, self.interpolated) = (packets.end * LANES, packets.end);

        let rays = Rays::new(lighting.lens, tile_origin);
        let interpolator = Interpolator { surface, tables: &self.tables, rays, fitted: &self.fitted };
        let fragments = &mut self.fragments[packets.clone()];
        interpolator.run(simd, &self.places[packets.clone()], fragments, &mut self.uvs[packets]);
        if surface.shading == Shading::Gouraud {
            self.gouraud.light(simd, surface, lighting, &self.tables, fragments);
        }
    }

    /// Runs the remaining stages, and empties the batch.
    #[inline(always)]
    pub fn finish(&mut self, simd: S, surface: &Surface, lighting: &Lighting) {
        let count = std::mem::take(&mut self.interpolated);
        self.len = 0;
        let fragments = &mut self.fragments[..count];
        if let Some(map) = &surface.material.texture {
            match surface.blended {
                true => self.sampler.sample::<true>(simd, map, &self.uvs[..count], &mut self.texels),
                false => self.sampler.sample::<false>(simd, map, &self.uvs[..count], &mut self.texels),
            }
        }
        if matches!(surface.shading, Shading::Flat | Shading::Phong) {
            lighting::begin(simd, surface, lighting.ambient, fragments);
            for light in lighting.lights {
                if light.is_filtered() {
                    shadow::find_arriving(simd, lighting, light, fragments);
                }
                lighting::add_light(simd, surface, light, light.is_filtered(), fragments);
            }
        }
        self.combine(simd, surface, count);
    }

    #[simd]
    #[inline(never)]
    fn combine(&mut self, _simd: S, surface: &Surface, count: usize) {
        let material = surface.material;
        for (packet, (fragments, texels)) in self.fragments[..count].iter().zip(&self.texels).enumerate() {
            let Colors { mut rgb, mut alpha } = fragments.base;
            if material.texture.is_some() {
                (rgb, alpha) = (rgb * texels.rgb, alpha * texels.alpha.min(1.0));
            }
            if let Some(checker) = &material.checker {
                rgb = rgb * checker.color(&self.uvs[packet]);
            }
            if surface.is_lit() {
                rgb = rgb * fragments.diffuse;
                if surface.has_highlights() {
                    rgb += fragments.specular * material.specular;
                }
            }
            let rgb = rgb.max(0.0).min(1.0);
            for (channel, values) in self.output.iter_mut().zip([rgb.x, rgb.y, rgb.z, alpha]) {
                channel[packet].store(values);
            }
        }
    }

    /// The finished colours from `start` on, each back in the lane that it was pushed from.
    #[inline(always)]
    pub fn colors(&self, simd: S, start: usize, lanes: u16) -> Colors<S> {
        let rgb = Vectors::new(
            self.channel(simd, 0, start, lanes),
            self.channel(simd, 1, start, lanes),
            self.channel(simd, 2, start, lanes),
        );
        Colors { rgb, alpha: self.channel(simd, 3, start, lanes) }
    }

    #[inline(always)]
    fn channel(&self, simd: S, channel: usize, start: usize, lanes: u16) -> Floats<S> {
        let packed =
            Floats::from_slice(simd, &bytemuck::cast_slice(&self.output[channel])[start % BATCH..][..LANES]);
        if lanes == u16::MAX { packed } else { packed.expand(Mask::from_bitmask(simd, lanes.into())) }
    }
}
