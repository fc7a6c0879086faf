//! From a pixel and a triangle to a position, a normal, a colour and texture coordinates.
//!
//! The weights of a triangle's corners come from intersecting it with the pixel's ray. They are
//! perspective-correct by construction, and hold for the whole triangle even where the rasterizer
//! had to clip it.

use glam::{IVec2, Vec2};

use super::{
    Shading, Surface,
    fragments::{Fragments, Varying, Weights, xyz},
    surface::Fitted,
};
use crate::{
    geometry::{Lens, Meshlet, Topology, corner_rows},
    simd::*,
    texture::{Colors, Coordinates},
};

/// The rays through the pixels of one tile.
#[derive(Clone, Copy)]
pub struct Rays {
    /// x and y where the tile's first ray meets z = -1, and their change from pixel to pixel.
    first: Vec2,
    step: Vec2,
    perspective: bool,
}

impl Rays {
    pub fn new(lens: &Lens, tile_origin: IVec2) -> Self {
        let step = Vec2::new(1.0, -1.0) / lens.scale;
        Self { first: tile_origin.as_vec2() + 0.5 - lens.center, step, perspective: lens.perspective }
    }

    /// The rays through the pixels whose x and y are the two low bytes of `places`.
    #[inline(always)]
    pub fn at<S: Simd>(&self, places: Ints<S>) -> Ray<S> {
        self.through((places & 0xff).to_float(), (places >> 8 & 0xff).to_float())
    }

    /// The rays through points given in pixels from the middle of the tile's first pixel.
    #[inline(always)]
    pub fn through<S: Simd>(&self, x: Floats<S>, y: Floats<S>) -> Ray<S> {
        let (simd, zero) = (x.simd, floats(x.simd, 0.0));
        let (x, y) = ((x + self.first.x) * self.step.x, (y + self.first.y) * self.step.y);
        match self.perspective {
            true => Ray { origin: [zero; 2], to_eye: Vectors::new(-x, -y, floats(simd, 1.0)) },
            false => Ray { origin: [x, y], to_eye: Vectors::new(zero, zero, floats(simd, 1.0)) },
        }
    }
}

/// Sixteen rays, each the points `origin + z * to_eye`, where `to_eye.z` is 1.
#[derive(Clone, Copy)]
pub struct Ray<S: Simd> {
    origin: [Floats<S>; 2],
    pub to_eye: Vectors<S>,
}

/// Sixteen triangles, each seen along its ray, which is then the point (0, 0).
pub struct Seen<S: Simd> {
    first: [Floats<S>; 2],
    to_second: [Floats<S>; 2],
    to_third: [Floats<S>; 2],
    /// 1 over twice the signed area, or 0.
    per_area: Floats<S>,
}

impl<S: Simd> Ray<S> {
    #[inline(always)]
    fn flatten(&self, [x, y, z, _]: [Floats<S>; 4]) -> [Floats<S>; 2] {
        [x - self.to_eye.x * z, y - self.to_eye.y * z]
    }

    #[inline(always)]
    pub fn see(&self, corners: &Varying<S>) -> Seen<S> {
        let ([x, y], to_second, to_third) =
            (self.flatten(corners.first), self.flatten(corners.to_second), self.flatten(corners.to_third));
        let per_area = cross(to_second, to_third).recip_or_zero();
        Seen { first: [x - self.origin[0], y - self.origin[1]], to_second, to_third, per_area }
    }
}

#[inline(always)]
fn cross<S: Simd>(a: [Floats<S>; 2], b: [Floats<S>; 2]) -> Floats<S> {
    a[0] * b[1] - a[1] * b[0]
}

impl<S: Simd> Seen<S> {
    /// The weights of the second and third corners: ratios of areas.
    #[inline(always)]
    pub fn weights(&self) -> (Floats<S>, Floats<S>) {
        (cross(self.to_third, self.first) * self.per_area, cross(self.first, self.to_second) * self.per_area)
    }

    /// The second corner's weight at the point of the first edge nearest to the ray.
    #[inline(always)]
    fn along_line(&self) -> Floats<S> {
        let ([x, y], [dx, dy]) = (self.first, self.to_second);
        (-(x * dx + y * dy) * (dx * dx + dy * dy).recip_or_zero()).saturate()
    }
}

