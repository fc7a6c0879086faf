//! FBX's animation stacks as clips. ufbx bakes their layers, curves and Euler angles into linear keys.

use std::{collections::HashMap, sync::Arc};

use super::values::{rotation, vector};
use crate::{
    animation::{Clip, Interpolation, Property, Track},
    load::{decoder::decoded, model::part_name},
    memory::Budget,
};

/// `channels` gives the morph weights that each blend channel drives, by its element's id.
pub fn read_clips(
    scene: &ufbx::Scene,
    channels: &HashMap<u32, Vec<usize>>,
    budget: &mut Budget,
) -> Result<Vec<Clip>, String> {
    let mut clips = Vec::new();
    for stack in &scene.anim_stacks {
        let allocator = || ufbx::AllocatorOpts {
            memory_limit: (budget.room() / 3).max(1) as usize,
            ..Default::default()
        };
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            ..Default::default()
        };
        let baked = decoded("animation", || {
            ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| error.description.to_string())
        })?;
        budget.claim(baked.metadata.result_memory_used as u64, "its animations")?;

        let mut tracks = Vec::new();
        let triple = |key: &ufbx::BakedVec3| (key.time, vector(key.value).to_array());
        for own in &baked.nodes {
            let node = own.typed_id as usize;
            tracks.extend(track(Property::Translation(node), own.translation_keys.iter().map(triple)));
            tracks.extend(track(Property::Scale(node), own.scale_keys.iter().map(triple)));
            tracks.extend(track(
                Property::Rotation(node),
                own.rotation_keys.iter().map(|key| (key.time, rotation(key.value).to_array())),
            ));
        }
        for element in &baked.elements {
            let percents = element
                .props
                .iter()
                .filter(|prop| &*prop.name == "DeformPercent")
                .flat_map(|prop| prop.keys.iter());
            for &first in channels.get(&element.element_id).into_iter().flatten() {
                let keys = percents.clone().map(|key| (key.time, [key.value.x as f32 / 100.0]));
                tracks.extend(track(Property::Weights { first, count: 1 }, keys));
            }
        }
        // Most files have an empty take.
        if !tracks.is_empty() {
            clips.push(Clip::new(part_name(&stack.element.name), tracks));
        }
    }
    Ok(clips)
}

fn track<const N: usize>(
    property: Property,
    keys: impl Iterator<Item = (f64, [f32; N])> + Clone,
) -> Option<Track> {
    let keys = keys
        .filter(|(time, values)| (*time as f32).is_finite() && values.iter().all(|value| value.is_finite()));
    let times: Arc<[f32]> = keys.clone().map(|(time, _)| time as f32).collect();
    let values = keys.flat_map(|(_, values)| values).collect();
    (!times.is_empty()).then_some(Track { property, interpolation: Interpolation::Linear, times, values })
}
