//! Chooses the views that a light draws its shadow maps from.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, camera::rh::view::look_to_affine3a};

use super::View;
use crate::{
    geometry::{Bounds, Lens},
    shade::{LightKind, LightSource},
};

/// The casters span at least this many texels.
const RESOLUTION: f32 = 1024.0;
/// Empty texels around the casters, for the filter.
const BORDER: f32 = 2.0;

/// What shadow views are fitted to.
pub struct ShadowPlanner<'a> {
    /// Each caster's box in its own space, and its transform.
    pub casters: &'a [(Bounds, Affine3A)],
}

impl ShadowPlanner<'_> {
    /// Gives the views of one light, in the order that lookups try them.
    pub fn plan(&self, light: &LightSource, world_from_light: &Affine3A, mut each: impl FnMut(View)) {
        if let LightKind::Directional { direction } = light.kind
            && let Some(direction) = world_from_light.transform_vector3(direction).try_normalize()
        {
            let up = if direction.y.abs() < 0.99 { Vec3::Y } else { Vec3::Z };
            let view_from_world = look_to_affine3a(Vec3::ZERO, direction, up);
            let seen = self
                .casters
                .iter()
                .map(|(bounds, world_from_model)| bounds.transformed(&(view_from_world * *world_from_model)));
            let bounds = seen.fold(Bounds::EMPTY, Bounds::union);
            if bounds.is_finite() && bounds.half_size().xy().max_element() > 0.0 {
                each(View { view_from_world, lens: parallel_lens(bounds) });
            }
        }
    }
}

fn parallel_lens(bounds: Bounds) -> Lens {
    let scale = RESOLUTION / (2.0 * bounds.half_size().xy().max_element());
    let (first, last) =
        ((bounds.min.xy() * scale).floor() - BORDER, (bounds.max.xy() * scale).ceil() + BORDER);
    // Casters get depths from 2/3 down to 1/3, which leaves room for the bias.
    let room = 2.0 * bounds.half_size().max_element();
    Lens {
        size: (last - first).as_uvec2(),
        scale: Vec2::splat(scale),
        center: Vec2::new(-first.x, last.y),
        perspective: false,
        near: -bounds.max.z - room,
        far: -bounds.min.z + room,
    }
}
