//! Where an output goes: to a temporary file that takes its name only once it is complete.

use std::{
    collections::BTreeSet,
    fs,
    io::{
        BufWriter, Write, {self},
    },
    path::{Component, Path, PathBuf},
    sync::Mutex,
};

use tempfile::TempPath;

use crate::{Error, ErrorKind, Result, sync::lock};

/// The temporary files that exist now.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Deletes what is half written, and ends the process with this status. It is for a signal handler.
pub fn discard_unfinished(status: i32) -> ! {
    // The lock is held to the end, so that no other thread starts a file.
    let paths = lock(&UNFINISHED);
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    std::process::exit(status)
}

/// The one absolute name of a file that need not exist: links are followed as far as the path
/// leads, and the rest is taken as it will be once its folders are made.
pub fn resolve(path: &Path) -> PathBuf {
    if let Ok(real) = fs::canonicalize(path) {
        return real;
    }
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute.components().fold(PathBuf::new(), |mut resolved, step| {
        match step {
            Component::ParentDir => _ = resolved.pop(),
            step => resolved.push(step),
        }
        fs::canonicalize(&resolved).unwrap_or(resolved)
    })
}

/// A file to write, or `-` for standard output.
pub struct Destination {
    /// As it was given, for messages.
    pub name: PathBuf,
    /// See [`resolve`].
    pub real: PathBuf,
}

/// A complete output that has yet to take its name. Dropping it deletes it.
pub struct Written {
    destination: Destination,
    /// Nothing for a stream, which has had its bytes.
    temporary: Option<TempPath>,
}

impl Destination {
    pub fn new(path: &Path) -> Self {
        let real = if path == Path::new("-") { path.to_owned() } else { resolve(path) };
        Self { name: path.to_owned(), real }
    }

    /// Whether it is a pipe or a device, which renaming would replace instead of writing to.
    pub fn is_special(&self) -> bool {
        self.real.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    pub fn write(self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.write_aside(contents)?.commit()
    }

    pub fn write_json(self, value: &impl serde::Serialize) -> Result<()> {
        self.write(|out| {
            serde_json::to_writer_pretty(&mut *out, value)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
        })
    }

    /// Writes everything, but leaves the file that has the name as it is for now.
    pub fn write_aside(self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Written> {
        let mut written = Written { destination: self, temporary: None };
        let file = written.open().map_err(|cause| written.error(cause))?;
        let mut out = BufWriter::with_capacity(1 << 16, file);
        contents(&mut out).and_then(|()| out.flush()).map_err(|cause| written.error(cause))?;
        Ok(written)
    }
}

impl Written {
    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// Gives it its name.
    pub fn commit(mut self) -> Result<()> {
        let Some(temporary) = self.temporary.take() else { return Ok(()) };
        let mut paths = lock(&UNFINISHED);
        paths.remove(&*temporary);
        temporary.persist(&self.destination.real).map_err(|failure| self.error(failure.error))
    }

    fn open(&mut self) -> io::Result<Box<dyn Write>> {
        let path = &self.destination.real;
        if path == Path::new("-") {
            return Ok(Box::new(io::stdout().lock()));
        }
        if self.destination.is_special() {
            return Ok(Box::new(fs::OpenOptions::new().write(true).open(path)?));
        }
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let replaced = path.metadata().ok();
        let file = tempfile::Builder::new().prefix(".rastrum-").make_in(folder, |path| {
            let mut paths = lock(&UNFINISHED);
            create_like(path, replaced.as_ref()).inspect(|_| _ = paths.insert(path.to_owned()))
        })?;
        let (file, temporary) = file.into_parts();
        self.temporary = Some(temporary);
        Ok(Box::new(file))
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::in_file(&self.destination.name, format_args!("cannot write: {cause}"))
            .with_kind(ErrorKind::Output)
    }
}

impl Drop for Written {
    fn drop(&mut self) {
        if let Some(temporary) = self.temporary.take() {
            let mut paths = lock(&UNFINISHED);
            paths.remove(&*temporary);
            drop(temporary);
        }
    }
}

/// A new file that no one can read who could not read the one that it will replace.
#[cfg(unix)]
fn create_like(path: &Path, replaced: Option<&fs::Metadata>) -> io::Result<fs::File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    let Some(replaced) = replaced else { return fs::File::create_new(path) };
    let file = fs::OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?;
    // Only root may give a file away. A group that cannot be kept must not pass its rights on.
    fchown(&file, Some(replaced.uid()), None).ok();
    let rights = if fchown(&file, None, Some(replaced.gid())).is_ok() { 0o777 } else { 0o707 };
    // Some file systems have no permissions.
    file.set_permissions(fs::Permissions::from_mode(replaced.mode() & rights)).ok();
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(path: &Path, _: Option<&fs::Metadata>) -> io::Result<fs::File> {
    fs::File::create_new(path)
}
