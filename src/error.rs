//! The one error type, and the rule that text from a file cannot control a terminal.

use std::{fmt, path::Path};

/// Something that stopped a job, in words for the person who asked for it.
///
/// A message about a file starts with its name and, where there is one, the line or the offset.
#[derive(Clone, PartialEq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing, malformed or not supported.
    Input,
    /// A file would take more memory than its budget, or than there is.
    Memory,
    /// An argument is wrong, or two do not go together.
    Usage,
    /// A file cannot be written, or must not be.
    Output,
    /// A picture differs from its reference.
    Mismatch,
    /// A window cannot be opened or drawn in.
    Window,
    /// Rastrum itself has a fault.
    Bug,
}

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For a file whose work panicked.
    pub(crate) fn bug(path: &Path) -> Self {
        Self::in_file(path, "Rastrum failed on it, which is a bug").with_kind(ErrorKind::Bug)
    }

    /// An error of the kind [`ErrorKind::Input`] with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Input, message: printable(&message.to_string()) }
    }

    /// The same message as another kind of error.
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn usage(message: impl fmt::Display) -> Self {
        Self::new(message).with_kind(ErrorKind::Usage)
    }

    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    pub(crate) fn at_line(path: &Path, line: usize, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}:{line}: {cause}", path.display()))
    }

    /// Adds lines below the message, such as a quotation from the file.
    pub(crate) fn with_lines(self, lines: &str) -> Self {
        let message = lines.lines().fold(self.message, |message, line| message + "\n" + &printable(line));
        Self { message, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

/// The same as `Display`, so that a `main` that returns this error prints it readably.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Writes to standard error. Unlike `eprintln!`, it does not panic if that is closed.
#[cfg(any(feature = "cli", feature = "window"))]
pub(crate) fn complain(kind: &str, message: &dyn fmt::Display) {
    use std::io::Write;
    writeln!(std::io::stderr(), "{kind}: {message}").ok();
}

/// `text` on one line, with control characters and changes of writing direction escaped.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            true => safe.extend(letter.escape_default()),
            false => safe.push(letter),
        }
    }
    safe
}
