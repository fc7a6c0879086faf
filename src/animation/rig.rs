//! What a model has that can move: its nodes, its morph weights, and the skins that follow them.

use std::{ops::Range, sync::Arc};

use glam::{Affine3A, Quat, Vec3};

use super::clip::Clip;
use crate::geometry::Deformer;

/// A node's place in its parent: scale, then rotate, then translate.
#[derive(Clone, Copy)]
pub struct Trs {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Trs {
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

#[derive(Clone, Default)]
pub struct Pose {
    pub nodes: Vec<Trs>,
    /// Of the morph targets of all the meshes, one mesh after another.
    pub weights: Vec<f32>,
}

pub struct Rig {
    /// Of each node. Parents come before their children.
    pub parents: Vec<Option<usize>>,
    pub rest: Pose,
    pub clips: Vec<Clip>,
    /// The nodes that any clip moves.
    pub moved: Vec<usize>,
}

impl Rig {
    pub fn new(parents: Vec<Option<usize>>, rest: Pose, clips: Vec<Clip>) -> Self {
        let tracks = clips.iter().flat_map(|clip| &clip.tracks);
        let mut moved: Vec<usize> = tracks.filter_map(|track| track.property.node()).collect();
        moved.sort_unstable();
        moved.dedup();
        Self { parents, rest, clips, moved }
    }
}

/// One joint of a skin.
#[derive(Clone, Copy)]
pub struct Joint {
    /// Without one, it stays where it is at rest.
    pub node: Option<usize>,
    /// From the mesh as it was modelled, its *bind pose*, to the node's space, or else to the model's.
    pub inverse_bind: Affine3A,
}

/// How one mesh follows a rig.
#[derive(Clone)]
pub struct Binding {
    pub deformer: Arc<Deformer>,
    /// Empty without a skin.
    pub joints: Arc<[Joint]>,
    /// Its part of [`Pose::weights`].
    pub weights: Range<usize>,
}
