//! Draws several cameras at once, one to a thread. A small picture has too few tiles to share out.
//!
//! The schedule runs for each camera as far as its draw lists. Only rasterizing waits, for them all.

use std::sync::Mutex;

use bevy_ecs::{prelude::*, system::SystemState};
use rayon::prelude::*;

use super::rasterize::{Meshes, Spare, draw_lists};
use crate::{
    ecs::{DrawLists, Rasterizer, Survey},
    render::{Picture, Renderer},
    sync::lock,
};

/// While it is in a world, the last two stages do not run.
#[derive(Resource)]
pub struct Postponed;

/// The frames that wait to be drawn, and each thread's buffers.
#[derive(Default)]
pub struct FrameQueue {
    lists: Vec<DrawLists>,
    waiting: usize,
    workers: Vec<Worker>,
}

#[derive(Default)]
struct Worker {
    renderer: Renderer,
    picture: Picture,
    survey: Survey,
    spare: Spare,
}

impl FrameQueue {
    /// Takes the world's draw lists.
    pub fn push(&mut self, world: &mut World) {
        self.lists.resize_with(self.lists.len().max(self.waiting + 1), DrawLists::default);
        std::mem::swap(&mut *world.resource_mut::<DrawLists>(), &mut self.lists[self.waiting]);
        self.waiting += 1;
    }

    /// Draws the waiting frames, and gives each to `take` with the target that goes with it.
    pub fn draw<'t, T: Send + 't>(
        &mut self,
        world: &mut World,
        targets: impl Iterator<Item = &'t mut T> + Send,
        take: &(impl Fn(&mut T, &Picture, &Survey) + Sync),
    ) {
        let mut state = SystemState::<Meshes>::new(world);
        let Ok(meshes) = state.get(world) else { return };
        let Renderer { level, shortcuts, .. } = world.resource::<Rasterizer>().0;
        let asked = world.resource::<Survey>();
        let queue = Mutex::new(self.lists[..std::mem::take(&mut self.waiting)].iter().zip(targets));
        self.workers.resize_with(rayon::current_num_threads(), Worker::default);
        self.workers.par_iter_mut().with_max_len(1).for_each(
            |Worker { renderer, picture, survey, spare }| {
                renderer.level = level;
                renderer.shortcuts = shortcuts;
                survey.ask_like(asked);
                for (lists, target) in std::iter::from_fn(|| lock(&queue).next()) {
                    draw_lists(&meshes, lists, renderer, picture, survey, spare);
                    take(target, picture, survey);
                }
            },
        );
    }
}
