//! What has been loaded for the scenes of one file, so that each is loaded once.

use std::{collections::HashMap, path::Path, sync::Arc};

use crate::{
    Result,
    load::{Loader, MeshOptions, Model, load_model, picture::Alpha},
    scene::schema::SceneText,
    texture::{ColorSpace, Pattern, Sky, Texture},
};

/// The textures made from patterns so far.
pub type Patterns = HashMap<(Pattern, ColorSpace), Arc<Texture>>;

pub struct Assets {
    pub text: SceneText,
    pub loader: Loader,
    pub models: HashMap<String, Arc<Model>>,
    pub patterns: Patterns,
    pub skies: HashMap<String, Arc<Sky>>,
}

impl Assets {
    pub fn new(text: SceneText, loader: Loader) -> Self {
        Self { text, loader, models: HashMap::new(), patterns: HashMap::new(), skies: HashMap::new() }
    }

    pub fn model(&mut self, name: &str, options: &MeshOptions) -> Result<Model> {
        let model = self
            .loader
            .open_for_scene(&self.text.source, name)
            .and_then(|source| load_model(source, &mut self.loader, options));
        model.map_err(|cause| self.text.error_about_string(name, cause))
    }

    pub fn texture(&mut self, name: &str, space: ColorSpace) -> Result<Arc<Texture>> {
        let read = |loader: &mut Loader| loader.open_for_scene(&self.text.source, name);
        let texture = self.loader.texture(Path::new(name), space, Alpha::UnlessEmpty, read);
        texture.map_err(|cause| self.text.error_about_string(name, cause))
    }
}
