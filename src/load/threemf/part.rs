//! One model part of a 3MF package: its objects, their colours, and what to build.

use glam::{DAffine3, DVec3, U8Vec4, Vec2, Vec4};
use hashbrown::HashMap;

use super::package::{Package, Tag};
use crate::{
    load::{
        model::{check_entities, check_triangles},
        text::{finite, quoted, words},
    },
    texture::ColorSpace,
};

/// Extensions without which a model's shape would be wrong.
const UNSUPPORTED: [&str; 5] =
    ["beamlattice", "booleanoperations", "displacement", "securecontent", "volumetric"];

/// A placement of an object, which may be in another part.
#[derive(Clone)]
pub struct Reference {
    pub part: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

#[derive(Default)]
pub struct Object {
    pub name: Option<String>,
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Empty, or for each triangle its group of properties and each corner's entry in that.
    pub properties: Vec<Option<(u32, [u32; 3])>>,
    /// For the triangles that have none of their own.
    pub usual_property: Option<(u32, [u32; 3])>,
    pub components: Vec<Reference>,
}

pub enum Group {
    Colors(Vec<Vec4>),
    /// A texture's id, and coordinates in it.
    Texture(u32, Vec<Vec2>),
    /// The group of the last of several layers, and each entry's index in that.
    Layers(u32, usize, Vec<u32>),
}

#[derive(Default)]
pub struct ModelPart {
    pub objects: HashMap<u32, Object>,
    pub groups: HashMap<u32, Group>,
    /// Each texture's path in the package.
    pub textures: HashMap<u32, String>,
    pub build: Vec<Reference>,
    /// The id of the object or group being read.
    current: u32,
    triangles: usize,
}

impl ModelPart {
    pub fn read(package: &mut Package, name: &str, space: ColorSpace) -> Result<Self, String> {
        let mut part = Self::default();
        package.for_each_tag(name, |tag| part.element(tag, space))?;
        Ok(part)
    }

