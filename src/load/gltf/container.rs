//! The JSON of a glTF file, and the bytes that it refers to.

use std::{borrow::Cow, collections::HashMap, path::PathBuf};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;

use super::{
    extensions,
    schema::{Accessor, BufferView, Preamble, Root, Whole},
};
use crate::{
    Result,
    load::{Loader, Source},
};

/// The memory that one value of JSON takes once it is parsed.
const VALUE_BYTES: u64 = 128;

pub struct Document<'a> {
    pub root: Root,
    /// Each buffer's place in `contents`. One that cannot be had is an error only if something needs it.
    buffers: Vec<Result<usize, String>>,
    contents: Vec<Cow<'a, [u8]>>,
}

impl<'a> Document<'a> {
    pub fn read(source: &'a Source, loader: &mut Loader) -> Result<Self> {
        let (json, binary) =
            if source.bytes.starts_with(b"glTF") { split_glb(source)? } else { (&source.bytes[..], None) };
        // Most of a long text is data URIs, which do not grow.
        let marks = memchr::memchr3_iter(b',', b'{', b'[', json).count() as u64;
        let bytes = source.bytes.len() as u64 + 2 * json.len() as u64 + marks * VALUE_BYTES;
        loader.budget.claim(bytes, "its JSON").map_err(|cause| source.error(cause))?;
        let json = Source::from_bytes(&source.path, json.to_vec()).into_text()?;

        let preamble: Preamble = parse(&json)?;
        if preamble.asset["version"].as_str().is_some_and(|version| !version.starts_with('2')) {
            let version = &preamble.asset["version"];
            return Err(source.error(format_args!("this is glTF {version}; convert it to glTF 2.0")));
        }
        extensions::check(&preamble, source, loader)?;
        let root: Root = parse(&json)?;

        let mut contents = vec![Cow::Borrowed(binary.unwrap_or_default())];
        let mut files = HashMap::new();
        let mut fetch = |uri: &str| {
            if is_data(uri) {
                contents.push(data(uri, source)?.into());
                return Ok(contents.len() - 1);
            }
            let path = file(uri, source, loader)?;
            let real = std::fs::canonicalize(&path).unwrap_or(path.clone());
            if let Some(&place) = files.get(&real) {
                return Ok(place);
            }
            let length = path.metadata().map_or(0, |metadata| metadata.len());
            loader.budget.claim(length, path.display()).map_err(|cause| source.error(cause))?;
            contents.push(loader.open(&path)?.bytes);
            files.insert(real, contents.len() - 1);
            Ok(contents.len() - 1)
        };
        let buffers = root.buffers.iter().map(|buffer| match (&buffer.uri, binary) {
            (Some(uri), _) => fetch(uri).map_err(|error: crate::Error| error.to_string()),
            (None, Some(_)) => Ok(0),
            (None, None) => Err("a buffer has no `uri`, and the file has no binary chunk".into()),
        });
        Ok(Self { buffers: buffers.collect(), root, contents })
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Whole) -> Result<(&[u8], Option<usize>), String> {
        let view = index.entry(&self.root.buffer_views, "buffer view")?;
        let bytes = self.bytes(view).map_err(|cause| format!("buffer view {index}: {cause}"))?;
        Ok((bytes, Some(view.byte_stride.0).filter(|&stride| stride > 0)))
    }

    pub fn bytes(&self, view: &BufferView) -> Result<&[u8], String> {
        let buffer = &self.contents[view.buffer.entry(&self.buffers, "buffer")?.clone()?];
        let Whole(start) = view.byte_offset;
        let Whole(length) = view.byte_length;
        buffer.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            format!(
                "it has {length} bytes from offset {start}, but its buffer ends at {}; it may be cut short",
                buffer.len()
            )
        })
    }

    /// Adds bytes that were decoded, and returns a view of them.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> BufferView {
        let view = BufferView {
            buffer: Whole(self.buffers.len()),
            byte_length: Whole(bytes.len()),
            ..BufferView::default()
        };
        self.buffers.push(Ok(self.contents.len()));
        self.contents.push(bytes.into());
        view
    }

    /// The same, and returns an accessor of them.
    pub fn add_accessor(&mut self, accessor: Accessor, bytes: Vec<u8>) -> Whole {
        let view = self.add_buffer(bytes);
        self.root
            .accessors
            .push(Accessor { buffer_view: Some(Whole(self.root.buffer_views.len())), ..accessor });
        self.root.buffer_views.push(view);
        Whole(self.root.accessors.len() - 1)
    }
}

fn parse<T: DeserializeOwned>(json: &Source) -> Result<T> {
    // A GLB's JSON is padded, by some writers with zeros.
    let text = &json.bytes[..json.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    // Of two equal keys the later counts (section 2.7). Only untyped JSON reads them so.
    let untyped = || serde_json::from_slice(text).and_then(serde_json::from_value).ok();
    serde_json::from_slice(text).or_else(|fault| {
        untyped().ok_or_else(|| json.error_at(fault.line(), format_args!("not valid glTF: {fault}")))
    })
}

/// The JSON chunk and the binary chunk.
fn split_glb(source: &Source) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |offset: usize| {
        source.bytes.get(offset..)?.first_chunk().map(|&bytes| u32::from_le_bytes(bytes) as usize)
    };
    if word(4) == Some(1) {
        return Err(source.error("this is glTF 1; convert it to glTF 2.0"));
    }
    let chunk = |offset: usize| {
        let bytes = word(offset).and_then(|length| source.bytes.get(offset + 8..)?.get(..length));
        bytes.ok_or_else(|| {
            source.error_at_offset(offset, "this chunk runs past the end of the file; it is cut short")
        })
    };
    let json = chunk(12)?;
    let next = 20 + json.len();
    Ok((
        json,
        (word(next + 4) == Some(u32::from_le_bytes(*b"BIN\0") as usize)).then(|| chunk(next)).transpose()?,
    ))
}

pub fn is_data(uri: &str) -> bool {
    uri.starts_with("data:")
}

/// What a data URI holds.
pub fn data(uri: &str, model: &Source) -> Result<Vec<u8>> {
    let (kind, text) = uri.split_once(',').unwrap_or_default();
    if !kind.ends_with("base64") {
        return Ok(percent_decode_str(text).collect());
    }
    let bytes = STANDARD_NO_PAD.decode(text.trim_end_matches('='));
    bytes.map_err(|cause| model.error(format_args!("a data URI is malformed: {cause}")))
}

/// The side file that any other URI names.
pub fn file(uri: &str, model: &Source, loader: &mut Loader) -> Result<PathBuf> {
    // Some writers do not escape their names.
    let mut find = |name: &str| loader.find_side_file(&model.path, &model.path, name);
    find(&percent_decode_str(uri).decode_utf8_lossy()).or_else(|error| find(uri).or(Err(error)))
}
