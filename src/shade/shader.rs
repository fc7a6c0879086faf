//! The batch of fragments, and the order of the stages.

use glam::{IVec2, Vec3};

use super::{
    Lighting, Shading, Surface, Tone, beam,
    fragments::Fragments,
    gouraud::Gouraud,
    inspect::{self, Inspection},
    interpolate::Interpolator,
    lighting,
    lookups::Lookups,
    maps::Textured,
    pbr,
    planes::Planes,
    rays::Rays,
    shadow,
    surface::Fitted,
    surroundings,
    tables::{Corners, Places, Tables},
};
use crate::{
    geometry::Meshlet,
    simd::*,
    texture::{BATCH_PACKETS, ColorSpace, Colors, Coordinates},
};

/// The most fragments that are shaded together.
pub const BATCH: usize = BATCH_PACKETS * LANES;

/// Shades the fragments of one draw, up to 256 at a time.
///
/// The calls nest: [`begin_draw`](Self::begin_draw), then for each meshlet
/// [`begin_meshlet`](Self::begin_meshlet), [`open`](Self::open) to add fragments, and
/// [`interpolate`](Self::interpolate); then [`finish`](Self::finish) and [`colors`](Self::colors).
pub struct Shader<S: Simd> {
    fitted: Fitted,
    tables: Tables,
    rays: Rays,
    method: Method,
    corners: Corners,
    planes: Planes,
    places: Places,
    /// One packet longer than a batch, so that a whole vector can be read at any place.
    output: [[FloatLanes; BATCH_PACKETS + 1]; 4],
    /// The number of fragments, and of packets already interpolated.
    len: usize,
    interpolated: usize,
    /// The number of packets in `output`.
    finished: usize,

    fragments: [Fragments<S>; BATCH_PACKETS],
    uvs: [Coordinates<S>; BATCH_PACKETS],
    lookups: Lookups<S>,
    gouraud: Gouraud<S>,
}

/// From this many blocks for each sixteen triangles, a meshlet's triangles count as large.
const LARGE: usize = 8;

/// How the current meshlet is interpolated.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// Each fragment looks up its own corners.
    Small,
    /// The same, but packets within one triangle are worth looking for.
    Large,
    Planes,
}

/// The end of a batch, where fragments are added.
pub struct OpenBatch<'a> {
    places: &'a mut [[i32; LANES]; BATCH_PACKETS + 1],
    len: &'a mut usize,
}

impl OpenBatch<'_> {
    /// Adds the chosen lanes of `places`, each a pixel's x and y in the tile and a triangle's
    /// number, a byte apiece. Returns where their colours will start, if there is room.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, places: Ints<S>, lanes: u16) -> Option<usize> {
        let (start, end) = (*self.len, *self.len + lanes.count_ones() as usize);
        if end > BATCH {
            return None;
        }
        pack(places, lanes, self.places.as_flattened_mut()[start..].first_chunk_mut()?);
        *self.len = end;
        Some(start)
    }
}

