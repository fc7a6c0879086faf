//! The camera, and the ways that a viewer moves it.

use bevy_ecs::prelude::*;
use glam::{Affine3A, DAffine3, Mat3A, Quat, UVec2, Vec2, Vec3};

use super::projection::{Projection, USUAL_FOV};
use crate::{
    geometry::{Bounds, ScreenProjection},
    render::View,
};

/// From where, and how closely, a camera is to show the whole scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// Degrees from +Z towards +X. By default, a three-quarter view that does not see a flat model
    /// edge-on.
    pub azimuth: Option<f32>,
    /// Degrees above the horizon.
    pub elevation: Option<f32>,
    /// Above 1 crops, below 1 leaves more room.
    pub zoom: f32,
    /// Leaves room for the scene to be seen from any azimuth.
    pub all_around: bool,
    /// Leaves an orthographic camera's height as it is, and only centres the scene.
    pub keep_height: bool,
    /// Keeps this much of the picture's left side free, in the units of [`Anchor::Screen`](crate::Anchor::Screen).
    pub left_margin: f32,
}

impl Default for Framing {
    fn default() -> Self {
        Self {
            azimuth: None,
            elevation: None,
            zoom: 1.0,
            all_around: false,
            keep_height: false,
            left_margin: 0.0,
        }
    }
}

/// What the picture shows. A world has one camera.
#[derive(Clone, Debug, PartialEq, Resource)]
pub struct Camera {
    /// Where it is.
    pub position: Vec3,
    /// What it looks at and orbits around.
    pub target: Vec3,
    /// The direction that points up in the picture.
    pub up: Vec3,
    /// The projection.
    pub projection: Projection,
    /// Nothing nearer than this is drawn. By default, next to nothing is cut off.
    pub near: Option<f32>,
    /// Nothing farther than this is drawn.
    pub far: Option<f32>,
    /// Has the next frame move the camera so that it shows the whole scene.
    pub framing: Option<Framing>,
}

impl Default for Camera {
    /// A camera that frames whatever there is.
    fn default() -> Self {
        Self { framing: Some(Framing::default()), ..Self::looking(Vec3::Z, Vec3::ZERO) }
    }
}

impl Camera {
    /// A perspective camera at `position` that looks at `target`.
    pub fn looking(position: Vec3, target: Vec3) -> Self {
        Self {
            position,
            target,
            up: Vec3::Y,
            projection: Projection::default(),
            near: None,
            far: None,
            framing: None,
        }
    }

    /// A camera with this matrix to the world, in whose own space it looks along -Z with +Y up, as in OpenGL.
    pub fn from_pose(world_from_camera: DAffine3, projection: Projection) -> Self {
        let position = world_from_camera.translation.as_vec3();
        let [up, back] = [world_from_camera.y_axis, world_from_camera.z_axis]
            .map(|axis| axis.normalize_or_zero().as_vec3());
        // A target that is no nearer than the origin keeps the direction precise.
        let reach = Some(position.length().min(1e30)).filter(|&reach| reach > 1e-20).unwrap_or(1.0);
        Self { up, projection, near: Some(reach * 1e-7), ..Self::looking(position, position - back * reach) }
    }

    /// The directions of the picture's right and top, and the one back from the target.
    pub(crate) fn axes(&self) -> Mat3A {
        let back = (self.position - self.target).as_dvec3().normalize_or(glam::DVec3::Z).as_vec3();
        // Looking straight down, north is up, as on a map.
        let ups = [self.up.normalize_or_zero(), Vec3::NEG_Z * back.dot(self.up).signum(), Vec3::Y];
        let right = ups
            .iter()
            .map(|up| up.cross(back))
            .find(|right| right.length() > 1e-6)
            .unwrap_or(Vec3::X)
            .normalize();
        Mat3A::from_cols(right.into(), back.cross(right).into(), back.into())
    }

    /// From the camera's space, where it looks along -Z, to the world's.
    pub fn world_from_view(&self) -> Affine3A {
        Affine3A { matrix3: self.axes(), translation: self.position.into() }
    }

