//! The shadow maps of a frame. Each is kept until something that it was drawn from changes.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::DefaultHashBuilder;

use super::{
    frame::{Draw, Pass},
    settings::Settings,
};
use crate::shade::ShadowMap;

#[derive(Default)]
pub struct ShadowCache {
    /// One for each shadow pass, by its place in the frame.
    pub maps: Vec<ShadowMap>,
    fingerprints: Vec<Option<u64>>,
    hasher: DefaultHashBuilder,
}

impl ShadowCache {
    /// Whether map `number` holds this pass already. If not, the caller must draw it.
    pub fn holds(&mut self, number: usize, pass: &Pass, draws: &[Draw], settings: &Settings) -> bool {
        if self.maps.len() <= number {
            self.maps.push(ShadowMap::default());
            self.fingerprints.push(None);
        }
        let fingerprint = self.fingerprint(pass, draws, settings);
        self.fingerprints[number].replace(fingerprint) == Some(fingerprint)
    }

    /// A hash of everything that a shadow map depends on.
    fn fingerprint(&self, pass: &Pass, draws: &[Draw], settings: &Settings) -> u64 {
        let mut state = self.hasher.build_hasher();
        let bits = |values: &[f32], state: &mut dyn Hasher| state.write(bytemuck::cast_slice(values));
        bits(&pass.view.view_from_world.to_cols_array(), &mut state);
        bits(&pass.view.projection.screen_from_view().to_cols_array(), &mut state);
        bits(&pass.view.clip_plane.unwrap_or_default().to_array(), &mut state);
        (pass.kind, pass.view.projection.size, settings.shading).hash(&mut state);
        for Draw { geometry, material, world_from_model, shown, .. } in draws {
            (geometry.id, shown, material.shading, material.is_dressing, material.mapping).hash(&mut state);
            bits(&world_from_model.to_cols_array(), &mut state);
            bits(
                &[material.line_width, material.point_size, material.alpha, material.cutout.unwrap_or(-1.0)],
                &mut state,
            );
            if let Some(map) = &material.texture {
                (map.texture.id, map.wrap, map.filter).hash(&mut state);
                bits(&map.transform.to_cols_array(), &mut state);
            }
        }
        state.finish()
    }
}
