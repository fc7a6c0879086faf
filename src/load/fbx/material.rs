//! FBX's materials: its own Lambert and Phong, and the physically based ones that ufbx knows.

use std::path::PathBuf;

use glam::{Affine2, Vec2, Vec3};
use ufbx::MaterialMap;

use super::values::vector;
use crate::{
    load::{Loader, Source, picture::Alpha, texture_cache::Combination},
    shade::{Effects, Material, Shading},
    texture::{ColorSpace, Map, Wrap},
};

pub fn read_all(
    scene: &ufbx::Scene,
    source: &Source,
    loader: &mut Loader,
    space: ColorSpace,
) -> Vec<Material> {
    let mut reader = Reader { source, loader, space };
    // Each would load its textures, and files keep many that no mesh has.
    let is_used = |material: &ufbx::Material| {
        material.element.connections_src.iter().any(|link| link.dst.type_ == ufbx::ElementType::Node)
    };
    scene
        .materials
        .iter()
        .map(|material| if is_used(material) { reader.read(material) } else { Material::default() })
        .collect()
}

struct Reader<'a> {
    source: &'a Source,
    loader: &'a mut Loader,
    space: ColorSpace,
}

impl Reader<'_> {
    fn read(&mut self, own: &ufbx::Material) -> Material {
        let ufbx::Material { pbr, fbx, features, .. } = own;
        let space = self.space;
        let is_physical = features.pbr.enabled || own.shader_type == ufbx::ShaderType::BlenderPhong;
        // The classic materials' colours are those of a screen.
        let color = |map: &MaterialMap, factor: &MaterialMap| {
            let value = if map.has_value { rgb(map) } else { Vec3::ONE };
            (if is_physical { space.convert_linear(value) } else { space.decode(value) })
                * number(factor, 1.0)
        };
        let texture = self.base_texture(own);
        let emissive_map = self.map(&pbr.emission_color, space, Alpha::Ignored);
        let emissive = match emissive_map {
            Some(_) => Vec3::splat(number(&pbr.emission_factor, 1.0)),
            // A picture that is missing must not leave the whole surface glowing.
            None if pbr.emission_color.has_value && file_of(&pbr.emission_color).is_none() => {
                color(&pbr.emission_color, &pbr.emission_factor)
            }
            None => Vec3::ZERO,
        };
        // A bump slot holds a normal map as often as heights. Only the first is blue.
        let normal_map = self
            .map(&pbr.normal_map, ColorSpace::DATA, Alpha::Ignored)
            .or_else(|| self.map(&fbx.bump, ColorSpace::DATA, Alpha::Ignored));
        let is_blue = |map: &Map| map.texture.mean().z > map.texture.mean().x + 0.25;
        if normal_map.as_ref().is_some_and(|map| !is_blue(map) && map.texture.size().x > 1) {
            self.loader.warn(self.source.error("its bump maps are not drawn"));
        }
        let mut effects = Effects {
            emissive,
            emissive_map,
            normal_map: normal_map.filter(is_blue).zip(Some(1.0)),
            ..Effects::default()
        };
        let mut material = Material {
            // A picture takes the colour's place.
            color: if texture.is_some() { Vec3::ONE } else { color(&pbr.base_color, &pbr.base_factor) },
            alpha: opacity(own),
            texture,
            double_sided: true,
            ..Material::default()
        };
        if is_physical {
            self.add_metallic_roughness(pbr, &mut material, &mut effects);
        } else if features.specular.enabled && fbx.specular_color.has_value {
            material.specular = color(&fbx.specular_color, &fbx.specular_factor);
            material.shininess = number(&fbx.specular_exponent, 20.0).max(1.0);
        }
        Material { effects: effects.into_shared(), ..material }
    }

    fn add_metallic_roughness(
        &mut self,
        pbr: &ufbx::MaterialPbrMaps,
        material: &mut Material,
        effects: &mut Effects,
    ) {
        let maps =
            [&pbr.roughness, &pbr.metalness].map(|map| self.map(map, ColorSpace::DATA, Alpha::Ignored));
        material.shading = Shading::Pbr;
        material.roughness = if maps[0].is_some() { 1.0 } else { number(&pbr.roughness, 0.5).min(1.0) };
        material.metallic = if maps[1].is_some() { 1.0 } else { number(&pbr.metalness, 0.0).min(1.0) };
        let sources = maps.each_ref().map(|map| map.as_ref().map(|map| &*map.texture));
        let packed = self.loader.combined_texture(
            &self.source.path,
            Combination::MetallicRoughness { channels: [0; 2] },
            sources,
        );
        effects.metallic_roughness_map =
            packed.zip(maps.into_iter().flatten().next()).map(|(texture, map)| Map { texture, ..map });
        effects.occlusion_map = self.map(&pbr.ambient_occlusion, ColorSpace::DATA, Alpha::Ignored);
    }

    /// The colour's picture, with the alpha of the one that is linked to the transparency.
    fn base_texture(&mut self, own: &ufbx::Material) -> Option<Map> {
        let masks = [&own.pbr.opacity, &own.fbx.transparency_color, &own.fbx.transparency_factor];
        let mask = masks.into_iter().find(|map| file_of(map).is_some());
        let index = |map| file_of(map).map(|file| file.file_index);
        if mask.is_some_and(|mask| index(mask) == index(&own.pbr.base_color)) {
            return self.map(&own.pbr.base_color, self.space, Alpha::UnlessEmpty);
        }
        let picture = self.map(&own.pbr.base_color, self.space, Alpha::Ignored);
        let Some(mask) = mask.and_then(|mask| self.map(mask, ColorSpace::DATA, Alpha::UnlessEmpty)) else {
            return picture;
        };
        let channel = if mask.texture.is_translucent() { 3 } else { 0 };
        let sources = [picture.as_ref().map(|map| &*map.texture), Some(&*mask.texture)];
        let texture =
            self.loader.combined_texture(&self.source.path, Combination::Masked { channel }, sources)?;
        Some(Map { texture, ..picture.unwrap_or(mask) })
    }

    fn map(&mut self, map: &MaterialMap, space: ColorSpace, alpha: Alpha) -> Option<Map> {
        let file = file_of(map)?;
        let model = &self.source.path;
        let name =
            if file.relative_filename.is_empty() { &file.absolute_filename } else { &file.relative_filename };
        let texture = if file.content.is_empty() {
            self.loader.side_texture(model, model, name, space, alpha)?
        } else {
            let path = PathBuf::from(format!("{} (picture {}) {name}", model.display(), file.file_index));
            let embedded = self
                .loader
                .texture(&path, space, alpha, |_| Ok(Source::from_bytes(&path, file.content.to_vec())));
            embedded.map_err(|warning| self.loader.warn(warning)).ok()?
        };
        let ufbx::Transform { translation, rotation, scale } = file.uv_transform;
        let angle = 2.0 * libm::atan2(rotation.z, rotation.w) as f32;
        let scale = Some(vector(scale).truncate()).filter(|scale| *scale != Vec2::ZERO).unwrap_or(Vec2::ONE);
        Some(Map {
            transform: Affine2::from_scale_angle_translation(scale, angle, vector(translation).truncate()),
            wrap: [file.wrap_u, file.wrap_v]
                .map(|wrap| if wrap == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
            ..Map::new(texture)
        })
    }
}