/// One meshlet's vertices, ready for lookups.
#[derive(Default)]
pub struct Tables {
    pub positions: Table,
    pub normals: Table,
    pub uvs: Table,
    pub colors: Table,
    /// Triangle k is in row k % 64 of column k / 64.
    triangles: Table,
    pub has_colors: bool,
    pub vertex_packets: usize,
}

impl Tables {
    /// One packed triangle, by its number in the meshlet.
    #[inline(always)]
    pub fn triangle<S: Simd>(&self, simd: S, number: usize) -> i32 {
        self.triangles.row(simd, number)[number / 64 % 2].to_bits() as i32
    }

    #[inline(always)]
    fn triangles<S: Simd>(&self, numbers: Ints<S>) -> Ints<S> {
        let [low, high, ..] = self.triangles.lookup(numbers.simd, Rows::Each(numbers));
        numbers.simd_lt(64).select(low, high).bitcast()
    }

    #[simd]
    #[inline(never)]
    fn area_normals<S: Simd>(&self, numbers: Ints<S>) -> Vectors<S> {
        let corners = Varying::lookup(numbers.simd, &self.positions, corner_rows(self.triangles(numbers)));
        xyz(corners.to_second).cross(xyz(corners.to_third))
    }
    #[simd]
    #[inline(never)]
    pub fn load<S: Simd>(&mut self, simd: S, surface: &Surface, fitted: &Fitted, meshlet: &Meshlet) {
        let zero = floats(simd, 0.0);
        (self.has_colors, self.vertex_packets) = (meshlet.has_colors(), meshlet.positions.len());
        for (packet, positions) in meshlet.positions.iter().enumerate() {
            let position = Vectors::load(simd, positions).moved(surface.view_from_model);
            self.positions.store(packet, [position.x, position.y, position.z, zero]);
            if surface.has_normals() && surface.shading != Shading::Flat {
                let normal = meshlet.normals(simd, packet).turned(&fitted.view_from_normal).normalize();
                self.normals.store(packet, [normal.x, normal.y, normal.z, zero]);
            }
            if let Some(projector) = &fitted.projector {
                self.uvs.store(packet, projector.vertices(simd, meshlet, packet));
            }
            if self.has_colors {
                self.colors.store(packet, meshlet.colors(simd, packet));
            }
        }
        for (packet, low) in meshlet.triangles.iter().enumerate().take(4) {
            let high = meshlet.triangles.get(packet + 4).unwrap_or(low);
            self.triangles.store(packet, [low.load(simd).bitcast(), high.load(simd).bitcast(), zero, zero]);
        }
    }
}

/// The table rows of one packed triangle's corners.
#[inline(always)]
pub fn same_rows<S: Simd>(triangle: i32) -> [Rows<S>; 3] {
    let [a, b, c, _] = triangle.to_le_bytes();
    [Rows::Same(a.into()), Rows::Same(b.into()), Rows::Same(c.into())]
}

/// The first stage: everything that depends on the meshlet.
pub struct Interpolator<'a> {
    pub surface: &'a Surface<'a>,
    pub tables: &'a Tables,
    pub rays: Rays,
    pub fitted: &'a Fitted,
}

