//! What has been loaded for the scenes of one file, so that each is loaded once.

use std::{collections::HashMap, sync::Arc};

use super::{maps::Patterns, parse::SceneText};
use crate::{
    Result,
    load::{Loader, MeshOptions, Model},
    texture::{ColorSpace, Sky, Texture},
};

pub struct Assets {
    pub text: SceneText,
    pub loader: Loader,
    pub models: HashMap<String, Arc<Model>>,
    pub patterns: Patterns,
    pub skies: HashMap<String, Arc<Sky>>,
    textures: HashMap<(String, ColorSpace), Arc<Texture>>,
}

impl Assets {
    pub fn new(text: SceneText, loader: Loader) -> Self {
        Self {
            text,
            loader,
            models: HashMap::new(),
            patterns: HashMap::new(),
            skies: HashMap::new(),
            textures: HashMap::new(),
        }
    }

    pub fn model(&mut self, name: &str, options: &MeshOptions) -> Result<Model> {
        let model = self
            .loader
            .open_for_scene(&self.text.source, name)
            .and_then(|source| self.loader.model(source, options));
        model.map_err(|cause| self.text.error_about_string(name, cause))
    }

    pub fn texture(&mut self, name: &str, space: ColorSpace) -> Result<Arc<Texture>> {
        let key = (name.to_owned(), space);
        if !self.textures.contains_key(&key) {
            let texture = self
                .loader
                .open_for_scene(&self.text.source, name)
                .and_then(|source| self.loader.texture(&source, space, true));
            self.textures
                .insert(key.clone(), texture.map_err(|cause| self.text.error_about_string(name, cause))?);
        }
        Ok(self.textures[&key].clone())
    }
}
