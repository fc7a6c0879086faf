//! Hands a file to the parser of its format.

use super::{
    Format, Loader, MeshOptions, Model, Source, choice::choose, gltf, grid, model, obj, ply, stl, threemf,
    tri,
};
use crate::{Error, Result};

/// Loads a model or a grid, and leaves out the parts that cannot show.
pub fn load_model(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let kept = loader.budget.kept();
    parse(source, loader, options).inspect_err(|_| loader.budget.release(loader.budget.kept() - kept))
}

fn parse(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let path = source.path.clone();
    let mut model = match Format::of(&source)? {
        Format::Obj => obj::load(source, loader, options),
        Format::Stl => stl::load(source, loader, options),
        Format::Ply => ply::load(source, loader, options),
        Format::Gltf => gltf::load(source, loader, options),
        #[cfg(feature = "fbx")]
        Format::Fbx => super::fbx::load(source, loader, options),
        #[cfg(not(feature = "fbx"))]
        Format::Fbx => Err(source.error("this build of Rastrum lacks the feature `fbx`")),
        Format::ThreeMf => threemf::load(source, loader, options),
        Format::Tri => tri::load(source, loader, options),
        Format::Grid => grid::load(source, loader, options),
    }?;
    if let Some(wanted) = &options.variant {
        choose(model.variants.iter().map(String::as_str), wanted, "variant")
            .map_err(|cause| Error::in_file(&path, cause))?;
    }
    // A clip may well grow a part from nothing.
    let is_animated = model.rig.as_ref().is_some_and(|rig| !rig.clips.is_empty());
    model.parts.retain(|part| part.is_visible() || is_animated && part.geometry.triangle_count() > 0);
    model::check_entities(model.parts.len()).map_err(|cause| Error::in_file(&path, cause))?;
    if model.lacks_its_clips && !options.stays_at_rest {
        loader.warn(Error::in_file(
            &path,
            "its animations are left out: its nodes are nested too deeply, or lie too far from the origin",
        ));
    }
    if model.parts.is_empty() {
        return Err(Error::in_file(&path, "there is nothing to draw in it"));
    }
    Ok(model)
}