    /// The camera's view at this picture size. `scene` sets an orthographic camera's depth range.
    pub(crate) fn view(&self, size: UVec2, scene: &Bounds) -> View {
        let turn = self.axes().transpose();
        let view_from_world =
            Affine3A { matrix3: turn, translation: -(turn * glam::Vec3A::from(self.position)) };
        let perspective = self.is_perspective();
        let (near, far) = if perspective {
            (
                self.near.filter(|&near| near > 0.0).unwrap_or(self.distance() * 1e-5),
                self.far.unwrap_or(f32::INFINITY),
            )
        } else {
            let seen = Some(scene.transformed(&view_from_world))
                .filter(Bounds::is_finite)
                .unwrap_or(Bounds::around([Vec3::ZERO]));
            let room = (0.01 * seen.min.abs().max(seen.max.abs()).max_element()).max(1e-30);
            let (near, far) = (-seen.max.z - room, -seen.min.z + room);
            let near = self.near.map_or(near, |given| given.max(near));
            (near, self.far.map_or(far, |given| given.min(far)).max(near + room))
        };
        let (scale, center) = match self.projection {
            Projection::Pinhole { focal, center } => (focal, center),
            Projection::Extent { size: extent } => (size.as_vec2() / extent, size.as_vec2() / 2.0),
            _ => (Vec2::splat(self.scale(size)), size.as_vec2() / 2.0),
        };
        let projection = ScreenProjection { size, scale, center, perspective, near, far, supersampling: 1 };
        View::new(view_from_world, projection)
    }

    pub(crate) fn is_perspective(&self) -> bool {
        matches!(self.projection, Projection::Perspective { .. } | Projection::Pinhole { .. })
    }

    /// Pixels per unit: at a distance of 1 under perspective, otherwise everywhere.
    pub(crate) fn scale(&self, size: UVec2) -> f32 {
        match self.projection {
            Projection::Perspective { fov } => size.y as f32 / span(fov),
            Projection::Orthographic { height } => size.y as f32 / height,
            Projection::Pinhole { focal, .. } => focal.y,
            Projection::Pixels { zoom } => zoom,
            Projection::Canvas { size: canvas } | Projection::Extent { size: canvas } => {
                (size.as_vec2() / canvas).min_element()
            }
        }
    }

    fn distance(&self) -> f32 {
        (self.position - self.target).as_dvec3().length() as f32
    }

    /// The size of a pixel at the target.
    pub(crate) fn pixel(&self, size: UVec2) -> f32 {
        (if self.is_perspective() { self.distance() } else { 1.0 }) / self.scale(size)
    }

    /// Swings around the target, by degrees to the right and upwards. It stops short of the poles.
    pub fn orbit(&mut self, degrees: Vec2) {
        let up = self.up.normalize_or(Vec3::Y);
        let axes = self.axes();
        let elevation = libm::asinf(up.dot(axes.z_axis.into()).clamp(-1.0, 1.0)).to_degrees();
        let rise =
            if degrees == Vec2::ZERO { 0.0 } else { (elevation + degrees.y).clamp(-89.9, 89.9) - elevation };
        let turn = Quat::from_axis_angle(up, degrees.x.to_radians())
            * Quat::from_axis_angle(axes.x_axis.into(), -rise.to_radians());
        self.position = self.target + turn * (self.position - self.target);
    }

    /// Slides sideways so that the target follows a drag of this many pixels, right and down.
    pub fn pan(&mut self, pixels: Vec2, size: UVec2) {
        let shift = self.axes() * Vec3::new(-pixels.x, pixels.y, 0.0) * self.pixel(size);
        self.position += shift;
        self.target += shift;
    }

    /// Makes what is at the target look `factor` times as large.
    pub fn zoom(&mut self, factor: f32) {
        // Any closer, and rounding would lose the direction to the target.
        let least = self.target.abs().max_element() * 1e-5;
        let usable = |length: f32| length > least && (1e-25..1e25).contains(&length);
        match self.projection {
            Projection::Perspective { .. } | Projection::Pinhole { .. }
                if usable(self.distance() / factor) =>
            {
                self.position = self.target + (self.position - self.target) / factor;
            }
            Projection::Orthographic { ref mut height } if usable(*height / factor) => *height /= factor,
            Projection::Pixels { ref mut zoom } if usable(1000.0 / (*zoom * factor)) => *zoom *= factor,
            Projection::Canvas { ref mut size } | Projection::Extent { ref mut size }
                if usable(size.y / factor) =>
            {
                *size /= factor
            }
            _ => {}
        }
    }

    /// Switches between perspective and parallel rays, keeping the size of what is at the target.
    pub fn toggle_projection(&mut self, size: UVec2) {
        let height = self.pixel(size) * size.y as f32;
        if self.is_perspective() {
            self.projection = Projection::Orthographic { height };
        } else {
            let fov = 2.0 * libm::atanf(height / (2.0 * self.distance())).to_degrees();
            let fov = if (10.0..=100.0).contains(&fov) { fov } else { USUAL_FOV };
            self.position = self.target + Vec3::from(self.axes().z_axis) * (height / span(fov));
            self.projection = Projection::Perspective { fov };
        }
    }
}

/// The height of the view at a distance of 1.
fn span(fov: f32) -> f32 {
    2.0 * libm::tanf(fov.to_radians() / 2.0)
}
