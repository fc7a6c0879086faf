//! glTF's animations as clips.

use std::{collections::HashMap, sync::Arc};

use super::{
    accessor::Reader,
    container::Document,
    nodes::Tree,
    schema::{Animation, Channel, Whole},
};
use crate::{
    animation::{Clip, Interpolation, Property, Track},
    load::model::part_name,
    memory::Budget,
};

/// A faulty channel costs only itself, and is added to `faults`.
pub fn read_clips(
    document: &Document,
    tree: &Tree,
    budget: &mut Budget,
    faults: &mut Vec<String>,
) -> Result<Vec<Clip>, String> {
    let numbers = read_samplers(document, budget)?;
    let mut clips = Vec::new();
    for (index, animation) in document.root.animations.iter().enumerate() {
        let name = animation.name.as_deref().map_or_else(|| format!("animation {index}").into(), part_name);
        let mut tracks = Vec::new();
        for channel in &animation.channels {
            match read_track(animation, channel, tree, &numbers) {
                Ok(track) => tracks.extend(track),
                Err(cause) => faults.push(format!("part of `{name}` is not played: {cause}")),
            }
        }
        clips.push(Clip::new(name, tracks));
    }
    Ok(clips)
}

/// The numbers of each accessor that a sampler names, and whether they are finite and rise. Many
/// samplers share their times.
type Numbers = HashMap<Whole, Result<(Arc<[f32]>, bool), String>>;

fn read_samplers(document: &Document, budget: &mut Budget) -> Result<Numbers, String> {
    let mut numbers = Numbers::new();
    let samplers = document.root.animations.iter().flat_map(|animation| &animation.samplers);
    for index in samplers.flat_map(|sampler| [sampler.input, sampler.output]) {
        if numbers.contains_key(&index) {
            continue;
        }
        let reader = Reader::new(document, index);
        let length = reader.as_ref().map_or(0, |reader| reader.count.saturating_mul(reader.components()));
        budget.claim((length as u64).saturating_mul(4), "its animations")?;
        let read = |reader: Reader| {
            let width = reader.components();
            let all: Arc<[f32]> = (0..length).map(|k| reader.number(k / width, k % width) as f32).collect();
            let rises = all.is_sorted();
            all.iter()
                .all(|value| value.is_finite())
                .then_some((all, rises))
                .ok_or(format!("accessor {index} is not finite"))
        };
        numbers.insert(index, reader.and_then(read));
    }
    Ok(numbers)
}

/// Nothing if it moves what the scene does not hold.
fn read_track(
    animation: &Animation,
    channel: &Channel,
    tree: &Tree,
    numbers: &Numbers,
) -> Result<Option<Track>, String> {
    let target = channel.target.node.and_then(|node| tree.found.get(node.0));
    let node = target.and_then(|found| found.node);
    let property = match channel.target.path.as_str() {
        "translation" => node.map(Property::Translation),
        "rotation" => node.map(Property::Rotation),
        "scale" => node.map(Property::Scale),
        "weights" => target
            .filter(|found| !found.weights.is_empty())
            .map(|found| Property::Weights { first: found.weights.start, count: found.weights.len() }),
        "pointer" => return Err("it uses KHR_animation_pointer".into()),
        other => return Err(format!("there is no path `{other}`")),
    };
    let Some(property) = property else { return Ok(None) };
    let sampler = channel.sampler.entry(&animation.samplers, "sampler")?;
    let interpolation = match sampler.interpolation.as_str() {
        "STEP" => Interpolation::Step,
        "CUBICSPLINE" => Interpolation::Cubic,
        _ => Interpolation::Linear,
    };
    let (times, rises) = numbers[&sampler.input].clone()?;
    let track = Track { property, interpolation, times, values: numbers[&sampler.output].clone()?.0 };
    if track.times.is_empty() || !rises {
        return Err(format!("the times of sampler {} do not rise", channel.sampler));
    }
    if track.values.len() < track.times.len().saturating_mul(track.key_length()) {
        return Err(format!("sampler {} has too few values for its times", channel.sampler));
    }
    Ok(Some(track))
}
