//! Chooses the clips that a scene's models play.

use std::ops::Range;

use super::prepared::{Scene, SkeletonPlan};
use crate::{animation::Rig, ecs::Playing, load::choose};

/// The clip with this name or number, or `all` of them.
pub fn choose_clip(rig: Option<&Rig>, wanted: &str) -> Result<Playing, String> {
    let names = rig.into_iter().flat_map(|rig| &rig.clips).map(|clip| &*clip.name);
    let is_all = wanted == "all" && names.clone().next().is_some();
    choose(names, wanted, "animation")
        .map(Playing::Clip)
        .or_else(|cause| is_all.then_some(Playing::All).ok_or(cause))
}

impl Scene {
    pub fn skeletons(&mut self, nodes: Range<usize>) -> impl Iterator<Item = &mut SkeletonPlan> {
        self.nodes[nodes].iter_mut().filter_map(|node| node.extras.as_mut()?.skeleton.as_mut())
    }

    /// Has every model among these nodes that has this clip play it. It is an error if none has.
    pub fn play(&mut self, wanted: &str, nodes: Range<usize>) -> Result<(), String> {
        let mut outcome = choose_clip(None, wanted);
        for skeleton in self.skeletons(nodes) {
            let chosen = choose_clip(Some(&skeleton.rig), wanted);
            skeleton.animation.playing = chosen.clone().unwrap_or(skeleton.animation.playing);
            outcome = outcome.or(chosen);
        }
        outcome.map(drop)
    }
}
