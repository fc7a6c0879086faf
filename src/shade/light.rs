//! Lights, as they are authored and as one view sees them.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3};

use super::{Capture, Inspection, ShadowMap, ShadowView, Tone};
use crate::{
    geometry::Lens,
    texture::{Map, Sky},
};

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
    /// A point light that shines only within a cone, or through a slide.
    Spot {
        /// The cone's axis. It turns with the entity.
        direction: Vec3,
        /// Degrees from one side of the cone to the other, or from the slide's bottom to its top.
        angle: f32,
        /// The share of the cone's radius over which its edge fades.
        blend: f32,
        /// A picture to project, with its top towards the entity's +Y.
        slide: Option<Map>,
    },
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
    /// The width of its shadows' edges in the world's units, or 0 for sharp ones.
    pub softness: f32,
}

impl LightSource {
    /// A white light of intensity 1, without shadows.
    pub fn new(kind: LightKind) -> Self {
        Self { kind, color: Vec3::ONE, intensity: 1.0, shadows: false, softness: 0.0 }
    }

    /// [`LightSource::new`] for parallel rays that travel along `direction`.
    pub fn directional(direction: Vec3) -> Self {
        Self::new(LightKind::Directional { direction })
    }

    /// A spot light's beam in the space that `place` leads to.
    pub(crate) fn beam(&self, place: &Affine3A) -> Option<Beam> {
        let LightKind::Spot { direction, angle, blend, slide } = &self.kind else { return None };
        let local = looking_along(Vec3::ZERO, *direction).inverse();
        let unit = |axis: glam::Vec3A| (place.matrix3 * axis).normalize_or_zero();
        let axes = Affine3A::from_cols(
            unit(local.x_axis),
            unit(local.y_axis),
            unit(local.z_axis),
            place.translation,
        );
        let shape = slide.as_ref().map_or(Vec2::ONE, |slide| slide.texture.size().as_vec2());
        let reach = Vec2::new(shape.x / shape.y, 1.0) * libm::tanf(angle.to_radians() / 2.0);
        Some(Beam { beam_from_space: axes.inverse(), reach, blend: *blend, slide: slide.clone() })
    }
}

/// The view from `position` along `direction`, with +Y up, or north if that is the direction.
pub fn looking_along(position: Vec3, direction: Vec3) -> Affine3A {
    let direction = direction.normalize_or(Vec3::NEG_Y);
    let up = if direction.y.abs() < 0.999 { Vec3::Y } else { Vec3::Z * direction.y.signum() };
    glam::camera::rh::view::look_to_affine3a(position, direction, up)
}

/// Where a spot light shines.
pub struct Beam {
    /// To the space in which it shines along -Z from the origin.
    pub beam_from_space: Affine3A,
    /// Half its width and height at a distance of 1.
    pub reach: Vec2,
    pub(super) blend: f32,
    pub(super) slide: Option<Map>,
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
    pub(super) beam: Option<Beam>,
    /// Its entries in [`Lighting::shadows`].
    pub(super) shadows: Range<usize>,
    pub(super) soft: bool,
}

impl ViewLight {
    pub fn new(source: &LightSource, view_from_light: &Affine3A, shadows: Range<usize>) -> Self {
        let origin = match source.kind {
            LightKind::Directional { direction } => {
                Origin::Direction(-view_from_light.transform_vector3(direction).normalize_or_zero())
            }
            LightKind::Point | LightKind::Spot { .. } => Origin::Position(view_from_light.translation.into()),
        };
        Self {
            origin,
            power: source.color * source.intensity,
            beam: source.beam(view_from_light),
            shadows,
            soft: source.softness > 0.0,
        }
    }

    /// Whether the share of it that arrives must be looked up at each pixel.
    pub(super) fn is_filtered(&self) -> bool {
        !self.shadows.is_empty() || self.beam.is_some()
    }
}

/// Everything that shading needs to know of one view.
#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    pub lens: &'a Lens,
    pub world_from_view: &'a Affine3A,
    pub ambient: Vec3,
    pub lights: &'a [ViewLight],
    /// How to reach each of `maps` from this view.
    pub shadows: &'a [ShadowView],
    pub maps: &'a [ShadowMap],
    /// What is seen far away: the sky, or without one the background.
    pub sky: Option<&'a Sky>,
    pub background: Vec3,
    /// The views that were drawn for mirrors and glass. The one being drawn is missing.
    pub captures: &'a [Option<Capture>],
    pub tone: Tone,
    /// What to give in place of shading, if anything.
    pub inspection: Option<Inspection>,
}

impl<'a> Lighting<'a> {
    /// Whether the shading of any surface depends on where it is.
    pub(super) fn needs_positions(&self) -> bool {
        self.inspection.is_some()
            || self
                .lights
                .iter()
                .any(|light| light.is_filtered() || matches!(light.origin, Origin::Position(_)))
    }

    /// No light at all.
    pub fn dark(lens: &'a Lens, world_from_view: &'a Affine3A) -> Self {
        let (ambient, background, lights, shadows, maps, sky, captures, inspection) = Default::default();
        Self {
            lens,
            world_from_view,
            ambient,
            lights,
            shadows,
            maps,
            sky,
            background,
            captures,
            tone: Tone::PLAIN,
            inspection,
        }
    }
}
