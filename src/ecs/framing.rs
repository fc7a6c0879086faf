//! Moves a camera so that the whole scene fills the picture.

use glam::{DMat3, DVec3, Mat3A, Quat, UVec2, Vec2, Vec3};

use super::{Camera, Projection, camera::Framing, components::SCREEN_UNITS};
use crate::geometry::Subject;

/// The share of the picture's width or height that the scene spans.
const FILL: f32 = 0.9;
/// Azimuths and elevations to try. The first is the usual three-quarter view.
const DIRECTIONS: [(f32, f32); 4] = [(30.0, 25.0), (30.0, 55.0), (60.0, 25.0), (-40.0, 25.0)];

impl Framing {
    /// Moves `camera` to show the subject.
    pub(crate) fn fit(self, camera: &mut Camera, size: UVec2, subject: &Subject) {
        let bounds = subject.bounds;
        let center = bounds.center();
        let radius =
            Some(bounds.half_size().as_dvec3().length() as f32).filter(|&radius| radius > 0.0).unwrap_or(1.0);
        // These projections have a scale and an origin of their own, and are meant to be seen square on.
        let fixed = matches!(camera.projection, Projection::Pixels { .. } | Projection::Canvas { .. });
        let (azimuth, elevation) =
            if fixed { (0.0, 0.0) } else { revealing_direction(subject, center, radius) };
        let upright = Quat::from_rotation_arc(Vec3::Y, camera.up.normalize_or(Vec3::Y));
        let back = upright * direction(self.azimuth.unwrap_or(azimuth), self.elevation.unwrap_or(elevation));
        camera.target = Vec3::ZERO;
        camera.position = back;
        let axes = camera.axes();

        // How far the scene reaches past each side of a view whose tip is at its centre.
        let half_picture = size.as_vec2() / 2.0;
        let margin = self.left_margin * size.min_element() as f32 / SCREEN_UNITS;
        let inset = (margin - half_picture.x * (1.0 - FILL)).clamp(0.0, 0.6 * half_picture.x);
        // The middle of what is left of the picture, unless the camera is to circle the scene.
        let offset = if self.all_around { 0.0 } else { inset / 2.0 };
        let usable = half_picture * FILL - Vec2::X * (inset - offset);
        let [slope, lean] = [usable, Vec2::X * offset]
            .map(|pixels| if camera.is_perspective() { pixels / camera.scale(size) } else { Vec2::ZERO });
        let overhang = |axes: Mat3A, sign: f32| {
            let reach = |side: Vec3| subject.reach(center, axes * side);
            Vec2::new(
                reach(Vec3::new(sign, 0.0, slope.x + sign * lean.x)),
                reach(Vec3::new(0.0, sign, slope.y)),
            )
        };
        let (shift, half) = if self.all_around {
            let turned = (0..24).map(|step| {
                Mat3A::from_axis_angle(upright * Vec3::Y, (step as f32 * 15.0).to_radians()) * axes
            });
            (
                Vec2::ZERO,
                turned.map(|axes| overhang(axes, 1.0).max(overhang(axes, -1.0))).fold(Vec2::ZERO, Vec2::max),
            )
        } else {
            let (high, low) = (overhang(axes, 1.0), overhang(axes, -1.0));
            ((high - low) / 2.0, (high + low) / 2.0)
        };
        let half = if half.max_element() > 0.0 { half } else { Vec2::splat(radius) };

        let mut distance = 2.0 * radius;
        match &mut camera.projection {
            Projection::Perspective { .. } | Projection::Pinhole { .. } => {
                distance = (half / slope).max_element().max(subject.reach(center, back) + 0.1 * radius);
            }
            Projection::Orthographic { .. } if self.keep_height => {}
            Projection::Orthographic { height } => *height = (half / usable).max_element() * size.y as f32,
            Projection::Pixels { .. } | Projection::Canvas { .. } | Projection::Extent { .. } => {
                distance += center.length()
            }
        }
        let shift = shift
            - Vec2::X * offset / camera.scale(size) * if camera.is_perspective() { distance } else { 1.0 };
        camera.target = if fixed { Vec3::ZERO } else { center + axes * shift.extend(0.0) };
        camera.position = camera.target + back * distance;
        camera.zoom(self.zoom);
    }
}

fn direction(azimuth: f32, elevation: f32) -> Vec3 {
    // At the very pole the azimuth would be lost, and with it which way is up.
    let elevation = if azimuth == 0.0 { elevation } else { elevation.clamp(-89.9, 89.9) };
    let back = Quat::from_rotation_y(azimuth.to_radians())
        * Quat::from_rotation_x(-elevation.to_radians())
        * Vec3::Z;
    back.map(|value| if value.abs() < 1e-6 { 0.0 } else { value })
}

/// The first of [`DIRECTIONS`] from which the scene looks nearly as broad as from the best.
///
/// The vertices' covariance is an ellipsoid, whose outline along `d` has the area
/// `sqrt(d · adjugate · d)`.
fn revealing_direction(subject: &Subject, center: Vec3, radius: f32) -> (f32, f32) {
    let mut count = 0.0;
    let mut sum = DVec3::ZERO;
    let mut products = DMat3::ZERO;
    for vertex in subject.some_vertices() {
        let at = ((vertex - center) / radius).as_dvec3();
        count += 1.0;
        sum += at;
        products += DMat3::from_cols(at * at.x, at * at.y, at * at.z);
    }
    let mean = sum / count;
    let [x, y, z] = [0, 1, 2].map(|axis| products.col(axis) / count - mean * mean[axis]);
    let adjugate = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let areas = DIRECTIONS.map(|(azimuth, elevation)| {
        let along = direction(azimuth, elevation).as_dvec3();
        along.dot(adjugate * along).max(0.0).sqrt()
    });
    let best = areas.into_iter().fold(0.0, f64::max);
    DIRECTIONS[areas.iter().position(|&area| area >= 0.6 * best).unwrap_or(0)]
}
