//! 3MF, with the production extension, which spreads objects over several parts of the package.

mod package;
mod part;

use std::{collections::BTreeMap, path::PathBuf, rc::Rc};

use glam::DAffine3;
use hashbrown::HashMap;

use self::{
    package::{Package, key},
    part::{Group, ModelPart, Object, Reference},
};
use super::{
    Axis, Loader, MeshOptions, Model, Part, Source,
    model::{check_entities, origin_for},
};
use crate::{
    Result,
    geometry::{TriangleMesh, Vertex, Welder},
    limits,
    shade::Material,
    texture::Map,
};

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let package = Package::open(&source.bytes).map_err(|cause| source.error(cause))?;
    let reader = Reader {
        source: &source,
        loader,
        options,
        package,
        parts: HashMap::new(),
        sizes: HashMap::new(),
        built: HashMap::new(),
    };
    reader.read().map_err(|cause| source.error(cause))
}

/// An object, by the [`key`] of its part and its id there.
type ObjectKey = (String, u32);

struct Reader<'a> {
    source: &'a Source,
    loader: &'a mut Loader,
    options: &'a MeshOptions,
    package: Package<'a>,
    parts: HashMap<String, Rc<ModelPart>>,
    /// How many placements each object expands to, and how deep; nothing while that is being found.
    sizes: HashMap<ObjectKey, Option<(usize, usize)>>,
    built: HashMap<ObjectKey, Vec<(Part, DAffine3)>>,
}

impl Reader<'_> {
    fn read(mut self) -> Result<Model, String> {
        let mut root = "3D/3dmodel.model".to_owned();
        if self.package.contains("_rels/.rels") {
            self.package.for_each_tag("_rels/.rels", |tag| {
                if let Some(target) = tag
                    .get("Target")
                    .filter(|_| tag.get("Type").is_some_and(|kind| kind.ends_with("/3dmodel")))
                {
                    root = target;
                }
                Ok(())
            })?;
        }
        let (part, mut count, mut placed) = (self.part(&root)?, 0, Vec::new());
        for item in &part.build {
            count += self.measure(&root, item, 0)?.0;
            check_entities(count)?;
        }
        for item in &part.build {
            self.place(&root, item, DAffine3::IDENTITY, None, &mut placed)?;
        }
        Ok(Model { up: Axis::Z, ..Model::of_placed(placed) })
    }

    fn part(&mut self, name: &str) -> Result<Rc<ModelPart>, String> {
        if !self.parts.contains_key(&key(name)) {
            let part = ModelPart::read(&mut self.package, name, self.options.space)?;
            self.parts.insert(key(name), Rc::new(part));
        }
        Ok(self.parts[&key(name)].clone())
    }

    /// Checks what a reference in the part `home` expands to, before anything is built.
    fn measure(&mut self, home: &str, reference: &Reference, depth: usize) -> Result<(usize, usize), String> {
        let (name, id) = (reference.part.as_deref().unwrap_or(home), reference.object);
        let too_deep = || format!("objects are nested more deeply than the limit of {}", limits::NESTING);
        let (mut count, mut height) = match self.sizes.get(&(key(name), id)) {
            Some(None) => return Err(format!("{name}: object {id} contains itself")),
            Some(&Some(size)) => {
                return if depth + size.1 > limits::NESTING { Err(too_deep()) } else { Ok(size) };
            }
            None if depth == limits::NESTING => return Err(too_deep()),
            None => (1, 1),
        };
        self.sizes.insert((key(name), id), None);
        for component in &self
            .part(name)?
            .objects
            .get(&id)
            .ok_or_else(|| format!("{name}: there is no object {id}"))?
            .components
        {
            let (below, depth) = self.measure(name, component, depth + 1)?;
            (count, height) = (count + below, height.max(depth + 1));
            check_entities(count)?;
        }
        self.sizes.insert((key(name), id), Some((count, height)));
        Ok((count, height))
    }

    fn place(
        &mut self,
        home: &str,
        reference: &Reference,
        parent: DAffine3,
        label: Option<&str>,
        placed: &mut Vec<(Part, DAffine3)>,
    ) -> Result<(), String> {
        let (name, id, place) =
            (reference.part.as_deref().unwrap_or(home), reference.object, parent * reference.transform);
        let part = self.part(name)?;
        let (object, label) = (&part.objects[&id], part.objects[&id].name.as_deref().or(label));
        if !self.built.contains_key(&(key(name), id)) {
            let meshes = self.build(&part, object);
            self.built.insert((key(name), id), meshes);
        }
        let named = |part: &Part| Part {
            name: label.map_or_else(|| format!("object {id}"), String::from),
            ..part.clone()
        };
        placed
            .extend(self.built[&(key(name), id)].iter().map(|(part, offset)| (named(part), place * *offset)));
        check_entities(placed.len())?;
        object.components.iter().try_for_each(|component| self.place(name, component, place, label, placed))
    }

    /// An object's own triangles: a mesh for each texture, and one for the rest.
    fn build(&mut self, part: &ModelPart, object: &Object) -> Vec<(Part, DAffine3)> {
        let origin = origin_for(object.positions.iter().copied());
        let positions = object.positions.iter().map(|&position| (position - origin).as_vec3()).collect();
        let plain = TriangleMesh { positions, ..TriangleMesh::default() };
        let meshes = match object.properties.is_empty() && object.usual_property.is_none() {
            true => vec![(None, TriangleMesh { triangles: object.triangles.clone(), ..plain })],
            false => painted(&plain, part, object),
        };
        let build = |(texture, mesh): (Option<u32>, TriangleMesh)| {
            let map = texture.and_then(|id| self.texture(part.textures.get(&id)?));
            let material =
                map.map(|map| Material { texture: Some(map), double_sided: true, ..Material::default() });
            (Part::new("", self.options.geometry(mesh), material), DAffine3::from_translation(origin))
        };
        meshes.into_iter().filter(|(_, mesh)| !mesh.triangles.is_empty()).map(build).collect()
    }

    fn texture(&mut self, name: &str) -> Option<Map> {
        let path = PathBuf::from(format!("{} ({name})", self.source.path.display()));
        let known = self.loader.known_texture(&path, self.options.space, true);
        let texture = known.map_or_else(
            || {
                self.loader.texture(
                    &Source::from_bytes(
                        &path,
                        self.package.bytes(name).map_err(|cause| self.source.error(cause))?,
                    ),
                    self.options.space,
                    true,
                )
            },
            Ok,
        );
        texture.map(Map::new).map_err(|warning| self.loader.warn(warning)).ok()
    }
}

