//! The JSON of a glTF file, and the bytes that it refers to.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use gltf::json::{Index, Root, buffer::View};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use super::entry;
use crate::{
    Error, Result,
    load::{Loader, Source},
};

/// Required extensions that are read.
const SUPPORTED: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// The parts whose extensions matter, as plain JSON.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Loose {
    asset: Value,
    extensions_required: Vec<String>,
    pub materials: Value,
    pub nodes: Value,
    pub samplers: Value,
    pub textures: Value,
}

pub struct Document<'a> {
    pub root: Root,
    pub loose: Loose,
    /// A buffer that cannot be had is an error only if something needs it.
    buffers: Vec<Result<Cow<'a, [u8]>, String>>,
}

impl<'a> Document<'a> {
    pub fn read(source: &'a Source, loader: &mut Loader) -> Result<Self> {
        let (json, binary) =
            if source.bytes.starts_with(b"glTF") { split_glb(source)? } else { (&source.bytes[..], None) };
        let json = Source::from_bytes(&source.path, json.to_vec()).into_text()?;
        // A GLB's JSON is padded, by some writers with zeros.
        let json = &json.bytes[..json.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
        let malformed =
            |fault: serde_json::Error| source.error_at(fault.line(), format_args!("not valid glTF: {fault}"));

        let loose: Loose = serde_json::from_slice(json).map_err(malformed)?;
        if loose.asset["version"].as_str().is_some_and(|version| !version.starts_with('2')) {
            return Err(
                source.error(format_args!("this is glTF {}; convert it to glTF 2.0", loose.asset["version"]))
            );
        }
        for name in loose.extensions_required.iter().filter(|name| !SUPPORTED.contains(&name.as_str())) {
            match &name[..] {
                _ if name.starts_with("KHR_materials_") => {
                    loader.warn(source.error(format_args!("{name} is not drawn in full")))
                }
                "KHR_texture_basisu" => {}
                "KHR_draco_mesh_compression" => return Err(undecoded(source, name, "Draco")),
                "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
                    return Err(undecoded(source, name, "meshopt"));
                }
                _ => {
                    return Err(source.error(format_args!(
                        "it requires the extension {name}, which Rastrum does not have; export it without"
                    )));
                }
            }
        }
        let root: Root = serde_json::from_slice(json).map_err(malformed)?;
        let buffers = root.buffers.iter().map(|buffer| match (&buffer.uri, binary) {
            (Some(uri), _) => {
                fetch(uri, source, loader).map(|file| file.bytes).map_err(|error| error.to_string())
            }
            (None, Some(binary)) => Ok(Cow::Borrowed(binary)),
            (None, None) => Err("a buffer has no `uri`, and the file has no binary chunk".into()),
        });
        Ok(Self { buffers: buffers.collect(), root, loose })
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), String> {
        let view = entry(&self.root.buffer_views, index, "buffer view")?;
        entry(&self.root.buffers, view.buffer, "buffer")?;
        let buffer = self.buffers[view.buffer.value()].as_ref()?;
        let (start, length) =
            (view.byte_offset.map_or(0, |offset| offset.0 as usize), view.byte_length.0 as usize);
        let bytes = buffer.get(start..).and_then(|rest| rest.get(..length));
        let past_end = || {
            format!(
                "buffer view {index} has {length} bytes from offset {start}, but its buffer ends at {}; it may be cut short",
                buffer.len()
            )
        };
        Ok((
            bytes.ok_or_else(past_end)?,
            view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0),
        ))
    }
}

fn undecoded(source: &Source, extension: &str, name: &str) -> Error {
    source.error(format_args!("its meshes are compressed with {name} ({extension}), which Rastrum does not decode; unpack it first, for example with `gltf-transform copy IN OUT`"))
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

/// What a URI holds or names.
pub fn fetch(uri: &str, model: &Source, loader: &mut Loader) -> Result<Source> {
    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        let bytes = match kind.ends_with("base64") {
            true => STANDARD_NO_PAD
                .decode(data.trim_end_matches('='))
                .map_err(|cause| model.error(format_args!("a data URI is malformed: {cause}")))?,
            false => percent_decode_str(data).collect(),
        };
        return Ok(Source::from_bytes(&model.path, bytes));
    }
    // Some writers do not escape their names.
    let find = |name: &str| loader.find_side_file(&model.path, &model.path, name);
    let path =
        find(&percent_decode_str(uri).decode_utf8_lossy()).or_else(|error| find(uri).or(Err(error)))?;
    loader.open(&path)
}
