//! A world and its schedule, together.

use std::path::Path;

use bevy_ecs::{prelude::*, system::ScheduleSystem};

use crate::{
    Result, SimdLevel,
    ecs::{Action, Actions, Clock, DrawLists, FrameBuffer, Motion, Rasterizer, Reveal, SceneSettings},
    render::{Picture, Settings},
    scene::{Playlist, SceneOptions},
    systems,
    texture::ColorSpace,
};

/// Draws frames, with or without a window. It uses the threads of the current rayon pool.
pub struct Engine {
    /// The entities and resources.
    pub world: World,
    pub(crate) schedule: Schedule,
    has_own_systems: bool,
}

impl Engine {
    /// An empty scene, for pictures of this size.
    pub fn new(width: u32, height: u32) -> Self {
        Self { world: systems::world(width, height), schedule: systems::schedule(), has_own_systems: false }
    }

    /// The first scene of a scene file, or a model on its own.
    pub fn open(path: impl AsRef<Path>, width: u32, height: u32) -> Result<Self> {
        Self::new(width, height).with_playlist(Playlist::open(path.as_ref(), SceneOptions::default())?)
    }

    /// Shows the playlist's current scene, and keeps the playlist for switching to the others.
    pub fn with_playlist(mut self, mut playlist: Playlist) -> Result<Self> {
        playlist.show(playlist.current(), &mut self.world)?;
        self.world.insert_resource(playlist);
        Ok(self)
    }

    /// Runs a system of your own in every frame, after `input` and before `transform`.
    pub fn add_system<M>(&mut self, system: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Self {
        self.has_own_systems = true;
        self.schedule.add_systems(system.after(systems::input).before(systems::transform));
        self
    }

    /// Draws with this instruction set instead of the fastest.
    pub fn set_simd(&mut self, level: SimdLevel) -> &mut Self {
        self.world.resource_mut::<Rasterizer>().0.level = level;
        self
    }

    /// Queues an action for the next frame.
    pub fn act(&mut self, action: Action) -> &mut Self {
        self.world.resource_mut::<Actions>().0.push(action);
        self
    }

    /// Runs the schedule once with the clock at `seconds`, and returns the picture.
    pub fn render(&mut self, seconds: f64) -> &Picture {
        self.world.resource_mut::<Clock>().seconds = seconds;
        self.schedule.run(&mut self.world);
        self.world.clear_trackers();
        self.picture()
    }

    /// Whether a later time may give another picture.
    pub fn is_moving(&mut self) -> bool {
        let mut animated = self.world.query_filtered::<(), Or<(With<Motion>, With<Reveal>)>>();
        self.has_own_systems
            || (!self.world.resource::<Clock>().paused && animated.iter(&self.world).next().is_some())
    }

    /// How many views the last frame drew: the camera's, those of mirrors and glass, and the
    /// shadow maps that could not be reused.
    pub fn passes_drawn(&self) -> usize {
        self.world.resource::<Rasterizer>().0.passes_drawn
    }

    /// Whether the last frame shows nothing but its background.
    pub(crate) fn sees_nothing(&self) -> bool {
        let (lists, background) = (self.world.resource::<DrawLists>(), self.background_pixel());
        let near = |pixel: &[u8; 4]| pixel.iter().zip(background).all(|(a, b)| a.abs_diff(b) <= 1);
        lists.camera_draws().is_empty() || self.picture().pixels().iter().all(near)
    }

    pub(crate) fn background_pixel(&self) -> [u8; 4] {
        let Settings { background, color_space, .. } = self.world.resource::<SceneSettings>().0;
        let color = if color_space == ColorSpace::Linear {
            ColorSpace::Display.convert_linear(background.truncate())
        } else {
            background.truncate()
        };
        ((color * background.w).extend(background.w) * 255.0).round().as_u8vec4().into()
    }

    /// The last frame's picture.
    pub fn picture(&self) -> &Picture {
        &self.world.resource::<FrameBuffer>().0
    }
}
