//! Counts the random points that show so far, and writes the count in labels.

use bevy_ecs::prelude::*;

use crate::ecs::*;

pub fn count_hits(points: Query<(&Hits, Option<&Reveal>)>, clock: Res<Clock>, mut tally: ResMut<Tally>) {
    *tally = points.iter().fold(Tally::default(), |sum, (hits, reveal)| {
        let shown =
            reveal.map_or(u32::MAX, |reveal| reveal.shown(clock.seconds)).min(hits.0.len() as u32 - 1);
        Tally { inside: sum.inside + hits.0[shown as usize], all: sum.all + shown }
    });
}

pub fn show_digits(mut digits: Query<(&Digit, &mut Mesh)>, tally: Res<Tally>) {
    for (digit, mut mesh) in &mut digits {
        mesh.clone_from(digit.glyph(&tally));
    }
}
