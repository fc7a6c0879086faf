//! ufbx's numbers as glam's.

use glam::{DAffine3, DQuat, DVec3, Quat, Vec3};

use crate::animation::Trs;

pub fn vector(value: ufbx::Vec3) -> Vec3 {
    DVec3::new(value.x, value.y, value.z).as_vec3()
}

pub fn rotation(value: ufbx::Quat) -> Quat {
    DQuat::from_xyzw(value.x, value.y, value.z, value.w).as_quat()
}

pub fn trs(value: &ufbx::Transform) -> Trs {
    Trs {
        translation: vector(value.translation),
        rotation: rotation(value.rotation),
        scale: vector(value.scale),
    }
}

pub fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}
