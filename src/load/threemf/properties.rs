//! The Materials and Properties extension: colours, mixtures, textures, and layers of those.

use glam::{Vec2, Vec4};
use hashbrown::HashMap;

use super::attributes::{color, list, optional, pick, required, visible, whole};
use crate::{
    load::{text::finite, xml::Tag},
    texture::{ColorSpace, Filter, Wrap},
};

/// More layers than this are refused, since each is drawn on its own.
const MAX_LAYERS: usize = 16;

/// A group's id, and each corner's entry in it.
#[derive(Clone, Copy)]
pub struct Property {
    pub group: u32,
    pub entries: [u32; 3],
}

pub struct TextureEntry {
    /// In the package.
    pub path: String,
    pub wrap: [Wrap; 2],
    pub filter: Filter,
}

/// Metalness and roughness in 255ths, so that equal finishes share a mesh.
pub type Finish = [u8; 2];

enum Group {
    /// Base materials or their mixtures if `is_material`. `display` is the group of their finishes.
    Colors {
        colors: Vec<Vec4>,
        is_material: bool,
        display: Option<u32>,
    },
    TexCoords {
        texture: u32,
        uvs: Vec<Vec2>,
    },
    /// The group of each layer, whether each after the first multiplies, and each entry's indices.
    Layers {
        groups: Vec<u32>,
        multiplies: Vec<bool>,
        entries: Vec<Vec<u32>>,
    },
    /// Each with the colour of its metal, if that replaces the material's own.
    Finishes(Vec<(Finish, Option<Vec4>)>),
}

/// One layer of one triangle: its corners' colours, times up to two textures.
#[derive(Clone, Copy, Default)]
pub struct Layer {
    pub colors: Option<[Vec4; 3]>,
    pub textures: [Option<u32>; 2],
    pub uvs: [Vec2; 3],
    pub finish: Option<Finish>,
}

#[derive(Default)]
pub struct Properties {
    pub textures: HashMap<u32, TextureEntry>,
    groups: HashMap<u32, Group>,
    /// The id of the group being read, and for a group of mixtures the colours that it mixes.
    current: u32,
    constituents: Vec<Vec4>,
}

impl Properties {
    /// Reads any element that belongs to the extension.
    pub fn element(&mut self, tag: &Tag, space: ColorSpace) -> Result<(), String> {
        let colors = |is_material| {
            Ok::<_, String>(Group::Colors {
                colors: Vec::new(),
                is_material,
                display: optional(tag, "displaypropertiesid")?,
            })
        };
        let group = match tag.name() {
            "texture2d" => {
                self.textures.insert(required(tag, "id")?, texture_entry(tag));
                return Ok(());
            }
            "basematerials" => colors(true)?,
            "colorgroup" => colors(false)?,
            "compositematerials" => {
                let bases = required(tag, "matid")?;
                let constituent = |text: &str| {
                    let index = whole(text)?;
                    self.color(bases, index).ok_or_else(|| format!("group {bases} has no material {index}"))
                };
                self.constituents = list(tag, "matindices", constituent)?;
                colors(true)?
            }
            "texture2dgroup" => Group::TexCoords { texture: required(tag, "texid")?, uvs: Vec::new() },
            "multiproperties" => {
                let groups = list(tag, "pids", whole)?;
                if groups.len() > MAX_LAYERS {
                    return Err(format!("these properties have more than the limit of {MAX_LAYERS} layers"));
                }
                let multiplies = list(tag, "blendmethods", |method| Ok(method == "multiply"))?;
                Group::Layers { groups, multiplies, entries: Vec::new() }
            }
            "pbmetallicdisplayproperties" | "pbspeculardisplayproperties" => Group::Finishes(Vec::new()),
            _ => return self.entry(tag, space),
        };
        self.current = required(tag, "id")?;
        self.groups.insert(self.current, group);
        Ok(())
    }

    fn entry(&mut self, tag: &Tag, space: ColorSpace) -> Result<(), String> {
        let number = |text: &str| finite(text.trim().as_bytes()).map(|value| value as f32);
        let byte = |value: f32| (value * 255.0).round() as u8;
        let color = |name: &str, usual: &str| color(tag.get(name).as_deref().unwrap_or(usual), space);
        match (self.groups.get_mut(&self.current), tag.name()) {
            (Some(Group::Colors { colors, .. }), "base") => {
                colors.push(visible(color("displaycolor", "#ffffff")?))
            }
            (Some(Group::Colors { colors, .. }), "color") => colors.push(color("color", "#ffffff")?),
            (Some(Group::Colors { colors, .. }), "composite") => {
                colors.push(mixture(&self.constituents, &list(tag, "values", number)?));
            }
            (Some(Group::TexCoords { uvs, .. }), "tex2coord") => {
                uvs.push(pick(tag, ["u", "v"], number)?.map(Option::unwrap_or_default).into());
            }
            (Some(Group::Layers { entries, .. }), "multi") => entries.push(list(tag, "pindices", whole)?),
            (Some(Group::Finishes(finishes)), "pbmetallic") => {
                let [metallic, roughness] = pick(tag, ["metallicness", "roughness"], number)?;
                finishes.push(([metallic.unwrap_or(0.0), roughness.unwrap_or(1.0)].map(byte), None));
            }
            (Some(Group::Finishes(finishes)), "pbspecular") => {
                // Only metals reflect much head-on, and then in their own colour.
                let metal = Some(color("specularcolor", "#383838")?)
                    .filter(|color| color.truncate().max_element() > 0.3);
                let [glossiness] = pick(tag, ["glossiness"], number)?;
                finishes
                    .push(([f32::from(metal.is_some()), 1.0 - glossiness.unwrap_or(0.0)].map(byte), metal));
            }
            _ => {}
        }
        Ok(())
    }

