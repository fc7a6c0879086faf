//! A scene with all its files loaded. Spawning it cannot fail, so a faulty scene never replaces a
//! good one.

use std::{ops::Range, sync::Arc};

use bevy_ecs::prelude::*;
use glam::{Affine3A, DVec3, Mat3, UVec2, Vec3};

use crate::{
    animation::{Binding, Rig},
    ecs::*,
    geometry::{Bounds, Geometry},
    load::{Axis, Frustum, Model, PlateSummary, Relief},
    memory::cost,
    render::Settings,
    shade::{LightKind, LightSource, Material},
};

#[derive(Default)]
pub struct Scene {
    pub settings: Settings,
    pub camera: Camera,
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    pub contents: Contents,
    pub space: FileSpace,
    /// The node of each of [`Contents::cameras`], and what it sees.
    pub cameras: Vec<(usize, Frustum)>,
    /// The node that the camera is fixed to, and its matrix at rest.
    pub mount: Option<(usize, Affine3A)>,
}

/// How the file's own coordinates lie in the world, where it may be stood upright and recentred.
#[derive(Clone, Copy, Default, Resource)]
pub struct FileSpace {
    pub world_from_file: Mat3,
    /// The point of the file that is the world's origin.
    pub origin: DVec3,
}

impl FileSpace {
    pub fn new(root: &Node, origin: DVec3) -> Self {
        Self { world_from_file: root.transform.matrix().matrix3.into(), origin }
    }

    /// A box of the world in the file's coordinates.
    pub fn bounds(&self, in_world: Bounds) -> Bounds {
        let corners = [in_world.min, in_world.max]
            .map(|corner| ((self.world_from_file.transpose() * corner).as_dvec3() + self.origin).as_vec3());
        if in_world.is_finite() { Bounds::around(corners) } else { in_world }
    }

    pub fn point(&self, in_file: DVec3) -> Vec3 {
        self.world_from_file * (in_file - self.origin).as_vec3()
    }
}

/// What the current scene's files hold besides meshes.
#[derive(Default, Resource)]
pub struct Contents {
    /// Its elevation grids.
    pub reliefs: Vec<Relief>,
    /// The build plates of its slicer projects.
    pub plates: Vec<PlateSummary>,
    /// The names of its models' cameras.
    pub cameras: Vec<String>,
    /// The names of its models' sets of materials.
    pub variants: Vec<String>,
    /// The name of each of its models' clips, and its length in seconds.
    pub animations: Vec<(String, f32)>,
}

impl Contents {
    /// Lists what a model holds, apart from its cameras, each of which has a place.
    pub(super) fn add(&mut self, model: &Model) {
        self.plates.extend_from_slice(&model.plates);
        let new: Vec<_> =
            model.variants.iter().filter(|name| !self.variants.contains(name)).cloned().collect();
        self.variants.extend(new);
        let clips =
            model.rig.iter().flat_map(|rig| &rig.clips).map(|clip| (clip.name.to_string(), clip.duration));
        let new: Vec<_> = clips.filter(|clip| !self.animations.contains(clip)).collect();
        self.animations.extend(new);
    }
}

/// One entity to be.
#[derive(Clone, Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub name: Option<Arc<str>>,
    pub transform: Transform,
    pub matrix: Option<Affine3A>,
    pub anchor: Option<Anchor>,
    pub motion: Option<Box<Motion>>,
    pub mesh: Option<(Mesh, Arc<Material>)>,
    pub light: Option<Box<LightSource>>,
    pub part: Option<ModelPart>,
    pub extras: Option<Box<Extras>>,
}

/// The components that few entities have.
#[derive(Clone, Default)]
pub struct Extras {
    pub reveal: Option<Reveal>,
    pub hits: Option<Hits>,
    pub digit: Option<Digit>,
    pub unframed: bool,
    pub is_model_node: bool,
    pub skeleton: Option<SkeletonPlan>,
    pub binding: Option<BindingPlan>,
}

/// A [`Skeleton`](crate::Skeleton) to be. Nodes are counted from its own, so that it can be repeated.
#[derive(Clone)]
pub struct SkeletonPlan {
    pub rig: Arc<Rig>,
    /// How far after its own the rig's first node is.
    pub ahead: usize,
    pub shift: Vec3,
    pub animation: Animation,
}

/// The same for a mesh that follows one.
#[derive(Clone)]
pub struct BindingPlan {
    pub binding: Binding,
    /// How far before its own the skeleton's node is.
    pub behind: usize,
    pub mesh_from_skeleton: Affine3A,
}

