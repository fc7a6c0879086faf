//! Colours that show what the renderer knows, in place of shading.

use glam::{Vec3, Vec4};

use super::{Lighting, Surface, fragments::Fragments};
use crate::{geometry::Topology, simd::*, texture::Colors};

/// A view of one stage's results.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum DebugView {
    /// Near is white, and far is dark.
    Depth,
    /// The x, y and z of each normal in the world, as red, green and blue.
    Normals,
    /// The more triangles cover a pixel, the brighter it is.
    Overdraw,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inspection {
    /// To look at. The scene lies between these distances.
    Shown(DebugView, (f32, f32)),
    /// As numbers: the distance along the view's axis, and the draw's index plus one.
    Distances,
    /// As numbers: the unit normal in the world.
    Normals,
}

#[inline(always)]
pub fn colors<S: Simd>(
    inspection: Inspection,
    surface: &Surface,
    lighting: &Lighting,
    fragments: &Fragments<S>,
    to_eye: Vectors<S>,
) -> Colors<S> {
    let (simd, distance) = (fragments.position.z.simd, -fragments.position.z);
    let normal = facing_normal(surface, fragments, to_eye.normalize());
    let normal = normal.turned(&lighting.world_from_view.matrix3).normalize();
    // Squaring roughly undoes the picture's sRGB encoding.
    let rgb = match inspection {
        Inspection::Distances => {
            Vectors::new(distance, floats(simd, (surface.index + 1) as f32), floats(simd, 0.0))
        }
        Inspection::Normals => normal,
        Inspection::Shown(DebugView::Depth, (near, far)) => {
            let grey = 1.0 - ((distance - near) / (far - near).max(1e-30)).saturate() * 0.85;
            Vectors::new(grey * grey, grey * grey, grey * grey)
        }
        Inspection::Shown(DebugView::Normals, _) => {
            let color = normal * Vec3::splat(0.5) + Vec3::splat(0.5);
            color * color
        }
        Inspection::Shown(DebugView::Overdraw, _) => {
            return Colors::splat(simd, Vec4::new(2.5, 0.9, 0.25, 0.08));
        }
    };
    Colors { rgb, alpha: fragments.base.alpha }
}

/// The shading normal, made to face the eye. It is not of unit length.
#[inline(always)]
fn facing_normal<S: Simd>(surface: &Surface, fragments: &Fragments<S>, to_eye: Vectors<S>) -> Vectors<S> {
    let mut normal = fragments.normal;
    if surface.geometry.topology == Topology::Triangles {
        // A file's normals may disagree with its winding.
        normal = normal * floats(to_eye.x.simd, 1.0).copysign(normal.dot(fragments.face_normal));
    } else if !surface.has_normals() {
        return to_eye;
    }
    // Near an outline, a smoothed or mapped normal can lean past the horizon. It stops just short.
    normal + to_eye * (1e-3 - normal.dot(to_eye)).max(0.0)
}
