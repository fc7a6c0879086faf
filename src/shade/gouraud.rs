//! Gouraud shading (1971): light the vertices, then interpolate the two sums.
//!
//! Shadows are still looked up at each pixel, so each light that has them is interpolated on its
//! own. So is the back of a surface, where it shows.

use glam::Vec3;

use super::{
    Lighting, Surface, beam,
    fragments::{Fragments, xyz},
    interpolate::Interpolator,
    lighting,
    lookups::Lookups,
    surface::Fitted,
    tables::Batch,
};
use crate::{geometry::Meshlet, simd::*};

pub struct Gouraud<S: Simd> {
    vertices: [Fragments<S>; 4],
    packets: usize,
    diffuse: Table,
    specular: Table,
    /// What the two tables hold.
    last_round: Option<Round>,
}

/// One round of lighting and interpolation.
#[derive(Clone, Copy, PartialEq)]
struct Round {
    back: bool,
    /// One light with shadows, to add to the sums. Without it, all the other lights start them.
    filtered: Option<usize>,
}

impl<S: Simd> Gouraud<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (packets, diffuse, specular, last_round) = Default::default();
        Self { vertices: [Fragments::new(simd); 4], packets, diffuse, specular, last_round }
    }

    #[simd]
    #[inline(never)]
    pub fn load(&mut self, simd: S, surface: &Surface, fitted: &Fitted, meshlet: &Meshlet) {
        (self.packets, self.last_round) = (meshlet.positions.len(), None);
        for (packet, (vertices, positions)) in self.vertices.iter_mut().zip(meshlet.positions).enumerate() {
            if fitted.needs_positions || surface.has_highlights() {
                vertices.position = Vectors::load(simd, positions).moved(surface.view_from_model);
            }
            vertices.normal = fitted.normals(simd, meshlet, packet).normalize();
            vertices.base.rgb = match meshlet.has_colors() {
                true => xyz(meshlet.colors(simd, packet)),
                false => Vectors::splat(simd, Vec3::ONE),
            };
        }
    }

    /// Sets the two sums of fragments that all come from the meshlet that was loaded.
    #[simd]
    #[inline(never)]
    pub fn light(
        &mut self,
        simd: S,
        source: &Interpolator,
        lighting: &Lighting,
        batch: &Batch,
        fragments: &mut [Fragments<S>; BATCH_PACKETS],
        lookups: &mut Lookups<S>,
    ) {
        let mut back_shows = false;
        if source.surface.two_sided {
            for fragments in &fragments[batch.packets.clone()] {
                back_shows |= source.fitted.side(fragments.weights.per_area).simd_lt(0.0).any_true();
            }
        }
        for &back in &[false, true][..1 + usize::from(back_shows)] {
            let filtered = (0..lighting.lights.len()).filter(|&light| lighting.lights[light].is_filtered());
            for filtered in std::iter::once(None).chain(filtered.map(Some)) {
                if let Some(light) = filtered {
                    beam::find_arriving(
                        simd,
                        lighting,
                        &lighting.lights[light],
                        u64::MAX,
                        &mut fragments[batch.packets.clone()],
                        lookups,
                    );
                }
                let round = Round { back, filtered };
                if self.last_round != Some(round) {
                    self.light_vertices(simd, source.surface, lighting, round);
                }
                self.spread(simd, source, lighting, round, batch, fragments);
            }
        }
    }

    #[inline(always)]
    fn light_vertices(&mut self, simd: S, surface: &Surface, lighting: &Lighting, round: Round) {
        let vertices = &mut self.vertices[..self.packets];
        if self.last_round.replace(round).is_some_and(|last| last.back) != round.back {
            for vertices in vertices.iter_mut() {
                vertices.normal = -vertices.normal;
            }
        }
        let sums = &mut lighting::Sums::new(
            simd,
            if round.filtered.is_some() { Vec3::ZERO } else { lighting.ambient },
        );
        lighting::begin(
            simd,
            surface,
            vertices,
            #[inline(always)]
            |vertices| {
                if lighting.lens.perspective { -vertices.position } else { Vectors::splat(simd, Vec3::Z) }
            },
        );
        for (number, light) in lighting.lights.iter().enumerate() {
            if light.is_filtered().then_some(number) == round.filtered {
                let facing = lighting::facing(simd, light, false, vertices);
                lighting::add_light(simd, surface, light, false, facing, sums, vertices);
            }
        }
        sums.complete(surface, vertices);
        for (packet, Fragments { diffuse, specular, base, .. }) in vertices.iter().enumerate() {
            let diffuse = *diffuse * base.rgb;
            self.diffuse.store(packet, [diffuse.x, diffuse.y, diffuse.z, diffuse.z]);
            if surface.has_highlights() {
                self.specular.store(packet, [specular.x, specular.y, specular.z, specular.z]);
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn spread(
        &self,
        _simd: S,
        source: &Interpolator,
        lighting: &Lighting,
        round: Round,
        batch: &Batch,
        fragments: &mut [Fragments<S>; BATCH_PACKETS],
    ) {
        for (k, table) in [&self.diffuse, &self.specular]
            .into_iter()
            .enumerate()
            .take(1 + usize::from(source.surface.has_highlights()))
        {
            batch.each(
                source.tables,
                #[inline(always)]
                |packet, rows| {
                    let fragments = &mut fragments[packet];
                    let (weights, sum) =
                        (&fragments.weights, if k == 0 { &fragments.diffuse } else { &fragments.specular });
                    let mut light = table.mix(rows, weights.second, weights.third);
                    if let Some(number) = round.filtered {
                        light = *sum + beam::arriving(&lighting.lights[number], fragments, light);
                    }
                    // The back's rounds come last, and replace the front's where the back shows.
                    if round.back {
                        light =
                            Vectors::select(source.fitted.side(weights.per_area).simd_lt(0.0), light, *sum);
                    }
                    *if k == 0 { &mut fragments.diffuse } else { &mut fragments.specular } = light;
                },
            );
        }
    }
}
