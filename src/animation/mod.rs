//! Keyframe animation, whatever file it came from.
//!
//! A *clip* (`clip.rs`) is a set of *tracks*, each the keyframes of one property of one node. Sampling
//! it at a time gives a *pose*: a translation, rotation and scale for each node of the model's *rig*
//! (`rig.rs`), and a weight for each morph target. A *skin* then turns the matrices of some nodes, its
//! *joints*, into the matrices that move a mesh's vertices (`geometry/deformer.rs`).

mod clip;
mod rig;

pub use clip::{Clip, Interpolation, Property, Track};
pub use rig::{Binding, Joint, Pose, Rig, Trs};