/// Gives each corner its colour or texture coordinates, and sorts the triangles by texture.
fn painted(plain: &TriangleMesh, part: &ModelPart, object: &Object) -> Vec<(Option<u32>, TriangleMesh)> {
    let mut welders = BTreeMap::<Option<u32>, Welder>::new();
    for (number, triangle) in object.triangles.iter().enumerate() {
        let (id, mut entries) = object
            .properties
            .get(number)
            .copied()
            .flatten()
            .or(object.usual_property)
            .unwrap_or((u32::MAX, [0; 3]));
        let mut group = part.groups.get(&id);
        if let Some(Group::Layers(top, _, indices)) = group {
            (group, entries) = (
                part.groups.get(top),
                entries.map(|entry| indices.get(entry as usize).copied().unwrap_or(0)),
            );
        }
        let welder = welders
            .entry(if let Some(Group::Texture(texture, _)) = group { Some(*texture) } else { None })
            .or_default();
        let corners = [0, 1, 2].map(|corner| {
            let (vertex, entry) = (plain.vertex(triangle[corner]), entries[corner] as usize);
            welder.index(match group {
                Some(Group::Colors(colors)) => Vertex { color: colors.get(entry).copied(), ..vertex },
                Some(Group::Texture(_, uvs)) => Vertex { uv: uvs.get(entry).copied(), ..vertex },
                _ => vertex,
            })
        });
        welder.mesh.triangles.push(corners);
    }
    welders.into_iter().map(|(texture, welder)| (texture, welder.finish())).collect()
}
