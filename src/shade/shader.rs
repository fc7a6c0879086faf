//! The batch of fragments, and the order of the stages.

use std::ops::Range;

use glam::{IVec2, Vec3};

use super::{
    Lighting, Output, Shading, Surface, Tone, beam,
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
    survey::Survey,
    tables::{Batch, Places, Tables},
};
use crate::{
    geometry::Meshlet,
    simd::*,
    texture::{Colors, Coordinates},
};

/// The most fragments that are shaded together.
pub const BATCH: usize = BATCH_PACKETS * LANES;

/// Shades the fragments of one draw, up to 256 at a time.
///
/// The calls nest: [`begin_draw`](Self::begin_draw), then for each meshlet
/// [`begin_meshlet`](Self::begin_meshlet), [`open`](Self::open) to add fragments, and
/// [`interpolate`](Self::interpolate); then [`finish`](Self::finish) fills the output.
pub struct Shader<S: Simd> {
    fitted: Fitted,
    tables: Tables,
    rays: Rays,
    method: Method,
    batch: Batch,
    planes: Planes,
    places: Places,
    pub output: Output,
    /// The number of fragments, and of packets already interpolated.
    len: usize,
    interpolated: usize,
    survey: Survey,
    /// Whether the light is even, and every packet holds its sums already.
    light_known: bool,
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
    /// Adds the chosen lanes of `pixels`, each an x and a y in the tile, a byte apiece, with the
    /// numbers of their triangles. Returns where their colours will start, if there is room.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, pixels: Ints<S>, triangles: Ints<S>, lanes: u16) -> Option<usize> {
        let (start, end) = (*self.len, *self.len + lanes.count_ones() as usize);
        if end > BATCH {
            return None;
        }
        pack(pixels | triangles << 16, lanes, self.places.as_flattened_mut()[start..].first_chunk_mut()?);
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
            batch: Batch::default(),
            planes: Planes::default(),
            places: [IntLanes::default(); _],
            output: Output::default(),
            len: 0,
            interpolated: 0,
            survey: Survey::default(),
            light_known: false,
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
        self.fitted.needs_face_normals = lighting.inspection.is_some();
        (self.survey, self.light_known) = Default::default();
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

    /// Looks for work to skip, given that these triangles of the meshlet are all that the draw shows
    /// in a tile of this size. The batch must be empty.
    #[simd]
    #[inline(never)]
    pub fn survey(
        &mut self,
        simd: S,
        surface: &Surface,
        lighting: &Lighting,
        triangles: Range<i32>,
        size: IVec2,
    ) {
        if self.method != Method::Planes
            || surface.material.effects.is_some()
            || lighting.inspection.is_some()
        {
            return;
        }
        // Four by four pixels, from corner to corner.
        let grid = std::array::from_fn(|k| {
            (k as i32 % 4 * (size.x - 1) / 3) | (k as i32 / 4 * (size.y - 1) / 3) << 8
        });
        for triangle in triangles {
            self.open().push(Ints::load_array(simd, grid), ints(simd, triangle), u16::MAX);
        }
        self.interpolate(simd, surface, lighting);
        self.survey =
            Survey::new(simd, surface, lighting, &self.fragments[..self.interpolated], self.planes.flat);
        self.fitted.needs_positions &= !self.survey.placeless;
        (self.len, self.interpolated) = (0, 0);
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

        let Self { places, batch, fragments, uvs, rays, .. } = self;
        for (fragments, places) in fragments[packets.clone()].iter_mut().zip(&places[packets.clone()]) {
            fragments.ray = rays.at(places.load(simd));
        }
        batch.begin(simd, places, packets, self.method != Method::Small);
        let source = &Interpolator { surface, tables: &self.tables, rays: *rays, fitted: &self.fitted };
        if self.method == Method::Planes {
            batch.find_triangles(simd, places);
            return self.planes.run(simd, source, !self.light_known, batch, fragments, uvs);
        }
        source.run(simd, places, batch, fragments, uvs);
        if surface.shading == Shading::Gouraud {
            self.gouraud.light(simd, source, lighting, batch, fragments, &mut self.lookups);
        }
    }

    /// Runs the remaining stages, and empties the batch.
    #[inline(always)]
    pub fn finish(&mut self, simd: S, surface: &Surface, lighting: &Lighting) {
        let count = std::mem::take(&mut self.interpolated);
        (self.len, self.output.packets) = (0, count);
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
        if surface.has_normals() && surface.shading != Shading::Gouraud && !self.light_known {
            self.light_known = self.survey.evenly_lit && count == BATCH_PACKETS;
            let sums = &mut lighting::Sums::new(simd, lighting.ambient);
            lighting::begin(
                simd,
                surface,
                batch.fragments,
                #[inline(always)]
                |fragments| self.rays.to_eye(fragments.ray),
            );
            if surface.shading == Shading::Pbr {
                sums.complete(surface, batch.fragments);
                pbr::begin(simd, surface, lighting, batch);
            }
            for light in lighting.lights.iter().filter(|light| surface.is_lit() && light.power != Vec3::ZERO)
            {
                let filtered = light.is_filtered() && !self.survey.unshadowed;
                let facing = lighting::facing(simd, light, filtered, batch.fragments);
                if filtered {
                    beam::find_arriving(simd, lighting, light, facing, batch.fragments, batch.lookups);
                }
                lighting::add_light(simd, surface, light, filtered, facing, sums, batch.fragments);
            }
            sums.complete(surface, batch.fragments);
        }
        if let Some(effects) = effects {
            batch.finish(simd, surface, effects);
            surroundings::show(simd, surface, effects, lighting, batch.fragments, batch.lookups);
        }
        let tone = if surface.overlay { Tone::PLAIN } else { lighting.tone };
        self.output.combine(simd, surface, tone, plain, batch.fragments);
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
            self.output.store(
                packet,
                surface.blended,
                inspect::colors(inspection, surface, lighting, fragments, self.rays.to_eye(fragments.ray)),
            );
        }
    }

    /// [`Shader::finish`] for fragments that show the sky. They need no meshlet.
    #[simd]
    #[inline(never)]
    pub fn finish_sky(&mut self, simd: S, lighting: &Lighting) {
        let count = std::mem::take(&mut self.len).div_ceil(LANES);
        self.output.packets = count;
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
            self.output.store(packet, false, Colors { rgb: lighting.tone.apply(texels.rgb), ..*texels });
        }
    }
}
