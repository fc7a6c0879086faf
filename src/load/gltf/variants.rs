//! `KHR_materials_variants`: sets of materials for one model, such as the colours that a sofa comes in.

use serde_json::Value;

use super::schema::{Root, Whole};
use crate::load::model::part_name;

const EXTENSION: &str = "KHR_materials_variants";

pub fn names(root: &Root) -> Vec<String> {
    let variants = entries(&root.extensions[EXTENSION]["variants"]);
    variants.map(|variant| part_name(variant["name"].as_str().unwrap_or_default()).to_string()).collect()
}

/// Gives each primitive the material that it has in this variant, if it has one.
pub fn apply(root: &mut Root, variant: usize) {
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        let is_wanted = |mapping: &&Value| {
            entries(&mapping["variants"]).any(|own| Whole::of(own) == Some(Whole(variant)))
        };
        let mapping = entries(&primitive.extensions[EXTENSION]["mappings"]).find(is_wanted);
        primitive.material =
            mapping.and_then(|mapping| Whole::of(&mapping["material"])).or(primitive.material);
    }
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
