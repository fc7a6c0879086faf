//! glTF materials and their textures.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::Index;
use serde_json::Value;

use super::{
    container::{Document, fetch},
    entry,
};
use crate::{
    Result,
    load::{Loader, Source},
    shade::{Effects, Material, Shading},
    texture::{ColorSpace, Filter, Map, Texture, Wrap},
};

pub struct Materials<'a> {
    document: &'a Document<'a>,
    source: &'a Source,
    loader: &'a mut Loader,
    space: ColorSpace,
    /// Each material so far, with the set of texture coordinates that it uses.
    known: HashMap<usize, (Material, u32)>,
    images: HashMap<(u64, ColorSpace, bool), Option<Arc<Texture>>>,
    /// The set of the material being read: that of its first texture.
    uv_set: Option<u32>,
}

impl<'a> Materials<'a> {
    pub fn new(
        document: &'a Document<'a>,
        source: &'a Source,
        loader: &'a mut Loader,
        space: ColorSpace,
    ) -> Self {
        Self { document, source, loader, space, known: HashMap::new(), images: HashMap::new(), uv_set: None }
    }

    pub fn get(&mut self, index: Option<usize>) -> Result<(Option<Material>, u32), String> {
        let Some(index) = index else { return Ok((None, 0)) };
        entry(&self.document.root.materials, Index::new(index as u32), "material")?;
        if !self.known.contains_key(&index) {
            self.uv_set = None;
            let material = self.read(&self.document.loose.materials[index]);
            self.known.insert(index, (material, self.uv_set.unwrap_or(0)));
        }
        Ok((Some(self.known[&index].0.clone()), self.known[&index].1))
    }

    fn read(&mut self, json: &Value) -> Material {
        let (pbr, extensions, space) = (&json["pbrMetallicRoughness"], &json["extensions"], self.space);
        let glossy = &extensions["KHR_materials_pbrSpecularGlossiness"];
        let (factor, texture) = if glossy.is_object() {
            (&glossy["diffuseFactor"], &glossy["diffuseTexture"])
        } else {
            (&pbr["baseColorFactor"], &pbr["baseColorTexture"])
        };
        let (base, mode) = (vector(factor, Vec4::ONE), json["alphaMode"].as_str().unwrap_or("OPAQUE"));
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
            ..Effects::default()
        };
        // An emissive picture that is missing must not leave the whole surface glowing.
        let emissive = if json["emissiveTexture"].is_object() && effects.emissive_map.is_none() {
            Vec3::ZERO
        } else {
            effects.emissive
        };
        let unlit = extensions["KHR_materials_unlit"].is_object();
        // Clear materials are drawn as translucent ones.
        let clear = 0.7 * number(&extensions["KHR_materials_transmission"]["transmissionFactor"], 0.0);
        Material {
            shading: if unlit { Shading::Unlit } else { Shading::Pbr },
            color: space.convert_linear(base.truncate()),
            alpha: (if mode == "OPAQUE" { 1.0 } else { base.w }) * (1.0 - clear),
            metallic: if glossy.is_object() { 0.0 } else { number(&pbr["metallicFactor"], 1.0) },
            roughness: if glossy.is_object() {
                (1.0 - number(&glossy["glossinessFactor"], 1.0)).max(0.3)
            } else {
                number(&pbr["roughnessFactor"], 1.0)
            },
            texture,
            cutout: (mode == "MASK").then(|| number(&json["alphaCutoff"], 0.5)),
            double_sided: json["doubleSided"] == true,
            effects: Effects { emissive, ..effects }.into_shared().filter(|_| !unlit),
            ..Material::default()
        }
    }

    fn map(&mut self, info: &Value, space: ColorSpace, alpha: bool) -> Option<Map> {
        let (loose, index) = (&self.document.loose, info["index"].as_u64()? as usize);
        let (texture, moved) = (&loose.textures[index], &info["extensions"]["KHR_texture_transform"]);
        let uv_set = moved["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as u32;
        if *self.uv_set.get_or_insert(uv_set) != uv_set {
            self.loader.warn(
                self.source.error(format_args!(
                    "texture {index} is left out, as it uses a second set of coordinates"
                )),
            );
            return None;
        }
        let Some(image) =
            texture["extensions"]["EXT_texture_webp"]["source"].as_u64().or(texture["source"].as_u64())
        else {
            let cause = "it is missing, or is KTX2 (KHR_texture_basisu), which Rastrum does not decode; convert it to PNG or JPEG";
            self.loader.warn(self.source.error(format_args!("texture {index} is left out: {cause}")));
            return None;
        };
        if !self.images.contains_key(&(image, space, alpha)) {
            let loaded = self.image(image).and_then(|file| self.loader.texture(&file, space, alpha));
            self.images
                .insert((image, space, alpha), loaded.map_err(|warning| self.loader.warn(warning)).ok());
        }

        let sampler =
            texture["sampler"].as_u64().map_or(&Value::Null, |index| &loose.samplers[index as usize]);
        let wrap = ["wrapS", "wrapT"].map(|axis| match sampler[axis].as_u64() {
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
        let filter = if sampler["magFilter"] == 9728 { Filter::Nearest } else { Filter::Trilinear };
        Some(Map {
            texture: self.images[&(image, space, alpha)].clone()?,
            transform: flip * own * flip,
            wrap,
            filter,
        })
    }

    fn image(&mut self, index: u64) -> Result<Source> {
        let fault = |cause| self.source.error(format_args!("image {index}: {cause}"));
        let image = entry(&self.document.root.images, Index::new(index as u32), "image").map_err(fault)?;
        let mut file = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => fetch(uri, self.source, self.loader)?,
            (None, Some(view)) => {
                Source::from_bytes(&self.source.path, self.document.view(view).map_err(fault)?.0.to_vec())
            }
            (None, None) => return Err(fault("it has no data".into())),
        };
        if file.path == self.source.path {
            file.path = PathBuf::from(format!("{} (image {index})", file.path.display()));
        }
        Ok(file)
    }
}

fn number(json: &Value, usual: f32) -> f32 {
    json.as_f64().map(|value| value as f32).filter(|value| value.is_finite()).unwrap_or(usual)
}

fn vector(json: &Value, usual: Vec4) -> Vec4 {
    Vec4::from_array([0, 1, 2, 3].map(|k| number(&json[k], usual[k])))
}
