//! Step 4: puts each view's meshes in order, and without a depth buffer its triangles too.
//!
//! Opaque meshes go near to far, so that the near ones hide the rest before work is spent on them.
//! Blended ones follow, far to near, which is the order that they lie over each other.

use bevy_ecs::prelude::*;
use glam::Mat4;
use rayon::prelude::*;

use crate::{
    ecs::{DrawEntry, DrawLists, GlobalTransform, Mesh, SceneSettings},
    geometry::sortable,
    render::{HiddenSurfaces, Purpose},
};

/// Gives each entry of the [`DrawLists`] its turn. Equal distances keep the order of the entities.
pub fn depth_sort(
    meshes: Query<(&Mesh, &GlobalTransform)>,
    settings: Res<SceneSettings>,
    mut lists: ResMut<DrawLists>,
    mut keys: Local<Vec<u64>>,
) {
    let (DrawLists { passes, entries, turns, .. }, method) = (&mut *lists, settings.0.hidden_surfaces);
    turns.clear();
    for pass in passes.iter() {
        let entries = &mut entries[pass.draws.clone()];
        order_meshes(entries, &mut keys);
        if method == HiddenSurfaces::DepthBuffer || matches!(pass.purpose, Purpose::Shadow { .. }) {
            continue;
        }

        let start = turns.len();
        for entry in entries.iter_mut().filter(|entry| !entry.overlay) {
            let Ok((Mesh(geometry), global)) = meshes.get(entry.entity) else { continue };
            // Number the triangles as the files have them, which is all that file order asks.
            let first = *entry.first_turn.insert(turns.len());
            turns.extend(((first - start) as u32..).take(geometry.numbered).map(depth_of_turn));
            if method == HiddenSurfaces::Painter {
                // The painter starts at the lowest z, which is the farthest. Turns need not be consecutive,
                // and equal ones go in file order, so the z of a triangle's middle can be its turn.
                let z = Mat4::from(pass.view.view_from_world * global.world_from_model).row(2);
                geometry.triangles().for_each(|(number, [a, b, c])| {
                    turns[first + number as usize] =
                        depth_of_turn(sortable(z.dot((a + b + c).extend(3.0))) >> 2);
                });
            }
        }
    }
}

fn order_meshes(entries: &mut [DrawEntry], keys: &mut Vec<u64>) {
    // From the top bit down: blended, distance, and the entry's index in 31 bits.
    keys.clear();
    keys.extend(entries.iter().zip(0..).map(|(entry, index): (_, u64)| {
        let distance = sortable(if entry.blended { -entry.distance } else { entry.distance });
        u64::from(entry.blended) << 63 | u64::from(distance) << 31 | index
    }));
    keys.par_sort_unstable();
    for (turn, key) in (0..).zip(keys.iter()) {
        entries[(key % (1 << 31)) as usize].turn = turn;
    }
}

/// Painting in turn leaves the same picture as a depth test on which later turns are nearer, and
/// the test shades nothing that is painted over. Consecutive floats give a billion turns below 1.
fn depth_of_turn(turn: u32) -> f32 {
    f32::from_bits(f32::MIN_POSITIVE.to_bits() + turn).min(1.0_f32.next_down())
}
