//! Gouraud shading (1971): light the vertices, then interpolate the two sums.
//!
//! Shadows are still looked up at each pixel, so each light that has them is interpolated on its
//! own. So is the back of a surface, where it shows.

use glam::Vec3;

use super::{
    Lighting, Surface, ViewLight, beam,
    fragments::{Fragments, Varying, xyz},
    interpolate::{Tables, same_rows},
    lighting,
    lookups::Lookups,
};
use crate::{geometry::corner_rows, simd::*};

pub struct Gouraud<S: Simd> {
    vertices: [Fragments<S>; 4],
    diffuse: Table,
    specular: Table,
}

/// Which fragments take one round of interpolation, and how.
#[derive(Clone, Copy)]
struct Round {
    side: f32,
    /// Whether this is one light with shadows, added to the sums. The first round starts them.
    filtered: bool,
}

impl<S: Simd> Gouraud<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { vertices: [Fragments::new(simd); 4], diffuse: Table::default(), specular: Table::default() }
    }

    /// Sets the two sums of fragments that all come from the meshlet in `tables`.
    #[simd]
    #[inline(never)]
    pub fn light(
        &mut self,
        simd: S,
        surface: &Surface,
        lighting: &Lighting,
        tables: &Tables,
        fragments: &mut [Fragments<S>],
        lookups: &mut Lookups<S>,
    ) {
        let mut back_shows = false;
        if surface.two_sided {
            for fragments in fragments.iter() {
                back_shows |= fragments.weights.side.simd_lt(0.0).any_true();
            }
        }
        for &side in &[1.0, -1.0][..1 + usize::from(back_shows)] {
            let plain = lighting.lights.iter().filter(|light| !light.is_filtered());
            self.light_vertices(simd, surface, *lighting, plain, tables, side);
            self.spread(simd, surface, Round { side, filtered: false }, fragments);
            for light in lighting.lights.iter().filter(|light| light.is_filtered()) {
                beam::find_arriving(simd, lighting, light, fragments, lookups);
                self.light_vertices(
                    simd,
                    surface,
                    Lighting { ambient: Vec3::ZERO, ..*lighting },
                    [light].into_iter(),
                    tables,
                    side,
                );
                self.spread(simd, surface, Round { side, filtered: true }, fragments);
            }
        }
    }

    #[inline(always)]
    fn light_vertices<'a>(
        &mut self,
        simd: S,
        surface: &Surface,
        lighting: Lighting,
        lights: impl Iterator<Item = &'a ViewLight>,
        tables: &Tables,
        side: f32,
    ) {
        let vertices = &mut self.vertices[..tables.vertex_packets];
        for (packet, vertices) in vertices.iter_mut().enumerate() {
            vertices.position = xyz(tables.positions.packet(simd, packet));
            vertices.normal = xyz(tables.normals.packet(simd, packet)) * Vec3::splat(side);
            vertices.to_eye =
                if lighting.lens.perspective { -vertices.position } else { Vectors::splat(simd, Vec3::Z) };
        }
        lighting::begin(simd, surface, lighting.ambient, vertices);
        for light in lights {
            lighting::add_light(simd, surface, light, false, vertices);
        }
        for (packet, &Fragments { mut diffuse, specular, .. }) in vertices.iter().enumerate() {
            if tables.has_colors {
                diffuse = diffuse * xyz(tables.colors.packet(simd, packet));
            }
            self.diffuse.store(packet, [diffuse.x, diffuse.y, diffuse.z, diffuse.z]);
            if surface.has_highlights() {
                self.specular.store(packet, [specular.x, specular.y, specular.z, specular.z]);
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn spread(&self, _simd: S, surface: &Surface, round: Round, fragments: &mut [Fragments<S>]) {
        for fragments in fragments {
            let triangles = fragments.weights.triangles;
            if triangles.simd_eq(triangles[0]).all_true() {
                self.spread_packet(surface, round, same_rows(triangles[0]), fragments);
            } else {
                self.spread_packet(surface, round, corner_rows(triangles), fragments);
            }
        }
    }

    #[inline(always)]
    fn spread_packet(
        &self,
        surface: &Surface,
        round: Round,
        rows: [Rows<S>; 3],
        fragments: &mut Fragments<S>,
    ) {
        let Fragments { weights, arriving, diffuse, specular, .. } = fragments;
        let simd = weights.side.simd;
        for (table, sum, wanted) in
            [(&self.diffuse, diffuse, true), (&self.specular, specular, surface.has_highlights())]
        {
            if wanted {
                let mut light = Varying::lookup(simd, table, rows).vector_at(weights);
                if round.filtered {
                    light = *sum + light * *arriving;
                }
                // The back's rounds come last, and replace the front's where the back shows.
                *sum = if round.side > 0.0 {
                    light
                } else {
                    Vectors::select(weights.side.simd_lt(0.0), light, *sum)
                };
            }
        }
    }
}
