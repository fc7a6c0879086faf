//! Checks how far a scene's models and copies expand, before any of them is built.

use std::collections::HashMap;

use super::{
    file::{EntityEntry, FileEntry},
    parse::SceneText,
};
use crate::{Result, limits};

/// How many entities something expands to, and how many levels deep.
#[derive(Clone, Copy, Default)]
struct Size {
    entities: u64,
    depth: usize,
}

struct Validator<'a> {
    file: &'a FileEntry,
    text: &'a SceneText,
    known: HashMap<&'a str, Size>,
    /// The models that the current one is inside of.
    path: Vec<&'a str>,
}

/// Refuses unknown models, models that contain themselves, and scenes past the limits.
pub fn validate(file: &FileEntry, text: &SceneText) -> Result<()> {
    let mut validator = Validator { file, text, known: HashMap::new(), path: Vec::new() };
    for name in file.models.keys() {
        validator.model(name, 0)?;
    }
    for scene in &file.scenes {
        if validator.all(&scene.entities, 0)?.entities > limits::ENTITIES {
            let cause = format!("this scene expands to more than the limit of {} entities", limits::ENTITIES);
            return Err(text.error_about_string(scene.name.as_deref().unwrap_or("entities"), cause));
        }
    }
    Ok(())
}

impl<'a> Validator<'a> {
    fn all(&mut self, entities: &'a [EntityEntry], depth: usize) -> Result<Size> {
        entities.iter().try_fold(Size::default(), |sum, entity| Ok(sum.beside(self.entity(entity, depth)?)))
    }

    fn entity(&mut self, entity: &'a EntityEntry, depth: usize) -> Result<Size> {
        if depth > limits::NESTING {
            return Err(too_deep(self.text));
        }
        let mut below = self.all(&entity.children, depth + 1)?;
        if let Some(name) = &entity.model {
            below = below.beside(self.model(name, depth + 1)?);
        }
        if depth + below.depth > limits::NESTING {
            return Err(too_deep(self.text));
        }
        let copies = entity.copies.as_ref().map_or(1, |copies| copies.count());
        Ok(Size {
            entities: below.entities.saturating_add(1).saturating_mul(copies.into()),
            depth: below.depth + 1,
        })
    }

    fn model(&mut self, name: &'a str, depth: usize) -> Result<Size> {
        if let Some(&size) = self.known.get(name) {
            return Ok(size);
        }
        if let Some(start) = self.path.iter().position(|&outer| outer == name) {
            let cause =
                format!("the model `{name}` contains itself: {} -> {name}", self.path[start..].join(" -> "));
            return Err(self.text.error_about_string(name, cause));
        }
        let Some(parts) = self.file.models.get(name) else {
            let names: Vec<&str> = self.file.models.keys().map(String::as_str).collect();
            return Err(self.text.error_about_string(
                name,
                format_args!("there is no model `{name}`; the models are [{}]", names.join(", ")),
            ));
        };
        self.path.push(name);
        let size = self.all(parts, depth)?;
        self.path.pop();
        self.known.insert(name, size);
        Ok(size)
    }
}

impl Size {
    fn beside(self, other: Self) -> Self {
        Self { entities: self.entities.saturating_add(other.entities), depth: self.depth.max(other.depth) }
    }
}

fn too_deep(text: &SceneText) -> crate::Error {
    text.error_about(
        "model",
        format_args!("entities are nested more deeply than the limit of {}", limits::NESTING),
    )
}
