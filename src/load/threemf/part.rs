//! One model part of a 3MF package: its objects, and what to build.

use std::{collections::BTreeSet, sync::Arc};

use glam::{DAffine3, DVec3};
use hashbrown::HashMap;

use super::{
    attributes::{optional, pick, required, whole},
    package::Package,
    properties::{Properties, Property},
};
use crate::{
    load::{
        model::{check_entities, part_name},
        text::{finite, quoted, words},
        xml::Tag,
    },
    memory::check_triangles,
    texture::ColorSpace,
};

/// Extensions without which a model's shape would be wrong.
const UNSUPPORTED: [&str; 5] =
    ["beamlattice", "booleanoperations", "displacement", "securecontent", "volumetric"];
/// Elements that change a model's look and are not read.
const UNREAD: [&str; 9] = [
    "beamlattice",
    "booleanshape",
    "displacementmesh",
    "levelset",
    "volumedata",
    "slicestack",
    "pbspeculartexturedisplayproperties",
    "pbmetallictexturedisplayproperties",
    "translucentdisplayproperties",
];

/// A placement of an object, which may be in another part.
#[derive(Clone)]
pub struct Reference {
    pub part: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
    /// Slicers keep items that the user has switched off.
    pub printable: bool,
}

#[derive(Default)]
pub struct Object {
    pub name: Option<Arc<str>>,
    /// Whether its type is `other`, which is not built.
    pub is_other: bool,
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Those of the first triangles, or of none.
    pub properties: Vec<Option<Property>>,
    /// For the triangles that have none of their own.
    pub usual_property: Option<Property>,
    /// A slicer's painting, by the triangle's number.
    pub painting: HashMap<usize, String>,
    pub components: Vec<Reference>,
}

#[derive(Default)]
pub struct ModelPart {
    /// The length of its unit.
    pub millimetres: f64,
    pub objects: HashMap<u32, Object>,
    pub properties: Properties,
    pub build: Vec<Reference>,
    /// Those of [`UNREAD`] that it has.
    pub unread: BTreeSet<&'static str>,
    /// The id of the object being read.
    current: u32,
    triangles: usize,
}

impl ModelPart {
    pub fn read(package: &mut Package, name: &str, space: ColorSpace) -> Result<Self, String> {
        let mut part = Self { millimetres: 1.0, ..Self::default() };
        package.for_each_tag(name, |tag| part.element(tag, space))?;
        Ok(part)
    }

    fn element(&mut self, tag: &Tag, space: ColorSpace) -> Result<(), String> {
        match tag.name() {
            // Slices have flat vertices of their own.
            "vertex" if self.objects.is_empty() && self.unread.contains("slicestack") => {}
            "vertex" => {
                let [Some(x), Some(y), Some(z)] =
                    pick(tag, ["x", "y", "z"], |text| finite(text.trim().as_bytes()))?
                else {
                    return Err("a vertex needs `x`, `y` and `z`".into());
                };
                self.object()?.positions.push(DVec3::new(x, y, z));
            }
            "triangle" => self.triangle(tag)?,
            "object" => {
                let entries = [optional(tag, "pindex")?.unwrap_or(0); 3];
                let object = Object {
                    name: tag.get("name").map(|name| part_name(&name)),
                    is_other: tag.get("type").is_some_and(|kind| kind == "other"),
                    usual_property: optional(tag, "pid")?.map(|group| Property { group, entries }),
                    ..Object::default()
                };
                self.current = required(tag, "id")?;
                self.objects.insert(self.current, object);
                check_entities(self.objects.len())?;
            }
            name @ ("component" | "item") => {
                let reference = Reference {
                    part: tag.get("path"),
                    object: required(tag, "objectid")?,
                    transform: transform(tag)?,
                    printable: !matches!(tag.get("printable").as_deref(), Some("0" | "false")),
                };
                let list = if name == "item" { &mut self.build } else { &mut self.object()?.components };
                list.push(reference);
                check_entities(list.len())?;
            }
            "model" => {
                check_extensions(tag)?;
                self.millimetres = millimetres(tag.get("unit").as_deref().unwrap_or("millimeter"))?;
            }
            name => {
                self.unread.extend(UNREAD.into_iter().find(|&unread| unread == name));
                self.properties.element(tag, space)?;
            }
        }
        Ok(())
    }

    fn object(&mut self) -> Result<&mut Object, String> {
        self.objects.get_mut(&self.current).ok_or_else(|| "this element belongs inside an object".into())
    }

    fn triangle(&mut self, tag: &Tag) -> Result<(), String> {
        self.triangles += 1;
        check_triangles(self.triangles)?;
        let object = self.object()?;
        let mut numbers = [None; 7];
        for (name, text) in tag.attributes() {
            match ["v1", "v2", "v3", "pid", "p1", "p2", "p3"].iter().position(|&known| known == name) {
                Some(slot) => numbers[slot] = Some(whole(&text)?),
                None if matches!(name, "paint_color" | "mmu_segmentation") && !text.is_empty() => {
                    object.painting.insert(object.triangles.len(), text.into_owned());
                }
                None => {}
            }
        }
        let [Some(a), Some(b), Some(c), group, first, second, third] = numbers else {
            return Err("a triangle needs `v1`, `v2` and `v3`".into());
        };
        let highest = a.max(b).max(c);
        if highest as usize >= object.positions.len() {
            return Err(format!("there is no vertex {highest}: the object has {}", object.positions.len()));
        }
        if let Some((group, first)) = group.or(object.usual_property.map(|usual| usual.group)).zip(first) {
            let entries = [first, second.unwrap_or(first), third.unwrap_or(first)];
            object.properties.resize(object.triangles.len(), None);
            object.properties.push(Some(Property { group, entries }));
        }
        object.triangles.push([a, b, c]);
        Ok(())
    }
}

fn millimetres(unit: &str) -> Result<f64, String> {
    Ok(match unit.to_ascii_lowercase().trim().trim_end_matches('s') {
        "micron" => 0.001,
        "millimeter" | "millimetre" | "mm" | "" => 1.0,
        "centimeter" | "centimetre" => 10.0,
        "inch" | "inche" => 25.4,
        "foot" | "feet" => 304.8,
        "meter" | "metre" => 1000.0,
        _ => return Err(format!("expected a unit such as `millimeter`, found {}", quoted(unit.as_bytes()))),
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
