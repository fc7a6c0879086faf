//! Texture coordinates: the mesh's own, or a projection of its positions.

use std::f32::consts::{FRAC_1_PI, TAU};

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::fragments::{Varying, Weights, xyz};
use crate::{
    geometry::{Bounds, Meshlet},
    simd::*,
    texture::Coordinates,
};

/// Where a material's texture coordinates come from.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq)]
pub enum Mapping {
    /// The mesh's own. A mesh without any gets [`Mapping::Box`], with the picture once across it.
    #[default]
    Uv,
    /// The mesh's positions as seen along its thinnest axis, in its own units.
    Planar,
    /// The mesh's positions as seen along the axis that each face is turned to most.
    Box,
    /// Longitude and latitude around the middle of the mesh.
    Spherical,
}

/// A [`Mapping`], fitted to one mesh.
#[derive(Clone, Copy)]
pub struct Projector {
    mapping: Mapping,
    /// Positions are measured from here, in units of 1 / `scale`.
    origin: Vec3,
    scale: f32,
    thinnest: usize,
}

impl Projector {
    pub fn new(mapping: Mapping, bounds: Bounds, has_uvs: bool) -> Self {
        let size = bounds.half_size() * 2.0;
        let (mapping, origin, scale) = match mapping {
            Mapping::Uv if !has_uvs => (Mapping::Box, bounds.min, size.max_element().recip()),
            Mapping::Spherical => (mapping, bounds.center(), size.max_element().recip()),
            _ => (mapping, Vec3::ZERO, 1.0),
        };
        // Z wins a tie.
        Self { mapping, origin, scale, thinnest: 2 - Vec3::new(size.z, size.y, size.x).min_position() }
    }

    /// Whether the coordinates are simply those of the corners, interpolated.
    pub fn is_linear(&self) -> bool {
        self.mapping == Mapping::Uv
    }

    /// What to interpolate for one packet of vertices.
    #[inline(always)]
    pub fn vertices<S: Simd>(&self, simd: S, meshlet: &Meshlet, packet: usize) -> [Floats<S>; 4] {
        let zero = floats(simd, 0.0);
        if self.mapping == Mapping::Uv {
            return [meshlet.uvs[packet][0].load(simd), meshlet.uvs[packet][1].load(simd), zero, zero];
        }
        let at = (Vectors::load(simd, &meshlet.positions[packet]) - self.origin) * Vec3::splat(self.scale);
        [at.x, at.y, at.z, zero]
    }

    /// The coordinates of sixteen vertices, given their own.
    #[inline(always)]
    pub fn at_vertices<S: Simd>(
        &self,
        position: Vectors<S>,
        normal: Vectors<S>,
        own: [Floats<S>; 2],
    ) -> [Floats<S>; 2] {
        let at = (position - self.origin) * Vec3::splat(self.scale);
        match self.mapping {
            Mapping::Uv => own,
            Mapping::Planar => on_side(at, Vectors::splat(at.x.simd, Vec3::AXES[self.thinnest])),
            Mapping::Box => on_side(at, normal),
            Mapping::Spherical => on_sphere(at),
        }
    }

    /// The coordinates of sixteen fragments. `steps` holds the change of the second and third
    /// weights from one pixel to the next, across and then down.
    #[inline(always)]
    pub fn coordinates<S: Simd>(
        &self,
        table: &Table,
        rows: [Rows<S>; 3],
        weights: &Weights<S>,
        steps: [[Floats<S>; 2]; 2],
    ) -> Coordinates<S> {
        let (simd, [across, down]) = (weights.second.simd, steps);
        if self.mapping == Mapping::Uv {
            let uv = Varying::lookup(simd, table, rows);
            return Coordinates {
                at: [uv.at(0, weights), uv.at(1, weights)],
                per_x: [uv.change(0, across[0], across[1]), uv.change(1, across[0], across[1])],
                per_y: [uv.change(0, down[0], down[1]), uv.change(1, down[0], down[1])],
            };
        }
        self.project(simd, &Varying::lookup(simd, table, rows), weights, &steps)
    }

