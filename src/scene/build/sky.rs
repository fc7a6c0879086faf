//! Loads the sky of a scene.

use std::sync::Arc;

use glam::Vec4;

use super::assets::Assets;
use crate::{
    Result,
    load::picture::{
        Alpha, {self},
    },
    memory::cost,
    scene::schema::*,
    texture::{ColorSpace, Sky},
};

impl SkyEntry {
    pub fn load(&self, assets: &mut Assets, space: ColorSpace) -> Result<Arc<Sky>> {
        let key = format!("{self:?} {space:?}");
        if let Some(sky) = assets.skies.get(&key) {
            return Ok(sky.clone());
        }
        let (Self::Panorama { intensity, rotation, .. } | Self::Cube { intensity, rotation, .. }) = self;
        let intensity = intensity.map_or(1.0, |intensity| intensity.0);
        let rotation = rotation.unwrap_or_default().0;
        let sky = match self {
            Self::Panorama { file, .. } => {
                let decoded = assets.loader.open_for_scene(&assets.text.source, file).and_then(|source| {
                    let header = picture::header(&source)?;
                    let bytes =
                        header.size.as_u64vec2().element_product() * cost::TEXEL + header.scratch_bytes;
                    assets.loader.budget.claim(bytes, "this sky").map_err(|cause| source.error(cause))?;
                    picture::decode(&source)
                });
                let decoded = decoded.map_err(|cause| assets.text.error_about_string(file, cause))?;
                Sky::from_panorama(
                    picture::texture(decoded, space, Alpha::Ignored, |color: Vec4| {
                        (color * intensity).with_w(1.0)
                    }),
                    rotation,
                )
            }
            Self::Cube { right, left, top, bottom, back, front, .. } => {
                let faces = [right, left, top, bottom, back, front].map(|file| assets.texture(file, space));
                let faces = faces.into_iter().collect::<Result<Vec<_>>>()?;
                Sky::from_cube(std::array::from_fn(|face| &*faces[face]), intensity, rotation)
            }
        };
        Ok(assets.skies.entry(key).or_insert(Arc::new(sky)).clone())
    }
}
