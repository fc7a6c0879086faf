//! Keeps a job's outputs from replacing its inputs, or each other.

use std::{
    collections::HashSet,
    hash::BuildHasher,
    path::{Path, PathBuf},
};

use super::{Destination, destination::resolve};
use crate::{Error, ErrorKind, Result};

/// The files that one job reads and writes, under whatever names.
#[derive(Default)]
pub struct Guard {
    inputs: HashSet<PathBuf>,
    /// Hashes of their names, since frames come in millions.
    outputs: HashSet<u64>,
}

impl Guard {
    pub fn add_inputs<'a>(&mut self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.inputs.extend(paths.into_iter().map(|path| resolve(path)));
    }

    /// The destination for `path`, unless it is an input or was asked for before.
    pub fn reserve(&mut self, path: &Path) -> Result<Destination> {
        let destination = Destination::new(path);
        self.check(&destination)?;
        match destination.is_special()
            || self.outputs.insert(self.inputs.hasher().hash_one(&destination.real))
        {
            true => Ok(destination),
            false => Err(Error::in_file(path, "two outputs have this name").with_kind(ErrorKind::Usage)),
        }
    }

    /// Refuses a destination that is one of the inputs known so far.
    pub fn check(&self, destination: &Destination) -> Result<()> {
        let cause = "this is one of the inputs, so it will not be overwritten";
        match self.inputs.contains(&destination.real) && !destination.is_special() {
            true => Err(Error::in_file(&destination.name, cause).with_kind(ErrorKind::Output)),
            false => Ok(()),
        }
    }
}
