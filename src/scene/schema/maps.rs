//! A picture that a material or a light uses.

use serde::{Deserialize, Deserializer, de};

use super::values::*;
use crate::texture::{Filter, Pattern, Wrap};

/// A file name, or the fields below in brackets.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, remote = "Self", rename = "Map")]
pub struct MapEntry {
    pub file: Option<String>,
    pub pattern: Option<Pattern>,
    pub scale: Option<Pair>,
    pub offset: Pair,
    pub wrap: Wrap,
    pub filter: Filter,
    pub second_uvs: bool,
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
