//! What the statements of one MTL material mean, as exporters use them.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};

use super::map_options::MapOptions;
use crate::{
    Error,
    load::{Loader, picture::Alpha, texture_cache::Combination},
    shade::{Effects, Material, Shading},
    texture::{ColorSpace, Map},
};

/// MTL gives bump maps no height, so white is this share of the model's size.
const BUMP_HEIGHT: f32 = 0.002;
/// Exporters write a grey `Kd` from 0.4 to 0.8 whether or not there is a texture. A darker one is meant.
const DARKEST_STOCK_GREY: f64 = 0.35;
/// Numbers that change the look unless they are 0, and maps that do. Neither kind is read.
pub const UNREAD_NUMBERS: &str = "Ps Pc aniso";
pub const UNREAD_MAPS: &str = "map_Ka map_Ns map_Ps map_Pc map_Tr map_refl map_disp disp decal refl";

/// One `newmtl` as tobj read it, and the library that it is in.
pub struct Definition {
    pub library: PathBuf,
    pub fields: tobj::Material,
}

/// What turns a [`Definition`] into a material.
pub struct Interpreter<'a> {
    pub definition: &'a Definition,
    pub model: &'a Path,
    pub loader: &'a mut Loader,
    pub space: ColorSpace,
    /// The model's size.
    pub size: f32,
}

impl<'a> Interpreter<'a> {
    pub fn material(&mut self) -> Material {
        let fields = &self.definition.fields;
        self.warn_of_unread();
        let picture =
            self.map(fields.diffuse_texture.as_deref(), self.space, Alpha::UnlessEmpty).map(|(map, _)| map);
        // Beside a picture, black and the stock greys mean that the picture is the colour.
        let is_stock = |color: &[f64; 3]| {
            let least = DVec3::from(*color).min_element();
            let most = DVec3::from(*color).max_element();
            most - least < 0.002 && !(f64::MIN_POSITIVE..DARKEST_STOCK_GREY).contains(&most)
        };
        let diffuse = fields.diffuse.filter(|color| picture.is_none() || !is_stock(color));
        // Old MeshLab wrote `Tr 1` for opaque, and nobody exports an invisible material.
        let opacity = fields.dissolve.or(self.number("Tr").map(|transparency| 1.0 - f64::from(transparency)));
        let shininess = fields.shininess.unwrap_or(32.0) as f32;
        let has_highlights = shininess >= 1.0 && fields.illumination_model.is_none_or(|model| model >= 2);
        let mut material = Material {
            color: diffuse.map_or(Vec3::ONE, |color| self.color(color)),
            alpha: opacity.filter(|&alpha| alpha > 0.0).unwrap_or(1.0).min(1.0) as f32,
            specular: fields
                .specular
                .filter(|_| has_highlights)
                .map_or(Vec3::ZERO, |color| self.color(color)),
            shininess: shininess.max(1.0),
            texture: self.masked(picture),
            double_sided: true,
            ..Material::default()
        };
        let mut effects = self.effects();
        self.add_metallic_roughness(&mut material, &mut effects);
        Material { effects: effects.into_shared(), ..material }
    }

    fn effects(&mut self) -> Effects {
        let fields = &self.definition.fields;
        let factor = |(map, options): (Map, MapOptions)| (map, options.bump);
        let bump = self.map(fields.normal_texture.as_deref(), ColorSpace::DATA, Alpha::Ignored).map(factor);
        let normal = self.map(self.text("norm"), ColorSpace::DATA, Alpha::Ignored).map(factor);
        // Blender writes normal maps as bump maps. Unlike heights, they are blue.
        let (normal_map, bump_map) = match bump {
            Some(bump) if bump.0.texture.mean().z > bump.0.texture.mean().x + 0.25 => {
                (normal.or(Some(bump)), None)
            }
            bump => (normal, bump),
        };
        let emissive_map = self.map(self.text("map_Ke"), self.space, Alpha::Ignored).map(|(map, _)| map);
        let emissive = fields.emissive.map(|color| self.color(color)).filter(|&color| color != Vec3::ZERO);
        Effects {
            normal_map,
            bump_map: bump_map.map(|(map, factor)| (map, factor * self.size * BUMP_HEIGHT)),
            specular_map: self
                .map(fields.specular_texture.as_deref(), self.space, Alpha::Ignored)
                .map(|(map, _)| map),
            emissive: emissive.unwrap_or(Vec3::splat(f32::from(emissive_map.is_some()))),
            emissive_map,
            ..Effects::default()
        }
    }