impl Node {
    /// A node that turns `up` to +Y.
    pub fn upright(up: Axis) -> Self {
        let rotation = match up {
            Axis::X => Vec3::Z * 90.0,
            Axis::Y => Vec3::ZERO,
            Axis::Z => Vec3::X * -90.0,
            Axis::NegX => Vec3::Z * -90.0,
            Axis::NegY => Vec3::X * 180.0,
            Axis::NegZ => Vec3::X * 90.0,
        };
        Self { transform: Transform { rotation, ..Transform::default() }, ..Self::default() }
    }
}

impl Scene {
    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds a run of nodes again, with the parents among them renumbered.
    pub fn repeat(&mut self, nodes: Range<usize>) {
        let first = self.nodes.len();
        let shift = self.nodes.len() - nodes.start;
        self.nodes.extend_from_within(nodes.clone());
        let parents = self.nodes[first..].iter_mut().filter_map(|node| node.parent.as_mut());
        parents.filter(|parent| nodes.contains(parent)).for_each(|parent| *parent += shift);
    }

    /// Where each node that is not anchored is in the world, before anything moves.
    pub fn matrices(&self) -> Vec<Option<Affine3A>> {
        let mut matrices: Vec<Option<Affine3A>> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node
                .parent
                .map_or(Some(Affine3A::IDENTITY), |parent| matrices[parent])
                .filter(|_| node.anchor.is_none());
            matrices.push(
                parent.map(|parent| parent * node.matrix.unwrap_or_default() * node.transform.matrix()),
            );
        }
        matrices
    }

    /// A node and those above it, innermost first.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(&self.nodes[node]), |node| Some(&self.nodes[node.parent?]))
    }

    /// Each mesh that is not anchored, and its matrix.
    pub fn placed_meshes(&self) -> Vec<(&Geometry, Affine3A)> {
        let placed = self
            .nodes
            .iter()
            .zip(self.matrices())
            .filter_map(|(node, matrix)| Some((&*node.mesh.as_ref()?.0.0, matrix?)));
        placed.filter(|(geometry, place)| geometry.bounds().transformed(place).is_finite()).collect()
    }

    pub fn triangle_count(&self) -> u64 {
        self.nodes
            .iter()
            .filter_map(|node| node.mesh.as_ref())
            .map(|(mesh, _)| mesh.0.triangle_count() as u64)
            .sum()
    }

    /// The memory that drawing it takes, at this size, apart from its meshes, its textures and the picture.
    pub fn drawing_bytes(&self, size: UVec2) -> u64 {
        let maps_of = |light: &LightSource| match light.kind {
            // One map for all the casters, and finer ones for what is near the camera.
            LightKind::Directional { .. } => 4,
            LightKind::Spot { angle, .. } if angle < 90.0 => 1,
            _ => 6,
        };
        let lights = self.nodes.iter().filter_map(|node| node.light.as_deref());
        let maps: u64 = lights.filter(|light| light.shadows).map(maps_of).sum();
        let meshes = self.nodes.iter().filter(|node| node.mesh.is_some()).count() as u64;
        let (sky_maps, texels) = self.settings.quality.sky_maps(size);
        let sky_map = 5 * u64::from(texels).pow(2);
        let sums =
            u64::from(self.settings.accumulates()) * size.as_u64vec2().element_product() * cost::SUMMED_PIXEL;
        maps * cost::SHADOW_MAP
            + (maps + 1) * meshes * cost::DRAW
            + sky_maps as u64 * sky_map
            + sums
            + self.posed_bytes()
    }

    /// Each copy of a model has a pose of its own, and each mesh that follows one has its own vertices.
    fn posed_bytes(&self) -> u64 {
        let bytes = |node: &Node| {
            let extras = node.extras.as_deref()?;
            let pose = extras.skeleton.as_ref().map_or(0, |plan| 4 * plan.rig.rest.weights.len());
            let mesh = extras.binding.as_ref().zip(node.mesh.as_ref()).map_or(
                0,
                |(BindingPlan { binding, .. }, (mesh, _))| {
                    mesh.0.triangle_count() * cost::VERTEX as usize
                        + 48 * binding.joints.len()
                        + 4 * binding.weights.len()
                        + cost::MESH as usize
                },
            );
            Some((pose + mesh) as u64)
        };
        self.nodes.iter().filter_map(bytes).sum()
    }

    /// How many of its meshes show a further view that may be as large as the picture.
    pub fn mirrors_and_glass(&self) -> u64 {
        let effects = self.nodes.iter().filter_map(|node| node.mesh.as_ref()?.1.effects.as_deref());
        effects.filter(|effects| effects.mirror > 0.0 || effects.is_glass()).count() as u64
    }
}
