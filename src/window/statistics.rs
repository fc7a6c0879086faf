//! How long each system takes, and what was culled.

use std::{fmt::Write, time::Instant};

use bevy_ecs::prelude::*;

use crate::{
    Engine,
    ecs::{DrawLists, Mesh, Rasterizer},
    systems::*,
};

const SYSTEMS: [&str; 6] = ["input", "transform", "cull", "depth sort", "rasterize", "present"];

#[derive(Resource)]
pub struct Stopwatch {
    last: Instant,
    /// A running average for each system.
    milliseconds: [f64; 6],
}

impl Stopwatch {
    /// Has the engine's schedule note the time between its systems.
    pub fn attach(engine: &mut Engine) {
        let lap = |system: usize| move |mut watch: ResMut<Self>| watch.lap(system);
        engine.world.insert_resource(Self { last: Instant::now(), milliseconds: [0.0; 6] });
        engine.schedule.add_systems((
            (|mut watch: ResMut<Self>| watch.last = Instant::now()).before(Stage::Input),
            lap(5).after(Stage::Present),
        ));
        for (number, pair) in Stage::ALL.windows(2).enumerate() {
            engine.schedule.add_systems(lap(number).after(pair[0]).before(pair[1]));
        }
    }

    fn lap(&mut self, system: usize) {
        let taken = std::mem::replace(&mut self.last, Instant::now()).elapsed().as_secs_f64() * 1000.0;
        let average = &mut self.milliseconds[system];
        *average += (taken - *average) * if *average == 0.0 { 1.0 } else { 0.2 };
    }

    pub fn frame_milliseconds(&self) -> f64 {
        self.milliseconds.iter().sum()
    }
}

/// Adds lines about the last frame to `text`.
pub fn write(text: &mut String, world: &mut World) -> std::fmt::Result {
    for (name, milliseconds) in SYSTEMS.iter().zip(world.resource::<Stopwatch>().milliseconds) {
        write!(text, "\n{name:12}{milliseconds:6.2} ms")?;
    }
    let add = |(meshes, triangles), mesh: &Mesh| (meshes + 1, triangles + mesh.0.triangle_count());
    let all = world.query::<&Mesh>().iter(world).fold((0_usize, 0), add);
    let lists = world.resource::<DrawLists>();
    let kept = lists.entries[lists.camera_draws()]
        .iter()
        .filter_map(|entry| world.get(entry.entity))
        .fold((0, 0), add);
    write!(text, "\nmeshes      {} in view, {} culled", kept.0, all.0.saturating_sub(kept.0))?;
    write!(text, "\ntriangles   {} in view, {} culled", kept.1, all.1.saturating_sub(kept.1))?;
    write!(text, "\npasses      {}", world.resource::<Rasterizer>().0.passes_drawn)
}
