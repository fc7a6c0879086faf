//! Edges and a ground shadow, added to a scene as ordinary entities.

use std::{collections::HashMap, sync::Arc};

use glam::{Quat, Vec3};

use super::prepared::{BindingPlan, Extras, Node, Scene};
use crate::{
    ecs::{Mesh, Transform},
    geometry::{Subject, Topology, TriangleMesh},
    shade::{LightSource, Material, Shading},
};

/// Faces that differ by more degrees than this meet in a line.
const CREASE: f32 = 30.0;
/// A contact shadow's layers: the blur of each, and the height up to which things cast it, as shares
/// of the scene's radius. What touches the ground is in all of them, so there it is darkest and sharpest.
const CONTACT_LAYERS: [(f32, f32); 4] = [(0.06, 0.03), (0.16, 0.12), (0.32, 0.4), (0.55, 1.2)];

/// Gives each solid mesh dark lines along its creases and around its outline, or along `all` its edges.
pub fn add_edges(scene: &mut Scene, all: bool) {
    let ink = Material {
        shading: Shading::Wireframe,
        color: scene.settings.color_space.decode(Vec3::splat(0.12)),
        casts_shadow: false,
        is_dressing: true,
        ..Material::default()
    };
    let outline = Arc::new(Material { is_outline: true, line_width: 2.2, ..ink.clone() });
    let crease = Arc::new(Material { depth_bias: 2.0, ..ink.clone() });
    let mut creases = HashMap::new();
    for owner in 0..scene.nodes.len() {
        let Some((mesh, material)) = scene.nodes[owner].mesh.clone() else { continue };
        if mesh.0.topology != Topology::Triangles || mesh.0.is_drawing {
            continue;
        }
        let Extras { reveal, binding, .. } =
            scene.nodes[owner].extras.as_deref().cloned().unwrap_or_default();
        let mut add = |mesh: Mesh, material: Arc<Material>| {
            let behind = scene.nodes.len() - owner;
            let binding = binding.clone().map(|plan| BindingPlan { behind: plan.behind + behind, ..plan });
            let extras = (reveal.is_some() || binding.is_some())
                .then(|| Box::new(Extras { reveal, binding, ..Extras::default() }));
            scene.add(Node { parent: Some(owner), mesh: Some((mesh, material)), extras, ..Node::default() });
        };
        // A mesh that is revealed a triangle at a time has no fixed creases, nor has one that bends.
        if all || reveal.is_some() {
            add(mesh, Arc::new(Material { double_sided: material.double_sided, ..ink.clone() }));
        } else if binding.is_some() {
            add(mesh, outline.clone());
        } else {
            let lines = creases.entry(mesh.0.id).or_insert_with(|| Mesh::from(mesh.0.creases(CREASE)));
            add(lines.clone(), crease.clone());
            add(mesh, outline.clone());
        }
    }
}

/// Adds ground that shows only shadows, and lights from above that cast a contact shadow but light nothing.
pub fn add_ground_shadow(scene: &mut Scene) {
    let meshes = scene.placed_meshes();
    let subject = Subject::new(&meshes);
    let bounds = subject.bounds;
    if !bounds.is_finite() {
        return;
    }
    let up = scene.camera.up.normalize_or(Vec3::Y);
    let lowest = -subject.reach(Vec3::ZERO, -up);
    let size = bounds.half_size().length();
    let tilt = Quat::from_rotation_arc(Vec3::Y, up);
    let middle = bounds.center() + up * (lowest - bounds.center().dot(up) - 0.002 * size);
    let matrix = Some(glam::Affine3A::from_rotation_translation(tilt, middle));
    for (blur, height) in CONTACT_LAYERS {
        let light = LightSource {
            intensity: 0.0,
            shadows: true,
            softness: blur * size,
            range: Some(height * size),
            ..LightSource::directional(Vec3::NEG_Y)
        };
        scene.add(Node { matrix, light: Some(Box::new(light)), ..Node::default() });
    }

    let mut material = Material {
        shading: Shading::Unlit,
        alpha: 0.85,
        casts_shadow: false,
        is_dressing: true,
        ..Material::default()
    };
    material.effects_mut().shadow_only = true;
    scene.add(Node {
        matrix,
        transform: Transform { scale: Vec3::splat(4.0 * size), ..Transform::default() },
        mesh: Some((TriangleMesh::plane().into(), Arc::new(material))),
        extras: Some(Box::new(Extras { unframed: true, ..Extras::default() })),
        ..Node::default()
    });
    scene.camera.framing.iter_mut().for_each(|framing| framing.zoom *= 0.92);
}
