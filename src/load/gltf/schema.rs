//! The parts of glTF's JSON that are read, with the specification's names and defaults.
//!
//! It accepts all that the specification does: anything may be left out that has a default, unknown
//! fields are passed over, and a whole number may be written as `3.0`.

use std::{collections::HashMap, fmt};

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

/// An index, a count or a size.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub struct Whole(pub usize);

impl Whole {
    /// The same from untyped JSON.
    pub fn of(json: &Value) -> Option<Self> {
        Self::deserialize(json).ok()
    }

    /// The entry that this index names, or what is wrong with the index.
    pub fn entry<'a, T>(self, list: &'a [T], kind: &str) -> Result<&'a T, String> {
        list.get(self.0).ok_or_else(|| format!("there is no {kind} {self}: the file has {}", list.len()))
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = f64::deserialize(deserializer)?;
        match value >= 0.0 && value.fract() == 0.0 {
            true => Ok(Self(value as usize)),
            false => Err(D::Error::custom(format_args!("expected a whole number, found {value}"))),
        }
    }
}

impl fmt::Display for Whole {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// What a file says of itself. It is read first, since other versions have other fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Preamble {
    pub asset: Value,
    pub extensions_required: Vec<String>,
    pub extensions_used: Vec<String>,
}

/// Materials are mostly extensions, so they stay untyped.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub accessors: Vec<Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<Buffer>,
    pub buffer_views: Vec<BufferView>,
    pub cameras: Vec<Value>,
    pub extensions: Value,
    pub images: Vec<Image>,
    pub materials: Vec<Value>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    pub samplers: Value,
    pub scene: Option<Whole>,
    pub scenes: Vec<Scene>,
    pub skins: Vec<SkinEntry>,
    pub textures: Value,
}

/// Where some numbers are, and their type.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    pub byte_offset: Whole,
    pub component_type: Whole,
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: Accessor,
    pub values: Accessor,
}

#[derive(Deserialize)]
pub struct Buffer {
    pub uri: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    #[serde(default)]
    pub byte_stride: Whole,
    #[serde(default)]
    pub extensions: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub uri: Option<String>,
    pub buffer_view: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

/// Accessors by the names of their attributes.
pub type Attributes = HashMap<String, Whole>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub material: Option<Whole>,
    pub mode: Option<Whole>,
    pub targets: Vec<Attributes>,
    pub extensions: Value,
}

/// Places are in double precision, since maps put nodes millions of metres from the origin.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<Whole>,
    pub mesh: Option<Whole>,
    pub camera: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Vec<f32>>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extensions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SkinEntry {
    pub inverse_bind_matrices: Option<Whole>,
    pub joints: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<AnimationSampler>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Channel {
    pub sampler: Whole,
    pub target: ChannelTarget,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ChannelTarget {
    pub node: Option<Whole>,
    pub path: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AnimationSampler {
    pub input: Whole,
    pub output: Whole,
    pub interpolation: String,
}