impl Interpolator<'_> {
    /// `places` holds each fragment's x, y and triangle number, a byte each.
    #[simd]
    #[inline(never)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        places: &[IntLanes],
        fragments: &mut [Fragments<S>],
        uvs: &mut [Coordinates<S>],
    ) {
        for ((places, fragments), uvs) in places.iter().zip(fragments).zip(uvs) {
            let (first, places) = (places.0[0] as usize >> 16, places.load(simd));
            let ray = self.rays.at(places);
            let numbers = places >> 16;
            // Inside a large triangle, which is most of most pictures, nothing needs shuffling.
            if numbers.simd_eq(first as i32).all_true() {
                let triangle = self.tables.triangle(simd, first);
                self.packet(ray, ints(simd, triangle), same_rows(triangle), fragments, uvs);
            } else {
                let triangles = self.tables.triangles(numbers);
                self.packet(ray, triangles, corner_rows(triangles), fragments, uvs);
            }
            if self.surface.geometry.paired && self.surface.shading == Shading::Flat {
                // A quadrilateral's normal by Newell's method is the sum of its two triangles'.
                let normal = self.tables.area_normals(numbers) + self.tables.area_normals(numbers ^ 1);
                fragments.normal = normal * floats(simd, 1.0).copysign(normal.dot(fragments.normal));
            }
        }
    }

    #[inline(always)]
    pub fn packet<S: Simd>(
        &self,
        ray: Ray<S>,
        triangles: Ints<S>,
        rows: [Rows<S>; 3],
        fragments: &mut Fragments<S>,
        uvs: &mut Coordinates<S>,
    ) {
        let (simd, surface, tables) = (triangles.simd, self.surface, self.tables);
        let corners = Varying::lookup(simd, &tables.positions, rows);
        let seen = ray.see(&corners);
        let (second, third) = self.confine(&seen);
        let side =
            floats(simd, 1.0).copysign(if self.fitted.mirrored { -seen.per_area } else { seen.per_area });
        let weights = Weights { triangles, second, third, side };

        let z = corners.at(2, &weights);
        fragments.position =
            Vectors::new(ray.origin[0] + ray.to_eye.x * z, ray.origin[1] + ray.to_eye.y * z, z);
        fragments.to_eye = ray.to_eye;
        match surface.shading {
            _ if !surface.has_normals() => {}
            Shading::Gouraud => fragments.weights = weights,
            // Dividing by the area seen turns the normal to the eye, and brings any size near 1.
            Shading::Flat => {
                fragments.normal = xyz(corners.to_second).cross(xyz(corners.to_third)) * seen.per_area
            }
            _ => {
                let normal = Varying::lookup(simd, &tables.normals, rows).vector_at(&weights);
                fragments.normal = match surface.geometry.topology {
                    Topology::Triangles if surface.two_sided => normal * side,
                    Topology::Triangles => normal,
                    _ => normal * floats(simd, 1.0).copysign(normal.dot(ray.to_eye)),
                };
            }
        }

        let mut base = Colors::splat(simd, surface.material.color.extend(surface.material.alpha));
        if tables.has_colors {
            // Gouraud shading lights the colours at the vertices instead.
            if surface.shading != Shading::Gouraud {
                base.rgb = base.rgb * Varying::lookup(simd, &tables.colors, rows).vector_at(&weights);
            }
            if surface.blended {
                base.alpha *= Varying::lookup(simd, &tables.colors, rows).at(3, &weights).saturate();
            }
        }
        fragments.base = base;

        if let Some(projector) = &self.fitted.projector {
            // Moving the ray by a pixel moves it this far across the triangle's plane.
            let scale = if self.rays.perspective { -z * seen.per_area } else { seen.per_area };
            let (across, down) = (scale * self.rays.step.x, scale * self.rays.step.y);
            let per_x = [seen.to_third[1] * across, -seen.to_second[1] * across];
            let per_y = [-seen.to_third[0] * down, seen.to_second[0] * down];
            if surface.bends_normals() {
                let (to_second, to_third) = (xyz(corners.to_second), xyz(corners.to_third));
                fragments.steps =
                    [to_second * per_x[0] + to_third * per_x[1], to_second * per_y[0] + to_third * per_y[1]];
            }
            *uvs = projector.coordinates(&tables.uvs, rows, &weights, [per_x, per_y]);
        }
    }

    /// A pixel's centre can lie outside a triangle that it shows: beside a stroke, or when only
    /// another sample is covered. For a sliver the weights there are huge, so they are limited.
    #[inline(always)]
    fn confine<S: Simd>(&self, seen: &Seen<S>) -> (Floats<S>, Floats<S>) {
        let (second, third) = seen.weights();
        if self.surface.geometry.topology != Topology::Triangles {
            (seen.along_line(), floats(second.simd, 0.0))
        } else if self.surface.shading == Shading::Wireframe {
            let (first, second, third) = ((1.0 - second - third).max(0.0), second.max(0.0), third.max(0.0));
            let scale = 1.0 / (first + second + third);
            (second * scale, third * scale)
        } else {
            (second.max(-1.0).min(2.0), third.max(-1.0).min(2.0))
        }
    }
}
