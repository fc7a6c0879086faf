//! Edges and a ground shadow, added to a scene as ordinary entities.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::prepared::{Extras, Node, Scene};
use crate::{
    ecs::Transform,
    geometry::{Subject, Topology, TriangleMesh},
    shade::{LightSource, Material, Shading},
};

/// Gives each solid mesh a dark wireframe of itself.
pub fn add_edges(scene: &mut Scene) {
    let color = scene.settings.color_space.decode(Vec3::splat(0.12));
    for owner in 0..scene.nodes.len() {
        let Some((mesh, material)) = scene.nodes[owner].mesh.clone() else { continue };
        if mesh.0.topology == Topology::Triangles && !mesh.0.is_drawing {
            let double_sided = material.double_sided;
            let shading = Shading::Wireframe;
            let material = Material {
                shading,
                color,
                double_sided,
                casts_shadow: false,
                is_dressing: true,
                ..Material::default()
            };

            scene.add(Node {
                parent: Some(owner),
                mesh: Some((mesh, Arc::new(material))),
                extras: scene.nodes[owner]
                    .extras
                    .as_ref()
                    .map(|extras| Box::new(Extras { reveal: extras.reveal, ..Extras::default() })),
                ..Node::default()
            });
        }
    }
}

/// Adds ground that shows only a shadow, and a light from above that casts it but lights nothing.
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
    let light = LightSource::directional(tilt * Vec3::new(0.06, -1.0, 0.03));
    let light = LightSource { intensity: 0.0, shadows: true, softness: 0.22 * size, ..light };
    scene.add(Node { light: Some(Box::new(light)), ..Node::default() });

    let mut material = Material {
        shading: Shading::Unlit,
        alpha: 0.6,
        casts_shadow: false,
        is_dressing: true,
        ..Material::default()
    };
    material.effects_mut().shadow_only = true;
    let middle = bounds.center() + up * (lowest - bounds.center().dot(up) - 0.002 * size);
    scene.add(Node {
        matrix: Some(glam::Affine3A::from_rotation_translation(tilt, middle)),
        transform: Transform { scale: Vec3::splat(3.0 * size), ..Transform::default() },
        mesh: Some((TriangleMesh::plane().into(), Arc::new(material))),
        extras: Some(Box::new(Extras { unframed: true, ..Extras::default() })),
        ..Node::default()
    });
    scene.camera.framing.iter_mut().for_each(|framing| framing.zoom *= 0.92);
}
