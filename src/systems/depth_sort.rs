//! Step 4: puts each view's meshes in order.
//!
//! Opaque meshes go near to far, so that the near ones hide the rest before work is spent on them.
//! Blended ones follow, far to near, which is the order that they lie over each other.

use bevy_ecs::prelude::*;

use crate::{ecs::DrawLists, geometry::sortable};

/// Gives each entry of the [`DrawLists`] its turn. Equal distances keep the order of the entities.
pub fn depth_sort(mut lists: ResMut<DrawLists>, mut keys: Local<Vec<u64>>) {
    let DrawLists { passes, entries, .. } = &mut *lists;
    for pass in passes.iter() {
        let entries = &mut entries[pass.draws.clone()];
        // From the top bit down: blended, distance, and the entry's index in 31 bits.
        keys.clear();
        keys.extend(entries.iter().zip(0..).map(|(entry, index): (_, u64)| {
            let distance = sortable(if entry.blended { -entry.distance } else { entry.distance });
            u64::from(entry.blended) << 63 | u64::from(distance) << 31 | index
        }));
        keys.sort_unstable();
        for (turn, key) in (0..).zip(keys.iter()) {
            entries[(key % (1 << 31)) as usize].turn = turn;
        }
    }
}
