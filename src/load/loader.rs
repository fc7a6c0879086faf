//! Picks the parser for a file, and keeps what the parsers share: textures, warnings and inputs.

use std::{
    collections::HashMap,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Format, Model, Part, ReliefOptions, Source, gltf, grid, model, obj, picture, ply, side_files, stl,
    threemf, tri,
};
use crate::{
    Error, Result,
    geometry::{DEFAULT_CREASE, Geometry, Topology, TriangleMesh},
    shade::Displacement,
    texture::{ColorSpace, Texture},
};

/// How a file's meshes are prepared.
#[derive(Clone, Debug)]
pub struct MeshOptions {
    pub space: ColorSpace,
    /// In degrees, for the normals that must be made.
    pub crease: f32,
    pub relief: ReliefOptions,
    pub displacement: Option<Displacement>,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self {
            space: ColorSpace::Linear,
            crease: DEFAULT_CREASE,
            relief: ReliefOptions::default(),
            displacement: None,
        }
    }
}

impl MeshOptions {
    pub fn geometry(&self, mut mesh: TriangleMesh) -> Geometry {
        if mesh.topology == Topology::Triangles {
            mesh.fill_normals(self.crease);
            if let Some(displacement) = &self.displacement {
                displacement.apply(&mut mesh);
                // The new bumps are steep for their size, and should not break into facets.
                mesh.fill_normals(self.crease.max(75.0));
            }
        }
        Geometry::new(mesh)
    }
}

#[derive(Default)]
pub struct Loader {
    /// Further folders that models may read side files from.
    asset_roots: Vec<PathBuf>,
    /// What was wrong but did not stop the load.
    pub warnings: Vec<Error>,
    /// Every file that was read from disk, or that a scene names and is missing.
    pub inputs: Vec<PathBuf>,
    textures: HashMap<(PathBuf, ColorSpace, bool), Arc<Texture>>,
}

impl Loader {
    pub fn new(asset_roots: &[PathBuf]) -> Self {
        Self { asset_roots: asset_roots.to_vec(), ..Self::default() }
    }

    pub fn model(&mut self, source: Source, options: &MeshOptions) -> Result<Model> {
        let path = source.path.clone();
        let mut model = match Format::of(&source)? {
            Format::Obj => obj::load(source, self, options),
            Format::Stl => stl::load(source, self, options),
            Format::Ply => ply::load(source, self, options),
            Format::Gltf => gltf::load(source, self, options),
            Format::ThreeMf => threemf::load(source, self, options),
            Format::Tri => tri::load(source, options),
            Format::Grid => grid::load(source, self, options),
        }?;
        model.parts.retain(Part::is_visible);
        model::check_entities(model.parts.len()).map_err(|cause| Error::in_file(&path, cause))?;
        if model.parts.is_empty() {
            return Err(Error::in_file(&path, "there is nothing to draw in it"));
        }
        Ok(model)
    }

    pub fn open(&mut self, path: &Path) -> Result<Source> {
        self.inputs.push(path.to_owned());
        Source::open(path)
    }

    /// Opens a file that a scene names. Scenes are the user's own, so it may be anywhere.
    pub fn open_for_scene(&mut self, scene: &Source, name: &str) -> Result<Source> {
        let folder = scene.path.parent().unwrap_or(Path::new(""));
        let missing = || Error::new(format_args!("there is no file {}", folder.join(name).display()));
        match scene.built_in {
            true => Source::built_in(&folder.join(name)).ok_or_else(missing),
            false => {
                // Even a missing file is an input, so that a window notices when it comes.
                let found = side_files::find(folder, name);
                self.inputs.extend(found.is_none().then(|| folder.join(name)));
                self.open(&found.ok_or_else(missing)?)
            }
        }
    }

    /// Finds a file that `model` names, in itself or in its side file `within`.
    pub(super) fn find_side_file(&self, model: &Path, within: &Path, name: &str) -> Result<PathBuf> {
        let folder = |path: &Path| path.parent().unwrap_or(Path::new("")).to_owned();
        side_files::find_for_model(&folder(model), &folder(within), name, &self.asset_roots)
            .map_err(|cause| Error::in_file(within, format_args!("cannot use `{name}`: {cause}")))
    }

    pub(super) fn known_texture(&self, path: &Path, space: ColorSpace, alpha: bool) -> Option<Arc<Texture>> {
        self.textures.get(&(path.to_owned(), space, alpha)).cloned()
    }

    /// Decodes a picture, or returns the texture made from it before.
    pub fn texture(&mut self, source: &Source, space: ColorSpace, alpha: bool) -> Result<Arc<Texture>> {
        if let Some(texture) = self.known_texture(&source.path, space, alpha) {
            return Ok(texture);
        }
        let texture = Arc::new(picture::texture(picture::decode(source)?, space, |color| {
            if alpha { color } else { color.with_w(1.0) }
        }));
        Ok(self.textures.entry((source.path.clone(), space, alpha)).or_insert(texture).clone())
    }

    /// A texture that a model names. If it cannot be had, that is a warning.
    pub(super) fn side_texture(
        &mut self,
        model: &Path,
        within: &Path,
        name: &str,
        space: ColorSpace,
        alpha: bool,
    ) -> Option<Arc<Texture>> {
        let texture = self.find_side_file(model, within, name).and_then(|path| {
            match self.known_texture(&path, space, alpha) {
                Some(texture) => Ok(texture),
                None => self.open(&path).and_then(|source| self.texture(&source, space, alpha)),
            }
        });
        texture.map_err(|warning| self.warn(warning)).ok()
    }

    pub fn warn(&mut self, warning: impl fmt::Display) {
        // A broken file can have a fault on every line. The first few say enough.
        const MOST: usize = 100;
        let warning = Error::new(warning);
        if self.warnings.len() < MOST && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
