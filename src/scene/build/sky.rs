//! Loads the sky of a scene.

use std::sync::Arc;

use glam::Vec4;

use super::assets::Assets;
use crate::{
    Result,
    load::{
        Loader, Source,
        picture::{
            Alpha, {self},
        },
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
                let source = assets.loader.open_for_scene(&assets.text.source, file);
                let sky = source.and_then(|source| {
                    load_panorama(&source, &mut assets.loader, space, intensity, rotation)
                });
                sky.map_err(|cause| assets.text.error_about_string(file, cause))?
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

pub fn load_panorama(
    source: &Source,
    loader: &mut Loader,
    space: ColorSpace,
    intensity: f32,
    rotation: f32,
) -> Result<Sky> {
    let header = picture::header(source)?;
    // It may be there twice, the second time blurred.
    let bytes = header.size.as_u64vec2().element_product() * cost::TEXEL;
    let bytes = bytes + bytes.min(32 << 20) + header.scratch_bytes;
    loader.budget.claim(bytes, "this sky").map_err(|cause| source.error(cause))?;
    let texture = picture::changed_texture(picture::decode(source)?, space, Alpha::Ignored, |color: Vec4| {
        (color * intensity).with_w(1.0)
    });
    Ok(Sky::from_panorama(texture, rotation))
}
