//! The one error type, and the rule that text from a file cannot control a terminal.

use std::{fmt, path::Path};

/// Something that stopped a job, in words for the person who asked for it.
///
/// A message about a file starts with its name and, where there is one, the line or the offset.
#[derive(Clone, PartialEq)]
pub struct Error(String);

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For a file whose work panicked.
    pub(crate) fn bug(path: &Path) -> Self {
        Self::in_file(path, "Rastrum failed on it, which is a bug")
    }
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(printable(&message.to_string()))
    }

    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    pub(crate) fn at_line(path: &Path, line: usize, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("{}:{line}: {cause}", path.display()))
    }

    /// Adds lines below the message, such as a quotation from the file.
    pub(crate) fn with_lines(self, lines: &str) -> Self {
        Self(lines.lines().fold(self.0, |message, line| message + "\n" + &printable(line)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The same as `Display`, so that a `main` that returns this error prints it readably.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Writes to standard error. Unlike `eprintln!`, it does not panic if that is closed.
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
