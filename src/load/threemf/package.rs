//! The ZIP archive around a 3MF model.

use std::io::{Cursor, Read};

use hashbrown::HashMap;
use zip::ZipArchive;

use crate::{
    limits,
    load::xml::{
        Tag, {self},
    },
};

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

    /// The [`key`] of every part.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// How many bytes a part unpacks to, or 0 if there is none.
    pub fn size(&mut self, name: &str) -> u64 {
        let entry = self.entries.get(&key(name)).and_then(|&index| self.archive.by_index_raw(index).ok());
        entry.map_or(0, |entry| entry.size())
    }

    fn entry(&mut self, name: &str) -> Result<impl Read, String> {
        let index =
            *self.entries.get(&key(name)).ok_or_else(|| format!("the archive has no part `{name}`"))?;
        let entry = self.archive.by_index(index).map_err(|cause| format!("{name}: {cause}"))?;
        let size = entry.size();
        let limit = self.limit >> 20;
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
        each: impl FnMut(&Tag) -> Result<(), String>,
    ) -> Result<(), String> {
        xml::for_each_tag(self.entry(name)?, each).map_err(|cause| format!("{name} {cause}"))
    }
}