    fn element(&mut self, tag: &Tag, space: ColorSpace) -> Result<(), String> {
        let required =
            |name: &str| whole(&tag.get(name).ok_or_else(|| format!("the attribute `{name}` is missing"))?);
        let optional = |name: &str| tag.get(name).map(|text| whole(&text)).transpose();
        if tag.is("vertex") {
            let [Some(x), Some(y), Some(z)] =
                pick(tag, ["x", "y", "z"], |text| finite(text.trim().as_bytes()))?
            else {
                return Err("a vertex needs `x`, `y` and `z`".into());
            };
            self.object()?.positions.push(DVec3::new(x, y, z));
        } else if tag.is("triangle") {
            self.triangle(tag)?;
        } else if tag.is("object") {
            let usual_property = optional("pid")?.zip(Some([optional("pindex")?.unwrap_or(0); 3]));
            self.current = required("id")?;
            self.objects
                .insert(self.current, Object { name: tag.get("name"), usual_property, ..Object::default() });
            check_entities(self.objects.len())?;
        } else if tag.is("component") || tag.is("item") {
            let reference = Reference {
                part: tag.get("path"),
                object: required("objectid")?,
                transform: transform(tag)?,
            };
            let list = if tag.is("item") { &mut self.build } else { &mut self.object()?.components };
            list.push(reference);
            check_entities(list.len())?;
        } else if tag.is("texture2d") {
            self.textures.insert(required("id")?, tag.get("path").unwrap_or_default());
        } else if let Some(group) = new_group(tag)? {
            self.current = required("id")?;
            self.groups.insert(self.current, group);
        } else if tag.is("model") {
            check_extensions(tag)?;
        } else {
            match self.groups.get_mut(&self.current) {
                Some(Group::Colors(colors)) if tag.is("base") || tag.is("color") => {
                    colors.push(color(tag, space)?)
                }
                Some(Group::Texture(_, uvs)) if tag.is("tex2coord") => {
                    uvs.push(
                        pick(tag, ["u", "v"], |text| finite(text.as_bytes()))?
                            .map(|value| value.unwrap_or(0.0) as f32)
                            .into(),
                    );
                }
                Some(Group::Layers(_, layer, indices)) if tag.is("multi") => {
                    indices.push(
                        tag.get("pindices")
                            .unwrap_or_default()
                            .split_whitespace()
                            .nth(*layer)
                            .map_or(Ok(0), whole)?,
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn object(&mut self) -> Result<&mut Object, String> {
        self.objects.get_mut(&self.current).ok_or_else(|| "this element belongs inside an object".into())
    }

    fn triangle(&mut self, tag: &Tag) -> Result<(), String> {
        let [Some(a), Some(b), Some(c), group, first, second, third] =
            pick(tag, ["v1", "v2", "v3", "pid", "p1", "p2", "p3"], whole)?
        else {
            return Err("a triangle needs `v1`, `v2` and `v3`".into());
        };
        self.triangles += 1;
        check_triangles(self.triangles)?;
        let object = self.object()?;
        if a.max(b).max(c) as usize >= object.positions.len() {
            return Err(format!(
                "there is no vertex {}: the object has {}",
                a.max(b).max(c),
                object.positions.len()
            ));
        }
        if let Some((group, first)) = group.or(object.usual_property.map(|usual| usual.0)).zip(first) {
            object.properties.resize(object.triangles.len(), None);
            object.properties.push(Some((group, [first, second.unwrap_or(first), third.unwrap_or(first)])));
        }
        object.triangles.push([a, b, c]);
        Ok(())
    }
}

/// Several attributes in one pass, since vertices and triangles come in millions.
fn pick<T: Copy, const N: usize>(
    tag: &Tag,
    names: [&str; N],
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<[Option<T>; N], String> {
    let mut values = [None; N];
    for (name, text) in tag.attributes() {
        if let Some(slot) = names.iter().position(|&wanted| wanted == name) {
            values[slot] = Some(parse(&text)?);
        }
    }
    Ok(values)
}

fn whole(text: &str) -> Result<u32, String> {
    text.trim().parse().map_err(|_| format!("expected a whole number, found {}", quoted(text.as_bytes())))
}

fn new_group(tag: &Tag) -> Result<Option<Group>, String> {
    Ok(if tag.is("basematerials") || tag.is("colorgroup") {
        Some(Group::Colors(Vec::new()))
    } else if tag.is("texture2dgroup") {
        Some(Group::Texture(whole(&tag.get("texid").unwrap_or_default())?, Vec::new()))
    } else if tag.is("multiproperties") {
        let groups = tag.get("pids").unwrap_or_default();
        let (layer, group) = groups.split_whitespace().enumerate().last().unwrap_or_default();
        Some(Group::Layers(whole(group)?, layer, Vec::new()))
    } else {
        None
    })
}

/// Twelve numbers that multiply row vectors, which are the columns of ours.
fn transform(tag: &Tag) -> Result<DAffine3, String> {
    let Some(text) = tag.get("transform").filter(|text| !text.trim().is_empty()) else {
        return Ok(DAffine3::IDENTITY);
    };
    let numbers = words(text.as_bytes()).map(finite).collect::<Result<Vec<_>, _>>()?;
    Ok(DAffine3::from_cols_array(numbers[..].try_into().map_err(|_| "a transform has 12 numbers")?))
}

fn color(tag: &Tag, space: ColorSpace) -> Result<Vec4, String> {
    let text = tag.get("displaycolor").or(tag.get("color")).unwrap_or("#ffffff".into());
    let digits = format!("{:f<8}", text.trim().trim_start_matches('#'));
    let bits = u32::from_str_radix(&digits, 16)
        .map_err(|_| format!("expected a colour such as #RRGGBB, found {}", quoted(text.as_bytes())))?;
    let color = U8Vec4::from(bits.to_be_bytes()).as_vec4() / 255.0;
    // Some writers leave alpha at 0, and nobody prints an invisible part.
    Ok(space.decode(color.truncate()).extend(if color.w > 0.0 { color.w } else { 1.0 }))
}

fn check_extensions(model: &Tag) -> Result<(), String> {
    for prefix in model.get("requiredextensions").unwrap_or_default().split_whitespace() {
        let namespace = model.get(prefix).unwrap_or_default();
        if let Some(name) = UNSUPPORTED.iter().find(|name| namespace.contains(*name)) {
            return Err(format!(
                "it requires the {name} extension, which Rastrum does not have; export it as plain triangles"
            ));
        }
    }
    Ok(())
}
