//! Lights, as they are authored and as one view sees them.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3};

use super::{ShadowMap, ShadowView};
use crate::geometry::Lens;

/// The shape of a light's rays.
#[derive(Clone, Debug)]
pub enum LightKind {
    /// Parallel rays, as from the sun.
    Directional {
        /// The way the rays travel. It turns with the entity.
        direction: Vec3,
    },
    /// Rays from the entity's origin that weaken with the square of the distance.
    Point,
}

impl LightKind {
    /// Parallel rays from `azimuth` degrees clockwise from north, which is -Z, and `altitude`
    /// degrees above the horizon.
    pub fn sun(azimuth: f32, altitude: f32) -> Self {
        let (around, up) = (Vec2::from_angle(azimuth.to_radians()), Vec2::from_angle(altitude.to_radians()));
        Self::Directional { direction: -Vec3::new(around.y * up.x, up.y, -around.x * up.x) }
    }
}

/// Makes an entity shine.
#[derive(Clone, Debug)]
pub struct LightSource {
    /// The shape of the rays.
    pub kind: LightKind,
    /// The colour, in the scene's colour space.
    pub color: Vec3,
    /// Multiplies the colour.
    pub intensity: f32,
    /// Whether meshes block it.
    pub shadows: bool,
}

impl LightSource {
    /// A white light of intensity 1, without shadows.
    pub fn new(kind: LightKind) -> Self {
        Self { kind, color: Vec3::ONE, intensity: 1.0, shadows: false }
    }

    /// [`LightSource::new`] for parallel rays that travel along `direction`.
    pub fn directional(direction: Vec3) -> Self {
        Self::new(LightKind::Directional { direction })
    }
}

/// Where light comes from, in view space.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// The unit vector towards a directional light.
    Direction(Vec3),
    Position(Vec3),
}

/// A light in view space.
pub struct ViewLight {
    pub(super) origin: Origin,
    pub(super) power: Vec3,
    /// Its entries in [`Lighting::shadows`].
    pub(super) shadows: Range<usize>,
}

impl ViewLight {
    pub fn new(source: &LightSource, view_from_light: &Affine3A, shadows: Range<usize>) -> Self {
        let origin = match source.kind {
            LightKind::Directional { direction } => {
                Origin::Direction(-view_from_light.transform_vector3(direction).normalize_or_zero())
            }
            LightKind::Point => Origin::Position(view_from_light.translation.into()),
        };
        Self { origin, power: source.color * source.intensity, shadows }
    }

    /// Whether the share of it that arrives must be looked up at each pixel.
    pub(super) fn is_filtered(&self) -> bool {
        !self.shadows.is_empty()
    }
}

/// Everything that shading needs to know of one view.
#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    pub lens: &'a Lens,
    pub ambient: Vec3,
    pub lights: &'a [ViewLight],
    /// How to reach each of `maps` from this view.
    pub shadows: &'a [ShadowView],
    pub maps: &'a [ShadowMap],
}
