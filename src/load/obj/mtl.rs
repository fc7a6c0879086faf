//! MTL libraries. tobj gets only clean statements, so that an odd one loses nothing else.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use glam::{Affine2, DVec3, Vec2, Vec3};

use super::{normalize::Outline, statements::statements};
use crate::{
    Error,
    load::{
        Loader, Source,
        text::{Words, finite, quoted, words},
    },
    shade::{Effects, Material},
    texture::{ColorSpace, Map, Texture, Wrap},
};

/// MTL gives bump maps no height, so white is this share of the model's size.
const BUMP_HEIGHT: f32 = 0.002;

/// The materials that a model of this `size` uses, by name. Whatever is missing becomes a warning.
pub fn load_libraries(
    model: &Source,
    outline: &Outline,
    loader: &mut Loader,
    space: ColorSpace,
    size: f32,
) -> HashMap<Vec<u8>, Material> {
    let warnings = loader.warnings.len();
    let mut definitions = HashMap::new();
    for path in library_paths(model, outline, loader) {
        match loader.open(&path).and_then(Source::into_text) {
            Ok(library) => read_library(&library, loader, &mut definitions),
            Err(warning) => loader.warn(warning),
        }
    }
    // A missing library is one warning, not one more for each of its materials.
    let explained = loader.warnings.len() > warnings || outline.libraries.is_empty();
    let mut materials = HashMap::new();
    for (_, name) in &outline.owners {
        match definitions.remove(name) {
            Some(definition) => {
                drop(materials.insert(name.clone(), definition.material(&model.path, loader, space, size)))
            }
            None if explained
                || materials.contains_key(name)
                || matches!(&name[..], b"" | b"(null)" | b"None" | b"default") => {}
            None => {
                loader.warn(model.error(format_args!("no library defines the material {}", quoted(name))))
            }
        }
    }
    materials
}

/// The text after `mtllib` is one name with spaces in it, or several names.
fn library_paths(model: &Source, outline: &Outline, loader: &mut Loader) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut lines: Vec<_> = outline.libraries.iter().filter(|line| !line.is_empty()).collect();
    lines.dedup();
    for line in lines {
        let find = |name: &[u8]| loader.find_side_file(&model.path, &model.path, &file_name(name));
        let several = words(line).all(|word| word.to_ascii_lowercase().ends_with(b".mtl"));
        let found: Vec<_> = match find(line) {
            Err(_) if several => words(line).map(find).collect(),
            whole => vec![whole],
        };
        for path in found {
            match path {
                Ok(path) if paths.contains(&path) => {}
                Ok(path) => paths.push(path),
                Err(warning) => loader.warn(warning),
            }
        }
    }
    paths
}

fn file_name(name: &[u8]) -> String {
    String::from_utf8_lossy(name).trim_matches('"').to_owned()
}

/// One `newmtl` as tobj read it, and the library that it is in.
struct Definition {
    library: PathBuf,
    fields: tobj::Material,
}

fn read_library(library: &Source, loader: &mut Loader, definitions: &mut HashMap<Vec<u8>, Definition>) {
    let mut texts: Vec<(Vec<u8>, String)> = Vec::new();
    for (line, statement) in statements(&library.bytes) {
        let mut words = words(&statement);
        let keyword = String::from_utf8_lossy(words.next().unwrap_or_default()).to_ascii_lowercase();
        if keyword == "newmtl" {
            texts.push((words.rest().to_vec(), "newmtl only\n".into()));
        } else if let Some((_, text)) = texts.last_mut() {
            match clean(&keyword, words) {
                Ok(statement) => *text += &statement,
                Err(cause) => loader.warn(library.error_at(line, format_args!("skipped this line: {cause}"))),
            }
        }
    }
    for (name, text) in texts {
        match tobj::load_mtl_buf(&mut text.as_bytes()).map(|(mut materials, _)| materials.pop()) {
            Ok(Some(fields)) => {
                _ = definitions.entry(name).or_insert(Definition { library: library.path.clone(), fields })
            }
            _ => loader.warn(Error::in_file(
                &library.path,
                format_args!("cannot read the material {}", quoted(&name)),
            )),
        }
    }
}

