//! The textures that one load has made, by what each was made from.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use glam::{UVec2, Vec4};

use super::picture::Alpha;
use crate::{
    Error, Result,
    texture::{ColorSpace, Texture},
};

/// How one texture is made from two. A missing one counts as white.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Combination {
    /// The first's colour, with one channel of the second as its alpha.
    Masked {
        channel: usize,
    },
    /// One channel of the first as roughness and one of the second as metalness, as glTF packs them.
    MetallicRoughness {
        channels: [usize; 2],
    },
    Product,
}

impl Combination {
    pub fn texel(self, first: Vec4, second: Vec4) -> Vec4 {
        match self {
            Self::Masked { channel } => first.with_w(second[channel]),
            Self::MetallicRoughness { channels } => {
                Vec4::new(1.0, first[channels[0]], second[channels[1]], 1.0)
            }
            Self::Product => first * second,
        }
    }
}

#[derive(Clone, Eq, Hash, PartialEq)]
pub enum Key {
    Picture(PathBuf, ColorSpace, Alpha),
    Combined(Combination, [Option<u64>; 2]),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    /// Each texture is claimed and then made.
    #[default]
    Direct,
    /// Each is claimed, and a single texel stands in for it.
    Counting,
    /// Each is made, having been claimed.
    Counted,
}

#[derive(Default)]
pub struct Textures {
    pub known: HashMap<Key, Result<Arc<Texture>>>,
    pub phase: Phase,
    /// The size that each stand-in stands for, by its id.
    pub stand_ins: HashMap<u64, UVec2>,
    /// The first claim that has failed since counting began.
    pub overrun: Option<Error>,
}
