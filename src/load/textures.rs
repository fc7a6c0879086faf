//! The textures of one load. Each is made once, and all are counted before any is decoded.

use std::{path::Path, sync::Arc};

use glam::{UVec2, Vec4};

use super::{
    Loader, Source,
    picture::{
        Alpha, {self},
    },
    texture_cache::{Combination, Key, Phase, Textures},
};
use crate::{
    Error, Result,
    memory::cost,
    texture::{ColorSpace, Texture},
};

impl Loader {
    /// Runs `work` twice: first only to count the textures that it asks for, so that too many are
    /// refused before any is decoded.
    pub(super) fn counting_textures<T>(&mut self, mut work: impl FnMut(&mut Self) -> T) -> Result<T> {
        self.textures.phase = Phase::Counting;
        self.textures.overrun = None;
        work(self);
        let Textures { known, stand_ins, overrun, phase } = &mut self.textures;
        known.retain(|_, texture| texture.as_ref().is_ok_and(|texture| !stand_ins.contains_key(&texture.id)));
        stand_ins.clear();
        *phase = Phase::Counted;
        let outcome = overrun.take().map_or_else(|| Ok(work(self)), Err);
        self.textures.phase = Phase::Direct;
        outcome
    }

    /// The texture that goes by `name`. Its picture is read only the first time.
    pub fn texture(
        &mut self,
        name: &Path,
        space: ColorSpace,
        alpha: Alpha,
        read: impl FnOnce(&mut Self) -> Result<Source>,
    ) -> Result<Arc<Texture>> {
        self.remembered(Key::Picture(name.to_owned(), space, alpha), |loader| {
            let source = read(loader)?;
            let header = picture::header(&source)?;
            let decode = || Ok(picture::texture(picture::decode(&source)?, space, alpha));
            loader.claimed(&source.path, header.size, header.scratch_bytes, decode)
        })
    }

    /// The texture in a side file, under whatever name that was found.
    pub(super) fn file_texture(
        &mut self,
        path: &Path,
        space: ColorSpace,
        alpha: Alpha,
    ) -> Result<Arc<Texture>> {
        let real = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        self.texture(&real, space, alpha, |loader| loader.open(path))
    }

    /// A texture that a model names. If it cannot be had, that is a warning.
    pub(super) fn side_texture(
        &mut self,
        model: &Path,
        within: &Path,
        name: &str,
        space: ColorSpace,
        alpha: Alpha,
    ) -> Option<Arc<Texture>> {
        let texture =
            self.find_side_file(model, within, name).and_then(|path| self.file_texture(&path, space, alpha));
        texture.map_err(|warning| self.warn(warning)).ok()
    }

    /// One texture from two of `model`'s, as large as the larger.
    pub(super) fn combined_texture(
        &mut self,
        model: &Path,
        how: Combination,
        sources: [Option<&Texture>; 2],
    ) -> Option<Arc<Texture>> {
        let size_of =
            |texture: &Texture| self.textures.stand_ins.get(&texture.id).copied().unwrap_or(texture.size());
        let size = sources.into_iter().flatten().map(size_of).reduce(UVec2::max)?;
        let key = Key::Combined(how, sources.map(|source| source.map(|texture| texture.id)));
        let combine = || Ok(Texture::combined(size, sources, |first, second| how.texel(first, second)));
        self.remembered(key, |loader| loader.claimed(model, size, 0, combine)).ok()
    }

    fn remembered(
        &mut self,
        key: Key,
        make: impl FnOnce(&mut Self) -> Result<Texture>,
    ) -> Result<Arc<Texture>> {
        if let Some(known) = self.textures.known.get(&key) {
            return known.clone();
        }
        let texture = make(self).map(Arc::new);
        // A scene's own faulty picture may be mended before it is asked for again.
        if texture.is_ok() || self.textures.phase != Phase::Direct {
            self.textures.known.insert(key, texture.clone());
        }
        texture
    }

    fn claimed(
        &mut self,
        name: &Path,
        size: UVec2,
        scratch: u64,
        make: impl FnOnce() -> Result<Texture>,
    ) -> Result<Texture> {
        if self.textures.phase != Phase::Counted {
            let what = format!("this picture of {} x {}", size.x, size.y);
            // Each level has a border, and whole strips.
            let texels = (size.as_u64vec2() + 8).element_product();
            let claim =
                self.budget.claim(texels * cost::TEXEL, &what).and(self.budget.claim_scratch(scratch, &what));
            if let Err(error) = claim.map_err(|cause| Error::in_file(name, cause)) {
                self.textures.overrun.get_or_insert(error.clone());
                return Err(error);
            }
        }
        if self.textures.phase != Phase::Counting {
            return make();
        }
        let stand_in = Texture::from_fn(UVec2::ONE, |_, _| Vec4::ONE);
        self.textures.stand_ins.insert(stand_in.id, size);
        Ok(stand_in)
    }
}
