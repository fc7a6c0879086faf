//! A scene's entities as a tree, with their triangles and boxes.

use std::fmt;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    ecs::{GlobalTransform, Mesh, Transform},
    error::printable,
    geometry::Bounds,
    scene::FileSpace,
    shade::{LightSource, Material},
};

/// An entity and everything below it. Neighbours that are alike are one branch.
#[derive(Debug, Serialize)]
pub struct Branch {
    /// The entity's name, or its kind.
    pub name: String,
    /// How many neighbours it stands for.
    pub copies: usize,
    /// In all the copies together.
    pub triangles: usize,
    /// Around all the copies, in the file's coordinates.
    #[serde(with = "corners")]
    pub bounds: Bounds,
    /// What lies below one copy.
    pub children: Vec<Branch>,
}

/// A box in JSON: its two corners, or null if it is empty.
pub(super) mod corners {
    use super::*;

    #[derive(Deserialize, Serialize)]
    struct Corners {
        min: [f32; 3],
        max: [f32; 3],
    }

    pub fn serialize<S: serde::Serializer>(bounds: &Bounds, out: S) -> Result<S::Ok, S::Error> {
        bounds.is_finite().then(|| Corners { min: bounds.min.into(), max: bounds.max.into() }).serialize(out)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Bounds, D::Error> {
        let corners = Option::<Corners>::deserialize(input)?;
        Ok(corners.map_or(Bounds::EMPTY, |Corners { min, max }| Bounds { min: min.into(), max: max.into() }))
    }
}

/// One line for each branch, as `rastrum info` prints them.
impl fmt::Display for Branch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write(out, "", "")
    }
}

impl Branch {
    /// The tree of a world that `transform` has run on.
    pub fn of_scene(world: &mut World, name: &str) -> Self {
        let roots: Vec<Entity> =
            world.query_filtered::<Entity, (With<Transform>, Without<ChildOf>)>().iter(world).collect();
        // Labels and legends lie on the picture, not in the scene.
        let in_scene = roots
            .iter()
            .filter(|&&root| world.get::<GlobalTransform>(root).is_some_and(|global| !global.overlay));
        let children = in_scene.map(|&root| Self::of_entity(world, root));
        // The scene's own root has no name, and stands for the scene.
        Self::new(
            name,
            None,
            children.flat_map(|root| if root.name == "group" { root.children } else { vec![root] }),
        )
    }

    fn of_entity(world: &World, entity: Entity) -> Self {
        let entity = world.entity(entity);
        let mesh = entity
            .get::<Mesh>()
            .filter(|_| entity.get::<Material>().is_some_and(|material| !material.is_dressing));
        let global = entity.get::<GlobalTransform>();
        let kind = if entity.contains::<LightSource>() {
            "light"
        } else if mesh.is_some() {
            "mesh"
        } else {
            "group"
        };
        // Labels lie on the picture, and the strokes of a legend or of edges are no parts.
        let is_part = |&&child: &&Entity| {
            let child = world.entity(child);
            let is_stroke = child.get::<Material>().is_some_and(|material| material.is_dressing)
                && !child.contains::<Name>();
            !is_stroke && child.get::<GlobalTransform>().is_none_or(|global| !global.overlay)
        };
        let children = entity
            .get::<Children>()
            .into_iter()
            .flatten()
            .filter(is_part)
            .map(|&child| Self::of_entity(world, child));
        let own = mesh.map(|mesh| {
            (
                mesh.0.triangle_count(),
                global.map_or(Bounds::EMPTY, |global| world.resource::<FileSpace>().bounds(global.bounds)),
            )
        });
        Self::new(entity.get::<Name>().map_or(kind, Name::as_str), own, children)
    }

    fn new(name: &str, own: Option<(usize, Bounds)>, children: impl Iterator<Item = Self>) -> Self {
        let (triangles, bounds) = own.unwrap_or_default();
        let mut branch = Self { name: printable(name), copies: 1, triangles, bounds, children: Vec::new() };
        for child in children {
            branch.bounds = branch.bounds.union(child.bounds);
            branch.triangles += child.triangles;
            match branch.children.last_mut().filter(|last| last.is_like(&child)) {
                Some(last) => {
                    last.copies += child.copies;
                    last.triangles += child.triangles;
                    last.bounds = last.bounds.union(child.bounds);
                }
                None => branch.children.push(child),
            }
        }
        branch
    }

    fn is_like(&self, other: &Self) -> bool {
        let same_child = |(a, b): (&Self, &Self)| a.copies == b.copies && a.is_like(b);
        self.name == other.name
            && self.triangles * other.copies == other.triangles * self.copies
            && self.children.len() == other.children.len()
            && self.children.iter().zip(&other.children).all(same_child)
    }

    fn write(&self, out: &mut fmt::Formatter, lead: &str, below: &str) -> fmt::Result {
        let mut line = format!("{lead}{}", self.name);
        if self.copies > 1 {
            line += &format!(" x {}", self.copies);
        }
        if self.triangles > 0 {
            line += &format!(": {} triangles", self.triangles);
        }
        if self.bounds.is_finite() {
            // Five figures of the box's size are plenty to read.
            let decimals = (4.0 - self.bounds.half_size().max_element().log10()).clamp(0.0, 30.0) as usize;
            line +=
                &format!(", {:.decimals$} to {:.decimals$}", self.bounds.min + 0.0, self.bounds.max + 0.0);
        }
        out.write_str(&line)?;
        self.children.iter().enumerate().try_for_each(|(k, child)| {
            let (lead, rest) =
                if k + 1 == self.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            child.write(out, &format!("\n{below}{lead}"), &format!("{below}{rest}"))
        })
    }
}
