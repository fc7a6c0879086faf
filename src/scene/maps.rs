//! A picture that a material or a light uses.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine2, Vec2};
use serde::{Deserialize, Deserializer, de};

use super::{assets::Assets, values::*};
use crate::{
    Result,
    texture::{ColorSpace, Filter, Map, Pattern, Texture, Wrap},
};

/// The textures made from patterns so far.
pub type Patterns = HashMap<(Pattern, ColorSpace), Arc<Texture>>;

/// A file name, or the fields below in brackets.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, remote = "Self", rename = "Map")]
pub struct MapEntry {
    file: Option<String>,
    pattern: Option<Pattern>,
    scale: Option<Pair>,
    offset: Pair,
    wrap: Wrap,
    filter: Filter,
}

impl MapEntry {
    pub fn load(&self, assets: &mut Assets, space: ColorSpace) -> Result<Map> {
        let texture = match (&self.file, self.pattern) {
            (_, Some(pattern)) => assets
                .patterns
                .entry((pattern, space))
                .or_insert_with(|| Arc::new(pattern.texture(space)))
                .clone(),
            (file, None) => assets.texture(file.as_deref().unwrap_or_default(), space)?,
        };

        let transform = Affine2::from_scale_angle_translation(
            self.scale.map_or(Vec2::ONE, |scale| scale.0),
            0.0,
            self.offset.0,
        );
        Ok(Map { texture, transform, wrap: [self.wrap; 2], filter: self.filter })
    }
}

impl<'de> Deserialize<'de> for MapEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrFields;

        impl<'de> de::Visitor<'de> for NameOrFields {
            type Value = MapEntry;

            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a file name in quotes, or (file: ...) or (pattern: ...)")
            }

            fn visit_str<E>(self, name: &str) -> Result<MapEntry, E> {
                Ok(MapEntry { file: Some(name.into()), ..MapEntry::default() })
            }

            fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<MapEntry, A::Error> {
                let entry = MapEntry::deserialize(de::value::MapAccessDeserializer::new(fields))?;
                match entry.file.is_some() != entry.pattern.is_some() {
                    true => Ok(entry),
                    false => Err(de::Error::custom("expected either `file` or `pattern` in this map")),
                }
            }
        }
        deserializer.deserialize_any(NameOrFields)
    }
}
