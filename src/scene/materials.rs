//! The `material` of an entity.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine2, Vec2, Vec3};
use serde::{Deserialize, Deserializer, de};

use super::{assets::Assets, values::*};
use crate::{
    Result,
    shade::{Checker, Mapping, Material, Shading},
    texture::{ColorSpace, Filter, Map, Pattern, Texture, Wrap},
};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename = "Material")]
pub struct MaterialEntry {
    shading: Option<Shading>,
    color: Option<Color>,
    alpha: Option<Fraction>,
    specular: Option<Color>,
    shininess: Option<Positive>,
    texture: Option<MapEntry>,
    checker: Option<CheckerEntry>,
    mapping: Option<Mapping>,
    double_sided: Option<bool>,
    casts_shadow: Option<bool>,
    line_width: Option<LineWidth>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, rename = "Checker")]
struct CheckerEntry {
    size: (Positive, Positive),
    colors: Option<(Color, Color)>,
}

impl MaterialEntry {
    pub fn colored(color: Color) -> Self {
        Self { color: Some(color), ..Self::default() }
    }

    pub fn has_texture(&self) -> bool {
        self.texture.is_some() || self.checker.is_some()
    }

    /// Overrides the fields of `material` that the entries give. The last has the last word, except
    /// that their alphas multiply, so that a model fades as a whole.
    pub fn apply_all(
        entries: &[Arc<Self>],
        material: &mut Material,
        assets: &mut Assets,
        space: ColorSpace,
    ) -> Result<()> {
        set(
            &mut material.alpha,
            entries.iter().filter_map(|entry| Some(entry.alpha?.0)).reduce(|a, b| a * b),
        );
        entries.iter().try_for_each(|entry| entry.apply(material, assets, space))
    }

    fn apply(&self, material: &mut Material, assets: &mut Assets, space: ColorSpace) -> Result<()> {
        set(&mut material.shading, self.shading);
        set(&mut material.color, self.color.map(|color| space.decode(color.0)));
        set(&mut material.mapping, self.mapping);
        set(&mut material.specular, self.specular.map(|color| space.decode(color.0)));
        set(&mut material.shininess, self.shininess.map(|shininess| shininess.0));
        set(&mut material.double_sided, self.double_sided);
        set(&mut material.casts_shadow, self.casts_shadow);
        set(&mut material.line_width, self.line_width.map(|width| width.0));
        if let Some(CheckerEntry { size, colors }) = self.checker {
            let colors = colors.map_or([Vec3::ONE, Vec3::ZERO], |(even, odd)| {
                [even, odd].map(|color| space.decode(color.0))
            });
            material.checker = Some(Checker { size: Vec2::new(size.0.0, size.1.0), colors });
        }
        if let Some(entry) = &self.texture {
            material.texture = Some(entry.load(assets, space)?);
        }
        Ok(())
    }
}

fn set<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}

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
