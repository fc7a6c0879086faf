//! Chooses the views that a light draws its shadow maps from: cascades for a directional light, one
//! view for a spot light, and a cube map for a point light.
//!
//! Texel sizes come from a fixed ladder, and maps start at whole texels, so an edge does not
//! shimmer when the camera or another caster moves.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::view::View;
use crate::{
    geometry::{Bounds, ScreenProjection},
    shade::{CUBE_FACES, LightKind, LightSource, PENUMBRA_TEXELS, SOFT_TEXELS, looking_along},
};

/// The casters span at least this many texels.
const RESOLUTION: f32 = 1024.0;
/// The same for each slice of the camera's view that gets a finer map of its own.
const CASCADE_RESOLUTION: f32 = 1400.0;
/// Each slice reaches this many times as far as the one before.
const CASCADE_RATIO: f32 = 3.0;
const MAX_CASCADES: usize = 9;
/// Texels around what a map must hold, for the filter.
const BORDER: f32 = SOFT_TEXELS + 2.0;

/// What shadow views are fitted to.
pub struct ShadowPlanner<'a> {
    /// Each caster's box in its own space, and its transform.
    pub casters: &'a [(Bounds, Affine3A)],
    pub camera: &'a View,
    /// How far ahead of the camera the nearest and the farthest mesh in its view may be.
    pub depths: (f32, f32),
    /// Whether shadows soften with distance, and so reach past their casters.
    pub has_penumbra: bool,
}

