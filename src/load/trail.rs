//! All that a load learnt from the file system, so that it is known when another would differ.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::SideFiles;

/// One search for a side file: see [`SideFiles::find_for_model`].
#[derive(Clone, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Lookup {
    pub home: PathBuf,
    pub folder: PathBuf,
    pub name: String,
}

/// The files that were read, and the side files that were looked for.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Trail {
    files: BTreeMap<PathBuf, String>,
    lookups: BTreeSet<(Lookup, Option<PathBuf>)>,
    /// The state of what was made from them.
    products: BTreeMap<PathBuf, String>,
}

impl Trail {
    /// It must be called before the file is read, so that a change in between is noticed later.
    pub fn note_file(&mut self, path: &Path) {
        self.files.entry(path.to_owned()).or_insert_with(|| state_of(path));
    }

    pub fn note_product(&mut self, path: &Path) {
        self.products.insert(path.to_owned(), state_of(path));
    }

    pub(super) fn note_lookup(&mut self, lookup: Lookup, found: Option<&PathBuf>) {
        self.lookups.insert((lookup, found.cloned()));
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    /// Whether every file is as it was, and every search would end as it did.
    pub fn still_holds(&self, side_files: &SideFiles) -> bool {
        self.files.iter().chain(&self.products).all(|(path, state)| state_of(path) == *state)
            && self.lookups.iter().all(|(Lookup { home, folder, name }, found)| {
                side_files.find_for_model(home, folder, name).ok() == *found
            })
    }
}

/// Text that changes whenever the file does. Times are compared for equality, since a file can be
/// replaced by an older one.
pub fn state_of(path: &Path) -> String {
    let Ok(metadata) = path.metadata() else { return "missing".into() };
    // Programs can set the time of modification, but not that of the last change.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.created().ok();
    format!("{} {:?} {changed:?}", metadata.len(), metadata.modified().ok())
}
