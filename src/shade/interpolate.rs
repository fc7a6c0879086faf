//! From a pixel and a triangle to a position, a normal, a colour and texture coordinates.
//!
//! The weights of a triangle's corners come from intersecting it with the pixel's ray. They are
//! perspective-correct by construction, and hold for the whole triangle even where the rasterizer
//! had to clip it.

use glam::{IVec2, Vec2};

use super::{
    Shading, Surface,
    fragments::{Fragments, Varying, xyz},
    mapping::Projector,
    surface::Fitted,
};
use crate::{
    geometry::{Lens, Meshlet, Topology, corner_rows},
    simd::*,
    texture::{BATCH_PACKETS, Colors, Coordinates},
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
pub fn same_rows<S: Simd>(triangle: i32) -> [Rows<'static, S>; 3] {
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

/// The corners of a batch's triangles. Finding them first lets each later loop stay short.
#[derive(Default)]
pub struct Batch {
    /// A bit for each packet that lies within one triangle, as most of most pictures does, and so
    /// needs no shuffling. Then a bit for each other packet.
    uniform: u64,
    mixed: u64,
    triangles: [i32; BATCH_PACKETS],
    corners: [[RowList; 3]; BATCH_PACKETS],
}

impl Batch {
    #[inline(always)]
    fn each<S: Simd>(&self, mut stage: impl FnMut(usize, [Rows<S>; 3])) {
        for packet in set_bits(self.uniform) {
            stage(packet, same_rows(self.triangles[packet % BATCH_PACKETS]));
        }
        for packet in set_bits(self.mixed) {
            let [a, b, c] = &self.corners[packet % BATCH_PACKETS];
            stage(packet, [Rows::Listed(a), Rows::Listed(b), Rows::Listed(c)]);
        }
    }
}

impl Interpolator<'_> {
    /// `places` holds each fragment's x, y and triangle number, a byte each.
    #[simd]
    #[inline(never)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        places: &[IntLanes],
        batch: &mut Batch,
        fragments: &mut [Fragments<S>],
        uvs: &mut [Coordinates<S>],
    ) {
        self.find_corners(simd, places, batch, fragments);
        batch.each(
            #[inline(always)]
            |k, rows| self.locate(self.rays.at(places[k].load(simd)), rows, &mut fragments[k], &mut uvs[k]),
        );
        if self.surface.has_normals() && !matches!(self.surface.shading, Shading::Gouraud | Shading::Flat) {
            batch.each(
                #[inline(always)]
                |k, rows| self.normal(rows, &mut fragments[k]),
            );
        }
        if self.tables.has_colors {
            batch.each(
                #[inline(always)]
                |k, rows| self.color(rows, &mut fragments[k]),
            );
        }
        if let Some(projector) = &self.fitted.projector {
            batch.each(
                #[inline(always)]
                |k, rows| self.coordinates(projector, rows, &fragments[k], &mut uvs[k]),
            );
        }
        if self.surface.geometry.paired && self.surface.shading == Shading::Flat {
            for (places, fragments) in places.iter().zip(fragments) {
                // A quadrilateral's normal by Newell's method is the sum of its two triangles'.
                let numbers = places.load(simd) >> 16;
                let normal = self.tables.area_normals(numbers) + self.tables.area_normals(numbers ^ 1);
                fragments.normal = normal * floats(simd, 1.0).copysign(normal.dot(fragments.normal));
            }
        }
    }

    /// The colour and the coordinates where sixteen rays meet one triangle.
    #[inline(always)]
    pub fn probe<S: Simd>(
        &self,
        ray: Ray<S>,
        triangle: i32,
        fragments: &mut Fragments<S>,
        uvs: &mut Coordinates<S>,
    ) {
        let rows = same_rows(triangle);
        self.locate(ray, rows, fragments, uvs);
        if self.tables.has_colors {
            self.color(rows, fragments);
        }
        if let Some(projector) = &self.fitted.projector {
            self.coordinates(projector, rows, fragments, uvs);
        }
    }

    #[inline(always)]
    fn find_corners<S: Simd>(
        &self,
        simd: S,
        places: &[IntLanes],
        batch: &mut Batch,
        fragments: &mut [Fragments<S>],
    ) {
        let mut uniform = 0;
        for (packet, (places, fragments)) in
            places.iter().zip(&mut *fragments).enumerate().take(BATCH_PACKETS)
        {
            let first = places.0[0] >> 16;
            uniform |= u64::from((places.load(simd) >> 16).simd_eq(first).all_true()) << packet;
            batch.triangles[packet] = self.tables.triangle(simd, first as usize);
            fragments.weights.triangles = ints(simd, batch.triangles[packet]);
        }
        (batch.uniform, batch.mixed) = (uniform, !uniform & ((1 << places.len()) - 1));
        for packet in set_bits(batch.mixed) {
            let triangles = self.tables.triangles(places[packet].load(simd) >> 16);
            batch.corners[packet] =
                [RowList::new(triangles), RowList::new(triangles >> 8), RowList::new(triangles >> 16)];
            fragments[packet].weights.triangles = triangles;
        }
    }

    /// Finds the weights and the position. Until [`Self::coordinates`], the derivatives in `uvs` are
    /// those of the weights.
    #[inline(always)]
    fn locate<S: Simd>(
        &self,
        ray: Ray<S>,
        rows: [Rows<S>; 3],
        fragments: &mut Fragments<S>,
        uvs: &mut Coordinates<S>,
    ) {
        let (simd, surface, weights) = (ray.to_eye.x.simd, self.surface, &mut fragments.weights);
        let corners = Varying::lookup(simd, &self.tables.positions, rows);
        let seen = ray.see(&corners);
        (weights.second, weights.third) = self.confine(&seen);
        weights.side =
            floats(simd, 1.0).copysign(if self.fitted.mirrored { -seen.per_area } else { seen.per_area });

        let z = corners.at(2, weights);
        fragments.position =
            Vectors::new(ray.origin[0] + ray.to_eye.x * z, ray.origin[1] + ray.to_eye.y * z, z);
        fragments.to_eye = ray.to_eye;
        fragments.base = Colors::splat(simd, surface.material.color.extend(surface.material.alpha));
        let (to_second, to_third) = (xyz(corners.to_second), xyz(corners.to_third));
        if surface.shading == Shading::Flat {
            // Dividing by the area seen turns the normal to the eye, and brings any size near 1.
            fragments.normal = to_second.cross(to_third) * seen.per_area;
        }
        if self.fitted.projector.is_some() {
            // Moving the ray by a pixel moves it this far across the triangle's plane.
            let scale = if self.rays.perspective { -z * seen.per_area } else { seen.per_area };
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
        let (simd, weights) = (fragments.to_eye.x.simd, &fragments.weights);
        let normal = Varying::lookup(simd, &self.tables.normals, rows).vector_at(weights);
        fragments.normal = match self.surface.geometry.topology {
            Topology::Triangles if self.surface.two_sided => normal * weights.side,
            Topology::Triangles => normal,
            _ => normal * floats(simd, 1.0).copysign(normal.dot(fragments.to_eye)),
        };
    }

    #[inline(always)]
    fn color<S: Simd>(&self, rows: [Rows<S>; 3], Fragments { base, weights, .. }: &mut Fragments<S>) {
        // Gouraud shading lights the colours at the vertices instead.
        if self.surface.shading != Shading::Gouraud {
            base.rgb =
                base.rgb * Varying::lookup(base.alpha.simd, &self.tables.colors, rows).vector_at(weights);
        }
        if self.surface.blended {
            base.alpha *=
                Varying::lookup(base.alpha.simd, &self.tables.colors, rows).at(3, weights).saturate();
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
