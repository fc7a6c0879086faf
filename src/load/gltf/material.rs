//! glTF materials and their textures.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use glam::{Affine2, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::{
    container::{Document, data, file, is_data},
    lobes::{number, read_lobes, vector},
    schema::Whole,
};
use crate::{
    Result,
    load::{Loader, Source, picture::Alpha},
    shade::{Effects, Material, Shading},
    texture::{ColorSpace, Filter, Map, Texture, Wrap},
};

/// A material, and what the primitives that have it must know.
pub struct Shaded {
    pub material: Material,
    /// The sets of texture coordinates that it uses, which become the mesh's first and second.
    pub uv_sets: Vec<usize>,
    /// Whether every alpha is to be ignored, that of vertex colours too.
    pub is_opaque: bool,
}

pub struct Materials<'a> {
    document: &'a Document<'a>,
    source: &'a Source,
    loader: &'a mut Loader,
    space: ColorSpace,
    /// The sets of the material being read, in the order of its textures.
    uv_sets: Vec<usize>,
}

impl<'a> Materials<'a> {
    pub fn new(
        document: &'a Document<'a>,
        source: &'a Source,
        loader: &'a mut Loader,
        space: ColorSpace,
    ) -> Self {
        Self { document, source, loader, space, uv_sets: Vec::new() }
    }

    pub fn read_all(
        mut self,
        indices: impl Iterator<Item = Whole>,
    ) -> Result<HashMap<Whole, Shaded>, String> {
        let mut all = HashMap::new();
        for index in indices {
            let json = index.entry(&self.document.root.materials, "material")?;
            all.entry(index).or_insert_with(|| {
                let material = self.read(json);
                let is_opaque = !matches!(json["alphaMode"].as_str(), Some("MASK" | "BLEND"));
                Shaded { material, uv_sets: std::mem::take(&mut self.uv_sets), is_opaque }
            });
        }
        Ok(all)
    }

