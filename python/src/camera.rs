//! Cameras, from the numbers that Python packs for them.

use pyo3::prelude::*;
use rastrum::{
    Camera, Projection,
    glam::{DAffine3, DMat4, Vec2},
};

use crate::convert::Array;

/// A row has sixteen numbers for the matrix from the camera to the file's coordinates, with OpenGL's
/// axes. Then come the field of view or 0, the orthographic height or 0, fx, fy, cx, cy, and the near and
/// far distances or 0. With an orthographic height, fx is the width or 0.
pub fn cameras(rows: &Array<f64>, world_from_file: DAffine3) -> PyResult<Vec<Camera>> {
    let camera = |row: &[f64; 24]| {
        let pose = DAffine3::from_mat4(DMat4::from_cols_slice(row).transpose());
        let [fov, height, fx, fy, cx, cy, near, far] = std::array::from_fn(|k| row[16 + k] as f32);
        let projection = match (fov > 0.0, height > 0.0) {
            (true, _) => Projection::Perspective { fov },
            (_, true) if fx > 0.0 => Projection::Extent { size: Vec2::new(fx, height) },
            (_, true) => Projection::Orthographic { height },
            _ => Projection::Pinhole { focal: Vec2::new(fx, fy), center: Vec2::new(cx, cy) },
        };
        let camera = Camera::from_pose(world_from_file * pose, projection);
        Camera {
            near: (near > 0.0).then_some(near).or(camera.near),
            far: (far > 0.0).then_some(far),
            ..camera
        }
    };
    Ok(rows.as_slice()?.as_chunks().0.iter().map(camera).collect())
}
