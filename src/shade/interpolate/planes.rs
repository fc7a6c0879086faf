//! Interpolation for triangles of many pixels, where most of the work can be done once for each.
//!
//! The area that a ray sees of a triangle is linear in the ray, and so is any attribute times that
//! area (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates", 1997). So each
//! is a plane, `a * x + b * y + c`, and an attribute is the ratio of two planes.

use glam::Vec2;

use super::{
    attributes::{ATTRIBUTES, Attribute, Interpolant, Normal, Visitor, for_each_attribute},
    corners::Corners,
    packets::Packets,
    varying::{Varying, xyz},
    vertex_cache::VertexCache,
};
use crate::{
    geometry::{Meshlet, corner_rows},
    shade::{
        fragments::{Fragments, Ray},
        material::Shading,
    },
    simd::*,
    texture::TexCoords,
};

/// The planes of one meshlet's triangles.
#[derive(Default)]
pub struct Planes {
    area: Triples,
    z: Triples,
    /// For each [`Attribute::SLOT`], one for each component.
    attributes: [[Triples; 4]; ATTRIBUTES],
    /// Whether each triangle has one normal all over. Those are then in `face_normals`, at unit length.
    pub is_flat: bool,
    face_normals: Triples,
}

impl Planes {
    /// Works out the planes, and returns whether they can stand in for the corners. A pixel's centre
    /// may be up to `reach` pixels outside the triangle that it shows.
    #[simd]
    #[inline(never)]
    pub fn fit<S: Simd>(&mut self, simd: S, source: &Corners, meshlet: &Meshlet, reach: f32) -> bool {
        let Corners { surface, cache, rays, uniforms } = *source;
        let is_linear = uniforms.uv_mapper.is_none_or(|uv_mapper| uv_mapper.is_linear());
        if !(surface.has_planes() && is_linear) || uniforms.needs_face_normals {
            return false;
        }
        let reach = rays.step.abs() * reach;
        self.is_flat = true;
        for (packet, triangles) in meshlet.triangles.iter().enumerate() {
            let rows = corner_rows(triangles.load(simd));
            let corners = Varying::lookup(simd, &cache.positions, rows);
            let [first, to_second, to_third] =
                [xyw(corners.first), xyw(corners.to_second), xyw(corners.to_third)];
            let area = to_second.cross(to_third);
            let (second, third) = (to_third.cross(first), first.cross(to_second));
            let volume = area.dot(first);

            // Planes cannot limit the barycentrics beside a sliver. A triangle with a repeated corner is never seen.
            let farthest = first.z + to_second.z.max(to_third.z).max(0.0);
            let overshoot =
                second.x.abs().max(third.x.abs()) * reach.x + second.y.abs().max(third.y.abs()) * reach.y;
            let is_unseen = to_second.is_zero() | to_third.is_zero() | (to_second - to_third).is_zero();
            if !((overshoot * farthest).simd_lt(volume.abs()) | is_unseen).all_true() {
                return false;
            }

            // Any multiple would do. This one makes the area positive, and any size about 1.
            let scale = area.x.abs().max(area.y.abs()).max(area.z.abs()).recip_or_zero().copysign(volume);
            let barycentrics =
                BarycentricPlanes { area: area * scale, second: second * scale, third: third * scale };
            if needs_area(source) {
                self.area.store(packet, barycentrics.area);
            }
            if uniforms.needs_positions {
                self.z.store(packet, barycentrics.plane(&corners, 2));
            }
            if surface.shading == Shading::Flat {
                let normal = xyz(corners.to_second).cross(xyz(corners.to_third)) * scale;
                self.face_normals.store(packet, normal.normalize());
            }
            let side = if surface.two_sided { uniforms.side(volume) } else { floats(simd, 1.0) };
            for_each_attribute(
                surface,
                uniforms,
                &mut Fit { planes: self, cache, packet, rows, barycentrics, side },
            );
        }
        true
    }

    /// Does what [`Corners::interpolate`] would. Of the barycentrics it sets only a positive multiple
    /// of the inverse area. Without `flat_normals`, those of flat triangles are left as they are.
    #[simd]
    #[inline(never)]
    pub fn interpolate<S: Simd>(
        &self,
        simd: S,
        source: &Corners,
        flat_normals: bool,
        packets: &Packets,
        fragments: &mut [Fragments<S>; BATCH_PACKETS],
        uvs: &mut [TexCoords<S>; BATCH_PACKETS],
    ) {
        let Corners { surface, rays, uniforms, .. } = *source;
        if flat_normals && surface.has_normals() && self.is_flat {
            packets.each_triangle(
                #[inline(always)]
                |k, rows| fragments[k].point.normal = self.face_normals.lookup(simd, rows),
            );
        }
        if needs_area(source) {
            packets.each_triangle(
                #[inline(always)]
                |k, rows| {
                    let point = &mut fragments[k].point;
                    point.barycentrics.inverse_area =
                        1.0 / evaluate(self.area.lookup(simd, rows), point.ray).max(1e-20);
                },
            );
        }
        if uniforms.needs_positions {
            packets.each_triangle(
                #[inline(always)]
                |k, rows| {
                    let point = &mut fragments[k].point;
                    let z = evaluate(self.z.lookup(simd, rows), point.ray) * point.barycentrics.inverse_area;
                    point.position = rays.point(point.ray, z);
                },
            );
        }
        for_each_attribute(
            surface,
            uniforms,
            &mut EachPacket { planes: self, source, packets, fragments, uvs },
        );
    }
}

