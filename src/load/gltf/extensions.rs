//! Which extensions are read, which can be done without, and which cannot.

use super::schema::Preamble;
use crate::{
    Result,
    load::{Loader, Source},
};

const READ: &[&str] = &[
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_materials_variants",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_volume",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// Parts of the names of those that leave the picture of a model at rest as it is. A texture that
/// has no other form than one of these gets a warning of its own.
const HARMLESS: &[&str] = &[
    "_animation_",
    "_audio",
    "_collision",
    "_features",
    "_hoverability",
    "_implicit_shapes",
    "_interactivity",
    "_lod",
    "_metadata",
    "_physics",
    "_selectability",
    "_texture_avif",
    "_texture_dds",
    "_xmp",
];

/// Parts of the names of those that only change how a model is lit or shaded.
const COSMETIC: [&str; 3] = ["_lights_", "_materials_", "_texture_"];

/// Refuses a file whose shape needs an extension that is not read, and warns of any that its look does.
pub fn check(preamble: &Preamble, source: &Source, loader: &mut Loader) -> Result<()> {
    let required = preamble.extensions_required.iter().map(|name| (name, true));
    for (name, is_required) in required.chain(preamble.extensions_used.iter().map(|name| (name, false))) {
        let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if READ.contains(&name.as_str()) || has_any(HARMLESS) {
            continue;
        }
        if is_required && !has_any(&COSMETIC) {
            let cause = format!("it requires the extension {name}, which Rastrum does not have");
            return Err(source.error(format_args!("{cause}; export it without")));
        }
        loader.warn(source.error(format_args!("{name} is not drawn in full")));
    }
    Ok(())
}
