//! From a pixel and a triangle to a position, a normal, a colour and texture coordinates.
//!
//! Each is the corners' values, mixed by the weights at which the pixel's ray meets the triangle.

use super::{
    Shading, Surface,
    fragments::{Fragments, Varying, xyz},
    mapping::Projector,
    rays::{Rays, Seen, flatten},
    surface::Fitted,
    tables::{Batch, Places, Tables, same_rows},
};
use crate::{
    geometry::{Topology, corner_rows},
    simd::*,
    texture::{Colors, Coordinates},
};

/// The first stage: everything that depends on the meshlet.
#[derive(Clone, Copy)]
pub struct Interpolator<'a> {
    pub surface: &'a Surface<'a>,
    pub tables: &'a Tables,
    pub rays: Rays,
    pub fitted: &'a Fitted,
}

impl Interpolator<'_> {
    #[simd]
    #[inline(never)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        places: &Places,
        batch: &mut Batch,
        fragments: &mut [Fragments<S>; BATCH_PACKETS],
        uvs: &mut [Coordinates<S>; BATCH_PACKETS],
    ) {
        batch.find_vertices(simd, self.tables, places);
        let Self { surface, fitted, .. } = *self;
        if fitted.needs_positions || fitted.projector.is_some() || !surface.is_smooth_solid() {
            batch.each(
                self.tables,
                #[inline(always)]
                |k, rows| self.locate(rows, &mut fragments[k], &mut uvs[k]),
            );
        } else {
            batch.each(
                self.tables,
                #[inline(always)]
                |k, rows| _ = self.weigh::<S, false>(rows, &mut fragments[k]),
            );
        }
        if surface.blends_normals() {
            batch.each(
                self.tables,
                #[inline(always)]
                |k, rows| self.normal(rows, &mut fragments[k]),
            );
        }
        if self.tables.has_colors {
            batch.each(
                self.tables,
                #[inline(always)]
                |k, rows| self.color(rows, &mut fragments[k]),
            );
        }
        if let Some(projector) = &fitted.projector {
            batch.each(
                self.tables,
                #[inline(always)]
                |k, rows| self.coordinates(projector, rows, &fragments[k], &mut uvs[k]),
            );
        }
        if surface.geometry.paired && surface.shading == Shading::Flat {
            for (places, fragments) in
                places.iter().zip(&mut fragments[..batch.packets.end]).skip(batch.packets.start)
            {
                // A quadrilateral's normal by Newell's method is the sum of its two triangles'.
                let numbers = places.load(simd) >> 16;
                let normal = self.area_normals(numbers) + self.area_normals(numbers ^ 1);
                fragments.normal =
                    (normal * floats(simd, 1.0).copysign(normal.dot(fragments.normal))).normalize();
            }
        }
    }

    /// The colour and the coordinates where the fragments' rays meet one triangle.
    #[inline(always)]
    pub fn probe<S: Simd>(&self, triangle: i32, fragments: &mut Fragments<S>, uvs: &mut Coordinates<S>) {
        let rows = same_rows(triangle);
        self.locate(rows, fragments, uvs);
        if self.tables.has_colors {
            self.color(rows, fragments);
        }
        if let Some(projector) = &self.fitted.projector {
            self.coordinates(projector, rows, fragments, uvs);
        }
    }

    /// Finds the weights. Without `STROKES`, the surface must be filled triangles.
    #[inline(always)]
    fn weigh<S: Simd, const STROKES: bool>(
        &self,
        [a, b, c]: [Rows<S>; 3],
        Fragments { ray, weights, .. }: &mut Fragments<S>,
    ) -> Seen<S> {
        let (simd, table) = (ray[0].simd, &self.tables.positions);
        let seen = Seen::new(
            flatten(*ray, table.lookup(simd, a)),
            flatten(*ray, table.lookup(simd, b)),
            flatten(*ray, table.lookup(simd, c)),
        );
        let (second, third) = seen.weights();
        (weights.second, weights.third) = if STROKES && self.surface.geometry.topology != Topology::Triangles
        {
            (seen.along_line(), floats(simd, 0.0))
        } else if STROKES && self.surface.shading == Shading::Wireframe {
            let (first, second, third) = ((1.0 - second - third).max(0.0), second.max(0.0), third.max(0.0));
            let scale = 1.0 / (first + second + third);
            (second * scale, third * scale)
        } else {
            (second, third)
        };
        weights.per_area = seen.per_area;
        seen
    }

    /// Finds the weights and the position. Until [`Self::coordinates`], the derivatives in `uvs` are
    /// those of the weights.
    #[inline(always)]
    fn locate<S: Simd>(&self, rows: [Rows<S>; 3], fragments: &mut Fragments<S>, uvs: &mut Coordinates<S>) {
        let corners = Varying::lookup(fragments.ray[0].simd, &self.tables.positions, rows);
        let (surface, seen) = (self.surface, self.weigh::<S, true>(rows, fragments));
        let z = corners.at(2, &fragments.weights);
        fragments.position = self.rays.point(fragments.ray, z);
        let (to_second, to_third) = (xyz(corners.to_second), xyz(corners.to_third));
        if surface.shading == Shading::Flat || self.fitted.needs_face_normals {
            // Dividing by the area seen turns the normal to the eye, and brings any size near 1.
            fragments.face_normal = (to_second.cross(to_third) * seen.per_area).normalize();
            fragments.normal = fragments.face_normal;
        }
        if self.fitted.projector.is_some() {
            // Moving the ray by a pixel moves it this far across the triangle's plane.
            let scale = self.rays.w(z) * seen.per_area;
            let (across, down) = (scale * self.rays.step.x, scale * self.rays.step.y);
            let per_x = [seen.to_third[1] * across, -seen.to_second[1] * across];
            let per_y = [-seen.to_third[0] * down, seen.to_second[0] * down];
            if surface.bends_normals() {
                fragments.steps =
                    [to_second * per_x[0] + to_third * per_x[1], to_second * per_y[0] + to_third * per_y[1]];
            }
            (uvs.per_x, uvs.per_y) = (per_x, per_y);
        }
    }

    #[inline(always)]
    fn normal<S: Simd>(&self, rows: [Rows<S>; 3], fragments: &mut Fragments<S>) {
        let (simd, weights) = (fragments.ray[0].simd, &fragments.weights);
        let normal = self.tables.normals.mix(rows, weights.second, weights.third).normalize();
        fragments.normal = match self.surface.geometry.topology {
            Topology::Triangles if self.surface.two_sided => normal * self.fitted.side(weights.per_area),
            Topology::Triangles => normal,
            _ => normal * floats(simd, 1.0).copysign(normal.dot(self.rays.to_eye(fragments.ray))),
        };
    }

    #[inline(always)]
    fn color<S: Simd>(&self, rows: [Rows<S>; 3], Fragments { base, weights, .. }: &mut Fragments<S>) {
        let simd = base.alpha.simd;
        *base = Colors::splat(simd, self.surface.color());
        if self.surface.shading != Shading::Gouraud {
            base.rgb = base.rgb * Varying::lookup(simd, &self.tables.colors, rows).vector_at(weights);
        }
        if self.surface.blended {
            base.alpha *= Varying::lookup(simd, &self.tables.colors, rows).at(3, weights).saturate();
        }
    }

    #[inline(always)]
    fn coordinates<S: Simd>(
        &self,
        projector: &Projector,
        rows: [Rows<S>; 3],
        fragments: &Fragments<S>,
        uvs: &mut Coordinates<S>,
    ) {
        *uvs = projector.coordinates(&self.tables.uvs, rows, &fragments.weights, [uvs.per_x, uvs.per_y]);
    }

    #[simd]
    #[inline(never)]
    fn area_normals<S: Simd>(&self, numbers: Ints<S>) -> Vectors<S> {
        let rows = corner_rows(self.tables.triangles.lookup(numbers));
        let corners = Varying::lookup(numbers.simd, &self.tables.positions, rows);
        xyz(corners.to_second).cross(xyz(corners.to_third))
    }
}