fn file_of(map: &MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_ref().filter(|_| map.texture_enabled)?;
    texture.file_textures.into_iter().find(|file| file.has_file || !file.content.is_empty())
}

fn rgb(map: &MaterialMap) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    let own = if map.value_components == 1 { Vec3::splat(x as f32) } else { vector(ufbx::Vec3 { x, y, z }) };
    Some(own.max(Vec3::ZERO)).filter(|own| own.is_finite()).unwrap_or(Vec3::ONE)
}

fn number(map: &MaterialMap, usual: f32) -> f32 {
    if map.has_value { rgb(map).x } else { usual }
}

/// Exporters disagree on which of two fields holds the transparency, but their product is right.
/// Nobody exports an invisible material.
fn opacity(own: &ufbx::Material) -> f32 {
    let ufbx::MaterialFbxMaps { transparency_color, transparency_factor, .. } = &own.fbx;
    let tint = if transparency_color.has_value { rgb(transparency_color).element_sum() / 3.0 } else { 1.0 };
    let written = own.element.props.find_prop("Opacity").map(|prop| prop.value_vec4.x as f32);
    let classic = written.unwrap_or(1.0 - tint * number(transparency_factor, 0.0));
    Some(number(&own.pbr.opacity, classic)).filter(|&alpha| alpha > 0.0).unwrap_or(1.0).min(1.0)
}
