//! Where an output goes: to a temporary file that takes its name only once it is complete.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// A file to write, or `-` for standard output.
pub struct Destination(PathBuf);

impl Destination {
    /// Refuses a path that is one of `inputs`, under whatever name.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let real = fs::canonicalize(path).ok();
        if real.is_some() && inputs.iter().any(|input| fs::canonicalize(input).ok() == real) {
            return Err(Error::in_file(path, "this is one of the inputs, so it will not be overwritten"));
        }
        Ok(Self(path.to_owned()))
    }

    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.try_write(contents)
            .map_err(|cause| Error::in_file(&self.0, format_args!("cannot write: {cause}")))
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
        let mut file = tempfile::Builder::new()
            .prefix(".rastrum-")
            .make_in(folder, |path| fs::File::create_new(path))?;
        buffered(file.as_file_mut())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    }
}
