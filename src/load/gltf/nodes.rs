//! Walks a glTF scene's tree of nodes.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::{
    accessor::Reader,
    container::Document,
    schema::{Node, Root, Whole},
};
use crate::{
    limits,
    load::model::{TreeNode, check_entities, part_name},
};

/// A node that shows a mesh, or a mesh of a file without nodes.
pub struct Placed {
    pub mesh: usize,
    pub node: Option<usize>,
    pub model_from_node: DAffine3,
    /// Which of [`Tree::nodes`] it hangs from, and its matrix to that.
    pub hangs_from: Option<(usize, DAffine3)>,
}

pub struct Tree {
    pub nodes: Vec<TreeNode>,
    pub placed: Vec<Placed>,
    /// Each light's and each camera's index, its place in `nodes`, and its matrix to the model.
    pub lights: Vec<(Whole, usize, DAffine3)>,
    pub cameras: Vec<(Whole, usize, DAffine3)>,
    /// Where each node is, for the skins that use it as a joint.
    matrices: Vec<DAffine3>,
}

impl Tree {
    pub fn walk(root: &Root) -> Result<Self, String> {
        let mut tree = Self {
            nodes: Vec::new(),
            placed: Vec::new(),
            lights: Vec::new(),
            cameras: Vec::new(),
            matrices: vec![DAffine3::IDENTITY; root.nodes.len()],
        };
        if root.nodes.is_empty() {
            let alone =
                |mesh| Placed { mesh, node: None, model_from_node: DAffine3::IDENTITY, hangs_from: None };
            tree.placed.extend((0..root.meshes.len()).map(alone));
        }
        let mut pending: Vec<_> =
            tops(root)?.into_iter().rev().map(|node| (node, None, DAffine3::IDENTITY, 0, true)).collect();
        let mut visited = 0;
        while let Some((index, parent, model_from_parent, depth, parent_shows)) = pending.pop() {
            let node = index.entry(&root.nodes, "node")?;
            // Skeletons run deep, but a path longer than the list of nodes has a loop in it.
            if depth >= root.nodes.len().min(limits::NODE_NESTING) {
                let limit = limits::NODE_NESTING;
                return Err(format!(
                    "node {index} contains itself, or is nested more deeply than the limit of {limit}"
                ));
            }
            let parent_from_node = local_matrix(node);
            let model_from_node = model_from_parent * parent_from_node;
            let mut hangs_from = parent.map(|parent| (parent, parent_from_node));
            let shows = parent_shows && node.extensions["KHR_node_visibility"]["visible"] != false;
            let light = Whole::of(&node.extensions["KHR_lights_punctual"]["light"]).filter(|_| shows);
            tree.lights.extend(light.map(|light| (light, tree.nodes.len(), model_from_node)));
            tree.cameras.extend(node.camera.map(|camera| (camera, tree.nodes.len(), model_from_node)));
            if node.mesh.is_none() || !node.children.is_empty() || light.or(node.camera).is_some() {
                hangs_from = Some((tree.nodes.len(), DAffine3::IDENTITY));
                let name = node.name.as_deref().map_or_else(|| format!("node {index}").into(), part_name);
                tree.nodes.push(TreeNode { name, parent, parent_from_node: parent_from_node.as_affine3a() });
            }
            tree.matrices[index.0] = model_from_node;
            if let Some(mesh) = node.mesh.filter(|_| shows) {
                mesh.entry(&root.meshes, "mesh")?;
                tree.placed.push(Placed { mesh: mesh.0, node: Some(index.0), model_from_node, hangs_from });
            }
            let own = hangs_from.map(|(own, _)| own);
            pending.extend(
                node.children.iter().rev().map(|&child| (child, own, model_from_node, depth + 1, shows)),
            );
            visited += 1;
            check_entities(visited + pending.len())?;
        }
        Ok(tree)
    }

    /// For each joint of a skin, from the mesh's space to the model's, in the pose that the nodes have.
    pub fn joint_matrices(&self, document: &Document, skin: Whole) -> Result<Vec<DMat4>, String> {
        let skin = skin.entry(&document.root.skins, "skin")?;
        let binds = skin.inverse_bind_matrices.map(|accessor| Reader::new(document, accessor)).transpose()?;
        let matrix = |(number, joint): (usize, &Whole)| {
            let binds = binds.as_ref().filter(|binds| number < binds.count);
            let bind =
                binds.map(|binds| DMat4::from_cols_array(&std::array::from_fn(|k| binds.number(number, k))));
            Ok(*joint.entry(&self.matrices, "node")? * bind.unwrap_or_default())
        };
        skin.joints.iter().enumerate().map(matrix).collect()
    }
}

/// The nodes of the default scene, or of the first that has any, or else all without a parent.
fn tops(root: &Root) -> Result<Vec<Whole>, String> {
    let default = root.scene.map(|scene| scene.entry(&root.scenes, "scene")).transpose()?;
    if let Some(scene) = default.or(root.scenes.iter().find(|scene| !scene.nodes.is_empty())) {
        return Ok(scene.nodes.clone());
    }
    let mut is_child = vec![false; root.nodes.len()];
    for child in root.nodes.iter().flat_map(|node| &node.children) {
        child.entry(&root.nodes, "node")?;
        is_child[child.0] = true;
    }
    Ok((0..root.nodes.len()).filter(|&node| !is_child[node]).map(Whole).collect())
}

fn local_matrix(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(columns) => DAffine3::from_mat4(DMat4::from_cols_array(columns)),
        None => compose(node.scale, node.rotation, node.translation),
    }
}

fn compose(scale: Option<[f64; 3]>, rotation: Option<[f64; 4]>, translation: Option<[f64; 3]>) -> DAffine3 {
    let rotation = rotation.map(DQuat::from_array).filter(|rotation| rotation.length() > 0.0);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::normalize),
        translation.unwrap_or_default().into(),
    )
}

/// The copies that `EXT_mesh_gpu_instancing` asks for, or just the one.
pub struct Instances<'a> {
    pub count: usize,
    /// Of scales, rotations and translations.
    readers: [Option<Reader<'a>>; 3],
    pub has_colors: bool,
}

impl<'a> Instances<'a> {
    pub fn of(document: &'a Document, node: Option<&Node>) -> Result<Self, String> {
        let attribute =
            |name: &str| Whole::of(node?.extensions["EXT_mesh_gpu_instancing"]["attributes"].get(name)?);
        let reader = |name: &str| attribute(name).map(|index| Reader::new(document, index)).transpose();
        let readers = [reader("SCALE")?, reader("ROTATION")?, reader("TRANSLATION")?];
        let count = readers.iter().flatten().map(|reader| reader.count).min().unwrap_or(1);
        Ok(Self { count, readers, has_colors: attribute("_COLOR_0").is_some() })
    }

    pub fn node_from_copy(&self, copy: usize) -> DAffine3 {
        fn element<const N: usize>(reader: &Option<Reader>, copy: usize) -> Option<[f64; N]> {
            reader.as_ref().map(|reader| std::array::from_fn(|k| reader.number(copy, k)))
        }
        let [scales, rotations, translations] = &self.readers;
        compose(element(scales, copy), element(rotations, copy), element(translations, copy))
    }
}
