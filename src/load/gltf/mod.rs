//! glTF 2.0 and GLB. The file is read without the crate's validation, which refuses a whole model
//! for one small fault; each index is checked where it is used.

mod accessor;
mod container;
mod material;
mod nodes;
mod primitive;

use std::collections::HashMap;

use gltf::json::Index;

use self::{container::Document, material::Materials, primitive::Pose};
use super::{
    Loader, MeshOptions, Model, Part, Source,
    model::{check_entities, check_triangles},
};
use crate::Result;

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let document = Document::read(&source, loader)?;
    read(&document, &source, loader, options).map_err(|cause| source.error(cause))
}

fn read(
    document: &Document,
    source: &Source,
    loader: &mut Loader,
    options: &MeshOptions,
) -> Result<Model, String> {
    let (root, tree) = (&document.root, nodes::Tree::walk(document)?);
    // Nodes share a mesh's geometry, unless each poses it in its own way.
    let shape = |placed: &nodes::Placed| {
        let node = placed.node.map(|node| &root.nodes[node]);
        (
            placed.mesh,
            node.and_then(|node| node.skin).map(|skin| skin.value()),
            placed.node.filter(|_| node.is_some_and(|node| node.weights.is_some())),
        )
    };
    let (mut shapes, mut entities, mut triangles) = (HashMap::new(), 0, 0_usize);
    for placed in &tree.placed {
        let primitives = &root.meshes[placed.mesh].primitives;
        entities += primitives.len();
        if shapes.insert(shape(placed), Vec::new()).is_none() {
            triangles = primitives
                .iter()
                .fold(triangles, |sum, primitive| sum.saturating_add(primitive::count(root, primitive)));
        }
    }
    check_entities(entities).and(check_triangles(triangles))?;

    let (mut materials, mut parts) = (Materials::new(document, source, loader, options.space), Vec::new());
    for placed in &tree.placed {
        let (key @ (_, skin, _), mesh, node) =
            (shape(placed), &root.meshes[placed.mesh], placed.node.map(|node| &root.nodes[node]));
        let known = shapes.entry(key).or_default();
        if known.is_empty() {
            let weights =
                node.and_then(|node| node.weights.as_deref()).or(mesh.weights.as_deref()).unwrap_or_default();
            let pose = Pose {
                weights,
                joints: skin.map(|skin| tree.joint_matrices(document, skin)).transpose()?.unwrap_or_default(),
            };
            for primitive in &mesh.primitives {
                let (material, uv_set) = materials.get(primitive.material.map(|index| index.value()))?;
                let mesh = primitive::read(document, primitive, &pose, uv_set, options.space)
                    .map_err(|cause| format!("mesh {}: {cause}", placed.mesh))?;
                known.push(Part::recentered(mesh, material, options));
            }
        }
        let name = node
            .and_then(|node| node.name.clone())
            .or(mesh.name.clone())
            .unwrap_or_else(|| format!("mesh {}", placed.mesh));
        // A skin places its mesh itself.
        let place = if skin.is_some() { glam::DAffine3::IDENTITY } else { placed.model_from_node };
        parts.extend(
            known.iter().map(|(part, offset)| (Part { name: name.clone(), ..part.clone() }, place * *offset)),
        );
    }
    Ok(Model::of_placed(parts))
}

/// The entry that an index names, or what is wrong with the index.
fn entry<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, String> {
    list.get(index.value()).ok_or_else(|| format!("there is no {kind} {index}: the file has {}", list.len()))
}
