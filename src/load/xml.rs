//! XML as a stream of start tags, which is all that 3MF and GDAL's files need.

use std::{
    borrow::Cow,
    io::{BufReader, Read},
};

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use crate::limits;

/// An element's name and attributes. Prefixes are dropped from both.
pub struct Tag<'a>(pub &'a BytesStart<'a>);

impl Tag<'_> {
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// Each attribute's name, and its text as it is written.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let mut all = self.0.attributes();
        all.with_checks(false);
        all.map_while(Result::ok).map(|attribute| (attribute.key.local_name().into_inner(), attribute.value))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let (_, text) = self.attributes().find(|(own, _)| *own == name)?;
        Some(quick_xml::escape::unescape(&text).unwrap_or(text.clone()).into_owned())
    }

    /// An attribute's value, if it is there and well formed.
    pub fn parsed<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }
}

/// Gives `each` the start of every element. An error begins with its offset.
pub fn for_each_tag(
    bytes: impl Read,
    mut each: impl FnMut(&Tag) -> Result<(), String>,
) -> Result<(), String> {
    let text =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut reader = Reader::from_reader(BufReader::with_capacity(1 << 16, text));
    let mut buffer = Vec::new();
    let mut depth = 0_usize;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(|cause| cause.to_string());
        let outcome = event.and_then(|event| match event {
            Event::Start(_) if depth == limits::NESTING => {
                Err(format!("its XML is nested more deeply than the limit of {depth}"))
            }
            Event::Start(tag) => each(&Tag(&tag)).map(|()| Some(depth + 1)),
            Event::Empty(tag) => each(&Tag(&tag)).map(|()| Some(depth)),
            Event::End(_) => Ok(Some(depth.saturating_sub(1))),
            Event::Eof if depth > 0 => Err("the XML ends with elements still open; it is cut short".into()),
            Event::Eof => Ok(None),
            _ => Ok(Some(depth)),
        });
        match outcome.map_err(|cause| format!("at offset {}: {cause}", reader.buffer_position()))? {
            Some(next) => depth = next,
            None => return Ok(()),
        }
    }
}
