//! Gouraud shading (1971): light the vertices by the Blinn-Phong model, then interpolate its two sums.
//!
//! Shadows are still looked up at each pixel, so each light that has them is interpolated on its
//! own. So is the back of a surface, where it shows.

use glam::Vec3;

use super::blinn_phong::BlinnPhong;
use crate::{
    geometry::Meshlet,
    shade::{
        fragments::{Fragments, SurfacePoint},
        interpolate::{Corners, Packets, Uniforms, xyz},
        light::{Lighting, add_light, facing_packets, find_visibility, occlude},
        lookups::Lookups,
        material::Surface,
    },
    simd::*,
};

pub struct Gouraud<S: Simd> {
    /// The current meshlet's vertices, which are lit as if they were fragments.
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
    /// One light that may be occluded, to add to the sums. Without it, all the other lights start them.
    occluded: Option<usize>,
}

impl<S: Simd> Gouraud<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            vertices: [Fragments::new(simd); 4],
            packets: 0,
            diffuse: Table::default(),
            specular: Table::default(),
            last_round: None,
        }
    }

    #[simd]
    #[inline(never)]
    pub fn load(&mut self, simd: S, surface: &Surface, uniforms: &Uniforms, meshlet: &Meshlet) {
        self.packets = meshlet.positions.len();
        self.last_round = None;
        for (packet, (Fragments { point, material, .. }, positions)) in
            self.vertices.iter_mut().zip(meshlet.positions).enumerate()
        {
            if uniforms.needs_positions || surface.has_highlights() {
                point.position = Vec3x16::load(simd, positions).transform_points(surface.view_from_model);
            }
            point.normal = uniforms.normals(simd, meshlet, packet).normalize();
            material.base.rgb = match surface.geometry.has_colors {
                true => xyz(meshlet.colors(simd, packet)),
                false => Vec3x16::splat(simd, Vec3::ONE),
            };
        }
    }

    /// Sets the diffuse and the specular radiance of packets that come from the meshlet that was loaded.
    #[simd]
    #[inline(never)]
    pub fn shade(
        &mut self,
        simd: S,
        source: &Corners,
        lighting: &Lighting,
        packets: &Packets,
        fragments: &mut [Fragments<S>; BATCH_PACKETS],
        lookups: &mut Lookups<S>,
    ) {
        let mut back_shows = false;
        if source.surface.two_sided {
            for Fragments { point, .. } in &fragments[packets.range.clone()] {
                back_shows |= source.uniforms.side(point.barycentrics.inverse_area).simd_lt(0.0).any_true();
            }
        }
        for &back in &[false, true][..1 + usize::from(back_shows)] {
            let lights = (0..lighting.lights.len()).filter(|&light| lighting.lights[light].may_be_occluded());
            for occluded in std::iter::once(None).chain(lights.map(Some)) {
                if let Some(light) = occluded {
                    find_visibility(
                        simd,
                        lighting,
                        &lighting.lights[light],
                        u64::MAX,
                        &mut fragments[packets.range.clone()],
                        lookups,
                    );
                }
                let round = Round { back, occluded };
                if self.last_round != Some(round) {
                    self.light_vertices(simd, source.surface, lighting, round);
                }
                self.interpolate(simd, source, lighting, round, packets, fragments);
            }
        }
    }

    #[inline(always)]
    fn light_vertices(&mut self, simd: S, surface: &Surface, lighting: &Lighting, round: Round) {
        let vertices = &mut self.vertices[..self.packets];
        let turns_over = self.last_round.replace(round).is_some_and(|last| last.back) != round.back;
        for Fragments { point, .. } in vertices.iter_mut() {
            if turns_over {
                point.normal = -point.normal;
            }
            if surface.has_highlights() {
                point.look_towards(if lighting.projection.perspective {
                    -point.position
                } else {
                    Vec3x16::splat(simd, Vec3::Z)
                });
            }
        }
        let ambient = if round.occluded.is_some() { Vec3::ZERO } else { lighting.ambient };
        let mut model = BlinnPhong::new(simd, surface, ambient);
        for (number, light) in lighting.lights.iter().enumerate() {
            if light.may_be_occluded().then_some(number) == round.occluded {
                let facing = facing_packets(simd, light, false, vertices);
                add_light(simd, &mut model, light, false, facing, vertices);
            }
        }
        model.finish(vertices);
        for (packet, Fragments { material, radiance, .. }) in vertices.iter().enumerate() {
            let Vec3x16 { x, y, z } = radiance.diffuse * material.base.rgb;
            self.diffuse.store(packet, [x, y, z, z]);
            if surface.has_highlights() {
                let Vec3x16 { x, y, z } = radiance.specular;
                self.specular.store(packet, [x, y, z, z]);
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn interpolate(
        &self,
        _simd: S,
        source: &Corners,
        lighting: &Lighting,
        round: Round,
        packets: &Packets,
        fragments: &mut [Fragments<S>; BATCH_PACKETS],
    ) {
        let tables = [(&self.diffuse, false), (&self.specular, true)];
        for &(table, is_specular) in &tables[..1 + usize::from(source.surface.has_highlights())] {
            packets.each(
                source.cache,
                #[inline(always)]
                |packet, rows| {
                    let Fragments { point: SurfacePoint { barycentrics, .. }, light, radiance, .. } =
                        &mut fragments[packet];
                    let sum = if is_specular { &mut radiance.specular } else { &mut radiance.diffuse };
                    let mut mixed = table.mix(rows, barycentrics.second, barycentrics.third);
                    if let Some(number) = round.occluded {
                        mixed = *sum + occlude(&lighting.lights[number], light, mixed);
                    }
                    // The back's rounds come last, and replace the front's where the back shows.
                    if round.back {
                        mixed = Vec3x16::select(
                            source.uniforms.side(barycentrics.inverse_area).simd_lt(0.0),
                            mixed,
                            *sum,
                        );
                    }
                    *sum = mixed;
                },
            );
        }
    }
}
