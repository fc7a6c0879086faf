//! Packs a mesh that may have a skin or morph targets, in its rest pose.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{MeshOptions, Part, model::origin_for};
use crate::{
    animation::{Binding, Joint},
    geometry::{Deformation, Deformer, Geometry, Smoothing, Topology, TriangleMesh, joint_rows},
    shade::{Effects, Material},
    simd::SimdLevel,
};

/// The memory that a vertex takes for each of its joints, and for each morph target.
pub const INFLUENCE_BYTES: u64 = 24;
pub const TARGET_BYTES: u64 = 96;

/// A skin as a file gives it.
#[derive(Default)]
pub struct Skin {
    pub joints: Vec<Joint>,
    /// For each, from the bind pose to the model's space at rest.
    pub at_rest: Vec<DAffine3>,
}

impl Skin {
    pub fn push(&mut self, node: Option<usize>, model_from_node: DAffine3, inverse_bind: DAffine3) {
        self.joints.push(Joint { node, inverse_bind: inverse_bind.as_affine3a() });
        self.at_rest.push(model_from_node * inverse_bind);
    }
}

/// A part, and where it lies in its node, or if it has a skin in the model. The skin's last joint
/// takes the vertices that have no other.
pub fn pack(
    mut mesh: TriangleMesh,
    mut deformation: Deformation,
    skin: &Skin,
    weights: &[f32],
    material: Option<Material>,
    options: &MeshOptions,
) -> (Part, DAffine3) {
    let has_own_normals = !mesh.normals.is_empty();
    if mesh.topology == Topology::Triangles {
        deformation.copy_vertices(&mesh.fill_normals_by(options.crease, |_| Smoothing::Crease));
    }
    if !material.as_ref().and_then(|material| material.effects.as_deref()).is_some_and(Effects::bends_normals)
    {
        mesh.tangents.clear();
    } else if mesh.tangents.is_empty() {
        deformation.copy_vertices(&mesh.fill_tangents());
    }
    if deformation.is_empty() {
        return Part::recentered(mesh, material, options);
    }

    let displaced = options.displacement.as_ref().map(|_| mesh.clone());
    let mut geometry = Geometry::new(mesh);
    deformation.copy_vertices(geometry.split_vertices());
    deformation.normalize_weights(skin.joints.len().saturating_sub(1));
    for target in
        deformation.targets.iter_mut().filter(|target| !has_own_normals && !target.positions.is_empty())
    {
        target.normals = geometry.normal_offsets(&target.positions);
    }
    let deformer = Deformer::new(&geometry, &deformation);

    // A skeleton far from the origin is posed near it, and moved back in double precision.
    let bones = &skin.at_rest[..skin.at_rest.len().saturating_sub(1)];
    let origin = if deformation.influences.is_empty() {
        DVec3::ZERO
    } else {
        origin_for(bones.iter().map(|joint| joint.translation))
    };
    let rows = |joint: &DAffine3| joint_rows((DAffine3::from_translation(-origin) * *joint).as_affine3a());
    deformer.apply(
        SimdLevel::default(),
        &skin.at_rest.iter().map(rows).collect::<Vec<_>>(),
        weights,
        &mut geometry,
    );

    let part = match displaced {
        // Displacement makes new vertices, which no joint knows of.
        Some(mesh) => {
            let posed = TriangleMesh {
                positions: geometry.positions(),
                normals: Vec::new(),
                tangents: Vec::new(),
                ..mesh
            };
            Part::new("", options.geometry(posed), material)
        }
        None => {
            let joints = if deformation.influences.is_empty() { &[][..] } else { &skin.joints };
            let binding = Binding { deformer: Arc::new(deformer), joints: joints.into(), weights: 0..0 };
            Part { binding: Some(binding), ..Part::new("", geometry, material) }
        }
    };
    (part, DAffine3::from_translation(origin))
}
