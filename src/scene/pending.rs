//! A file that was loaded away from the world, and can replace its scene at once.

use std::path::{Path, PathBuf};

use bevy_ecs::prelude::*;

use super::{Playlist, SceneOptions, prepared::Scene};
use crate::{
    Result,
    ecs::{Camera, Clock},
};

/// Where a viewer is in a file: the scene's name and index.
pub struct Place(String, usize);

impl Playlist {
    /// The file on disk that it was read from.
    pub(crate) fn file(&mut self) -> Option<PathBuf> {
        Some(self.path.clone()).filter(|path| self.inputs().contains(path))
    }

    pub(crate) fn options(&self) -> &SceneOptions {
        &self.options
    }

    pub(crate) fn place_in(&self, path: &Path) -> Option<Place> {
        (self.path == path).then(|| Place(self.names()[self.current].clone(), self.current))
    }
}

pub struct PendingScene {
    playlist: Playlist,
    scene: Result<Scene>,
    is_reload: bool,
}

impl PendingScene {
    /// With a `place`, it is the same scene again, even if that was renamed or moved.
    pub fn load(path: &Path, mut options: SceneOptions, place: Option<Place>) -> Result<Self> {
        options.scene = options.scene.filter(|_| place.is_none());
        let mut playlist = Playlist::open(path, options)?;
        if let Some(Place(name, index)) = &place {
            let names = playlist.names();
            playlist.current =
                names.iter().position(|other| other == name).unwrap_or((*index).min(names.len() - 1));
        }
        Ok(Self { scene: playlist.prepare(glam::UVec2::ONE), playlist, is_reload: place.is_some() })
    }

    pub fn inputs(&mut self) -> &[PathBuf] {
        self.playlist.inputs()
    }

    /// A reload keeps the clock, and the viewer's camera unless the file's own camera was edited.
    pub fn show(self, world: &mut World) -> Result<()> {
        let mut scene = self.scene?;
        let old = world.get_resource::<Playlist>().filter(|_| self.is_reload);
        if old.is_some_and(|old| old.first_camera.as_ref() == Some(&scene.camera)) {
            scene.camera = world.resource::<Camera>().clone();
        }
        if !self.is_reload {
            world.insert_resource(Clock::default());
        }
        scene.spawn(world);
        world.insert_resource(self.playlist);
        Ok(())
    }
}
