//! Animation as a function of time, so that any frame can be drawn without the ones before it.

use std::f64::consts::TAU;

use bevy_ecs::prelude::*;
use glam::{DVec2, Vec2, Vec3};

use super::Transform;

/// Moves an entity away from its [`Transform`] as time passes. The parts add up.
#[derive(Clone, Component, Debug, Default, PartialEq)]
#[require(Transform)]
#[component(on_remove = super::components::touch_transform)]
pub struct Motion {
    /// Degrees a second, added to the rotation.
    pub spin: Vec3,
    /// Travels round an ellipse about the translation.
    pub orbit: Option<Orbit>,
    /// Swings to either side of the translation.
    pub bob: Option<Cycle>,
    /// Moves steadily from half the offset before the translation to half after it, again and again.
    pub drift: Option<Cycle>,
    /// Seconds added to the clock, so that copies do not move in step.
    pub lead: f32,
}

/// An ellipse in the XZ plane, from +X and counter-clockwise as seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// Its radii along X and Z.
    pub radii: Vec2,
    /// Degrees a second.
    pub speed: f32,
    /// Degrees along it at time 0.
    pub phase: f32,
    /// Whether the entity turns so that its -Z keeps pointing the way it goes.
    pub turn: bool,
}

/// A movement that repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycle {
    /// How far it goes.
    pub offset: Vec3,
    /// Seconds until it repeats.
    pub period: f32,
}

impl Motion {
    /// Where an entity that starts at `rest` is after `seconds`.
    pub fn apply(&self, rest: &Transform, seconds: f64) -> Transform {
        // Whole turns are dropped in double precision, so that motion stays smooth for days.
        let seconds = seconds + f64::from(self.lead);
        let degrees = self.spin.as_dvec3() * seconds;
        let mut now = Transform {
            rotation: rest.rotation + (degrees - (degrees / 360.0).as_i64vec3().as_dvec3() * 360.0).as_vec3(),
            ..*rest
        };
        if let Some(Orbit { radii, speed, phase, turn }) = self.orbit {
            let at =
                DVec2::from_angle((f64::from(phase) + f64::from(speed) * seconds).to_radians()).as_vec2();
            now.translation += Vec3::new(at.x * radii.x, 0.0, -at.y * radii.y);
            if turn {
                let heading = Vec2::new(at.x * radii.y, at.y * radii.x) * speed.signum();
                now.rotation.y += libm::atan2f(heading.y, heading.x).to_degrees();
            }
        }
        if let Some(Cycle { offset, period }) = self.bob {
            now.translation += offset * libm::sin(TAU * seconds / f64::from(period)) as f32;
        }
        if let Some(Cycle { offset, period }) = self.drift {
            now.translation += offset * ((seconds / f64::from(period) + 0.5).rem_euclid(1.0) as f32 - 0.5);
        }
        now
    }
}

/// Draws only the first triangles, lines or points of a mesh, and more as time passes.
#[derive(Clone, Component, Copy, Debug)]
pub struct Reveal {
    /// How many show at time 0.
    pub start: u32,
    /// How many are added each second.
    pub rate: f32,
}

impl Reveal {
    pub(crate) fn shown(&self, seconds: f64) -> u32 {
        (f64::from(self.start) + f64::from(self.rate) * seconds) as u32
    }
}
