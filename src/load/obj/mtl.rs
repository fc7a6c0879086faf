//! MTL libraries. tobj gets only clean statements, so that an odd one loses nothing else.

use std::{collections::HashMap, path::PathBuf};

use super::{
    map_options::file_name,
    material::{Definition, Interpreter, UNREAD_MAPS, UNREAD_NUMBERS},
    normalize::Outline,
    statements::{shortened, statements},
};
use crate::{
    Error, Result,
    load::{
        Loader, Source,
        text::{Words, finite, quoted, words},
    },
    shade::Material,
    texture::ColorSpace,
};

/// The materials that a model of this `size` uses, by name. Whatever is missing becomes a warning.
pub fn load_libraries(
    model: &Source,
    outline: &Outline,
    loader: &mut Loader,
    space: ColorSpace,
    size: f32,
) -> Result<HashMap<Vec<u8>, Material>> {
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
    let mut used = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for (_, name) in outline.owners.iter().filter(|(_, name)| seen.insert(name)) {
        match definitions.remove(name) {
            Some(definition) => used.push((name, definition)),
            None if explained || matches!(&name[..], b"" | b"(null)" | b"None" | b"default") => {}
            None => {
                loader.warn(model.error(format_args!("no library defines the material {}", quoted(name))))
            }
        }
    }
    loader.counting_textures(|loader| {
        let mut material =
            |definition| Interpreter { definition, model: &model.path, loader, space, size }.material();
        used.iter().map(|(name, definition)| (name.to_vec(), material(definition))).collect()
    })
}

/// The text after `mtllib` is one name with spaces in it, or several names.
fn library_paths(model: &Source, outline: &Outline, loader: &mut Loader) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let mut lines: Vec<_> = outline.libraries.iter().filter(|line| !line.is_empty()).collect();
    lines.dedup();
    for line in lines {
        let mut find = |name: &[u8]| loader.find_side_file(&model.path, &model.path, &file_name(name));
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

fn read_library(library: &Source, loader: &mut Loader, definitions: &mut HashMap<Vec<u8>, Definition>) {
    let mut texts: Vec<(Vec<u8>, String)> = Vec::new();
    let mut faults = std::collections::HashSet::new();
    for (line, statement) in statements(&library.bytes) {
        let mut words = words(&statement);
        let keyword = String::from_utf8_lossy(words.next().unwrap_or_default()).to_ascii_lowercase();
        if keyword == "newmtl" {
            texts.push((shortened(words.rest()).to_vec(), "newmtl only\n".into()));
        } else if let Some((_, text)) = texts.last_mut() {
            match clean(&keyword, words) {
                Ok(statement) => *text += &statement,
                Err(cause) if !faults.insert(cause.clone()) => {}
                Err(cause) => loader.warn(
                    library.error_at(line, format_args!("skipped this line, and any like it: {cause}")),
                ),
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
    } else if let Some(keyword) = known("Ns d Tr Pr Pm").or(known(UNREAD_NUMBERS)) {
        format!("{keyword} {}\n", numbers()?.first().ok_or("expected a number")?)
    } else if keyword == "illum" {
        format!("illum {}\n", *numbers()?.first().ok_or("expected a number")? as u8)
    } else if let Some(keyword) =
        known("map_Kd map_Ks map_Ke map_d map_Bump bump norm map_Pr map_Pm map_ORM").or(known(UNREAD_MAPS))
    {
        format!("{keyword} {}\n", String::from_utf8_lossy(words.rest()))
    } else {
        String::new()
    })
}
