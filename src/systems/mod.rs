//! The six systems that make a frame, and their order.
//!
//! Each is an ordinary `bevy_ecs` system, so a test can run one alone on a [`world`].

mod cull;
mod depth_sort;
mod input;
mod overlay;
mod present;
mod rasterize;
mod reflections;
mod scoreboard;
mod transform;

use bevy_ecs::prelude::*;
use glam::UVec2;

pub use self::{
    cull::cull, depth_sort::depth_sort, input::input, present::present, rasterize::rasterize,
    transform::transform,
};
use crate::ecs::*;

/// Fewer entities than this are not worth handing to another thread.
const SHARED_FROM: usize = 1024;

/// One frame: input, transform, cull, depth sort, rasterize, present.
pub fn schedule() -> Schedule {
    let mut schedule = Schedule::default();
    schedule.add_systems((input, transform, cull, depth_sort, rasterize, present).chain());
    schedule
}

/// An empty world with the resources that the systems need, for pictures of this size.
pub fn world(width: u32, height: u32) -> World {
    let mut world = World::new();
    world.insert_resource(Viewport(UVec2::new(width, height)));
    world.init_resource::<Actions>();
    world.init_resource::<Camera>();
    world.init_resource::<Clock>();
    world.init_resource::<SceneSettings>();
    world.init_resource::<SceneBounds>();
    world.init_resource::<DrawLists>();
    world.init_resource::<Rasterizer>();
    world.init_resource::<FrameBuffer>();
    world.init_resource::<Overlay>();
    world.init_resource::<Tally>();
    world.init_resource::<Survey>();
    world
}
