//! The ZIP archive around a 3MF model, and the XML in it.

use std::io::{BufReader, Cursor, Read};

use hashbrown::HashMap;
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};
use zip::ZipArchive;

use crate::limits;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Each entry's index, by its [`key`].
    entries: HashMap<String, usize>,
    /// How much more may be unpacked.
    allowance: u64,
    limit: u64,
}

/// Names in a package ignore letter case and a leading slash, and may be escaped as in a URL.
pub fn key(name: &str) -> String {
    percent_encoding::percent_decode_str(name)
        .decode_utf8_lossy()
        .replace('\\', "/")
        .trim_start_matches('/')
        .to_lowercase()
}

/// An element's name without its prefix, and its attributes.
pub struct Tag<'a>(&'a BytesStart<'a>);

impl Tag<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.0.local_name().as_ref() == name
    }

    /// Each attribute's name without its prefix, and its text.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, std::borrow::Cow<'_, str>)> {
        let mut all = self.0.attributes();
        all.with_checks(false);
        all.map_while(Result::ok).map(|attribute| (attribute.key.local_name().into_inner(), attribute.value))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let (_, text) = self.attributes().find(|(own, _)| *own == name)?;
        Some(quick_xml::escape::unescape(&text).unwrap_or(text.clone()).into_owned())
    }
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| {
            format!("not a whole ZIP archive, as a 3MF file must be; it may be cut short ({cause})")
        })?;
        let entries = (0..archive.len())
            .filter_map(|index| Some((key(&archive.name_for_index(index)?.ok()?), index)))
            .collect();
        let limit =
            (bytes.len() as u64 * limits::UNPACKED_RATIO).clamp(limits::UNPACKED_ALWAYS, limits::FILE_BYTES);
        Ok(Self { archive, entries, allowance: limit, limit })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entries.contains_key(&key(name))
    }

    fn entry(&mut self, name: &str) -> Result<impl Read, String> {
        let index =
            *self.entries.get(&key(name)).ok_or_else(|| format!("the archive has no part `{name}`"))?;
        let entry = self.archive.by_index(index).map_err(|cause| format!("{name}: {cause}"))?;
        let (size, limit) = (entry.size(), self.limit >> 20);
        self.allowance = self.allowance.checked_sub(size).ok_or_else(|| {
            format!(
                "{name} unpacks to {size} bytes, past the limit of {limit} MiB for an archive of this size"
            )
        })?;
        // One byte more lets the reader reach the end, where it checks the sum.
        Ok(entry.take(size + 1))
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.entry(name)?.read_to_end(&mut bytes).map_err(|cause| format!("{name}: {cause}"))?;
        Ok(bytes)
    }

    /// Gives `each` the start of every element of an XML part.
    pub fn for_each_tag(
        &mut self,
        name: &str,
        mut each: impl FnMut(&Tag) -> Result<(), String>,
    ) -> Result<(), String> {
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(self.entry(name)?);
        let (mut reader, mut buffer, mut depth) =
            (Reader::from_reader(BufReader::with_capacity(1 << 16, text)), Vec::new(), 0_usize);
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
                Event::Eof if depth > 0 => {
                    Err("the XML ends with elements still open; it is cut short".into())
                }
                Event::Eof => Ok(None),
                _ => Ok(Some(depth)),
            });
            match outcome
                .map_err(|cause| format!("{name} at offset {}: {cause}", reader.buffer_position()))?
            {
                Some(next) => depth = next,
                None => return Ok(()),
            }
        }
    }
}
