//! The components of a model that can move.

use std::{ops::Range, sync::Arc};

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3};

use super::Camera;
use crate::{
    animation::{Binding, Pose, Rig},
    geometry::JointRows,
};

/// Which of a model's clips play.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum Playing {
    /// None: it is at rest.
    #[default]
    Nothing,
    /// The one with this index in [`Skeleton::clips`].
    Clip(usize),
    /// All at once, for files that have one for each object. Where two move one thing, the later wins.
    All,
}

/// How the entity at the top of a model plays its clips, which repeat.
#[derive(Clone, Component, Copy, Debug, PartialEq)]
pub struct Animation {
    /// Which clips play.
    pub playing: Playing,
    /// Seconds of the clip for each of the scene's.
    pub speed: f32,
    /// The clip's time when the scene's is 0.
    pub offset: f64,
}

impl Default for Animation {
    fn default() -> Self {
        Self { playing: Playing::Nothing, speed: 1.0, offset: 0.0 }
    }
}

/// On the entity at the top of a model that has clips or skins. Its nodes are the entities below it,
/// under their own names. Changing one's [`Transform`](super::Transform) moves it on top of any clip,
/// and the skin follows.
#[derive(Component)]
#[require(Animation)]
pub struct Skeleton {
    pub(crate) rig: Arc<Rig>,
    /// The entity of each of the rig's nodes.
    pub(crate) nodes: Vec<Entity>,
    /// What loading has added to the places of the nodes at the top.
    pub(crate) shift: Vec3,
    pub(crate) pose: Pose,
    /// Whether its nodes are where its file has them.
    pub(crate) is_at_rest: bool,
    /// From each node's space to this entity's.
    pub(crate) matrices: Vec<Affine3A>,
}

impl Skeleton {
    pub(crate) fn new(rig: Arc<Rig>, nodes: Vec<Entity>, shift: Vec3) -> Self {
        Self { pose: rig.rest.clone(), rig, nodes, shift, is_at_rest: true, matrices: Vec::new() }
    }

    /// The name of each clip, and its length in seconds.
    pub fn clips(&self) -> impl Iterator<Item = (&str, f32)> {
        self.rig.clips.iter().map(|clip| (&*clip.name, clip.duration))
    }

    /// The indices of the clips that play.
    pub(crate) fn played(&self, playing: Playing) -> Range<usize> {
        let count = self.rig.clips.len();
        match playing {
            Playing::Clip(clip) if clip < count => clip..clip + 1,
            Playing::All => 0..count,
            _ => 0..0,
        }
    }

    /// How many of the scene's seconds its longest clip takes, or 0 if it stands still.
    pub(crate) fn period(&self, animation: &Animation) -> f32 {
        let longest = self.rig.clips[self.played(animation.playing)]
            .iter()
            .map(|clip| clip.duration)
            .fold(0.0, f32::max);
        Some(longest / animation.speed.abs()).filter(|period| period.is_finite()).unwrap_or(0.0)
    }
}

/// On a mesh whose vertices follow a [`Skeleton`].
#[derive(Component)]
pub struct Deformed {
    pub skeleton: Entity,
    pub binding: Binding,
    pub mesh_from_skeleton: Affine3A,
    /// What it was last posed by.
    pub palette: Vec<JointRows>,
    pub weights: Vec<f32>,
}

/// On the node of a file's camera that the scene looks through.
#[derive(Component)]
pub struct CameraMount {
    /// The camera while the node is at rest, and that node's matrix from the world then.
    pub camera: Camera,
    pub rest_from_world: Affine3A,
    /// Where the node was in the last frame.
    pub last: Option<Affine3A>,
}

/// The longest period of any clip that plays in a world, in seconds, or 0.
pub fn longest_period(world: &mut World) -> f32 {
    let mut skeletons = world.query::<(&Skeleton, &Animation)>();
    skeletons.iter(world).map(|(skeleton, animation)| skeleton.period(animation)).fold(0.0, f32::max)
}
