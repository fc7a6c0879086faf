//! Walks a glTF scene's tree of nodes.

use std::{collections::HashSet, ops::Range};

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::{
    accessor::Reader,
    container::Document,
    schema::{Mesh, Node, Root, Whole},
};
use crate::{
    animation::Trs,
    limits,
    load::{
        deformable::Skin,
        model::{TreeNode, check_entities, part_name},
    },
};

/// A node that shows a mesh, or a mesh of a file without nodes.
pub struct Placed {
    pub mesh: usize,
    pub node: Option<usize>,
    pub model_from_node: DAffine3,
    /// Which of [`Tree::nodes`] it hangs from, and its matrix to that.
    pub hangs_from: Option<(usize, DAffine3)>,
}

/// What has become of one of the file's nodes.
#[derive(Clone, Default)]
pub struct Found {
    /// Its place in [`Tree::nodes`], if it has one.
    pub node: Option<usize>,
    pub model_from_node: DAffine3,
    /// Its part of [`Tree::weights`], if a clip moves them or it has a skin.
    pub weights: Range<usize>,
}

pub struct Tree {
    pub nodes: Vec<TreeNode>,
    pub placed: Vec<Placed>,
    /// Each light's and each camera's index, its place in `nodes`, and its matrix to the model.
    pub lights: Vec<(Whole, usize, DAffine3)>,
    pub cameras: Vec<(Whole, usize, DAffine3)>,
    /// The morph weights at rest.
    pub weights: Vec<f32>,
    /// By the file's own indices.
    pub found: Vec<Found>,
}

impl Tree {
    pub fn walk(root: &Root) -> Result<Self, String> {
        let mut tree = Self {
            nodes: Vec::new(),
            placed: Vec::new(),
            lights: Vec::new(),
            cameras: Vec::new(),
            weights: Vec::new(),
            found: vec![Found::default(); root.nodes.len()],
        };
        let targets = || {
            root.animations.iter().flat_map(|animation| &animation.channels).map(|channel| &channel.target)
        };
        let joints = root.skins.iter().flat_map(|skin| skin.joints.iter().copied());
        let movable: HashSet<Whole> = targets()
            .filter(|target| target.path != "weights")
            .flat_map(|target| target.node)
            .chain(joints)
            .collect();
        let morphed: HashSet<Whole> =
            targets().filter(|target| target.path == "weights").flat_map(|target| target.node).collect();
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
            if node.mesh.is_none()
                || !node.children.is_empty()
                || light.or(node.camera).is_some()
                || movable.contains(&index)
            {
                tree.found[index.0].node = Some(tree.nodes.len());
                hangs_from = Some((tree.nodes.len(), DAffine3::IDENTITY));
                let name = node.name.as_deref().map_or_else(|| format!("node {index}").into(), part_name);
                tree.nodes.push(TreeNode {
                    name,
                    parent,
                    parent_from_node: parent_from_node.as_affine3a(),
                    rest: rest_of(node),
                });
            }
            tree.found[index.0].model_from_node = model_from_node;
            if let Some(mesh) = node.mesh.filter(|_| shows) {
                let own = mesh.entry(&root.meshes, "mesh")?;
                if (morphed.contains(&index) || node.skin.is_some()) && tree.found[index.0].weights.is_empty()
                {
                    let first = tree.weights.len();
                    let count =
                        own.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
                    check_entities((first + count) / 16)?;
                    tree.weights.extend(rest_weights(own, Some(node)));
                    tree.weights.resize(first + count, 0.0);
                    tree.found[index.0].weights = first..first + count;
                }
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

    pub fn skin(&self, document: &Document, index: Whole) -> Result<Skin, String> {
        let own = index.entry(&document.root.skins, "skin")?;
        let binds = own.inverse_bind_matrices.map(|accessor| Reader::new(document, accessor)).transpose()?;
        let mut skin = Skin::default();
        for (number, joint) in own.joints.iter().enumerate() {
            let binds = binds.as_ref().filter(|binds| number < binds.count);
            let bind =
                binds.map(|binds| DMat4::from_cols_array(&std::array::from_fn(|k| binds.number(number, k))));
            let found = joint.entry(&self.found, "node")?;
            skin.push(found.node, found.model_from_node, DAffine3::from_mat4(bind.unwrap_or_default()));
        }
        skin.push(None, DAffine3::IDENTITY, DAffine3::IDENTITY);
        Ok(skin)
    }
}

pub fn rest_weights<'a>(mesh: &'a Mesh, node: Option<&'a Node>) -> &'a [f32] {
    node.and_then(|node| node.weights.as_deref()).or(mesh.weights.as_deref()).unwrap_or_default()
}

fn rest_of(node: &Node) -> Trs {
    let (scale, rotation, translation) = match &node.matrix {
        // No clip may move such a node, but some do.
        Some(_) => local_matrix(node).to_scale_rotation_translation(),
        None => (
            node.scale.map_or(DVec3::ONE, DVec3::from),
            unit(node.rotation),
            node.translation.unwrap_or_default().into(),
        ),
    };
    Trs { translation: translation.as_vec3(), rotation: rotation.as_quat(), scale: scale.as_vec3() }
}

fn unit(rotation: Option<[f64; 4]>) -> DQuat {
    rotation
        .map(DQuat::from_array)
        .filter(|rotation| rotation.length() > 0.0)
        .map_or(DQuat::IDENTITY, DQuat::normalize)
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
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        unit(rotation),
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
