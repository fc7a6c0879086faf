//! Where an entity is, and how it moves.

use glam::{Vec2, Vec3};

use crate::{
    ecs::{Cycle, Motion, Orbit, Transform},
    scene::schema::*,
};
impl EntityEntry {
    pub fn transform(&self) -> Transform {
        let TransformEntry { translation, rotation, scale } = self.transform;
        Transform {
            translation: translation.0,
            rotation: rotation.0,
            scale: scale.map_or(Vec3::ONE, |scale| scale.0),
        }
    }

    pub fn motion(&self) -> Option<Motion> {
        let cycle = |entry: &CycleEntry| Cycle { offset: entry.offset.0, period: entry.period.0 };
        let orbit = self.orbit.as_deref().map(|entry| Orbit {
            radii: Vec2::new(entry.radii.0.0, entry.radii.1.0),
            speed: entry.speed.0,
            phase: entry.phase.unwrap_or_default().0,
            turn: entry.turn == Some(true),
        });
        let bob = self.bob.as_deref().map(cycle);
        let drift = self.drift.as_deref().map(cycle);
        Some(Motion { spin: self.spin.unwrap_or_default().0, orbit, bob, drift, lead: 0.0 })
            .filter(|motion| *motion != Motion::default())
    }
}
