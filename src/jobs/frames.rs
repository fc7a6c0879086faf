//! The frames of a turntable, a time span or a file of poses. Each depends only on its number.

use std::{collections::BTreeSet, ops::Range, path::Path};

use glam::{UVec2, Vec2};

use super::{
    job::{Frames, Job},
    outcome::Outcome,
    poses::Poses,
};
use crate::{
    Error, Result,
    ecs::{Camera, Clock, Viewport, longest_period},
    engine::Engine,
    load::Loader,
    output::FrameSource,
    render::Picture,
    systems,
};

/// The end of the warning for a picture that is blank.
pub const BLANK: &str = "nothing but its background; check the camera, or try --cull off";

pub struct Shots<'a> {
    pub engine: &'a mut Engine,
    plan: Plan,
    start: f64,
    /// Whether any frame has shown something, and the poses that have not.
    has_shown: bool,
    blank_poses: BTreeSet<usize>,
}

enum Plan {
    /// The number of frames, the first one's camera, and the seconds between two.
    Turntable(usize, Camera, f64),
    /// The number of frames, and how many there are a second.
    Motion(usize, f64),
    Poses(Poses),
}

impl<'a> Shots<'a> {
    pub fn new(
        engine: &'a mut Engine,
        job: &Job,
        loader: &mut Loader,
        outcome: &mut Outcome,
    ) -> Result<Self> {
        // Framing happens now, so that it does not depend on which frame comes first.
        engine.world.resource_mut::<Clock>().seconds = job.time;
        systems::transform(&mut engine.world);
        let plan = match &job.frames {
            Some(Frames::Turntable(count)) => {
                let step = if job.scene.animation.is_some() { job.frame_rate.recip() } else { 0.0 };
                Plan::Turntable(*count as usize, engine.world.resource::<Camera>().clone(), step)
            }
            Some(Frames::Poses { path, convention }) => {
                let poses = Poses::read(path, *convention, job.size, engine, loader);
                std::mem::take(&mut loader.warnings).into_iter().for_each(|warning| outcome.warn(warning));
                Plan::Poses(poses.map_err(|error| loader.budget.classify(error))?)
            }
            Some(frames) => {
                let seconds = if let Frames::Duration(seconds) = frames {
                    *seconds
                } else {
                    longest_period(&mut engine.world)
                };
                if !engine.is_moving() {
                    outcome.warn(Error::in_file(
                        Path::new(&outcome.file),
                        "nothing in it moves, so all frames are alike; try --turntable",
                    ));
                }
                Plan::Motion(((f64::from(seconds) * job.frame_rate).round() as usize).max(1), job.frame_rate)
            }
            None => Plan::Motion(1, job.frame_rate),
        };
        Ok(Self { engine, plan, start: job.time, has_shown: false, blank_poses: BTreeSet::new() })
    }

    /// The frames that the job asks for.
    pub fn range(&self, job: &Job) -> Result<Range<usize>> {
        let count = self.count();
        let range = job.range.clone().map_or(0..count, |range| range.start..range.end.min(count));
        let past = || Error::usage(format_args!("--frames starts past the last of the {count} frames"));
        Some(range).filter(|range| !range.is_empty()).ok_or_else(past)
    }

    pub fn largest_size(&self) -> UVec2 {
        match &self.plan {
            Plan::Poses(poses) => {
                poses.cameras.iter().fold(UVec2::ONE, |largest, (_, size)| largest.max(*size))
            }
            _ => self.engine.world.resource::<Viewport>().0,
        }
    }

    pub fn render(&mut self, frame: usize) {
        let world = &mut self.engine.world;
        let mut seconds = self.start;
        match &self.plan {
            Plan::Turntable(count, first, step) => {
                seconds += frame as f64 * step;
                world.insert_resource(first.clone());
                world.resource_mut::<Camera>().orbit(Vec2::X * -360.0 * frame as f32 / *count as f32);
            }
            Plan::Motion(_, rate) => seconds += frame as f64 / rate,
            Plan::Poses(poses) => {
                seconds += poses.moments[frame].time.unwrap_or(0.0);
                poses.place_objects(frame, world);
                let (camera, size) = poses.cameras[frame].clone();
                world.insert_resource(camera);
                world.insert_resource(Viewport(size));
            }
        }
        self.engine.render(seconds);
        match self.plan {
            Plan::Poses(_) => self.blank_poses.extend(self.engine.sees_nothing().then_some(frame)),
            _ => self.has_shown = self.has_shown || !self.engine.sees_nothing(),
        }
    }

    /// One warning for all the frames of `scene` so far that show nothing. Motion may well pass
    /// through a blank frame, so there it is given only if all are.
    pub fn warning(&self, scene: &Path) -> Option<Error> {
        match &self.plan {
            Plan::Poses(poses) => {
                Some(poses.sees_nothing(*self.blank_poses.first()?, self.blank_poses.len() - 1))
            }
            _ => (!self.has_shown).then(|| Error::in_file(scene, format_args!("every frame shows {BLANK}"))),
        }
    }
}

impl FrameSource for Shots<'_> {
    fn count(&self) -> usize {
        match &self.plan {
            Plan::Turntable(count, ..) | Plan::Motion(count, _) => *count,
            Plan::Poses(poses) => poses.cameras.len(),
        }
    }

    fn draw(&mut self, frame: usize) -> &Picture {
        self.render(frame);
        self.engine.picture()
    }
}
