//! FBX's cameras and lights.

use glam::{DAffine3, Vec3};

use super::values::{matrix, vector};
use crate::{
    load::{Frustum, Model, fixture::Fixture, model::part_name},
    shade::{LightKind, LightSource},
};

pub fn add(scene: &ufbx::Scene, model: &mut Model) {
    for node in &scene.nodes {
        let model_from_fixture =
            (DAffine3::from_translation(-model.origin) * matrix(&node.node_to_world)).as_affine3a();
        let name = part_name(&node.element.name);
        let index = Some(node.element.typed_id as usize);
        if let Some(own) =
            node.camera.as_deref().and_then(|camera| frustum(camera, model_from_fixture.y_axis.length()))
        {
            model.cameras.push(Fixture { name: name.clone(), node: index, model_from_fixture, own });
        }
        if let Some(own) =
            node.light.as_deref().filter(|light| light.cast_light && node.visible).and_then(light)
        {
            model.lights.push(Fixture { name, node: index, model_from_fixture, own });
        }
    }
}

fn frustum(camera: &ufbx::Camera, scale: f32) -> Option<Frustum> {
    let is_perspective = camera.projection_mode == ufbx::ProjectionMode::Perspective;
    let height = if is_perspective {
        (camera.field_of_view_deg.y as f32).min(179.0)
    } else {
        camera.orthographic_size.y as f32 * scale
    };
    (height > 0.0 && height.is_finite()).then_some(Frustum { is_perspective, height, near: None, far: None })
}

/// A light with an area becomes a point.
fn light(light: &ufbx::Light) -> Option<LightSource> {
    let direction = vector(light.local_direction);
    let kind = match light.type_ {
        ufbx::LightType::Directional => LightKind::Directional { direction },
        ufbx::LightType::Spot if light.outer_angle > 0.0 => {
            let blend = (1.0 - light.inner_angle / light.outer_angle).clamp(0.0, 1.0) as f32;
            LightKind::Spot { direction, angle: (light.outer_angle as f32).min(179.0), blend, slide: None }
        }
        _ => LightKind::Point,
    };
    let source = LightSource {
        color: vector(light.color).max(Vec3::ZERO),
        intensity: light.intensity as f32,
        ..LightSource::new(kind)
    };
    Some(source).filter(|source| source.intensity > 0.0 && (source.color * source.intensity).is_finite())
}
