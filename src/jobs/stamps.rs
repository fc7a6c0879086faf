//! What a picture was made from, so that it is known when drawing it again would change nothing.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{job::Job, outcome::Outcome};
use crate::{
    load::{SideFiles, Trail, state_of},
    output::Destination,
    simd::SimdLevel,
};

/// The hidden folder, within the output folder, that has a stamp for each picture.
const FOLDER: &str = ".rastrum";

#[derive(Deserialize, Serialize)]
pub struct Stamp {
    /// See [`Stamps::recipe`].
    recipe: u64,
    input: PathBuf,

    pub trail: Trail,
    pub outcome: Outcome,
}

/// The stamps of one job.
pub struct Stamps {
    folder: PathBuf,
    /// A hash of the program, and of every option that can change a picture or a report.
    recipe: u64,
}

impl Stamps {
    pub fn new(job: &Job, output: &Path) -> Self {
        let mut job = Job { simd: SimdLevel::default(), report: None, ..job.clone() };
        job.scene.memory = None;
        let program = std::env::current_exe().map(|path| state_of(&path)).unwrap_or_default();
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), program, format!("{job:?}")).hash(&mut hasher);
        Self { folder: output.join(FOLDER), recipe: hasher.finish() }
    }

    /// The stamp of the picture with this name, if it is up to date.
    pub fn current(&self, name: &Path, input: &Path, side_files: &SideFiles) -> Option<Stamp> {
        let stamp: Stamp = serde_json::from_slice(&std::fs::read(self.path(name)).ok()?).ok()?;
        Some(stamp).filter(|stamp| {
            stamp.recipe == self.recipe && stamp.input == input && stamp.trail.still_holds(side_files)
        })
    }

    /// A stamp that cannot be written only costs drawing its picture again.
    pub fn write(&self, name: &Path, input: &Path, trail: Trail, outcome: &Outcome) {
        let stamp = Stamp { recipe: self.recipe, input: input.to_owned(), trail, outcome: outcome.clone() };
        Destination::new(&self.path(name)).write_json(&stamp).ok();
    }

    fn path(&self, name: &Path) -> PathBuf {
        self.folder.join(name).with_added_extension("json")
    }
}
