//! 3MF, with its production and materials extensions and what slicers add to it.

mod attributes;
mod flush;
mod package;
mod painting;
mod part;
mod plates;
mod project;
mod properties;
mod surfaces;
mod volumes;

use std::{path::PathBuf, rc::Rc};

use glam::{DAffine3, Vec4};
use hashbrown::HashMap;

use self::{
    package::{Package, key},
    part::ModelPart,
    project::{Project, stand_in_color},
    surfaces::Look,
    volumes::{Placed, Shape, Walker},
};
use super::{
    Axis, Loader, MeshOptions, Model, Part, Source, model::claim_parts, picture::Alpha,
    texture_cache::Combination,
};
use crate::{
    Result,
    geometry::Bounds,
    shade::{Material, Shading},
    texture::{Map, Wrap},
};

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let fault = |cause: String| source.error(cause);
    let mut package = Package::open(&source.bytes).map_err(fault)?;
    let project = Project::read(&mut package, options.space, |cause| loader.warn(fault(cause)));
    if project.changes_by_layer {
        loader.warn(source.error("its changes of filament at given heights are not shown"));
    }
    let root = root_part(&mut package).map_err(fault)?;
    let mut walker = Walker {
        source: &source,
        loader,
        package: &mut package,
        project: &project,
        space: options.space,
        root: root.clone(),
        parts: HashMap::new(),
        sizes: HashMap::new(),
        placed: Vec::new(),
    };
    let root = walker.part(&root).map_err(fault)?;
    let (items, plates) = plates::choose(&root.build, &project, options.plate).map_err(fault)?;
    walker.walk(&items, if options.millimetres { root.millimetres } else { 1.0 }).map_err(fault)?;
    let Walker { parts, placed, .. } = walker;
    if is_only_sliced(&package, &parts) {
        return Err(source.error(
            "this is a sliced file, with G-code and at most a box for each object; save the project instead",
        ));
    }

    let mut builder =
        Builder { source: &source, package, parts, options, shapes: Vec::new(), numbers: HashMap::new() };
    let shapes =
        placed.iter().map(|placed| builder.shape(&placed.shape, loader)).collect::<Result<Vec<_>, _>>();
    let shapes = shapes.map_err(fault)?;
    let count = |shapes: &mut dyn Iterator<Item = usize>| {
        shapes.map(|shape| builder.shapes[shape].pieces.len()).sum()
    };
    let claim = claim_parts(
        &mut loader.budget,
        count(&mut shapes.iter().copied()),
        count(&mut (0..builder.shapes.len())),
    );
    claim.map_err(fault)?;
    loader.counting_textures(|loader| builder.add_materials(loader))?;
    let model = builder.assemble(&placed, &shapes, &project, loader);
    Ok(Model { up: Axis::Z, plates, ..model })
}

/// The [`key`] of the part that holds the build.
fn root_part(package: &mut Package) -> Result<Rc<str>, String> {
    let mut root = "3D/3dmodel.model".to_owned();
    if package.contains("_rels/.rels") {
        package.for_each_tag("_rels/.rels", |tag| {
            if tag.get("Type").is_some_and(|kind| kind.ends_with("/3dmodel")) {
                root = tag.get("Target").unwrap_or_default();
            }
            Ok(())
        })?;
    }
    Ok(key(&root).into())
}

/// A file that is sent to a printer has no meshes, or boxes that stand in for them.
fn is_only_sliced(package: &Package, parts: &HashMap<Rc<str>, Rc<ModelPart>>) -> bool {
    let mut objects = parts.values().flat_map(|part| part.objects.values());
    package.names().any(|name| name.ends_with(".gcode"))
        && objects.all(|object| matches!(object.triangles.len(), 0 | 12))
}

/// The meshes of one [`Shape`], which all its placements share.
struct Built {
    part: Rc<ModelPart>,
    pieces: Vec<(Look, Part)>,
    object_from_mesh: DAffine3,
}

struct Builder<'a> {
    source: &'a Source,
    package: Package<'a>,
    parts: HashMap<Rc<str>, Rc<ModelPart>>,
    options: &'a MeshOptions,
    shapes: Vec<Built>,
    numbers: HashMap<Shape, usize>,
}

