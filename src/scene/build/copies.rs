//! Where each copy of a row, a ring or a scatter goes.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};

use crate::{geometry::Random, scene::schema::*};

impl CopiesEntry {
    pub fn count(&self) -> u32 {
        let (Self::Row { count, .. } | Self::Ring { count, .. } | Self::Scatter { count, .. }) = *self;
        count
    }

    /// Each copy's place in the parent, and the seconds by which its motion is ahead.
    pub fn placements(self, extra_seed: u64) -> impl Iterator<Item = (Affine3A, f32)> {
        let seed = if let Self::Scatter { seed: Some(seed), .. } = self { seed } else { 0 };
        let mut random = Random(seed.wrapping_add(extra_seed));
        (0..self.count()).map(move |copy| match self {
            Self::Row { step, .. } => (Affine3A::from_translation(step.0 * copy as f32), 0.0),
            Self::Ring { count, radius, axis } => {
                let axis = axis.unwrap_or_default();
                let outwards =
                    if axis.vector().x != 0.0 { Vec3::Y } else { Vec3::X } * radius.unwrap_or_default().0;
                let turn = Affine3A::from_axis_angle(axis.vector(), TAU * copy as f32 / count as f32);
                (turn * Affine3A::from_translation(outwards), 0.0)
            }
            Self::Scatter { within, scale, tumble, .. } => {
                let at = random.in_cube() * within.0;
                let axis = random.in_cube().normalize_or(Vec3::Y);
                let angle = random.fraction();
                let turn = if tumble == Some(true) {
                    Quat::from_axis_angle(axis, TAU * angle)
                } else {
                    Quat::IDENTITY
                };
                let (least, most) = scale.map_or((1.0, 1.0), |(least, most)| (least.0, most.0));
                let size = least + (most - least) * random.fraction();
                (
                    Affine3A::from_scale_rotation_translation(Vec3::splat(size), turn, at),
                    1000.0 * random.fraction(),
                )
            }
        })
    }
}
