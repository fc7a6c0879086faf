//! The scenes that a viewer can switch between.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy_ecs::prelude::*;
use glam::UVec2;

use super::{
    SceneOptions,
    build::{Assets, build, load_panorama},
    prepared::Scene,
    schema::{FileEntry, SceneText, validate},
    studio,
};
use crate::{
    Error, Result,
    ecs::{Camera, Clock, Viewport},
    error::printable,
    limits,
    load::{Kind, Loader, Model, Relief, Source, load_model},
    memory::cost,
    texture::{ColorSpace, Sky},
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
    /// The bytes that are claimed for drawing the current scene.
    claimed: u64,
    /// The sky that the options name, once it is loaded.
    sky: Option<Arc<Sky>>,
}

enum Content {
    Scenes(FileEntry, Box<Assets>),
    Model(Model, Box<Loader>),
}

impl Playlist {
    /// Opens a scene file or a model. `-` is standard input.
    pub fn open(path: &Path, options: SceneOptions) -> Result<Self> {
        Self::open_with(Some(path), options.loader(), options)
    }

    /// Without a `path`, this is [`Playlist::open_default`].
    pub(crate) fn open_with(path: Option<&Path>, mut loader: Loader, options: SceneOptions) -> Result<Self> {
        let default = Path::new(DEFAULT_FILE);
        let demo = Source::built_in(default).filter(|_| path.is_none() && !default.exists());
        let source = demo.map_or_else(|| loader.open(path.unwrap_or(default)), Ok);
        Self::new(source.map_err(|error| loader.budget.classify(error))?, loader, options)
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
        Self::open_with(None, options.loader(), options)
    }

    fn new(mut source: Source, mut loader: Loader, options: SceneOptions) -> Result<Self> {
        source.format.clone_from(&options.input_format);
        let path = source.path.clone();
        let (names, content) = if source.extension() == "ron" {
            let text = SceneText::new(source)?;
            let file = text.parse()?;
            validate(&file, &text)?;
            let name = |(name, number): (Option<&str>, usize)| {
                name.map_or_else(|| format!("scene {number}"), printable)
            };
            let names = file.scenes.iter().map(|scene| scene.name.as_deref()).zip(1..).map(name).collect();
            (names, Content::Scenes(file, Box::new(Assets::new(text, loader))))
        } else {
            let name = source.stem();
            let mesh_options = studio::mesh_options(&source, &options);
            let model = load_model(source, &mut loader, &mesh_options)
                .map_err(|error| loader.budget.classify(error))?;
            (vec![name], Content::Model(model, Box::new(loader)))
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
            claimed: 0,
            sky: None,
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
        let size = world.get_resource::<Viewport>().map_or(UVec2::ONE, |viewport| viewport.0);
        self.prepare(size)?.spawn(world);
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

    /// Loads the current scene, for pictures of this size.
    pub(super) fn prepare(&mut self, size: UVec2) -> Result<Scene> {
        self.try_prepare(size).map_err(|error| self.loader().budget.classify(error))
    }

    fn try_prepare(&mut self, size: UVec2) -> Result<Scene> {
        self.first_camera = None;
        let claimed = std::mem::take(&mut self.claimed);
        self.loader().budget.release(claimed);
        let mut scene = match &mut self.content {
            Content::Scenes(file, assets) => build(file, &file.scenes[self.current], assets, &self.options)?,
            Content::Model(model, _) => studio::scene_for(model, &self.options),
        };
        if scene.triangle_count() > limits::PLACED_TRIANGLES {
            let cause =
                format!("the scene places more than the limit of {} triangles", limits::PLACED_TRIANGLES);
            return Err(Error::in_file(&self.path, cause));
        }
        if let Some(path) = self.options.sky.clone().filter(|_| self.sky.is_none()) {
            let source = self.loader().open(&path)?;
            self.sky = Some(Arc::new(load_panorama(&source, self.loader(), ColorSpace::Linear, 1.0, 0.0)?));
        }
        if self.sky.is_some() {
            scene.settings.sky.clone_from(&self.sky);
            scene.settings.show_sky = true;
        }
        if let Some(wanted) = &self.options.animation {
            scene.play(wanted, 0..scene.nodes.len()).map_err(|cause| Error::in_file(&self.path, cause))?;
        }
        if let Some(wanted) = &self.options.file_camera {
            scene.look_through(wanted).map_err(|cause| Error::in_file(&self.path, cause))?;
        }
        self.options.apply(&mut scene);
        studio::lift_blacks(&mut scene);
        let pixels = size.as_u64vec2().element_product();
        let samples = pixels * u64::from(scene.settings.sampling().supersampling(size)).pow(2);
        let views = scene.mirrors_and_glass().min(limits::REFLECTED_PICTURES);
        let bytes =
            scene.drawing_bytes(size) + pixels * cost::PIXEL + views * samples * cost::REFLECTED_PIXEL;
        let what = format!("its shadows, its reflections and a picture of {} x {}", size.x, size.y);
        self.loader().budget.claim(bytes, what).map_err(|cause| Error::in_file(&self.path, cause))?;
        self.claimed = bytes;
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

    /// Claims memory for something that a job makes of the scene.
    pub(crate) fn claim(&mut self, bytes: u64, what: impl std::fmt::Display) -> Result<()> {
        let claim =
            self.loader().budget.claim(bytes, what).map_err(|cause| Error::in_file(&self.path, cause));
        claim.map_err(|error| self.loader().budget.classify(error))
    }

    /// The grid that was opened on its own, if one was.
    pub(crate) fn relief(&self) -> Option<&Relief> {
        match &self.content {
            Content::Model(Model { kind: Kind::Relief(relief), .. }, _) => Some(relief),
            _ => None,
        }
    }

    /// The file's name in messages.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn loader(&mut self) -> &mut Loader {
        match &mut self.content {
            Content::Scenes(_, assets) => &mut assets.loader,
            Content::Model(_, loader) => loader,
        }
    }
}