impl Builder<'_> {
    /// The shape's place in `shapes`. It is built the first time.
    fn shape(&mut self, shape @ (name, id, range): &Shape, loader: &mut Loader) -> Result<usize, String> {
        if let Some(&number) = self.numbers.get(shape) {
            return Ok(number);
        }
        let part = self.parts[name].clone();
        let surfaces = surfaces::build(
            &part.objects[id],
            range.clone(),
            &part.properties,
            self.options,
            &mut loader.budget,
        )?;
        surfaces.warning.into_iter().for_each(|cause| loader.warn(self.source.error(cause)));
        let pieces = surfaces
            .meshes
            .into_iter()
            .map(|(look, mesh)| (look, Part::new("", self.options.geometry(mesh), None)));
        self.shapes.push(Built {
            part,
            pieces: pieces.collect(),
            object_from_mesh: DAffine3::from_translation(surfaces.origin),
        });
        self.numbers.insert(shape.clone(), self.shapes.len() - 1);
        Ok(self.shapes.len() - 1)
    }

    fn add_materials(&mut self, loader: &mut Loader) {
        let mut shapes = std::mem::take(&mut self.shapes);
        for Built { part, pieces, .. } in &mut shapes {
            for (look, piece) in
                pieces.iter_mut().filter(|(look, _)| look.textures[0].is_some() || look.finish.is_some())
            {
                let mut material = Material {
                    texture: self.map(part, look, loader),
                    double_sided: true,
                    ..Material::default()
                };
                if let Some(finish) = look.finish {
                    material.shading = Shading::Pbr;
                    [material.metallic, material.roughness] = finish.map(|byte| f32::from(byte) / 255.0);
                }
                piece.material = Some(material);
            }
        }
        self.shapes = shapes;
    }

    fn map(&mut self, part: &ModelPart, look: &Look, loader: &mut Loader) -> Option<Map> {
        // A body is opaque: only what lies over it has alpha, and can end at its picture's edge.
        let is_body = look.layer == 0;
        let [first, second] = look.textures.map(|id| {
            let id = id?;
            let Some(entry) = part.properties.textures.get(&id) else {
                loader.warn(self.source.error(format_args!("there is no texture {id}")));
                return None;
            };
            let name = PathBuf::from(format!("{} ({})", self.source.path.display(), key(&entry.path)));
            let read = |loader: &mut Loader| {
                let claim = loader.budget.claim_scratch(2 * self.package.size(&entry.path), &entry.path);
                let bytes = claim.and_then(|()| self.package.bytes(&entry.path));
                Ok(Source::from_bytes(&name, bytes.map_err(|cause| self.source.error(cause))?))
            };
            let texture = loader.texture(
                &name,
                self.options.space,
                if is_body { Alpha::Ignored } else { Alpha::Exact },
                read,
            );
            let wrap =
                entry.wrap.map(|wrap| if is_body && wrap == Wrap::Border { Wrap::Clamp } else { wrap });
            let texture = texture.map_err(|warning| loader.warn(warning)).ok()?;
            Some(Map { wrap, filter: entry.filter, ..Map::new(texture) })
        });
        let (Some(first), Some(second)) = (&first, &second) else { return first.or(second) };
        let sources = [first, second].map(|map| Some(&*map.texture));
        Some(Map {
            texture: loader.combined_texture(&self.source.path, Combination::Product, sources)?,
            ..first.clone()
        })
    }

    fn assemble(&self, placed: &[Placed], shapes: &[usize], project: &Project, loader: &mut Loader) -> Model {
        let mut color = |filament: u32| -> Option<Vec4> {
            let stand_in =
                || {
                    let color = stand_in_color(filament, self.options.space)?;
                    loader.warn(self.source.error(
                        "it uses several filaments without giving their colours, so those are made up",
                    ));
                    Some(color)
                };
            project.filament(filament).or_else(stand_in)
        };
        let mut parts = Vec::new();
        let mut ranges = Vec::new();
        for (placed, &shape) in placed.iter().zip(shapes) {
            let Built { pieces, object_from_mesh, .. } = &self.shapes[shape];
            let start = parts.len();
            // A layer whose picture is missing would hide what it lies on.
            let has_picture =
                |piece: &Part| piece.material.as_ref().is_some_and(|material| material.texture.is_some());
            let shows = |(look, piece): &&(Look, Part)| {
                look.layer == 0 || look.textures[0].is_none() || has_picture(piece)
            };
            for (look, piece) in pieces.iter().filter(shows) {
                let filament =
                    look.filament.map(|painted| if painted > 0 { painted } else { placed.filament });
                let part =
                    Part { name: placed.name.clone(), color: filament.and_then(&mut color), ..piece.clone() };
                parts.push((part, placed.model_from_object * *object_from_mesh));
            }
            ranges.push(start..parts.len());
        }

        let mut model = Model::of_placed(parts);
        let bounds = |part: &Part| part.geometry.bounds().transformed(&part.model_from_part);
        let boxes = ranges
            .iter()
            .map(|range| model.parts[range.clone()].iter().map(bounds).fold(Bounds::EMPTY, Bounds::union));
        for (range, bias) in ranges.iter().zip(flush::depth_biases(&boxes.collect::<Vec<_>>())) {
            model.parts[range.clone()].iter_mut().for_each(|part| part.depth_bias = bias);
        }
        model
    }
}
