//! Loads the picture that a material or a light uses.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::assets::Assets;
use crate::{
    Result,
    scene::schema::*,
    texture::{ColorSpace, Map},
};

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
        Ok(Map { texture, transform, wrap: [self.wrap; 2], filter: self.filter, second_uvs: self.second_uvs })
    }
}
