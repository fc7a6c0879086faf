//! The scenes that a viewer can switch between.

use std::path::{Path, PathBuf};

use bevy_ecs::prelude::*;

use super::{
    SceneOptions, assets::Assets, build::build, census, parse::SceneText, prepared::Scene, schema::FileEntry,
    studio,
};
use crate::{
    Error, Result,
    ecs::{Camera, Clock},
    error::printable,
    limits,
    load::{Loader, Model, Source, load_model},
};

const DEFAULT_FILE: &str = "config.ron";

/// The scenes of a scene file, or the one scene around a model.
#[derive(Resource)]
pub struct Playlist {
    pub(super) path: PathBuf,
    content: Content,
    names: Vec<String>,
    pub(super) current: usize,
    pub(super) options: SceneOptions,
    /// The camera that the current scene starts with, unless it is faulty.
    pub(super) first_camera: Option<Camera>,
}

enum Content {
    Scenes(FileEntry, Box<Assets>),
    Model(Model, Box<Loader>),
}

impl Playlist {
    /// Opens a scene file or a model. `-` is standard input.
    pub fn open(path: &Path, options: SceneOptions) -> Result<Self> {
        Self::open_with(path, options.loader(), options)
    }

    pub(crate) fn open_with(path: &Path, mut loader: Loader, options: SceneOptions) -> Result<Self> {
        Self::new(loader.open(path)?, loader, options)
    }

    /// Reads a scene file or a model from memory. `path` gives its format, its name in messages,
    /// and the folder of the files that it names.
    pub fn from_bytes(
        path: impl AsRef<Path>,
        bytes: impl Into<Vec<u8>>,
        options: SceneOptions,
    ) -> Result<Self> {
        Self::new(Source::from_bytes(path.as_ref(), bytes.into()), options.loader(), options)
    }

    /// Opens `./config.ron` if there is one, or else the demo scenes in the binary.
    pub fn open_default(options: SceneOptions) -> Result<Self> {
        match Source::built_in(Path::new(DEFAULT_FILE)).filter(|source| !source.path.exists()) {
            Some(demo) => Self::new(demo, options.loader(), options),
            None => Self::open(Path::new(DEFAULT_FILE), options),
        }
    }

    fn new(source: Source, mut loader: Loader, options: SceneOptions) -> Result<Self> {
        let path = source.path.clone();
        let (names, content) = if source.extension() == "ron" {
            let text = SceneText::new(source)?;
            let file = text.parse()?;
            census::check(&file, &text)?;
            let name = |(name, number): (Option<&str>, usize)| {
                name.map_or_else(|| format!("scene {number}"), printable)
            };
            let names = file.scenes.iter().map(|scene| scene.name.as_deref()).zip(1..).map(name).collect();
            (names, Content::Scenes(file, Box::new(Assets::new(text, loader))))
        } else {
            let (name, mesh_options) = (source.stem(), studio::mesh_options(&source, &options));
            (vec![name], Content::Model(load_model(source, &mut loader, &mesh_options)?, Box::new(loader)))
        };
        let current = match &options.scene {
            _ if names.is_empty() => Err("there are no scenes in it".to_owned()),
            None => Ok(0),
            Some(wanted) => names
                .iter()
                .position(|name| name == wanted)
                .ok_or_else(|| format!("there is no scene `{wanted}`; the scenes are {}", names.join(", "))),
        };
        Ok(Self {
            current: current.map_err(|cause| Error::in_file(&path, cause))?,
            path,
            content,
            names,
            options,
            first_camera: None,
        })
    }

    /// The scenes' names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The index of the scene that was last asked for.
    pub fn current(&self) -> usize {
        self.current
    }

    /// Replaces the world's scene with the one at `index`, from its beginning. After an error the
    /// world is as it was.
    pub fn show(&mut self, index: usize, world: &mut World) -> Result<()> {
        if index >= self.names.len() {
            return Err(Error::in_file(&self.path, format_args!("it has no scene with the index {index}")));
        }
        // Even a faulty scene becomes the current one, so that stepping gets past it.
        self.current = index;
        self.prepare()?.spawn(world);
        world.insert_resource(Clock::default());
        Ok(())
    }

    /// Removes the world's current scene, and frees its meshes if nothing else holds them.
    pub fn clear(world: &mut World) {
        Scene::default().spawn(world);
    }

    /// Has the scenes that are shown from now on use other random numbers.
    pub fn reseed(&mut self) {
        self.options.seed = self.options.seed.wrapping_add(1);
    }

    pub(super) fn prepare(&mut self) -> Result<Scene> {
        self.first_camera = None;
        let mut scene = match &mut self.content {
            Content::Scenes(file, assets) => build(file, &file.scenes[self.current], assets, &self.options)?,
            Content::Model(model, _) => studio::scene_for(model, &self.options),
        };
        if scene.triangle_count() > limits::PLACED_TRIANGLES {
            let cause =
                format!("the scene places more than the limit of {} triangles", limits::PLACED_TRIANGLES);
            return Err(Error::in_file(&self.path, cause));
        }
        self.options.apply(&mut scene);
        self.first_camera = Some(scene.camera.clone());
        Ok(scene)
    }

    /// What was wrong with the files, but did not stop them loading, since the last call.
    pub fn take_warnings(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.loader().warnings)
    }

    /// Every file that has been read from disk, or that a scene names and is missing.
    pub fn inputs(&mut self) -> &[PathBuf] {
        &self.loader().inputs
    }

    fn loader(&mut self) -> &mut Loader {
        match &mut self.content {
            Content::Scenes(_, assets) => &mut assets.loader,
            Content::Model(_, loader) => loader,
        }
    }
}