impl ShadowPlanner<'_> {
    /// Gives the views of one light, in the order that lookups try them.
    pub fn plan(&self, light: &LightSource, world_from_light: &Affine3A, mut each: impl FnMut(View)) {
        if let LightKind::Directional { direction } = light.kind {
            let direction = world_from_light.transform_vector3(direction);
            return self.plan_parallel(direction, light.softness, |view| {
                let entity = view.view_from_world.transform_point3a(world_from_light.translation);
                let clip_plane = light.range.map(|range| Vec4::new(0.0, 0.0, -1.0, entity.z + range));
                each(View { clip_plane, ..view })
            });
        }
        // One view serves a narrow cone. Anything wider gets the six faces of a cube.
        let position = Vec3::from(world_from_light.translation);
        let narrow = light.spot_cone(world_from_light).filter(|cone| cone.half_extent.max_element() < 1.8);
        let faces = CUBE_FACES
            .iter()
            .filter(|_| narrow.is_none())
            .map(|[right, up]| (looking_along(position, up.cross(*right)), Vec2::ONE));
        let views = narrow.iter().map(|cone| (cone.spot_from_space, cone.half_extent)).chain(faces);
        views
            .filter_map(|(view_from_world, reach)| self.perspective(view_from_world, reach, light.softness))
            .for_each(each);
    }

    /// One view along `direction`, in which the casters within `subject` span this many texels.
    pub fn plan_whole(&self, direction: Vec3, subject: &Bounds, texels: u32) -> Option<View> {
        let view_from_world = looking_along(Vec3::ZERO, direction);
        let casters = self.seen_from(view_from_world).fold(Bounds::EMPTY, Bounds::union);
        let subject = subject.transformed(&view_from_world);
        let (min, max) = (casters.min.max(subject.min).xy(), casters.max.min(subject.max).xy());
        // Seen from here, the casters may all miss the subject.
        let max = max.max(min);
        let width = (max - min).max_element().max(1e-3 * subject.diagonal());
        if !(casters.is_finite() && width > 0.0 && width.is_finite()) {
            return None;
        }
        let room = 2.0 * casters.half_size().max_element();
        let (near, far) = (-casters.max.z - room, -casters.min.z + room);
        Some(View::new(
            view_from_world,
            fitted_projection([min, max], BORDER, texels as f32 / width, false, near, far),
        ))
    }

    fn border(&self, softness: f32) -> f32 {
        if self.has_penumbra && softness == 0.0 { BORDER + PENUMBRA_TEXELS } else { BORDER }
    }

    fn seen_from(&self, view_from_world: Affine3A) -> impl Iterator<Item = Bounds> {
        self.casters
            .iter()
            .map(move |(bounds, world_from_model)| bounds.transformed(&(view_from_world * *world_from_model)))
    }

    fn plan_parallel(&self, direction: Vec3, softness: f32, mut each: impl FnMut(View)) {
        let view_from_world = looking_along(Vec3::ZERO, direction);
        let casters = self.seen_from(view_from_world).fold(Bounds::EMPTY, Bounds::union);
        let width = 2.0 * casters.half_size().xy().max_element();
        if !(casters.is_finite() && width > 0.0) {
            return;
        }
        // Casters get depths from 2/3 down to 1/3, which leaves room for the bias.
        let room = 2.0 * casters.half_size().max_element().max(softness);
        let mut add = |min: Vec2, max: Vec2, scale: f32| {
            if min.cmple(max).all() {
                each(View::new(
                    view_from_world,
                    fitted_projection(
                        [min, max],
                        self.border(softness),
                        scale,
                        false,
                        -casters.max.z - room,
                        -casters.min.z + room,
                    ),
                ));
            }
        };

        let finest = SOFT_TEXELS / softness;
        let whole = texel_ladder(RESOLUTION / width);
        let light_from_camera = view_from_world * self.camera.view_from_world.inverse();
        for (near, far) in self.slices(width) {
            let corners = self.camera.projection.corners(near, far);
            // The slice's diameter does not change as the camera turns.
            let diameter = corners[0].distance(corners[7]).max(corners[4].distance(corners[7]));
            let scale = texel_ladder(CASCADE_RESOLUTION / diameter).min(finest);
            if scale > 1.4 * whole {
                let slice = Bounds::around(corners.map(|corner| light_from_camera.transform_point3(corner)));
                add(slice.min.max(casters.min).xy(), slice.max.min(casters.max).xy(), scale);
            }
        }
        add(casters.min.xy(), casters.max.xy(), whole.min(finest));
    }

    /// The ranges of depth that the camera's view is cut into, nearest first.
    fn slices(&self, scene_width: f32) -> impl Iterator<Item = (f32, f32)> {
        let (nearest, farthest) = self.depths;
        let perspective = self.camera.projection.perspective;
        let nearest_slice =
            libm::floorf(libm::logf(nearest.max(scene_width * 1e-4)) / libm::logf(CASCADE_RATIO));
        let first = if perspective {
            (libm::powf(CASCADE_RATIO, nearest_slice), libm::powf(CASCADE_RATIO, nearest_slice + 1.0))
        } else {
            self.depths
        };
        let slices = std::iter::successors(Some(first), |&(_, far)| Some((far, far * CASCADE_RATIO)));
        slices.take(if perspective { MAX_CASCADES } else { 1 }).take_while(move |&(near, _)| near < farthest)
    }

    /// A view from a point, cut down to the casters within `reach` of its axis at a distance of 1.
    fn perspective(&self, view_from_world: Affine3A, reach: Vec2, softness: f32) -> Option<View> {
        let mut min = reach;
        let mut max = -reach;
        let mut farthest = 0.0_f32;
        let mut nearest = f32::INFINITY;
        for bounds in self.seen_from(view_from_world).filter(|bounds| bounds.min.z < 0.0) {
            let (far, near) = (-bounds.min.z, (-bounds.max.z).max(-bounds.min.z * 1e-6));
            let low = (bounds.min.xy() / near).min(bounds.min.xy() / far).max(-reach);
            let high = (bounds.max.xy() / near).max(bounds.max.xy() / far).min(reach);
            if low.cmple(high).all() {
                min = min.min(low);
                max = max.max(high);
                farthest = farthest.max(far);
                nearest = nearest.min(far.midpoint(near));
            }
        }
        let width = Some((max - min).max_element()).filter(|&width| width > 0.0 && farthest > 0.0)?;
        let scale =
            texel_ladder(RESOLUTION / width.max(1e-3)).min(SOFT_TEXELS * nearest / softness).max(16.0);
        Some(View::new(
            view_from_world,
            fitted_projection([min, max], self.border(softness), scale, true, farthest * 1e-6, f32::INFINITY),
        ))
    }
}

/// Rounds a scale up to a power of 2^(1/3).
fn texel_ladder(scale: f32) -> f32 {
    libm::exp2f(libm::ceilf(3.0 * libm::log2f(scale)) / 3.0)
}

fn fitted_projection(
    [min, max]: [Vec2; 2],
    border: f32,
    scale: f32,
    perspective: bool,
    near: f32,
    far: f32,
) -> ScreenProjection {
    let (first, last) = ((min * scale).floor() - border, (max * scale).ceil() + border);
    // Far from the origin, rounding can make the difference anything.
    let size = (last - first).as_uvec2().clamp(glam::UVec2::splat(16), glam::UVec2::splat(4096));
    ScreenProjection {
        size,
        scale: Vec2::splat(scale),
        center: Vec2::new(-first.x, last.y),
        perspective,
        near,
        far,
        supersampling: 1,
    }
}
