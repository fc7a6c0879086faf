//! Interpolation for triangles of many pixels, where most of the work can be done once for each.
//!
//! The area that a ray sees of a triangle is linear in the ray, and so is any value times that area
//! (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997). So each is
//! a plane, `a * x + b * y + c`, and a value is the ratio of two planes.

use super::{
    Shading,
    fragments::{Fragments, Varying, xyz},
    interpolate::Interpolator,
    tables::Batch,
};
use crate::{
    geometry::{Meshlet, corner_rows},
    simd::*,
    texture::{Colors, Coordinates},
};

/// The planes of one meshlet's triangles.
#[derive(Default)]
pub struct Planes {
    area: Triples,
    z: Triples,
    normal: [Triples; 3],
    uv: [Triples; 2],
    color: [Triples; 4],
    /// Whether each triangle has one normal all over. Those are then here, at unit length.
    pub flat: bool,
    face_normal: Triples,
}

/// Sixteen triangles' planes for the area, and for the second and third weights times that.
struct WeightPlanes<S: Simd>([Vectors<S>; 3]);

impl<S: Simd> WeightPlanes<S> {
    /// Stores the planes of a table's first columns.
    #[inline(always)]
    fn spread(&self, corners: &Varying<S>, packet: usize, planes: &mut [Triples]) {
        for (k, planes) in planes.iter_mut().enumerate() {
            planes.store(packet, self.plane(corners, k));
        }
    }

    #[inline(always)]
    fn plane(&self, corners: &Varying<S>, k: usize) -> Vectors<S> {
        let [area, second, third] = self.0;
        area * corners.first[k] + second * corners.to_second[k] + third * corners.to_third[k]
    }
}

impl Planes {
    /// Works out the planes, if they can stand in for the interpolator. A pixel's centre may be up
    /// to `reach` pixels outside the triangle that it shows.
    #[simd]
    #[inline(never)]
    pub fn fit<S: Simd>(&mut self, simd: S, source: &Interpolator, meshlet: &Meshlet, reach: f32) -> bool {
        let Interpolator { surface, tables, rays, fitted } = *source;
        if !surface.has_planes()
            || fitted.needs_face_normals
            || fitted.projector.is_some_and(|projector| !projector.is_linear())
        {
            return false;
        }
        let reach = rays.step.abs() * reach;
        self.flat = true;
        for (packet, triangles) in meshlet.triangles.iter().enumerate() {
            let rows = corner_rows(triangles.load(simd));
            let corners = Varying::lookup(simd, &tables.positions, rows);
            let [first, to_second, to_third] =
                [xyw(corners.first), xyw(corners.to_second), xyw(corners.to_third)];

            // Any multiple would do. This one makes the area positive, and any size about 1.
            let area = to_second.cross(to_third);
            let (volume, largest) = (area.dot(first), area.x.abs().max(area.y.abs()).max(area.z.abs()));
            let scale = largest.recip_or_zero().copysign(volume);
            let [second, third] = [to_third.cross(first), first.cross(to_second)];
            let weights = WeightPlanes([area * scale, second * scale, third * scale]);

            // Planes cannot limit the weights beside a sliver. A triangle with a repeated corner is never seen.
            let farthest = first.z + to_second.z.max(to_third.z).max(0.0);
            let rise =
                second.x.abs().max(third.x.abs()) * reach.x + second.y.abs().max(third.y.abs()) * reach.y;
            let unseen = to_second.is_zero() | to_third.is_zero() | (to_second - to_third).is_zero();
            if !((rise * farthest).simd_lt(volume.abs()) | unseen).all_true() {
                return false;
            }

            if needs_area(source) {
                self.area.store(packet, weights.0[0]);
            }
            if fitted.needs_positions {
                self.z.store(packet, weights.plane(&corners, 2));
            }
            if surface.shading == Shading::Flat {
                self.face_normal
                    .store(packet, (xyz(corners.to_second).cross(xyz(corners.to_third)) * scale).normalize());
            } else if surface.has_normals() {
                let normals = Varying::lookup(simd, &tables.normals, rows);
                let side = if surface.two_sided { fitted.side(volume) } else { floats(simd, 1.0) };
                for (k, planes) in self.normal.iter_mut().enumerate() {
                    planes.store(packet, weights.plane(&normals, k) * side);
                }
                self.flat &= (xyz(normals.to_second).is_zero() & xyz(normals.to_third).is_zero()).all_true();
                if self.flat {
                    self.face_normal.store(packet, xyz(normals.first) * side);
                }
            }
            if fitted.projector.is_some() {
                weights.spread(&Varying::lookup(simd, &tables.uvs, rows), packet, &mut self.uv);
            }
            if tables.has_colors {
                weights.spread(&Varying::lookup(simd, &tables.colors, rows), packet, &mut self.color);
            }
        }
        true
    }

