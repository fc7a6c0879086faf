//! A Monte Carlo estimate of pi: the share of random points in a square that lie in its circle.
//!
//! Only a scene with such points, or with a label that shows their count, has a [`Tally`].

use std::{fmt, sync::Arc};

use bevy_ecs::prelude::*;

use super::Mesh;

/// On a mesh of random points in a square: how many of the first k lie in the inscribed circle.
#[derive(Clone, Component)]
pub struct Hits(pub Arc<[u32]>);

/// The points that show so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Resource)]
pub struct Tally {
    /// How many lie in the circle.
    pub inside: u32,
    /// How many there are.
    pub all: u32,
}

impl Tally {
    /// The circle covers pi / 4 of the square.
    pub fn estimate(&self) -> f64 {
        4.0 * f64::from(self.inside) / f64::from(self.all.max(1))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "pi = 4 x {} / {} = {:.5}", self.inside, self.all, self.estimate())
    }
}

/// A number of the [`Tally`] that a label can show.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Estimate,
    Inside,
    All,
}

/// One digit of a label. It changes by swapping meshes, so no frame has to build one.
#[derive(Clone, Component)]
pub struct Digit {
    pub reading: Reading,
    /// 0 for the last digit.
    pub place: u32,
    /// 0 to 9, then a blank.
    pub glyphs: Arc<[Mesh; 11]>,
}

impl Digit {
    /// An estimate has this many digits after its point.
    pub const DECIMALS: u32 = 5;

    pub fn glyph(&self, tally: &Tally) -> &Mesh {
        let (value, least_digits) = match self.reading {
            Reading::Estimate => (
                (tally.estimate() * f64::from(10_u32.pow(Self::DECIMALS))).round() as u32,
                Self::DECIMALS + 1,
            ),
            Reading::Inside => (tally.inside, 1),
            Reading::All => (tally.all, 1),
        };
        let leading = value / 10_u32.pow(self.place);
        &self.glyphs[if leading == 0 && self.place >= least_digits { 10 } else { leading as usize % 10 }]
    }
}
