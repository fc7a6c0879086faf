//! glTF 2.0 and GLB. One small fault does not cost the whole model: each index is checked where it
//! is used.

mod accessor;
mod animation;
mod compression;
mod container;
mod extensions;
mod fixtures;
mod lobes;
mod material;
mod nodes;
mod primitive;
mod schema;
mod variants;

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    ops::Range,
};

use glam::{DAffine3, DVec3};

use self::{
    container::Document,
    material::{Materials, Shaded},
    nodes::{Instances, Placed, Tree, rest_weights},
    primitive::Wanted,
    schema::{Node, Root, Whole},
};
use super::{
    Loader, MeshOptions, Model, Part, Source,
    choice::choose,
    deformable,
    fixture::Fixture,
    model::{check_entities, claim_parts, part_name},
};
use crate::{Result, animation::Binding};

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let fault = |cause: String| source.error(cause);
    let mut document = Document::read(&source, loader)?;
    compression::decompress(&mut document, &mut loader.budget).map_err(fault)?;
    let variants = variants::names(&document.root);
    if let Some(wanted) = &options.variant {
        let variant = choose(variants.iter().map(String::as_str), wanted, "variant").map_err(fault)?;
        variants::apply(&mut document.root, variant);
    }
    let root = &document.root;
    let tree = Tree::walk(root).map_err(fault)?;
    claim(&document, &tree, loader).map_err(fault)?;

    let mut meshes: Vec<usize> = tree.placed.iter().map(|placed| placed.mesh).collect();
    meshes.sort_unstable();
    meshes.dedup();
    let used = || {
        meshes
            .iter()
            .flat_map(|&mesh| &root.meshes[mesh].primitives)
            .filter_map(|primitive| primitive.material)
    };
    let read =
        |loader: &mut Loader| Materials::new(&document, &source, loader, options.space).read_all(used());
    let materials = loader.counting_textures(read)?.map_err(fault)?;

    let mut shapes = HashMap::new();
    let mut parts = Vec::new();
    for placed in &tree.placed {
        let pieces = match shapes.entry(shape_of(root, &tree, placed)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(build(&document, &tree, placed, &materials, options).map_err(fault)?)
            }
        };
        let node = node_of(root, placed);
        let name = node.and_then(|node| node.name.as_deref()).or(root.meshes[placed.mesh].name.as_deref());
        let name = name.map_or_else(|| format!("mesh {}", placed.mesh).into(), part_name);
        let weights = moving_weights(&tree, placed);
        let instances = Instances::of(&document, node).map_err(fault)?;
        if instances.has_colors {
            loader.warn(source.error("the colours of its instances (_COLOR_0) are not drawn"));
        }
        for copy in (0..instances.count).take_while(|_| !pieces.is_empty()) {
            let node_from_copy = instances.node_from_copy(copy);
            parts.extend(pieces.iter().map(|(part, offset)| {
                // A skin places its mesh itself.
                let is_skinned = part.binding.as_ref().is_some_and(|binding| !binding.joints.is_empty())
                    || node.is_some_and(|node| node.skin.is_some()) && options.displacement.is_some();
                let model_from_node = if is_skinned { DAffine3::IDENTITY } else { placed.model_from_node };
                let hangs_from = placed.hangs_from.filter(|_| !is_skinned);
                let node = hangs_from
                    .map(|(node, matrix)| (node, (matrix * node_from_copy * *offset).as_affine3a()));
                let binding = part.binding.clone().filter(|_| is_skinned || !weights.is_empty());
                let binding = binding.map(|binding| Binding { weights: weights.clone(), ..binding });
                (
                    Part { name: name.clone(), node, binding, ..part.clone() },
                    model_from_node * node_from_copy * *offset,
                )
            }));
        }
    }
    let mut model = Model { variants, ..Model::of_placed(parts) };
    let mut warn = |cause: String| loader.warn(fault(cause));
    model.lights = read_fixtures(&tree, &tree.lights, model.origin, |index| {
        fixtures::light(root, index, options.space).map_err(&mut warn).ok()
    });
    model.cameras = read_fixtures(&tree, &tree.cameras, model.origin, |index| {
        fixtures::camera(root, index).map_err(&mut warn).ok()
    });
    let mut faults = Vec::new();
    let clips = animation::read_clips(&document, &tree, &mut loader.budget, &mut faults).map_err(fault)?;
    faults.into_iter().filter(|_| !options.stays_at_rest).for_each(|cause| loader.warn(fault(cause)));
    Ok(model.with_tree(tree.nodes, tree.weights, clips))
}