    /// The picture with its alpha from `map_d`: that picture's own alpha, or else its grey.
    fn masked(&mut self, picture: Option<Map>) -> Option<Map> {
        let fields = &self.definition.fields;
        let statement = fields
            .dissolve_texture
            .as_deref()
            .filter(|&mask| Some(mask) != fields.diffuse_texture.as_deref());
        let Some((mask, options)) = self.map(statement, ColorSpace::DATA, Alpha::UnlessEmpty) else {
            return picture;
        };
        let channel = options.channel.unwrap_or(if mask.texture.is_translucent() { 3 } else { 0 });
        let sources = [picture.as_ref().map(|map| &*map.texture), Some(&*mask.texture)];
        let texture = self.loader.combined_texture(self.model, Combination::Masked { channel }, sources)?;
        Some(Map { texture, ..picture.unwrap_or(mask) })
    }

    /// Reads the keys of the PBR extension. A map takes the place of its number.
    fn add_metallic_roughness(&mut self, material: &mut Material, effects: &mut Effects) {
        let [roughness_map, metallic_map] =
            ["map_Pr", "map_Pm"].map(|key| self.map(self.text(key), ColorSpace::DATA, Alpha::Ignored));
        let packed = self.map(self.text("map_ORM"), ColorSpace::DATA, Alpha::Ignored).map(|(map, _)| map);
        let roughness =
            if roughness_map.is_some() || packed.is_some() { Some(1.0) } else { self.number("Pr") };
        let metallic = if metallic_map.is_some() || packed.is_some() { Some(1.0) } else { self.number("Pm") };
        if roughness.or(metallic).is_none() {
            return;
        }
        material.shading = Shading::Pbr;
        material.metallic = metallic.unwrap_or(0.0).clamp(0.0, 1.0);
        // The inverse of how Blender works out `Ns`.
        material.roughness = roughness.unwrap_or(1.0 - (material.shininess / 1000.0).sqrt()).clamp(0.0, 1.0);

        let maps = [&roughness_map, &metallic_map].map(Option::as_ref);
        let channels = maps.map(|map| map.and_then(|(_, options)| options.channel).unwrap_or(0));
        let sources = maps.map(|map| map.map(|(map, _)| &*map.texture));
        let texture =
            self.loader.combined_texture(self.model, Combination::MetallicRoughness { channels }, sources);
        let combined =
            texture.zip(maps[0].or(maps[1])).map(|(texture, (map, _))| Map { texture, ..map.clone() });
        effects.metallic_roughness_map = packed.clone().or(combined);
        effects.occlusion_map = packed;
    }

    fn warn_of_unread(&mut self) {
        let fields = &self.definition.fields;
        let numbers =
            UNREAD_NUMBERS.split(' ').filter(|key| self.number(key).is_some_and(|value| value != 0.0));
        let maps = UNREAD_MAPS.split(' ').filter(|&key| match key {
            // Most exporters repeat the colour's picture there.
            "map_Ka" => fields.ambient_texture.is_some() && fields.ambient_texture != fields.diffuse_texture,
            "map_Ns" => fields.shininess_texture.is_some(),
            _ => self.text(key).is_some(),
        });
        for key in numbers.chain(maps).collect::<Vec<_>>() {
            self.warn(key);
        }
    }

    fn warn(&mut self, unread: &str) {
        self.loader.warn(Error::in_file(&self.definition.library, format_args!("`{unread}` is not drawn")));
    }

    fn map(&mut self, statement: Option<&str>, space: ColorSpace, alpha: Alpha) -> Option<(Map, MapOptions)> {
        let options = MapOptions::parse(statement?);
        options.unread.into_iter().for_each(|option| self.warn(option));
        let texture =
            self.loader.side_texture(self.model, &self.definition.library, &options.file, space, alpha)?;
        Some((Map { transform: options.transform, wrap: [options.wrap; 2], ..Map::new(texture) }, options))
    }

    fn text(&self, keyword: &str) -> Option<&'a str> {
        self.definition.fields.unknown_param.get(keyword).map(String::as_str)
    }

    fn number(&self, keyword: &str) -> Option<f32> {
        self.text(keyword)?.parse().ok()
    }

    fn color(&self, value: [f64; 3]) -> Vec3 {
        let value = DVec3::from(value).as_vec3().max(Vec3::ZERO);
        self.space.decode(if value.max_element() > 10.0 { value / 255.0 } else { value })
    }
}
