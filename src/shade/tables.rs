//! One meshlet's vertices in view space, and the triangles that a batch's fragments lie in.

use super::{Shading, Surface, rays::Rays, surface::Fitted};
use crate::{geometry::Meshlet, simd::*, texture::BATCH_PACKETS};

/// One meshlet, ready for lookups.
#[derive(Default)]
pub struct Tables {
    /// x, y, z, and w as rays need it.
    pub positions: Table,
    pub normals: Table,
    pub uvs: Table,
    pub colors: Table,
    /// The packed triangles.
    pub triangles: Words,
    pub has_colors: bool,
}

impl Tables {
    #[simd]
    #[inline(never)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        surface: &Surface,
        fitted: &Fitted,
        rays: &Rays,
        meshlet: &Meshlet,
    ) {
        let zero = floats(simd, 0.0);
        // Gouraud shading lights the colours at the vertices instead.
        self.has_colors = meshlet.has_colors() && (surface.shading != Shading::Gouraud || surface.blended);
        for (packet, positions) in meshlet.positions.iter().enumerate() {
            let position = Vectors::load(simd, positions).moved(surface.view_from_model);
            self.positions.store(packet, [position.x, position.y, position.z, rays.w(position.z)]);
            if surface.blends_normals() {
                let normal = fitted.normals(simd, meshlet, packet).normalize();
                self.normals.store(packet, [normal.x, normal.y, normal.z, zero]);
            }
            if let Some(projector) = &fitted.projector {
                self.uvs.store(packet, projector.vertices(simd, meshlet, packet));
            }
            if self.has_colors {
                self.colors.store(packet, meshlet.colors(simd, packet));
            }
        }
        for (packet, triangles) in meshlet.triangles.iter().enumerate() {
            self.triangles.store(packet, triangles.load(simd));
        }
    }
}

/// The table rows of one packed triangle's corners.
#[inline(always)]
pub fn same_rows<S: Simd>(triangle: i32) -> [Rows<'static, S>; 3] {
    let [a, b, c, _] = triangle.to_le_bytes();
    [Rows::Same(a.into()), Rows::Same(b.into()), Rows::Same(c.into())]
}

/// A bit for each packet of `places` that lies within one triangle, and so needs no shuffling.
#[inline(always)]
pub fn uniform_packets<S: Simd>(simd: S, places: &[IntLanes]) -> u64 {
    let mut uniform = 0;
    for (packet, places) in places.iter().enumerate() {
        uniform |= u64::from((places.load(simd) ^ places.0[0]).simd_lt(1 << 16).all_true()) << packet;
    }
    uniform
}

/// The corners of a batch's triangles. Finding them first lets each later loop stay short.
#[derive(Default)]
pub struct Corners {
    uniform: u64,
    mixed: u64,
    triangles: [i32; BATCH_PACKETS],
    rows: [[RowList; 3]; BATCH_PACKETS],
}

impl Corners {
    /// `uniform` may leave out any of the [`uniform_packets`].
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, tables: &Tables, places: &[IntLanes], uniform: u64) {
        (self.uniform, self.mixed) = (uniform, !uniform & ((1 << places.len()) - 1));
        for packet in set_bits(self.uniform) {
            self.triangles[packet] = tables.triangles.get(places[packet].0[0] as usize >> 16);
        }
        for packet in set_bits(self.mixed) {
            let triangles = tables.triangles.lookup(places[packet].load(simd) >> 16);
            self.rows[packet] = RowList::of_bytes(triangles);
        }
    }

    /// Runs a stage for each packet, with the table rows of its corners.
    #[inline(always)]
    pub fn each<S: Simd>(&self, mut stage: impl FnMut(usize, [Rows<S>; 3])) {
        for packet in set_bits(self.uniform) {
            stage(packet, same_rows(self.triangles[packet % BATCH_PACKETS]));
        }
        for packet in set_bits(self.mixed) {
            let [a, b, c] = &self.rows[packet % BATCH_PACKETS];
            stage(packet, [Rows::Listed(a), Rows::Listed(b), Rows::Listed(c)]);
        }
    }
}
