//! `rastrum info`: the structure graph as a tree.

use std::path::PathBuf;

use bevy_ecs::{prelude::*, system::RunSystemOnce};
use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::{
    Common, Failure,
    common::{for_each_scene, print},
};
use crate::{
    Bounds, GlobalTransform, LightSource, Material, Mesh, Result, Transform,
    error::printable,
    load::{PlateSummary, Relief},
    scene::{Contents, FileSpace},
    systems,
};

const METRES_PER_MILE: f32 = 1609.344;

#[derive(Args)]
pub struct Info {
    /// A scene file, all of whose scenes are listed unless --scene picks one, or a model
    file: Option<PathBuf>,
    /// Print one JSON object a line for each scene
    #[arg(long)]
    json: bool,
}

/// An entity and everything below it. Neighbours that are alike are one branch.
#[derive(Serialize)]
pub struct Branch {
    name: String,
    copies: usize,
    /// In all the copies together.
    pub triangles: usize,
    #[serde(serialize_with = "serialize_bounds")]
    pub bounds: Bounds,
    children: Vec<Branch>,
}

pub fn serialize_bounds<S: serde::Serializer>(bounds: &Bounds, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Corners {
        min: [f32; 3],
        max: [f32; 3],
    }
    bounds.is_finite().then(|| Corners { min: bounds.min.into(), max: bounds.max.into() }).serialize(out)
}

impl Info {
    pub fn run(self, common: &Common) -> Result<(), Failure> {
        let mut engine = common.engine(self.file.as_deref())?;
        Ok(for_each_scene(&mut engine, common, |engine, name| {
            engine.world.run_system_once(systems::transform).ok();
            let tree = Branch::of_scene(&mut engine.world, name);
            let Contents { reliefs, plates } = engine.world.resource();
            if self.json {
                let mut object = json!(tree);
                (object["scene"], object["grids"]) = (name.into(), reliefs.iter().map(grid_json).collect());
                object["plates"] = json!(plates);
                return print(object);
            }
            tree.print("", "")?;
            plates.iter().try_for_each(|plate| print(plate_text(plate)))?;
            reliefs.iter().try_for_each(|relief| print(grid_text(relief)))
        })?)
    }
}

impl Branch {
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
        let children =
            entity.get::<Children>().into_iter().flatten().map(|&child| Self::of_entity(world, child));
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
            (branch.triangles, branch.bounds) =
                (branch.triangles + child.triangles, branch.bounds.union(child.bounds));
            match branch.children.last_mut().filter(|last| last.is_like(&child)) {
                Some(last) => {
                    (last.copies, last.triangles, last.bounds) = (
                        last.copies + child.copies,
                        last.triangles + child.triangles,
                        last.bounds.union(child.bounds),
                    )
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

    fn print(&self, lead: &str, below: &str) -> Result<()> {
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
        print(line)?;
        self.children.iter().enumerate().try_for_each(|(k, child)| {
            let (lead, rest) =
                if k + 1 == self.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            child.print(&format!("{below}{lead}"), &format!("{below}{rest}"))
        })
    }
}

fn grid_json(Relief { size, extent, range, .. }: &Relief) -> serde_json::Value {
    json!({ "columns": size.x, "rows": size.y, "kilometres": extent / 1000.0, "miles": extent / METRES_PER_MILE, "elevation_metres": range })
}

fn grid_text(Relief { size, extent, range: (low, high), .. }: &Relief) -> String {
    let (kilometres, miles) = (extent / 1000.0, extent / METRES_PER_MILE);
    let extent =
        format!("{:.2} x {:.2} miles ({:.2} x {:.2} km)", miles.x, miles.y, kilometres.x, kilometres.y);
    format!("grid of {} x {} points over {extent}, from {low:.1} to {high:.1} m high", size.x, size.y)
}

fn plate_text(PlateSummary { number, name, objects, shown }: &PlateSummary) -> String {
    let name = if name.is_empty() { String::new() } else { format!(" \"{name}\"") };
    let objects = if objects.is_empty() { "empty".into() } else { objects.join(", ") };
    printable(&format!("plate {number}{name}{}: {objects}", if *shown { " (shown)" } else { "" }))
}
