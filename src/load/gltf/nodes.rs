//! Walks a glTF scene's tree of nodes.

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::{Index, Node};

use super::{accessor::Reader, container::Document, entry};
use crate::{limits, load::model::check_entities};

/// One placement of a mesh.
pub struct Placed {
    pub mesh: usize,
    pub node: Option<usize>,
    pub model_from_node: DAffine3,
}

pub struct Tree {
    pub placed: Vec<Placed>,
    /// Where each node is, for the skins that use it as a joint.
    matrices: Vec<DAffine3>,
}

impl Tree {
    pub fn walk(document: &Document) -> Result<Self, String> {
        let root = &document.root;
        let mut tree = Self { placed: Vec::new(), matrices: vec![DAffine3::IDENTITY; root.nodes.len()] };
        if root.nodes.is_empty() {
            tree.placed.extend((0..root.meshes.len()).map(|mesh| Placed {
                mesh,
                node: None,
                model_from_node: DAffine3::IDENTITY,
            }));
        }
        let mut is_child = vec![false; root.nodes.len()];
        for child in root.nodes.iter().flat_map(|node| node.children.iter().flatten()) {
            entry(&root.nodes, *child, "node")?;
            is_child[child.value()] = true;
        }
        let tops = match root
            .scene
            .map(|scene| entry(&root.scenes, scene, "scene"))
            .transpose()?
            .or(root.scenes.first())
        {
            Some(scene) => scene.nodes.clone(),
            None => (0..root.nodes.len())
                .filter(|&node| !is_child[node])
                .map(|node| Index::new(node as u32))
                .collect(),
        };

        let mut pending: Vec<_> = tops.iter().rev().map(|&node| (node, DAffine3::IDENTITY, 0)).collect();
        let mut visited = 0;
        while let Some((index, model_from_parent, depth)) = pending.pop() {
            let node = entry(&root.nodes, index, "node")?;
            // Skeletons run deep, but a path longer than the list of nodes has a loop in it.
            if depth >= root.nodes.len().min(limits::NODE_NESTING) {
                return Err(format!(
                    "node {index} contains itself, or is nested more deeply than the limit of {}",
                    limits::NODE_NESTING
                ));
            }
            let model_from_node = model_from_parent * local_matrix(node);
            tree.matrices[index.value()] = model_from_node;
            if let Some(mesh) = node.mesh {
                entry(&root.meshes, mesh, "mesh")?;
                let place = |instance: DAffine3| Placed {
                    mesh: mesh.value(),
                    node: Some(index.value()),
                    model_from_node: model_from_node * instance,
                };
                tree.placed.extend(instances(document, index)?.into_iter().map(place));
            }
            pending.extend(
                node.children.iter().flatten().rev().map(|&child| (child, model_from_node, depth + 1)),
            );
            visited += 1;
            check_entities((visited + pending.len()).max(tree.placed.len()))?;
        }
        Ok(tree)
    }

    /// For each joint of a skin, from the mesh's space to the model's, in the pose that the nodes have.
    pub fn joint_matrices(&self, document: &Document, skin: usize) -> Result<Vec<Mat4>, String> {
        let skin = entry(&document.root.skins, Index::new(skin as u32), "skin")?;
        let binds = skin.inverse_bind_matrices.map(|accessor| Reader::new(document, accessor)).transpose()?;
        let matrix = |(number, &joint): (usize, &Index<Node>)| {
            entry(&document.root.nodes, joint, "node")?;
            let bind = binds
                .as_ref()
                .filter(|binds| number < binds.count)
                .map(|binds| DMat4::from_cols_array(&std::array::from_fn(|k| binds.number(number, k))));
            Ok((self.matrices[joint.value()] * bind.unwrap_or_default()).as_mat4())
        };
        skin.joints.iter().enumerate().map(matrix).collect()
    }
}

fn local_matrix(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(columns) => DAffine3::from_mat4(Mat4::from_cols_array(&columns).as_dmat4()),
        None => compose(
            node.scale.map(Vec3::from),
            node.rotation.map(|rotation| Quat::from_array(rotation.0)),
            node.translation.map(Vec3::from),
        ),
    }
}

fn compose(scale: Option<Vec3>, rotation: Option<Quat>, translation: Option<Vec3>) -> DAffine3 {
    let rotation = rotation
        .map(Quat::as_dquat)
        .filter(|rotation| rotation.length() > 0.0)
        .map_or(DQuat::IDENTITY, DQuat::normalize);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation,
        translation.unwrap_or_default().into(),
    )
}

/// The copies that `EXT_mesh_gpu_instancing` asks for, or just the one.
fn instances(document: &Document, node: Index<Node>) -> Result<Vec<DAffine3>, String> {
    let attributes =
        &document.loose.nodes[node.value()]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    let reader = |name: &str| {
        attributes[name].as_u64().map(|index| Reader::new(document, Index::new(index as u32))).transpose()
    };
    let readers = [reader("SCALE")?, reader("ROTATION")?, reader("TRANSLATION")?];
    let count = readers.iter().flatten().map(|reader| reader.count).min().unwrap_or(1);
    check_entities(count)?;
    let instance = |copy| {
        let [scale, rotation, translation] =
            readers.each_ref().map(|reader| reader.as_ref().map(|reader| reader.vector(copy)));
        compose(
            scale.map(|scale| scale.truncate()),
            rotation.map(Quat::from_vec4),
            translation.map(|translation| translation.truncate()),
        )
    };
    Ok((0..count).map(instance).collect())
}