    /// Does what [`Interpolator::run`] would, with or without `normals`. It leaves no weights, and a
    /// positive multiple of 1 over the area.
    #[simd]
    #[inline(never)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        source: &Interpolator,
        normals: bool,
        batch: &Batch,
        fragments: &mut [Fragments<S>; BATCH_PACKETS],
        uvs: &mut [Coordinates<S>; BATCH_PACKETS],
    ) {
        let Interpolator { surface, tables, rays, fitted } = *source;

        let normals = normals && surface.has_normals();
        if normals && self.flat {
            batch.each_triangle(
                #[inline(always)]
                |k, rows| fragments[k].normal = self.face_normal.lookup(simd, rows),
            );
        } else if normals {
            // Normalizing makes the division by the area needless.
            batch.each_triangle(
                #[inline(always)]
                |k, rows| {
                    let (Fragments { ray, normal, .. }, [x, y, z]) = (&mut fragments[k], &self.normal);
                    *normal = Vectors::new(at(x, rows, ray), at(y, rows, ray), at(z, rows, ray)).normalize();
                },
            );
        }
        if needs_area(source) {
            batch.each_triangle(
                #[inline(always)]
                |k, rows| {
                    let Fragments { ray, weights, .. } = &mut fragments[k];
                    weights.per_area = 1.0 / at(&self.area, rows, ray).max(1e-20);
                },
            );
        }
        if fitted.needs_positions {
            batch.each_triangle(
                #[inline(always)]
                |k, rows| {
                    let Fragments { ray, weights, position, .. } = &mut fragments[k];
                    *position = rays.point(*ray, at(&self.z, rows, ray) * weights.per_area);
                },
            );
        }
        if tables.has_colors {
            batch.each_triangle(
                #[inline(always)]
                |k, rows| {
                    let (Fragments { ray, weights, base, .. }, [r, g, b, a]) =
                        (&mut fragments[k], &self.color);
                    let rgb =
                        Vectors::new(at(r, rows, ray), at(g, rows, ray), at(b, rows, ray)) * weights.per_area;
                    *base = Colors {
                        rgb: rgb * surface.material.color,
                        alpha: floats(simd, surface.material.alpha),
                    };
                    if surface.blended {
                        base.alpha *= (at(a, rows, ray) * weights.per_area).saturate();
                    }
                },
            );
        }
        if fitted.projector.is_some() {
            batch.each_triangle(
                #[inline(always)]
                |k, rows| {
                    let (Fragments { ray, weights, .. }, uvs) = (&fragments[k], &mut uvs[k]);
                    let (area, per_area) = (self.area.lookup(simd, rows), weights.per_area);
                    let (across, down) = (per_area * rays.step.x, per_area * rays.step.y);
                    for axis in 0..2 {
                        // The quotient rule.
                        let plane = self.uv[axis].lookup(simd, rows);
                        let value = value_at(plane, ray) * per_area;
                        uvs.at[axis] = value;
                        uvs.per_x[axis] = (plane.x - value * area.x) * across;
                        uvs.per_y[axis] = (plane.y - value * area.y) * down;
                    }
                },
            );
        }
    }
}

fn needs_area(Interpolator { fitted, tables, .. }: &Interpolator) -> bool {
    fitted.needs_positions || fitted.projector.is_some() || tables.has_colors
}

#[inline(always)]
fn at<S: Simd>(planes: &Triples, rows: Chosen, ray: &[Floats<S>; 2]) -> Floats<S> {
    value_at(planes.lookup(ray[0].simd, rows), ray)
}

#[inline(always)]
fn value_at<S: Simd>(plane: Vectors<S>, [x, y]: &[Floats<S>; 2]) -> Floats<S> {
    plane.x * *x + (plane.y * *y + plane.z)
}

#[inline(always)]
fn xyw<S: Simd>([x, y, _, w]: [Floats<S>; 4]) -> Vectors<S> {
    Vectors::new(x, y, w)
}
