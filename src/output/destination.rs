//! Where an output goes: to a temporary file that takes its name only once it is complete.

use std::{
    collections::HashSet,
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{Error, Result};

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes what is half written, and ends the process with this status.
pub fn discard_unfinished(status: i32) -> ! {
    // The lock is held to the end, so that no other thread starts a file.
    let paths = unfinished();
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    std::process::exit(status)
}

/// The files that no output may replace, under whatever name.
#[derive(Clone, Default)]
pub struct Inputs(HashSet<PathBuf>);

impl Inputs {
    pub fn add<'a>(&mut self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        self.0.extend(paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()));
    }
}

/// A file to write, or `-` for standard output.
pub struct Destination(PathBuf);

impl Destination {
    pub fn new(path: &Path, inputs: &Inputs) -> Result<Self> {
        match fs::canonicalize(path).is_ok_and(|real| inputs.0.contains(&real)) {
            true => Err(Error::in_file(path, "this is one of the inputs, so it will not be overwritten")),
            false => Ok(Self(path.to_owned())),
        }
    }

    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.try_write(contents)
            .map_err(|cause| Error::in_file(&self.0, format_args!("cannot write: {cause}")))
    }

    pub fn write_json(&self, value: &impl serde::Serialize) -> Result<()> {
        self.write(|out| {
            serde_json::to_writer_pretty(&mut *out, value)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
        })
    }

    fn try_write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let buffered = |file: &mut dyn Write| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            contents(&mut out).and_then(|()| out.flush())
        };
        if self.0 == Path::new("-") {
            return buffered(&mut io::stdout().lock());
        }
        // Renaming would replace a link, a pipe or a device instead of writing to it.
        let path = fs::canonicalize(&self.0).unwrap_or(self.0.clone());
        if path.exists() && !path.is_file() {
            return buffered(&mut fs::OpenOptions::new().write(true).open(path)?);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().prefix(".rastrum-").make_in(folder, |path| {
            let mut paths = unfinished();
            fs::File::create_new(path).inspect(|_| paths.push(path.to_owned()))
        })?;
        let temporary = file.path().to_owned();
        let outcome = buffered(file.as_file_mut())
            .and_then(|()| file.persist(path).map(drop).map_err(|failure| failure.error));
        unfinished().retain(|path| *path != temporary);
        outcome
    }
}
