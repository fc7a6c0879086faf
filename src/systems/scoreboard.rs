//! The part of animation that counts revealed points, and shows the count in labels.

use bevy_ecs::{prelude::*, system::SystemParam};

use crate::ecs::{Digit, Hits, Mesh, Reveal, Tally};

#[derive(SystemParam)]
pub struct Scoreboard<'w, 's> {
    points: Query<'w, 's, (&'static Hits, Option<&'static Reveal>)>,
    digits: Query<'w, 's, (&'static Digit, &'static mut Mesh)>,
    tally: ResMut<'w, Tally>,
}

impl Scoreboard<'_, '_> {
    pub fn update(&mut self, seconds: f64) {
        *self.tally = self.points.iter().fold(Tally::default(), |sum, (hits, reveal)| {
            let shown = reveal.map_or(u32::MAX, |reveal| reveal.shown(seconds)).min(hits.0.len() as u32 - 1);
            Tally { inside: sum.inside + hits.0[shown as usize], all: sum.all + shown }
        });
        for (digit, mut mesh) in &mut self.digits {
            mesh.clone_from(digit.glyph(&self.tally));
        }
    }
}
