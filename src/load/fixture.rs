//! The lights and cameras of a model file.

use std::sync::Arc;

use glam::Affine3A;

/// A light or a camera, in one place. Both look along -Z, with +Y up.
#[derive(Clone)]
pub struct Fixture<T> {
    pub name: Arc<str>,
    /// Which of [`Model::nodes`](super::Model::nodes) it is fixed to.
    pub node: Option<usize>,
    pub model_from_fixture: Affine3A,
    pub own: T,
}

/// What a file's camera sees.
#[derive(Clone, Copy)]
pub struct Frustum {
    pub is_perspective: bool,
    /// From the bottom of the picture to its top: degrees under perspective, and otherwise a length.
    pub height: f32,
    pub near: Option<f32>,
    pub far: Option<f32>,
}
