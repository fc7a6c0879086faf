//! What the parsers share: the memory budget, side files, textures, warnings and the list of inputs.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use super::{
    SideFiles, Source,
    texture_cache::Textures,
    trail::{Lookup, Trail},
};
use crate::{Error, Result, memory::Budget};

/// A broken file can have a fault on every line. The first few say enough.
const MOST_WARNINGS: usize = 100;

/// Loads one model or scene file, with all that it names.
#[derive(Default)]
pub struct Loader {
    pub budget: Budget,
    /// What was wrong but did not stop the load.
    pub warnings: Vec<Error>,
    /// Every file that was read from disk, or that a scene names and is missing.
    pub inputs: Vec<PathBuf>,
    pub trail: Trail,
    side_files: SideFiles,
    pub(super) textures: Textures,
}

impl Loader {
    pub fn new(side_files: SideFiles, budget: Budget) -> Self {
        Self { side_files, budget, ..Self::default() }
    }

    pub fn open(&mut self, path: &Path) -> Result<Source> {
        self.inputs.push(path.to_owned());
        self.trail.note_file(path);
        // Text is copied once as it is decoded.
        let bytes = path.metadata().map_or(0, |metadata| metadata.len());
        let claim = self.budget.claim_scratch(bytes.saturating_mul(2), "its own bytes");
        claim.map_err(|cause| Error::in_file(path, cause))?;
        Source::open(path)
    }

    /// Opens a file that a scene names. Scenes are the user's own, so it may be anywhere.
    pub fn open_for_scene(&mut self, scene: &Source, name: &str) -> Result<Source> {
        let folder = folder_of(&scene.path);
        let missing = || Error::new(format_args!("there is no file {}", folder.join(name).display()));
        if scene.built_in {
            return Source::built_in(&folder.join(name)).ok_or_else(missing);
        }
        // Even a missing file is an input, so that a window notices when it comes.
        let found = self.side_files.find(folder, name);
        self.inputs.extend(found.is_none().then(|| folder.join(name)));
        self.open(&found.ok_or_else(missing)?)
    }

    /// Finds a file that `model` names, in itself or in its side file `within`.
    pub(super) fn find_side_file(&mut self, model: &Path, within: &Path, name: &str) -> Result<PathBuf> {
        let lookup =
            Lookup { home: folder_of(model).into(), folder: folder_of(within).into(), name: name.into() };
        let found = self.side_files.find_for_model(&lookup.home, &lookup.folder, name);
        self.trail.note_lookup(lookup, found.as_ref().ok());
        found.map_err(|cause| Error::in_file(within, format_args!("cannot use `{name}`: {cause}")))
    }

    pub fn warn(&mut self, warning: impl fmt::Display) {
        let warning = Error::new(warning);
        if self.warnings.len() > MOST_WARNINGS || self.warnings.contains(&warning) {
            return;
        }
        let is_room = self.warnings.len() < MOST_WARNINGS;
        self.warnings.push(if is_room { warning } else { Error::new("further warnings are left out") });
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
