//! The part of the transform stage that plays clips, and has meshes follow their joints.
//!
//! A pose depends only on the clock, so any frame can be drawn on its own.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use crate::{
    ecs::{
        Animation, Camera, CameraMount, Clock, Deformed, GlobalTransform, LocalMatrix, Mesh, Rasterizer,
        Skeleton,
    },
    geometry::joint_rows,
};

/// Samples each model's clips, and places the nodes that they move.
pub fn play_clips(
    mut skeletons: Query<(&mut Skeleton, &Animation)>,
    mut nodes: Query<&mut LocalMatrix>,
    clock: Res<Clock>,
) {
    for (mut skeleton, animation) in &mut skeletons {
        let played = skeleton.played(animation.playing);
        let Skeleton { rig, pose, nodes: entities, shift, is_at_rest, .. } = &mut *skeleton;
        if std::mem::replace(is_at_rest, played.is_empty()) && played.is_empty() {
            continue;
        }
        pose.nodes.copy_from_slice(&rig.rest.nodes);
        pose.weights.copy_from_slice(&rig.rest.weights);
        for clip in &rig.clips[played] {
            clip.apply(clock.seconds * f64::from(animation.speed) + animation.offset, pose);
        }
        for &node in &rig.moved {
            if let Ok(mut matrix) = nodes.get_mut(entities[node]) {
                let shift = if rig.parents[node].is_none() { *shift } else { Vec3::ZERO };
                matrix.0 = Affine3A::from_translation(shift) * pose.nodes[node].matrix();
            }
        }
    }
}

/// Multiplies matrices down each skeleton, as far as its top. Its place in the world plays no part,
/// so a model that only travels keeps its vertices.
pub fn place_joints(mut skeletons: Query<&mut Skeleton>, nodes: Query<&GlobalTransform>) {
    for mut skeleton in &mut skeletons {
        let Skeleton { rig, nodes: entities, matrices, .. } = &mut *skeleton;
        matrices.clear();
        for (&entity, parent) in entities.iter().zip(&rig.parents) {
            let own = nodes.get(entity).map_or(Affine3A::IDENTITY, |global| global.parent_from_model);
            matrices.push(parent.map_or(own, |parent| matrices[parent] * own));
        }
    }
}

/// Morphs and skins each mesh whose weights or joints have changed.
pub fn deform(
    mut meshes: Query<(&mut Mesh, &mut Deformed)>,
    skeletons: Query<&Skeleton>,
    rasterizer: Res<Rasterizer>,
) {
    let level = rasterizer.0.level;
    for (mut meshes, mut states) in meshes.contiguous_iter_mut().expect("these components are in tables") {
        meshes.par_iter_mut().zip(&mut *states).for_each(|(Mesh(geometry), state)| {
            let Ok(skeleton) = skeletons.get(state.skeleton) else { return };
            let Deformed { binding, mesh_from_skeleton, palette, weights, .. } = state;
            let rows = binding.joints.iter().map(|joint| {
                let skeleton_from_joint = joint
                    .node
                    .map_or(Affine3A::from_translation(skeleton.shift), |node| skeleton.matrices[node]);
                joint_rows(*mesh_from_skeleton * skeleton_from_joint * joint.inverse_bind)
            });
            let has_moved = update(palette, rows);
            if update(weights, skeleton.pose.weights[binding.weights.clone()].iter().copied()) || has_moved {
                // Copies share their geometry until they are first posed.
                binding.deformer.apply(level, palette, weights, Arc::make_mut(geometry));
            }
        });
    }
}

/// Replaces `values`, and returns whether any has changed.
fn update<T: Copy + Default + PartialEq>(values: &mut Vec<T>, new: impl ExactSizeIterator<Item = T>) -> bool {
    let is_first = values.len() != new.len();
    values.resize(new.len(), T::default());
    values
        .iter_mut()
        .zip(new)
        .fold(is_first, |changed, (value, new)| changed | (std::mem::replace(value, new) != new))
}

/// Moves the camera with its node. While that stands still, the viewer may move it instead.
pub fn follow_mount(mut mounts: Query<(&mut CameraMount, &GlobalTransform)>, mut camera: ResMut<Camera>) {
    for (mut mount, global) in &mut mounts {
        if mount.last.replace(global.world_from_model) != Some(global.world_from_model) {
            let motion = global.world_from_model * mount.rest_from_world;
            camera.position = motion.transform_point3(mount.camera.position);
            camera.target = motion.transform_point3(mount.camera.target);
            camera.up = motion.transform_vector3(mount.camera.up);
        }
    }
}