/// A statement as tobj expects it, or nothing for one that does not change the picture.
fn clean(keyword: &str, words: Words) -> Result<String, String> {
    let known = |list: &'static str| list.split(' ').find(|known| known.eq_ignore_ascii_case(keyword));
    // `xyz` and `-halo` qualify the numbers in ways that make no visible difference here.
    let numbers = || {
        words
            .clone()
            .filter(|word| !matches!(*word, b"xyz" | b"-halo"))
            .map(finite)
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(if words.rest().is_empty() {
        String::new()
    } else if let Some(keyword) = known("Kd Ks Ke") {
        match numbers()?[..] {
            [grey] => format!("{keyword} {grey} {grey} {grey}\n"),
            [red, green, blue, ..] => format!("{keyword} {red} {green} {blue}\n"),
            _ => return Err("a colour has one number or three".into()),
        }
    } else if let Some(keyword) = known("Ns d Tr") {
        format!("{keyword} {}\n", numbers()?.first().ok_or("expected a number")?)
    } else if keyword == "illum" {
        format!("illum {}\n", *numbers()?.first().ok_or("expected a number")? as u8)
    } else if let Some(keyword) = known("map_Kd map_Ks map_Ke map_d map_Bump bump norm") {
        format!("{keyword} {}\n", String::from_utf8_lossy(words.rest()))
    } else {
        String::new()
    })
}

impl Definition {
    fn material(self, model: &Path, loader: &mut Loader, space: ColorSpace, size: f32) -> Material {
        let Self { library, fields } = self;
        let color = |value: [f64; 3]| {
            let value = DVec3::from(value).as_vec3().max(Vec3::ZERO);
            space.decode(if value.max_element() > 10.0 { value / 255.0 } else { value })
        };
        let mut map = |statement: &Option<String>, space, alpha| {
            let (name, options) = MapOptions::parse(statement.as_ref()?);
            let texture = loader.side_texture(model, &library, &name, space, alpha)?;
            Some((
                Map { transform: options.transform, wrap: [options.wrap; 2], ..Map::new(texture) },
                options.bump,
            ))
        };

        let texture = map(&fields.diffuse_texture, space, true).map(|(map, _)| map);
        let other = |keyword: &str| fields.unknown_param.get(keyword).cloned();
        let (bump, normal) = (
            map(&fields.normal_texture, ColorSpace::DATA, false),
            map(&other("norm"), ColorSpace::DATA, false),
        );
        // Blender writes normal maps as bump maps. Unlike heights, they are blue.
        let (normal_map, bump_map) = match bump {
            Some(bump) if bump.0.texture.mean().z > bump.0.texture.mean().x + 0.25 => {
                (normal.or(Some(bump)), None)
            }
            bump => (normal, bump),
        };
        let emissive_map = map(&other("map_Ke"), space, false).map(|(map, _)| map);
        let effects = Effects {
            normal_map,
            bump_map: bump_map.map(|(map, factor)| (map, factor * size * BUMP_HEIGHT)),
            specular_map: map(&fields.specular_texture, space, false).map(|(map, _)| map),
            emissive: fields
                .emissive
                .map(color)
                .filter(|&color| color != Vec3::ZERO)
                .unwrap_or(Vec3::splat(f32::from(emissive_map.is_some()))),
            emissive_map,
            ..Effects::default()
        };
        let mask = map(
            &fields.dissolve_texture.clone().filter(|mask| Some(mask) != fields.diffuse_texture.as_ref()),
            ColorSpace::DATA,
            true,
        );
        let texture = match mask {
            Some((mask, _)) => Some(Map {
                texture: Texture::masked(texture.as_ref().map(|map| &*map.texture), &mask.texture).into(),
                ..texture.unwrap_or(mask)
            }),
            None => texture,
        };

        // Old MeshLab wrote `Tr 1` for opaque, and nobody exports an invisible material.
        let transparency = fields
            .unknown_param
            .get("Tr")
            .and_then(|value| value.parse::<f64>().ok())
            .filter(|&value| value < 1.0);
        let alpha = fields.dissolve.or(transparency.map(|value| 1.0 - value)).filter(|&alpha| alpha > 0.0);
        // Likewise a black `Kd` beside a texture means that the texture is the colour.
        let diffuse = fields.diffuse.map(color).filter(|&color| texture.is_none() || color != Vec3::ZERO);
        let shininess = fields.shininess.unwrap_or(32.0) as f32;
        let has_highlights = shininess >= 1.0 && fields.illumination_model.is_none_or(|model| model >= 2);
        Material {
            color: diffuse.unwrap_or(Vec3::ONE),
            alpha: alpha.unwrap_or(1.0).min(1.0) as f32,
            specular: fields.specular.filter(|_| has_highlights).map_or(Vec3::ZERO, color),
            shininess: shininess.max(1.0),
            texture,
            double_sided: true,
            effects: effects.into_shared(),
            ..Material::default()
        }
    }
}

/// The options between a map's keyword and its file name.
struct MapOptions {
    transform: Affine2,
    wrap: Wrap,
    /// The factor for a bump map.
    bump: f32,
}

impl MapOptions {
    fn parse(statement: &str) -> (String, Self) {
        let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        let mut bump = 1.0;
        let mut rest = words(statement.as_bytes());
        loop {
            let mut after = rest.clone();
            let option = after.next().unwrap_or_default();
            let most = match option {
                b"-s" | b"-o" | b"-t" => 3,
                b"-mm" => 2,
                b"-bm" | b"-boost" | b"-texres" | b"-clamp" | b"-blendu" | b"-blendv" | b"-cc"
                | b"-imfchan" | b"-type" => 1,
                _ => break,
            };
            let first = after.next().unwrap_or_default();
            let mut values: Vec<f32> = finite(first).iter().map(|&value| value as f32).collect();
            // Later numbers are optional, and the last word is always the name.
            let mut ahead = after.clone();
            while let Some(Ok(value)) =
                ahead.next().filter(|_| values.len() < most && !ahead.rest().is_empty()).map(finite)
            {
                values.push(value as f32);
                after = ahead.clone();
            }
            let pair =
                |missing: f32| Vec2::from_array([0, 1].map(|k| values.get(k).copied().unwrap_or(missing)));
            match option {
                b"-s" => scale = pair(1.0),
                b"-o" => offset = pair(0.0),
                b"-bm" => bump = pair(1.0).x,
                b"-clamp" if first == b"on" => wrap = Wrap::Clamp,
                _ => {}
            }
            rest = after;
        }
        (
            file_name(rest.rest()),
            Self { transform: Affine2::from_scale_angle_translation(scale, 0.0, offset), wrap, bump },
        )
    }
}
