//! Makes the camera of a scene.

use glam::Vec2;

use crate::{
    Result,
    ecs::{Camera, Framing, Projection},
    load::Axis,
    scene::schema::*,
};

pub fn camera(entry: &CameraEntry, up: Axis, text: &SceneText) -> Result<Camera> {
    let (near, far) = (entry.near.map(|near| near.0), entry.far.map(|far| far.0));
    let target = entry.target.unwrap_or_default().0;
    let distance = entry.position.map_or(1.0, |position| position.0.distance(target));
    let projection = match entry.projection {
        None | Some(ProjectionEntry::Perspective { fov: None }) => Projection::default(),
        Some(ProjectionEntry::Perspective { fov: Some(fov) }) => Projection::Perspective { fov: fov.0 },
        Some(ProjectionEntry::Pixels) => Projection::Pixels { zoom: 1.0 },
        Some(ProjectionEntry::Canvas(width, height)) => {
            Projection::Canvas { size: Vec2::new(width.0, height.0) }
        }
        Some(ProjectionEntry::Orthographic { height }) => {
            Projection::Orthographic { height: height.map_or(distance, |height| height.0) }
        }
    };
    let mut camera = Camera { projection, near, far, ..Camera::default() };
    if near.zip(far).is_some_and(|(near, far)| near >= far)
        || near.is_some_and(|near| near <= 0.0 && camera.is_perspective())
    {
        return Err(text.error_about("near", "`near` must be below `far`, and above 0 under perspective"));
    }
    let zoom = entry.zoom.map_or(1.0, |zoom| zoom.0);
    match entry.position {
        Some(_) if distance == 0.0 => {
            return Err(
                text.error_about("position", "the camera's `position` and `target` are the same point")
            );
        }
        Some(position) => {
            let up = entry.up.map_or(up.vector(), |up| up.0);
            camera = Camera {
                position: position.0,
                target,
                up,
                near: near.or(Some(0.0)),
                framing: None,
                ..camera
            };
            camera.zoom(zoom);
        }
        None if entry.target.is_some() => {
            return Err(text.error_about("target", "a camera with a `target` needs a `position`"));
        }
        None => {
            let keep_height =
                matches!(entry.projection, Some(ProjectionEntry::Orthographic { height: Some(_) }));
            let (azimuth, elevation) =
                (entry.azimuth.map(|angle| angle.0), entry.elevation.map(|angle| angle.0));
            camera.framing = Some(Framing { azimuth, elevation, zoom, keep_height, ..Framing::default() });
        }
    }
    Ok(camera)
}
