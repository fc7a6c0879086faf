//! What surrounds a scene, as one panorama.

use std::f32::consts::{PI, TAU};

use glam::{Affine2, UVec2, Vec2, Vec3};

use super::{Map, Texture, Wrap};

/// The light from far away in every direction.
#[derive(Clone, Debug)]
pub struct Sky {
    pub(crate) map: Map,
    /// The same, blurred for rough surfaces. It is made when one first needs it.
    pub(crate) prefiltered: std::sync::OnceLock<Map>,
    /// And blurred by the cosine, for matt ones.
    pub(crate) irradiance: std::sync::OnceLock<Map>,
    /// Whether its directions are the camera's and not the world's, as a studio's are.
    pub(crate) follows_camera: bool,
}

impl Sky {
    /// From an equirectangular panorama whose middle lies towards -Z, turned by `rotation` degrees
    /// about +Y.
    pub fn from_panorama(panorama: Texture, rotation: f32) -> Self {
        let transform = Affine2::from_translation(Vec2::X * rotation / 360.0);
        Self {
            map: Map { transform, wrap: [Wrap::Repeat, Wrap::Clamp], ..Map::new(panorama) },
            prefiltered: Default::default(),
            irradiance: Default::default(),
            follows_camera: false,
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

    /// The mean light from around a direction of the world, over a tenth of a radian.
    pub(crate) fn coarse(&self, direction: Vec3) -> Vec3 {
        let across = 0.5 + libm::atan2f(direction.x, -direction.z) / TAU + self.map.transform.translation.x;
        let down = libm::acosf(direction.y.clamp(-1.0, 1.0)) / PI;
        self.map.texture.coarse_texel(64, Vec2::new(across.rem_euclid(1.0), down)).truncate()
    }
}

/// The direction of a point of the panorama, given from its top left.
fn direction_at(at: Vec2) -> Vec3 {
    let around = Vec2::from_angle((at.x - 0.5) * TAU);
    let down = Vec2::from_angle(at.y * PI);
    Vec3::new(around.y * down.y, down.x, -around.x * down.y)
}