    fn read(&mut self, json: &Value) -> Material {
        let pbr = &json["pbrMetallicRoughness"];
        let extensions = &json["extensions"];
        let space = self.space;
        let glossy = &extensions["KHR_materials_pbrSpecularGlossiness"];
        let (factor, texture) = if glossy.is_object() {
            (&glossy["diffuseFactor"], &glossy["diffuseTexture"])
        } else {
            (&pbr["baseColorFactor"], &pbr["baseColorTexture"])
        };
        let base = vector(factor, Vec4::ONE);
        let mode = json["alphaMode"].as_str().unwrap_or("OPAQUE");
        let strength = number(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
        let texture = self.map(texture, space, mode != "OPAQUE");
        let effects = Effects {
            normal_map: self
                .map(&json["normalTexture"], ColorSpace::DATA, false)
                .zip(Some(number(&json["normalTexture"]["scale"], 1.0))),
            metallic_roughness_map: self
                .map(&pbr["metallicRoughnessTexture"], ColorSpace::DATA, false)
                .filter(|_| !glossy.is_object()),
            emissive: space.convert_linear(vector(&json["emissiveFactor"], Vec4::ZERO).truncate()) * strength,
            emissive_map: self.map(&json["emissiveTexture"], space, false),
            occlusion_map: self.map(&json["occlusionTexture"], ColorSpace::DATA, false),
            occlusion_strength: Some(number(&json["occlusionTexture"]["strength"], 1.0).clamp(0.0, 1.0))
                .filter(|&strength| strength != 1.0),
            lobes: read_lobes(extensions, space, &mut |info, space, alpha| self.map(info, space, alpha)),
            ..Effects::default()
        };
        // An emissive picture that is missing must not leave the whole surface glowing.
        let emissive = if json["emissiveTexture"].is_object() && effects.emissive_map.is_none() {
            Vec3::ZERO
        } else {
            effects.emissive
        };
        let unlit = extensions["KHR_materials_unlit"].is_object();

        Material {
            shading: if unlit { Shading::Unlit } else { Shading::Pbr },
            color: space.convert_linear(base.truncate()),
            alpha: if mode == "OPAQUE" { 1.0 } else { base.w },
            metallic: if glossy.is_object() { 0.0 } else { number(&pbr["metallicFactor"], 1.0) },
            roughness: number(&pbr["roughnessFactor"], 1.0),
            texture,
            cutout: (mode == "MASK").then(|| number(&json["alphaCutoff"], 0.5)),
            double_sided: json["doubleSided"] == true,
            effects: Effects { emissive, ..effects }.into_shared().filter(|_| !unlit),
            ..Material::default()
        }
    }

    fn map(&mut self, info: &Value, space: ColorSpace, alpha: bool) -> Option<Map> {
        let root = &self.document.root;
        let index = Whole::of(info.get("index")?)?;
        let texture = &root.textures[index.0];
        let moved = &info["extensions"]["KHR_texture_transform"];
        let uv_set = Whole::of(&moved["texCoord"]).or(Whole::of(&info["texCoord"])).unwrap_or_default().0;
        let of_extension = |name: &str| Whole::of(&texture["extensions"][name]["source"]);
        let image = of_extension("EXT_texture_webp")
            .or(Whole::of(&texture["source"]))
            .or(of_extension("KHR_texture_basisu"));
        let left_out = |cause: &str| self.source.error(format_args!("some textures are left out: {cause}"));
        if !self.uv_sets.contains(&uv_set) && self.uv_sets.len() < 2 {
            self.uv_sets.push(uv_set);
        }
        let loaded = match image {
            _ if !self.uv_sets.contains(&uv_set) => Err(left_out("they use a third set of coordinates")),
            Some(image) => self.image(image, space, if alpha { Alpha::Exact } else { Alpha::Ignored }),
            None => Err(left_out("they are missing, or are AVIF or DDS")),
        };
        let loaded = loaded.map_err(|warning| self.loader.warn(warning)).ok()?;

        let sampler = Whole::of(&texture["sampler"]).map_or(&Value::Null, |index| &root.samplers[index.0]);
        let code = |name: &str| Whole::of(&sampler[name]).map(|code| code.0);
        let wrap = ["wrapS", "wrapT"].map(|axis| match code(axis) {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        // The transform is written for a v that runs down.
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let pair = |name: &str, usual| vector(&moved[name], usual).truncate().truncate();
        let own = Affine2::from_scale_angle_translation(
            pair("scale", Vec4::ONE),
            -number(&moved["rotation"], 0.0),
            pair("offset", Vec4::ZERO),
        );
        let filter = if code("magFilter") == Some(9728) { Filter::Nearest } else { Filter::Trilinear };
        Some(Map {
            texture: loaded,
            transform: flip * own * flip,
            wrap,
            filter,
            second_uvs: self.uv_sets[0] != uv_set,
        })
    }

    /// Images that name one file, or the same bytes of a buffer, share one texture.
    fn image(&mut self, index: Whole, space: ColorSpace, alpha: Alpha) -> Result<Arc<Texture>> {
        let Self { document, source, .. } = *self;
        let fault = |cause| source.error(format_args!("image {index}: {cause}"));
        let named =
            |name: &dyn std::fmt::Display| PathBuf::from(format!("{} (image {name})", source.path.display()));
        let image = index.entry(&document.root.images, "image").map_err(fault)?;
        let embedded = |bytes: Vec<u8>| Source::from_bytes(&named(&index), bytes);
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) if is_data(uri) => {
                self.loader.texture(&named(&index), space, alpha, |_| data(uri, source).map(embedded))
            }
            (Some(uri), _) => {
                let path = file(uri, source, self.loader)?;
                self.loader.file_texture(&path, space, alpha)
            }
            (None, Some(view)) => {
                let (bytes, _) = document.view(view).map_err(fault)?;
                let view = &document.root.buffer_views[view.0];
                let place = format!("at {} {} {}", view.buffer, view.byte_offset, view.byte_length);
                self.loader.texture(&named(&place), space, alpha, |_| Ok(embedded(bytes.to_vec())))
            }
            (None, None) => Err(fault("it has no data".into())),
        }
    }
}
