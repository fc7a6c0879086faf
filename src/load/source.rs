//! The bytes of one input, and the name that messages give it.

use std::{
    borrow::Cow,
    fmt, fs,
    io::{
        Read, {self},
    },
    path::{Path, PathBuf},
};

use super::built_in;
use crate::{Error, Result, limits};

const STANDARD_INPUT: &str = "standard input";

pub struct Source {
    pub path: PathBuf,
    pub bytes: Cow<'static, [u8]>,
    /// Whether it, and so every file that it names, is in the binary.
    pub built_in: bool,
    /// The extension that it is read by, instead of its own.
    pub format: Option<String>,
}

impl Source {
    /// Reads a file, or standard input if `path` is `-`.
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> io::Result<Vec<u8>> {
            let too_large = || {
                io::Error::other(format!(
                    "the file is larger than the limit of {} GiB",
                    limits::FILE_BYTES >> 30
                ))
            };
            let (reader, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
                (Box::new(io::stdin()), 0)
            } else {
                let size = fs::metadata(path)?;
                if is_device(&size) {
                    return Err(io::Error::other("this is a device, not a file"));
                }
                (Box::new(fs::File::open(path)?), size.len())
            };
            if size > limits::FILE_BYTES {
                return Err(too_large());
            }
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(size as usize)?;
            reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
            if bytes.len() as u64 > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
        };
        let name = if path == Path::new("-") { Path::new(STANDARD_INPUT) } else { path };
        Ok(Self::from_bytes(name, read().map_err(|cause| Error::in_file(name, cause))?))
    }

    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Self {
        Self { path: path.to_owned(), bytes: bytes.into(), built_in: false, format: None }
    }

    pub fn built_in(path: &Path) -> Option<Self> {
        let (_, bytes) = built_in::FILES.iter().find(|(name, _)| Path::new(name) == path)?;
        Some(Self { path: path.to_owned(), bytes: Cow::Borrowed(bytes), built_in: true, format: None })
    }

    /// Drops a byte order mark and turns UTF-16 into UTF-8. Other bytes stay as they are.
    pub fn into_text(self) -> Result<Self> {
        let mut text = Vec::new();
        text.try_reserve_exact(self.bytes.len()).map_err(|cause| self.error(cause))?;
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(&*self.bytes);
        decoder.read_to_end(&mut text).map_err(|cause| self.error(cause))?;
        Ok(Self { bytes: text.into(), ..self })
    }

    /// The file's extension, in lower case. Standard input is a `.tri` file.
    pub fn extension(&self) -> String {
        if let Some(format) = &self.format {
            return format.trim_start_matches('.').to_ascii_lowercase();
        }
        if self.path == Path::new(STANDARD_INPUT) {
            return "tri".into();
        }
        self.path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> String {
        crate::error::printable(&self.path.file_stem().unwrap_or_default().to_string_lossy())
    }

    pub fn error(&self, cause: impl fmt::Display) -> Error {
        Error::in_file(&self.path, cause)
    }

    pub fn error_at_offset(&self, offset: usize, cause: impl fmt::Display) -> Error {
        self.error(format_args!("at offset {offset}: {cause}"))
    }

    pub fn error_at(&self, line: usize, cause: impl fmt::Display) -> Error {
        Error::at_line(&self.path, line, cause)
    }
}

/// A device such as `/dev/zero` never ends. A pipe does, so it is welcome.
fn is_device(_metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::FileTypeExt::is_char_device(&_metadata.file_type());
    #[cfg(not(unix))]
    false
}