    fn color(&self, group: u32, entry: u32) -> Option<Vec4> {
        let Group::Colors { colors, .. } = self.groups.get(&group)? else { return None };
        colors.get(entry as usize).copied()
    }

    /// Sets `layers` to those of one triangle: its body, and then what is mixed over that. There is
    /// always one. The error says what has been left out.
    pub fn layers(&self, property: Property, layers: &mut Vec<Layer>) -> Result<(), &'static str> {
        const MISSING: &str = "some triangles name a colour or a texture coordinate that is not there";
        layers.clear();
        let Some(Group::Layers { groups, multiplies, entries }) = self.groups.get(&property.group) else {
            let layer = self.layer(property);
            layers.push(layer.map_or_else(Layer::default, |layer| Layer {
                colors: layer.colors.map(|colors| colors.map(visible)),
                ..layer
            }));
            return layer.map(drop).ok_or(MISSING);
        };
        let is_material =
            |group| matches!(self.groups.get(group), Some(Group::Colors { is_material: true, .. }));
        // A material is only what the layers are laid on, so nothing multiplies it (chapter 5).
        let first_blended = usize::from(groups.first().is_some_and(is_material));
        let mut outcome = Ok(());
        for (number, &group) in groups.iter().enumerate() {
            let index = |entry: u32| {
                entries
                    .get(entry as usize)
                    .map_or(u32::MAX, |indices| indices.get(number).copied().unwrap_or(0))
            };
            let Some(mut layer) = self.layer(Property { group, entries: property.entries.map(index) }) else {
                outcome = Err(MISSING);
                break;
            };
            if number > first_blended && multiplies.get(number - 1) == Some(&true) {
                outcome = layers[first_blended..]
                    .iter_mut()
                    .try_for_each(|below| below.multiply(&layer))
                    .and(outcome);
                continue;
            }
            layer.finish = layers.first().map_or(layer.finish, |body| body.finish);
            layers.push(layer);
        }
        if layers.is_empty() {
            layers.push(Layer::default());
        }
        if first_blended == 0 {
            layers[0].colors.iter_mut().flatten().for_each(|color| color.w = 1.0);
        }
        outcome
    }

    fn layer(&self, Property { group, entries }: Property) -> Option<Layer> {
        match self.groups.get(&group)? {
            Group::Colors { colors, display, .. } => {
                let finish = match display.and_then(|display| self.groups.get(&display)) {
                    Some(Group::Finishes(finishes)) => finishes.get(entries[0] as usize).copied(),
                    _ => None,
                };
                let metal = finish.and_then(|(_, metal)| metal).map(|metal| [metal; 3]);
                let colors = Some(metal.unwrap_or(at_corners(colors, entries)?));
                Some(Layer { colors, finish: finish.map(|(finish, _)| finish), ..Layer::default() })
            }
            Group::TexCoords { texture, uvs } => Some(Layer {
                textures: [Some(*texture), None],
                uvs: at_corners(uvs, entries)?,
                ..Layer::default()
            }),
            Group::Layers { .. } | Group::Finishes(_) => None,
        }
    }
}

impl Layer {
    fn multiply(&mut self, other: &Self) -> Result<(), &'static str> {
        if let Some(colors) = other.colors {
            let own = self.colors.unwrap_or([Vec4::ONE; 3]);
            self.colors = Some([0, 1, 2].map(|corner| own[corner] * colors[corner]));
        }
        match (self.textures, other.textures[0]) {
            (_, None) => {}
            ([None, _], texture) => (self.textures[0], self.uvs) = (texture, other.uvs),
            ([_, None], texture) if self.uvs == other.uvs => self.textures[1] = texture,
            _ => return Err("a texture that multiplies another with other coordinates is left out"),
        }
        Ok(())
    }
}

fn at_corners<T: Copy>(values: &[T], entries: [u32; 3]) -> Option<[T; 3]> {
    let [a, b, c] = entries.map(|entry| values.get(entry as usize).copied());
    Some([a?, b?, c?])
}

/// Shares are scaled to add up to 1. If all are 0, they are equal (section 4.1).
fn mixture(colors: &[Vec4], shares: &[f32]) -> Vec4 {
    let total: f32 = shares.iter().take(colors.len()).sum();
    match total > 0.0 {
        true => colors.iter().zip(shares).map(|(color, share)| color * (share / total)).sum(),
        false => colors.iter().take(MAX_LAYERS).sum::<Vec4>() / colors.len().clamp(1, MAX_LAYERS) as f32,
    }
}

fn texture_entry(tag: &Tag) -> TextureEntry {
    let wrap = ["tilestyleu", "tilestylev"].map(|name| match tag.get(name).as_deref() {
        Some("mirror") => Wrap::Mirror,
        Some("clamp") => Wrap::Clamp,
        Some("none") => Wrap::Border,
        _ => Wrap::Repeat,
    });
    let filter =
        if tag.get("filter").as_deref() == Some("nearest") { Filter::Nearest } else { Filter::Trilinear };
    TextureEntry { path: tag.get("path").unwrap_or_default(), wrap, filter }
}
