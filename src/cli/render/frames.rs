//! The frames of a turntable, a time span or a file of poses. Each depends only on its number.

use std::path::{Path, PathBuf};

use bevy_ecs::system::RunSystemOnce;
use glam::Vec2;

use super::{Sequence, poses::Poses};
use crate::{Camera, Clock, Engine, Error, Picture, Result, Viewport, cli::Common, output::Frames, systems};

pub struct Shots {
    pub engine: Engine,
    plan: Plan,
    start: f64,
}

enum Plan {
    Turntable(usize, Camera),
    /// The number of frames, and how many there are a second.
    Motion(usize, f64),
    Poses(Poses),
}

impl Shots {
    pub fn new(mut engine: Engine, sequence: &Sequence, start: f64, common: &Common) -> Result<Self> {
        // Framing happens now, so that it does not depend on which frame comes first.
        engine.world.resource_mut::<Clock>().seconds = start;
        engine.world.run_system_once(systems::transform).ok();
        let plan = match (sequence.turntable, &sequence.poses) {
            (Some(count), _) => Plan::Turntable(count as usize, engine.world.resource::<Camera>().clone()),
            (_, Some(path)) => {
                Plan::Poses(Poses::read(path, sequence.convention, common.given_size(), &engine.world)?)
            }
            _ => Plan::Motion(
                ((f64::from(sequence.duration.unwrap_or(0.0)) * sequence.fps).round() as usize).max(1),
                sequence.fps,
            ),
        };
        Ok(Self { engine, plan, start })
    }

    /// What is wrong with the frame that was just drawn.
    pub fn warning(&self, frame: usize) -> Option<Error> {
        let Plan::Poses(poses) = &self.plan else { return None };
        self.engine.sees_nothing().then(|| poses.sees_nothing(frame))
    }
}

impl Frames for Shots {
    fn count(&self) -> usize {
        match &self.plan {
            Plan::Turntable(count, _) | Plan::Motion(count, _) => *count,
            Plan::Poses(poses) => poses.cameras.len(),
        }
    }

    fn draw(&mut self, frame: usize) -> &Picture {
        let (world, mut seconds) = (&mut self.engine.world, self.start);
        match &self.plan {
            Plan::Turntable(count, first) => {
                world.insert_resource(first.clone());
                world.resource_mut::<Camera>().orbit(Vec2::X * -360.0 * frame as f32 / *count as f32);
            }
            Plan::Motion(_, rate) => seconds += frame as f64 / rate,
            Plan::Poses(poses) => {
                world.insert_resource(poses.cameras[frame].0.clone());
                world.insert_resource(Viewport(poses.cameras[frame].1));
            }
        }
        self.engine.render(seconds)
    }
}

/// A path with `%d` or `%04d` where a frame's number goes.
pub struct Numbered {
    before: String,
    digits: usize,
    after: String,
}

impl Numbered {
    pub fn new(path: &Path) -> Option<Self> {
        let (before, rest) = path.to_str()?.rsplit_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        // Without the zero, `my%20data` would be a pattern.
        let digits = if digits.is_empty() { 0 } else { digits.strip_prefix('0')?.parse::<u8>().ok()?.into() };
        Some(Self { before: before.into(), digits, after: after.into() })
    }

    pub fn path(&self, frame: usize) -> PathBuf {
        format!("{}{frame:0digits$}{}", self.before, self.after, digits = self.digits).into()
    }

    /// The path with a word in place of the number.
    pub fn named(&self, word: &str) -> PathBuf {
        format!("{}{word}{}", self.before, self.after).into()
    }
}
