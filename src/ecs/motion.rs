//! Animation as a function of time, so that any frame can be drawn without the ones before it.

use bevy_ecs::prelude::*;
use glam::Vec3;

use super::Transform;

/// Moves an entity away from its [`Transform`] as time passes.
#[derive(Clone, Component, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct Motion {
    /// Degrees a second, added to the rotation.
    pub spin: Vec3,
}

impl Motion {
    /// Where an entity that starts at `rest` is after `seconds`.
    pub fn apply(&self, rest: &Transform, seconds: f64) -> Transform {
        Transform { rotation: rest.rotation + self.spin.map(|rate| degrees(rate, seconds)), ..*rest }
    }
}

/// Whole turns are dropped in double precision, so that motion stays smooth for days.
fn degrees(rate: f32, seconds: f64) -> f32 {
    (f64::from(rate) * seconds % 360.0) as f32
}
