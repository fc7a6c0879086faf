//! Lights as they are authored: directional, point and spot lights, together called punctual.

use glam::{Affine3A, Vec2, Vec3};

use crate::texture::Map;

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
        /// A picture to project (a cookie, or gobo), with its top towards the entity's +Y.
        slide: Option<Map>,
    },
}

impl LightKind {
    /// Parallel rays from `azimuth` degrees clockwise from north, which is -Z, and `altitude`
    /// degrees above the horizon.
    pub fn sun(azimuth: f32, altitude: f32) -> Self {
        let around = Vec2::from_angle(azimuth.to_radians());
        let up = Vec2::from_angle(altitude.to_radians());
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
    /// The distance at which a point or a spot light has faded out. A directional light with one casts
    /// a contact shadow: that of all within this distance upstream of the entity, on all along the same rays.
    pub range: Option<f32>,
    /// Has a spot light fade by glTF's curve from a cone this many degrees across, in place of its `blend`.
    pub inner_angle: Option<f32>,
}

impl LightSource {
    /// A white light of intensity 1, without shadows.
    pub fn new(kind: LightKind) -> Self {
        Self {
            kind,
            color: Vec3::ONE,
            intensity: 1.0,
            shadows: false,
            softness: 0.0,
            range: None,
            inner_angle: None,
        }
    }

    /// [`LightSource::new`] for parallel rays that travel along `direction`.
    pub fn directional(direction: Vec3) -> Self {
        Self::new(LightKind::Directional { direction })
    }

    /// A spot light's cone in the space that `place` leads to.
    pub(crate) fn spot_cone(&self, place: &Affine3A) -> Option<SpotCone> {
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
        let half_extent = Vec2::new(shape.x / shape.y, 1.0) * libm::tanf(angle.to_radians() / 2.0);
        let cosines =
            self.inner_angle.map(|inner| [*angle, inner].map(|across| libm::cosf(across.to_radians() / 2.0)));
        Some(SpotCone {
            spot_from_space: axes.inverse(),
            cosines,
            half_extent,
            blend: *blend,
            slide: slide.clone(),
        })
    }
}

/// The view from `position` along `direction`, with +Y up, or north if that is the direction.
pub fn looking_along(position: Vec3, direction: Vec3) -> Affine3A {
    let direction = direction.normalize_or(Vec3::NEG_Y);
    let up = if direction.y.abs() < 0.999 { Vec3::Y } else { Vec3::Z * direction.y.signum() };
    glam::camera::rh::view::look_to_affine3a(position, direction, up)
}

/// Where a spot light shines.
pub struct SpotCone {
    /// To the space in which it shines along -Z from the origin.
    pub spot_from_space: Affine3A,
    /// Half its width and height at a distance of 1.
    pub half_extent: Vec2,
    pub(super) blend: f32,
    /// Of the outer and the inner half angle, if it fades between them.
    pub(super) cosines: Option<[f32; 2]>,
    pub(super) slide: Option<Map>,
}