/// Those of the lights or the cameras that can be `read`, in the file's order.
fn read_fixtures<T>(
    tree: &Tree,
    placed: &[(Whole, usize, DAffine3)],
    origin: DVec3,
    mut read: impl FnMut(Whole) -> Option<T>,
) -> Vec<Fixture<T>> {
    let mut placed = placed.to_vec();
    placed.sort_by_key(|(index, ..)| index.0);
    let fixture = |(index, node, matrix): (Whole, usize, DAffine3)| {
        let model_from_fixture = (DAffine3::from_translation(-origin) * matrix).as_affine3a();
        Some(Fixture {
            name: tree.nodes[node].name.clone(),
            node: Some(node),
            model_from_fixture,
            own: read(index)?,
        })
    };
    placed.into_iter().filter_map(fixture).collect()
}

fn node_of<'a>(root: &'a Root, placed: &Placed) -> Option<&'a Node> {
    placed.node.map(|node| &root.nodes[node])
}

fn moving_weights(tree: &Tree, placed: &Placed) -> Range<usize> {
    placed.node.map_or(0..0, |node| tree.found[node].weights.clone())
}

/// Nodes share a mesh's geometry, unless each poses it by its own skin or its own weights.
fn shape_of(root: &Root, tree: &Tree, placed: &Placed) -> (usize, Option<Whole>, Option<usize>, bool) {
    let node = node_of(root, placed);
    let has_weights = node.is_some_and(|node| node.weights.is_some());
    (
        placed.mesh,
        node.and_then(|node| node.skin),
        placed.node.filter(|_| has_weights),
        needs_targets(root, tree, placed),
    )
}

/// Whether any morph target of its mesh can have a weight.
fn needs_targets(root: &Root, tree: &Tree, placed: &Placed) -> bool {
    let weights = rest_weights(&root.meshes[placed.mesh], node_of(root, placed));
    !moving_weights(tree, placed).is_empty() || weights.iter().any(|&weight| weight != 0.0)
}

/// Claims the memory of all the meshes and parts, from the counts that the file announces.
fn claim(document: &Document, tree: &Tree, loader: &mut Loader) -> Result<(), String> {
    let root = &document.root;
    let mut shapes = HashSet::new();
    let [mut parts, mut meshes, mut triangles, mut vertices] = [0_usize; 4];
    for placed in &tree.placed {
        let primitives = &root.meshes[placed.mesh].primitives;
        let copies = Instances::of(document, node_of(root, placed))?.count;
        parts = parts.saturating_add(copies.saturating_mul(primitives.len()));
        check_entities(parts.max(meshes))?;
        if !shapes.insert(shape_of(root, tree, placed)) {
            continue;
        }
        for primitive in primitives {
            let counts = primitive::counts(root, primitive);
            triangles = triangles.saturating_add(counts.0);
            vertices = vertices.saturating_add(counts.1);
            meshes += 1;
            let sets = primitive.attributes.keys().filter(|name| name.starts_with("JOINTS_")).count() as u64;
            let targets = if needs_targets(root, tree, placed) { primitive.targets.len() as u64 } else { 0 };
            let joints = node_of(root, placed)
                .and_then(|node| root.skins.get(node.skin?.0))
                .map_or(0, |skin| skin.joints.len());
            let each = 4 * sets * deformable::INFLUENCE_BYTES + targets * deformable::TARGET_BYTES;
            loader.budget.claim(
                (counts.1 as u64).saturating_mul(each).saturating_add(256 * joints as u64),
                "its skins and morph targets",
            )?;
        }
    }
    loader.budget.claim_mesh(triangles, vertices)?;
    claim_parts(&mut loader.budget, parts + tree.nodes.len(), meshes)
}

/// A part for each primitive of a placed mesh, and where it lies in its node.
fn build(
    document: &Document,
    tree: &Tree,
    placed: &Placed,
    materials: &HashMap<Whole, Shaded>,
    options: &MeshOptions,
) -> Result<Vec<(Part, DAffine3)>, String> {
    let mesh = &document.root.meshes[placed.mesh];
    let node = node_of(&document.root, placed);
    let skin = node
        .and_then(|node| node.skin)
        .map(|skin| tree.skin(document, skin))
        .transpose()?
        .unwrap_or_default();
    let weights = rest_weights(mesh, node);
    let targets = needs_targets(&document.root, tree, placed);
    let piece = |primitive: &schema::Primitive| {
        let shaded = primitive.material.map(|index| &materials[&index]);
        let wanted = Wanted {
            uv_sets: shaded.map_or(&[], |shaded| &shaded.uv_sets),
            skin: !skin.joints.is_empty(),
            targets,
        };
        let (mut mesh, deformation) = primitive::read(document, primitive, &wanted, options.space)
            .map_err(|cause| format!("mesh {}: {cause}", placed.mesh))?;
        if shaded.is_none_or(|shaded| shaded.is_opaque) {
            mesh.colors.iter_mut().for_each(|color| color.w = 1.0);
        }
        let material = shaded.map(|shaded| shaded.material.clone());
        let (part, offset) = deformable::pack(mesh, deformation, &skin, weights, material, options);
        Ok((Part { is_physical: true, ..part }, offset))
    };
    mesh.primitives.iter().map(piece).collect()
}
