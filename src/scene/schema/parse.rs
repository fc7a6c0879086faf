//! Reads a scene file, and points at the place of a mistake in it.

use std::{fmt, ops::Range};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ron::extensions::Extensions;

use super::{
    file::FileEntry,
    hints::{nearest, unclosed_bracket},
};
use crate::{Error, Result, limits, load::Source};

/// The text of a scene file.
pub struct SceneText {
    pub source: Source,
    text: String,
}

impl SceneText {
    pub fn new(source: Source) -> Result<Self> {
        let mut source = source.into_text()?;
        let text = String::from_utf8_lossy(&std::mem::take(&mut source.bytes))
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        Ok(Self { source, text })
    }

    pub fn parse(&self) -> Result<FileEntry> {
        // Each level of children is an entity, its field, a list and the list's element.
        let options = ron::Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME)
            .with_recursion_limit(4 * limits::NESTING + 32);
        options.from_str(&self.text).map_err(|fault| {
            let place = self.offset(fault.span.start)..self.offset(fault.span.end);
            let suggest = |found: &str, known| {
                nearest(found, known)
                    .map(|name| format!("there is no `{found}` here; did you mean `{name}`?"))
            };
            let hint = match &fault.code {
                ron::Error::NoSuchStructField { found, expected, .. }
                | ron::Error::NoSuchEnumVariant { found, expected, .. } => suggest(found, expected),
                ron::Error::ExpectedIdentifier => Some(r#"expected a name, such as `File` in `mesh: File("a.obj")`, or `text` in `Text(text: "a")`"#.into()),
_ => None,
            };
            let unclosed = unclosed_bracket(&self.text).filter(|&at| at <= place.end);
            match fault.code {
                ron::Error::ExceededRecursionLimit => self.error_at(
                    place,
                    format_args!("nested more deeply than the limit of {}", limits::NESTING),
                ),
                cause => match unclosed {
                    Some(at) => self
                        .error_at(at..at + 1, format_args!("this `{}` is never closed", &self.text[at..=at])),
                    None => self.error_at(place, hint.unwrap_or(cause.to_string())),
                },
            }
        })
    }

    /// An error about the first use of `word`, such as a name that was found to be wrong only after
    /// the file was parsed.
    pub fn error_about(&self, word: &str, cause: impl fmt::Display) -> Error {
        let in_code = |&(at, _): &(usize, &str)| !self.text[self.line_start(at)..at].contains("//");
        match self.text.match_indices(word).find(in_code) {
            Some((at, _)) => self.error_at(at..at + word.len(), cause),
            None => self.source.error(cause),
        }
    }

    /// [`SceneText::error_about`] for a string in quotes.
    pub fn error_about_string(&self, string: &str, cause: impl fmt::Display) -> Error {
        self.error_about(&format!("{string:?}"), cause)
    }

    fn error_at(&self, place: Range<usize>, cause: impl fmt::Display) -> Error {
        // ron's span may begin at the space before what it means.
        let marked = &self.text[place.start..place.end.max(place.start)];
        let at = place.start
            + if marked.trim().is_empty() { marked.len() } else { marked.len() - marked.trim_start().len() };
        let start = self.line_start(at);
        let end = self.text[at..].find('\n').map_or(self.text.len(), |length| at + length);
        let line = self.text[..start].matches('\n').count() + 1;
        let column = self.text[start..at].chars().count() + 1;
        let mark = AnnotationKind::Primary.span(at - start..place.end.clamp(at, end) - start);
        let snippet = Snippet::source(&self.text[start..end]).line_start(line).annotation(mark);
        let quotation = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::new(format_args!("{}:{line}:{column}: {cause}", self.source.path.display()))
            .with_lines(&quotation)
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    fn offset(&self, position: ron::error::Position) -> usize {
        let start: usize =
            self.text.split_inclusive('\n').take(position.line.saturating_sub(1)).map(str::len).sum();
        start
            + self.text[start..]
                .chars()
                .take(position.col.saturating_sub(1))
                .map(char::len_utf8)
                .sum::<usize>()
    }
}