/// Normals are normalized, so they alone need no division by the area.
fn needs_area(Corners { surface, uniforms, .. }: &Corners) -> bool {
    uniforms.needs_positions || uniforms.uv_mapper.is_some() || surface.interpolates_colors()
}

/// Sixteen triangles' planes for the area, and for the second and third barycentrics times that.
#[derive(Clone, Copy)]
struct BarycentricPlanes<S: Simd> {
    area: Vec3x16<S>,
    second: Vec3x16<S>,
    third: Vec3x16<S>,
}

impl<S: Simd> BarycentricPlanes<S> {
    /// The plane of component `k`.
    #[inline(always)]
    fn plane(&self, corners: &Varying<S>, k: usize) -> Vec3x16<S> {
        self.area * corners.first[k] + self.second * corners.to_second[k] + self.third * corners.to_third[k]
    }
}

/// Fits the attributes of one packet of triangles.
struct Fit<'a, S: Simd> {
    planes: &'a mut Planes,
    cache: &'a VertexCache,
    packet: usize,
    rows: [Rows<'a, S>; 3],
    barycentrics: BarycentricPlanes<S>,
    /// -1 where the back is seen, and otherwise 1.
    side: Floats<S>,
}

impl<S: Simd> Visitor for Fit<'_, S> {
    #[inline(always)]
    fn visit<A: Attribute>(&mut self) {
        let Self { packet, side, .. } = *self;
        let is_normal = A::SLOT == Normal::SLOT;
        let corners = Varying::lookup(side.simd, &self.cache.attributes[A::SLOT], self.rows);
        for (k, planes) in self.planes.attributes[A::SLOT][..A::COMPONENTS].iter_mut().enumerate() {
            let plane = self.barycentrics.plane(&corners, k);
            planes.store(packet, if is_normal { plane * side } else { plane });
        }
        if is_normal {
            self.planes.is_flat &=
                (xyz(corners.to_second).is_zero() & xyz(corners.to_third).is_zero()).all_true();
            if self.planes.is_flat {
                self.planes.face_normals.store(packet, xyz(corners.first) * side);
            }
        }
    }
}

struct EachPacket<'a, S: Simd> {
    planes: &'a Planes,
    source: &'a Corners<'a>,
    packets: &'a Packets,
    fragments: &'a mut [Fragments<S>; BATCH_PACKETS],
    uvs: &'a mut [TexCoords<S>; BATCH_PACKETS],
}

impl<S: Simd> Visitor for EachPacket<'_, S> {
    #[inline(always)]
    fn visit<A: Attribute>(&mut self) {
        let Self { planes, source, packets, fragments, uvs } = self;
        if A::SLOT == Normal::SLOT && planes.is_flat {
            return;
        }
        let step = source.rays.step;
        packets.each_triangle(
            #[inline(always)]
            |k, rows| {
                let point = &fragments[k].point;
                let ratio = Ratio {
                    numerators: &planes.attributes[A::SLOT],
                    area: &planes.area,
                    rows,
                    ray: point.ray,
                    inverse_area: point.barycentrics.inverse_area,
                    step,
                };
                A::write(source.surface, ratio, &mut fragments[k], &mut uvs[k]);
            },
        );
    }
}

/// One attribute's planes over that of the area.
struct Ratio<'a, S: Simd> {
    numerators: &'a [Triples; 4],
    area: &'a Triples,
    rows: Chosen<'a>,
    ray: Ray<S>,
    inverse_area: Floats<S>,
    /// How the ray changes from pixel to pixel.
    step: Vec2,
}

impl<S: Simd> Ratio<'_, S> {
    #[inline(always)]
    fn numerator(&self, k: usize) -> Floats<S> {
        evaluate(self.numerators[k].lookup(self.ray[0].simd, self.rows), self.ray)
    }
}

impl<S: Simd> Interpolant<S> for Ratio<'_, S> {
    #[inline(always)]
    fn component(&self, k: usize) -> Floats<S> {
        self.numerator(k) * self.inverse_area
    }

    #[inline(always)]
    fn normal(&self) -> Vec3x16<S> {
        Vec3x16::new(self.numerator(0), self.numerator(1), self.numerator(2)).normalize()
    }

    #[inline(always)]
    fn tex_coords(&self) -> TexCoords<S> {
        let simd = self.inverse_area.simd;
        let area = self.area.lookup(simd, self.rows);
        let (across, down) = (self.inverse_area * self.step.x, self.inverse_area * self.step.y);
        let u = self.numerators[0].lookup(simd, self.rows);
        let v = self.numerators[1].lookup(simd, self.rows);
        let at = [evaluate(u, self.ray) * self.inverse_area, evaluate(v, self.ray) * self.inverse_area];
        // The quotient rule.
        TexCoords {
            at,
            ddx: [(u.x - at[0] * area.x) * across, (v.x - at[1] * area.x) * across],
            ddy: [(u.y - at[0] * area.y) * down, (v.y - at[1] * area.y) * down],
        }
    }
}

#[inline(always)]
fn evaluate<S: Simd>(plane: Vec3x16<S>, [x, y]: Ray<S>) -> Floats<S> {
    plane.x * x + (plane.y * y + plane.z)
}

#[inline(always)]
fn xyw<S: Simd>([x, y, _, w]: [Floats<S>; 4]) -> Vec3x16<S> {
    Vec3x16::new(x, y, w)
}