    #[simd]
    #[inline(never)]
    fn project<S: Simd>(
        &self,
        simd: S,
        corners: &Varying<S>,
        weights: &Weights<S>,
        [across, down]: &[[Floats<S>; 2]; 2],
    ) -> Coordinates<S> {
        let (at, to_second, to_third) =
            (corners.vector_at(weights), xyz(corners.to_second), xyz(corners.to_third));
        let (per_x, per_y) =
            (to_second * across[0] + to_third * across[1], to_second * down[0] + to_third * down[1]);
        let facing = match self.mapping {
            Mapping::Spherical => {
                return Coordinates {
                    at: on_sphere(at),
                    per_x: along_sphere(at, per_x),
                    per_y: along_sphere(at, per_y),
                };
            }
            Mapping::Planar => Vectors::splat(simd, Vec3::AXES[self.thinnest]),
            _ => to_second.cross(to_third),
        };
        Coordinates { at: on_side(at, facing), per_x: on_side(per_x, facing), per_y: on_side(per_y, facing) }
    }
}

/// A vector's two other parts, upright and not mirrored as seen from the nearest axis to `facing`.
#[inline(always)]
fn on_side<S: Simd>(vector: Vectors<S>, facing: Vectors<S>) -> [Floats<S>; 2] {
    let (x, y, z, one) = (facing.x.abs(), facing.y.abs(), facing.z.abs(), floats(vector.x.simd, 1.0));
    let (from_x, from_y) = (x.simd_gt(y.max(z)), y.simd_ge(x) & y.simd_gt(z));
    let u = from_x.select(
        -vector.z * one.copysign(facing.x),
        from_y.select(vector.x, vector.x * one.copysign(facing.z)),
    );
    [u, from_y.select(-vector.z * one.copysign(facing.y), vector.y)]
}

/// Longitude and latitude as 0..1, with +Z in the middle and +Y at the top.
#[inline(always)]
pub fn on_sphere<S: Simd>(at: Vectors<S>) -> [Floats<S>; 2] {
    [at.x.atan2(at.z) * TAU.recip() + 0.5, at.y.atan2((at.x * at.x + at.z * at.z).sqrt()) * FRAC_1_PI + 0.5]
}

/// How [`on_sphere`] changes over a small `step`. Unlike a difference, it has no seam.
#[inline(always)]
fn along_sphere<S: Simd>(at: Vectors<S>, step: Vectors<S>) -> [Floats<S>; 2] {
    let level = at.x * at.x + at.z * at.z + 1e-20;
    let rise = step.y * level - at.y * (at.x * step.x + at.z * step.z);
    [
        (at.z * step.x - at.x * step.z) / (level * TAU),
        rise * FRAC_1_PI / (level.sqrt() * (level + at.y * at.y)),
    ]
}

/// Two colours in a chessboard pattern, worked out at each pixel, so it is sharp at any zoom.
#[derive(Clone, Copy, Debug)]
pub struct Checker {
    /// One tile's width and height in texture coordinates.
    pub size: Vec2,
    /// The colour of the tile that starts at (0, 0), and that of its neighbours.
    pub colors: [Vec3; 2],
}

impl Checker {
    /// The pattern averaged over each pixel, so that distant tiles fade to grey without moiré.
    #[inline(always)]
    pub(super) fn color<S: Simd>(&self, place: &Coordinates<S>) -> Vectors<S> {
        let mut product = floats(place.at[0].simd, 1.0);
        for axis in 0..2 {
            let tiles = place.at[axis] / self.size[axis];
            let width = (place.per_x[axis].abs().max(place.per_y[axis].abs()) / self.size[axis]).max(1e-3);
            let tiles = tiles - (tiles * 0.5).floor() * 2.0;
            product *= (square_wave_integral(tiles + width * 0.5)
                - square_wave_integral(tiles - width * 0.5))
                / width;
        }
        let [even, odd] = self.colors;
        Vectors::splat(product.simd, (even - odd) / 2.0) * product + (even + odd) / 2.0
    }
}

/// The integral of a wave that is 1 from 0 to 1, and -1 from 1 to 2.
#[inline(always)]
fn square_wave_integral<S: Simd>(x: Floats<S>) -> Floats<S> {
    1.0 - (x - (x * 0.5).floor() * 2.0 - 1.0).abs()
}