impl<S: Simd> Shader<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            fitted: Fitted::default(),
            tables: Tables::default(),
            rays: Rays::default(),
            method: Method::Small,
            corners: Corners::default(),
            planes: Planes::default(),
            places: [IntLanes::default(); _],
            output: [[FloatLanes::default(); _]; 4],
            len: 0,
            interpolated: 0,
            finished: 0,

            fragments: [Fragments::new(simd); _],
            uvs: [Coordinates::sharp(floats(simd, 0.0), floats(simd, 0.0)); _],
            lookups: Lookups::new(simd),
            gouraud: Gouraud::new(simd),
        }
    }

    #[inline(always)]
    pub fn begin_tile(&mut self, lighting: &Lighting, origin: IVec2) {
        self.rays = Rays::new(lighting.lens, origin);
    }

    #[inline(always)]
    pub fn begin_draw(&mut self, surface: &Surface, lighting: &Lighting) {
        self.fitted = Fitted::new(surface, surface.material.effects.is_some() || lighting.needs_positions());
    }

    /// The meshlet shows in this many `blocks`, at pixels whose centres are within `reach` pixels of it.
    #[inline(always)]
    pub fn begin_meshlet(
        &mut self,
        simd: S,
        surface: &Surface,
        meshlet: &Meshlet,
        blocks: usize,
        reach: f32,
    ) {
        self.tables.load(simd, surface, &self.fitted, &self.rays, meshlet);
        if surface.shading == Shading::Gouraud {
            self.gouraud.load(simd, surface, &self.fitted, meshlet);
        }
        let source = &Interpolator { surface, tables: &self.tables, rays: self.rays, fitted: &self.fitted };
        self.method = match blocks < LARGE * meshlet.triangles.len() {
            true => Method::Small,
            false if self.planes.fit(simd, source, meshlet, reach) => Method::Planes,
            false => Method::Large,
        };
    }

    /// Looks for work to skip, given that the whole tile shows one triangle of the meshlet.
    #[simd]
    #[inline(never)]
    pub fn survey(&mut self, simd: S, surface: &Surface, lighting: &Lighting, triangle: i32, size: IVec2) {
        if self.method != Method::Planes
            || surface.material.effects.is_some()
            || lighting.inspection.is_some()
        {
            return;
        }
        // Four by four pixels, from corner to corner.
        let grid = |k: i32| (k % 4 * (size.x - 1) / 3) | (k / 4 * (size.y - 1) / 3) << 8 | triangle << 16;
        (self.places[0], self.len) = (IntLanes(std::array::from_fn(|k| grid(k as i32))), LANES);
        self.interpolate(simd, surface, lighting);
        (self.len, self.interpolated) = (0, 0);
        self.fitted.skip_what_is_even(simd, surface, lighting, &self.fragments[0].position, self.planes.flat);
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len == BATCH
    }

    #[inline(always)]
    pub fn open(&mut self) -> OpenBatch<'_> {
        OpenBatch { places: bytemuck::cast_mut(&mut self.places), len: &mut self.len }
    }

    /// Runs the stages that need the current meshlet over the fragments added since the last call.
    #[inline(always)]
    pub fn interpolate(&mut self, simd: S, surface: &Surface, lighting: &Lighting) {
        let packets = self.interpolated..self.len.div_ceil(LANES);
        if packets.is_empty() {
            return;
        }
        // Repeating the last fragment fills its packet with valid work.
        let places: &mut [i32] = bytemuck::cast_slice_mut(&mut self.places);
        ints(simd, places[self.len - 1]).store_slice(&mut places[self.len..][..LANES]);
        (self.len, self.interpolated) = (packets.end * LANES, packets.end);

        let Self { places, corners, fragments, uvs, rays, .. } = self;
        for (fragments, places) in fragments[packets.clone()].iter_mut().zip(&places[packets.clone()]) {
            fragments.ray = rays.at(places.load(simd));
        }
        corners.begin(simd, places, packets, self.method != Method::Small);
        let source = &Interpolator { surface, tables: &self.tables, rays: *rays, fitted: &self.fitted };
        if self.method == Method::Planes {
            return self.planes.run(simd, source, places, corners, fragments, uvs);
        }
        source.run(simd, places, corners, fragments, uvs);
        if surface.shading == Shading::Gouraud {
            self.gouraud.light(simd, source, lighting, corners, fragments, &mut self.lookups);
        }
    }

    /// Runs the remaining stages, and empties the batch.
    #[inline(always)]
    pub fn finish(&mut self, simd: S, surface: &Surface, lighting: &Lighting) {
        let count = std::mem::take(&mut self.interpolated);
        (self.len, self.finished) = (0, count);
        let (material, effects) = (surface.material, surface.material.effects.as_deref());
        let batch = &mut Textured {
            fragments: &mut self.fragments[..count],
            uvs: &self.uvs[..count],
            lookups: &mut self.lookups,
        };
        // A plain surface has one base colour, which only the last stage needs.
        let plain = !(self.tables.has_colors
            || material.needs_uvs()
            || effects.is_some()
            || surface.shading == Shading::Pbr
            || lighting.inspection.is_some());
        if !plain {
            batch.color(simd, surface, self.tables.has_colors);
        }
        if let Some(effects) = effects.filter(|_| surface.bends_normals()) {
            effects.normal_map.iter().for_each(|(map, strength)| batch.normal_map(simd, map, *strength));
            effects.bump_map.iter().for_each(|(map, height)| batch.bump_map(simd, map, *height));
        }
        if let Some(inspection) = lighting.inspection.filter(|_| !surface.overlay) {
            return self.inspect(simd, inspection, surface, lighting, count);
        }
        if effects.is_some_and(|effects| effects.shadow_only) {
            shadow::keep_only_shadows(simd, lighting, batch.fragments);
        }
        if surface.has_normals() && surface.shading != Shading::Gouraud && !self.fitted.lit {
            // Even light is worked out by the first batch, which is a full one, and stays in its sums.
            self.fitted.lit = self.fitted.even_light;
            lighting::begin(
                simd,
                surface,
                lighting.ambient,
                batch.fragments,
                #[inline(always)]
                |fragments| self.rays.to_eye(fragments.ray),
            );
            if surface.shading == Shading::Pbr {
                pbr::begin(simd, surface, lighting, batch);
            }
            for light in lighting.lights.iter().filter(|light| surface.is_lit() && light.power != Vec3::ZERO)
            {
                let filtered = light.is_filtered() && !self.fitted.unshadowed;
                let facing = lighting::facing(simd, light, filtered, batch.fragments);
                if filtered {
                    beam::find_arriving(simd, lighting, light, facing, batch.fragments, batch.lookups);
                }
                lighting::add_light(simd, surface, light, filtered, facing, batch.fragments);
            }
        }
        if let Some(effects) = effects {
            batch.finish(simd, surface, effects);
            surroundings::show(simd, surface, effects, lighting, batch.fragments, batch.lookups);
        }
        self.combine(simd, surface, if surface.overlay { Tone::PLAIN } else { lighting.tone }, plain, count);
    }

    #[simd]
    #[inline(never)]
    fn combine(&mut self, simd: S, surface: &Surface, tone: Tone, plain: bool, count: usize) {
        let (pbr, effects) = (surface.shading == Shading::Pbr, surface.material.effects.is_some());
        let (lit, highlights) = (surface.is_lit(), surface.is_lit() && surface.has_highlights());
        let color = Colors::splat(simd, surface.color());
        let specular = if pbr { Vec3::ONE } else { surface.material.specular };
        for (packet, fragments) in self.fragments[..count].iter().enumerate() {
            let Colors { mut rgb, alpha } = if plain { color } else { fragments.base };
            if lit {
                rgb = rgb * fragments.diffuse;
            }
            if pbr || effects {
                rgb = rgb * fragments.kept;
            }
            if highlights {
                rgb += fragments.specular * specular;
            }
            if effects {
                rgb += fragments.added;
            }
            store(&mut self.output, packet, surface.blended, Colors { rgb: tone.apply(rgb), alpha });
        }
    }

    #[simd]
    #[inline(never)]
    fn inspect(
        &mut self,
        _simd: S,
        inspection: Inspection,
        surface: &Surface,
        lighting: &Lighting,
        count: usize,
    ) {
        for (packet, fragments) in self.fragments[..count].iter().enumerate() {
            store(
                &mut self.output,
                packet,
                surface.blended,
                inspect::colors(inspection, surface, lighting, fragments),
            );
        }
    }

    /// [`Shader::finish`] for fragments that show the sky. They need no meshlet.
    #[simd]
    #[inline(never)]
    pub fn finish_sky(&mut self, simd: S, lighting: &Lighting) {
        let count = std::mem::take(&mut self.len).div_ceil(LANES);
        self.finished = count;
        for (fragments, places) in self.fragments.iter_mut().zip(&self.places[..count]) {
            fragments.to_eye = self.rays.to_eye(self.rays.at(places.load(simd)));
        }
        surroundings::look_at_sky(
            simd,
            lighting,
            &self.fragments[..count],
            &mut self.lookups,
            #[inline(always)]
            |fragments| -fragments.to_eye,
        );
        for (packet, texels) in self.lookups.texels[..count].iter().enumerate() {
            store(
                &mut self.output,
                packet,
                false,
                Colors { rgb: lighting.tone.apply(texels.rgb), ..*texels },
            );
        }
    }

    /// Turns the finished colours, which must be opaque, into their four bytes.
    #[inline(always)]
    pub fn encode(&mut self, simd: S, space: ColorSpace) {
        let [red, green, blue, _] = &mut self.output;
        for ((red, green), blue) in red[..self.finished].iter_mut().zip(green).zip(blue) {
            let color = Vectors::new(red.load(simd), green.load(simd), blue.load(simd));
            red.store::<S>(space.encode(color, ints(simd, 255)).bitcast());
        }
    }

    /// [`Shader::colors`] after [`Shader::encode`].
    #[inline(always)]
    pub fn bytes(&self, simd: S, start: usize, lanes: u16) -> Ints<S> {
        self.channel(simd, 0, start, lanes).bitcast()
    }

    /// The premultiplied colours from `start` on, each back in the lane that it was pushed from.
    #[inline(always)]
    pub fn colors(&self, simd: S, start: usize, lanes: u16) -> Colors<S> {
        if lanes == u16::MAX && start.is_multiple_of(LANES) {
            let ([red, green, blue, alpha], packet) = (&self.output, start % BATCH / LANES);
            let rgb = Vectors::new(red[packet].load(simd), green[packet].load(simd), blue[packet].load(simd));
            return Colors { rgb, alpha: alpha[packet].load(simd) };
        }
        let rgb = Vectors::new(
            self.channel(simd, 0, start, lanes),
            self.channel(simd, 1, start, lanes),
            self.channel(simd, 2, start, lanes),
        );
        Colors { rgb, alpha: self.channel(simd, 3, start, lanes) }
    }

    #[inline(always)]
    fn channel(&self, simd: S, channel: usize, start: usize, lanes: u16) -> Floats<S> {
        let packed = &bytemuck::cast_slice(&self.output[channel])[start % BATCH..];
        unpack(simd, packed.first_chunk().expect("there is a spare packet"), lanes)
    }
}

#[inline(always)]
fn store<S: Simd>(
    output: &mut [[FloatLanes; BATCH_PACKETS + 1]; 4],
    packet: usize,
    blended: bool,
    Colors { rgb, alpha }: Colors<S>,
) {
    let (rgb, alpha) = if blended { (rgb * alpha, alpha) } else { (rgb, floats(alpha.simd, 1.0)) };
    for (channel, &values) in output.iter_mut().zip(&[rgb.x, rgb.y, rgb.z, alpha]) {
        channel[packet].store(values);
    }
}
