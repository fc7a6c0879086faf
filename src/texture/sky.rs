//! What surrounds a scene, as one panorama.

use std::f32::consts::{PI, TAU};

use glam::{Affine2, UVec2, Vec2, Vec3};

use super::{Map, Texture, Wrap};
use crate::simd::*;

/// The light from far away in every direction.
#[derive(Clone, Debug)]
pub struct Sky {
    pub(crate) map: Map,
    /// The same, blurred for rough surfaces. It is made when one first needs it.
    pub(crate) prefiltered: std::sync::OnceLock<Map>,
    /// The coefficients of [`terms`] in the light that a matt surface gathers.
    gathered: [Vec3; 9],
}

impl Sky {
    /// From an equirectangular panorama whose middle lies towards -Z, turned by `rotation` degrees
    /// about +Y.
    pub fn from_panorama(panorama: Texture, rotation: f32) -> Self {
        // Spherical harmonics up to order 2 hold all that survives the cosine's blur (Ramamoorthi
        // and Hanrahan, 2001). Each weight is the harmonic's squared norm times its band's share.
        const WEIGHTS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
        let mut gathered = [Vec3::ZERO; 9];
        let mut total = 0.0;
        for (at, color) in panorama.coarse_texels(128) {
            let direction = direction_at(at - Vec2::X * rotation / 360.0);
            let area = libm::sinf(at.y * PI);
            for ((sum, term), weight) in
                gathered.iter_mut().zip(terms(direction.x, direction.y, direction.z, 1.0)).zip(WEIGHTS)
            {
                *sum += color.truncate() * (term * weight * area);
            }
            total += area;
        }
        let transform = Affine2::from_translation(Vec2::X * rotation / 360.0);
        Self {
            map: Map { transform, wrap: [Wrap::Repeat, Wrap::Clamp], ..Map::new(panorama) },
            prefiltered: Default::default(),
            gathered: gathered.map(|sum| sum / total),
        }
    }

    /// From the light in each unit direction, worked out for a panorama this many texels high.
    pub fn from_fn(height: u32, rotation: f32, light: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let size = UVec2::new(2 * height, height);
        let texel =
            |x, y| light(direction_at((UVec2::new(x, y).as_vec2() + 0.5) / size.as_vec2())).extend(1.0);
        Self::from_panorama(Texture::from_fn(size, texel), rotation)
    }

    /// From the faces towards +X, -X, +Y, -Y, +Z and -Z, each as seen from inside. The sides stand
    /// upright; the top and the bottom join the -Z face.
    pub(crate) fn from_cube(faces: [&Texture; 6], brightness: f32, rotation: f32) -> Self {
        const RIGHT_AND_UP: [[Vec3; 2]; 6] = [
            [Vec3::Z, Vec3::Y],
            [Vec3::NEG_Z, Vec3::Y],
            [Vec3::X, Vec3::Z],
            [Vec3::X, Vec3::NEG_Z],
            [Vec3::NEG_X, Vec3::Y],
            [Vec3::X, Vec3::Y],
        ];
        Self::from_fn((2 * faces[0].size().y).clamp(256, 4096), rotation, |direction| {
            let axis = direction.abs().max_position();
            let face = 2 * axis + usize::from(direction[axis] < 0.0);
            let [right, up] = RIGHT_AND_UP[face].map(|side| side.dot(direction) / direction[axis].abs());
            faces[face].bilinear(Vec2::new(0.5 + right / 2.0, 0.5 - up / 2.0)).truncate() * brightness
        })
    }

    /// The light that a white matt surface with these world normals gives back.
    #[inline(always)]
    pub(crate) fn irradiance<S: Simd>(&self, normal: Vec3x16<S>) -> Vec3x16<S> {
        let simd = normal.x.simd;
        let mut sum = Vec3x16::splat(simd, Vec3::ZERO);
        for (&color, term) in self.gathered.iter().zip(terms(normal.x, normal.y, normal.z, floats(simd, 1.0)))
        {
            sum += Vec3x16::splat(simd, color) * term;
        }
        sum.max(0.0)
    }
}

/// The spherical harmonics of orders 0 to 2, without their norms.
#[inline(always)]
fn terms<T: Copy + std::ops::Mul<Output = T> + std::ops::Mul<f32, Output = T> + std::ops::Sub<Output = T>>(
    x: T,
    y: T,
    z: T,
    one: T,
) -> [T; 9] {
    [one, x, y, z, x * y, y * z, z * x, z * z * 3.0 - one, x * x - y * y]
}

/// The direction of a point of the panorama, given from its top left.
fn direction_at(at: Vec2) -> Vec3 {
    let around = Vec2::from_angle((at.x - 0.5) * TAU);
    let down = Vec2::from_angle(at.y * PI);
    Vec3::new(around.y * down.y, down.x, -around.x * down.y)
}
