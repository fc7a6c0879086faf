//! FBX, binary and text, through ufbx. It is brought to metres with +Y up, and ufbx opens no files.

mod animation;
mod fixtures;
mod material;
mod mesh;
mod values;

use std::collections::HashMap;

use glam::DAffine3;

use self::values::{matrix, trs};
use super::{
    Loader, MeshOptions, Model, Part, Source,
    decoder::decoded,
    model::{TreeNode, claim_parts, part_name},
};
use crate::{Result, animation::Binding, limits, memory::Budget};

/// What parsing takes, as a multiple of the file's size, unless its arrays pack unusually well.
const USUAL_GROWTH: u64 = 16;

pub fn load(source: Source, loader: &mut Loader, options: &MeshOptions) -> Result<Model> {
    let source = if source.bytes.starts_with(b"Kaydara") { source } else { source.into_text()? };
    let fault = |cause: String| source.error(cause);
    let scene = parse(&source.bytes, &mut loader.budget).map_err(fault)?;
    warn_of_unread(&scene, &source, loader);
    let materials =
        loader.counting_textures(|loader| material::read_all(&scene, &source, loader, options.space))?;

    let shown: Vec<(&ufbx::Node, &ufbx::Mesh)> = scene
        .nodes
        .into_iter()
        .filter(|node| node.visible)
        .filter_map(|node| Some((node, &**node.mesh.as_ref()?)))
        .collect();
    let count = shown.iter().map(|(_, mesh)| mesh.material_parts.len().max(1)).sum::<usize>();
    claim_parts(&mut loader.budget, count + scene.nodes.len(), count).map_err(fault)?;

    let mut weights = Vec::new();
    let mut channels = HashMap::new();
    let mut shapes = HashMap::new();
    let mut parts = Vec::new();
    for (node, mesh) in shown {
        // Instances share their geometry if they have the same materials, and no skin.
        let own_materials: Vec<usize> =
            node.materials.iter().map(|material| material.element.typed_id as usize).collect();
        let key = (
            mesh.element.typed_id,
            own_materials,
            (!mesh.skin_deformers.is_empty()).then_some(node.element.typed_id),
        );
        if !shapes.contains_key(&key) {
            let first = weights.len();
            for channel in mesh::blend_channels(mesh) {
                channels.entry(channel.element.element_id).or_insert_with(Vec::new).push(weights.len());
                weights.push(channel.weight as f32);
            }
            let material = |slot: usize| key.1.get(slot).map(|&index| materials[index].clone());
            let pieces = mesh::read(node, mesh, &weights[first..], material, &mut loader.budget, options)
                .map_err(fault)?;
            shapes.insert(key.clone(), (pieces, first..weights.len()));
        }
        let (pieces, own_weights) = &shapes[&key];
        parts.extend(pieces.iter().map(|(part, offset)| {
            let binding =
                part.binding.clone().map(|binding| Binding { weights: own_weights.clone(), ..binding });
            let part = Part { name: name_of(node), binding, ..part.clone() };
            if mesh.skin_deformers.is_empty() { hang(part, node, *offset) } else { (part, *offset) }
        }));
    }

    let mut model = Model::of_placed(parts);
    fixtures::add(&scene, &mut model);
    let clips = animation::read_clips(&scene, &channels, &mut loader.budget).map_err(fault)?;
    let nodes = scene.nodes.into_iter().map(|node| TreeNode {
        name: name_of(node),
        parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
        parent_from_node: matrix(&node.node_to_parent).as_affine3a(),
        rest: trs(&node.local_transform),
    });
    Ok(model.with_tree(nodes.collect(), weights, clips))
}

fn parse(bytes: &[u8], budget: &mut Budget) -> Result<ufbx::SceneRoot, String> {
    budget.claim_scratch(USUAL_GROWTH * bytes.len() as u64, "its FBX data")?;
    let allocator =
        || ufbx::AllocatorOpts { memory_limit: (budget.room() / 3).max(1) as usize, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_camera_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_light_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        node_depth_limit: limits::NODE_NESTING as u32,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let mut is_too_large = false;
    let scene = decoded("FBX data", || {
        ufbx::load_memory(bytes, options).map_err(|error| {
            is_too_large = error.type_ == ufbx::ErrorType::MemoryLimit;
            format!("{} {}", error.description, error.info()).trim().to_owned()
        })
    });
    let used = scene.as_ref().map_or(0, |scene| scene.metadata.result_memory_used as u64);
    budget.claim(if is_too_large { budget.room() + 1 } else { used }, "its FBX data")?;
    scene
}

fn hang(part: Part, node: &ufbx::Node, geometry_from_part: DAffine3) -> (Part, DAffine3) {
    let node_from_part = (matrix(&node.geometry_to_node) * geometry_from_part).as_affine3a();
    (
        Part { node: Some((node.element.typed_id as usize, node_from_part)), ..part },
        matrix(&node.geometry_to_world) * geometry_from_part,
    )
}

fn name_of(node: &ufbx::Node) -> std::sync::Arc<str> {
    match &*node.element.name {
        "" if node.is_root => "root".into(),
        "" => format!("node {}", node.element.typed_id).into(),
        name => part_name(name),
    }
}

fn warn_of_unread(scene: &ufbx::Scene, source: &Source, loader: &mut Loader) {
    let unread = [
        (!scene.nurbs_surfaces.is_empty(), "NURBS surfaces"),
        (!scene.cache_deformers.is_empty(), "vertex caches"),
        (scene.meshes.iter().any(|mesh| mesh.num_point_faces + mesh.num_line_faces > 0), "points and lines"),
        (scene.blend_channels.iter().any(|channel| channel.keyframes.len() > 1), "in-between blend shapes"),
        (
            scene.skin_deformers.iter().any(|skin| skin.num_dq_weights > 0),
            "dual quaternion skins, other than as linear ones,",
        ),
        (scene.textures.iter().any(|texture| texture.layers.len() > 1), "texture layers past the first"),
    ];
    for (_, what) in unread.into_iter().filter(|(is_there, _)| *is_there) {
        loader.warn(source.error(format_args!("its {what} are not drawn")));
    }
}
