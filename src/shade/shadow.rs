//! Shadow maps (Williams, 1978): a point is lit if nothing is nearer to the light along its ray.

use glam::{Mat4, UVec2, Vec2};

use super::{Lighting, ViewLight, fragments::Fragments};
use crate::{geometry::Lens, simd::*};

/// About how many texels wide a soft edge is.
pub const SOFT_TEXELS: f32 = 6.0;

/// Searching more texels than this costs more than looking up a tile of pixels.
const MOST_SEARCHED: u32 = 1 << 17;

/// The depth of the nearest caster at each texel of a light's view, or 0.
#[derive(Default)]
pub struct ShadowMap {
    pub size: UVec2,
    /// Rows of `stride` texels, which leaves room for lookups to read past the last.
    lines: Lines,
    pub stride: usize,
}

impl ShadowMap {
    /// The depths, and the same from one row further down.
    #[inline(always)]
    fn rows(&self) -> [&[f32]; 2] {
        [&self.depths()[..self.depths().len() - self.stride], &self.depths()[self.stride..]]
    }

    pub fn resize(&mut self, size: UVec2) {
        // An odd number of cache lines spreads a column over the whole cache.
        (self.size, self.stride) = (size, ((size.x as usize + 4).div_ceil(LANES) | 1) * LANES);
        self.lines.make_room(self.stride / LANES * size.y as usize);
    }

    #[inline(always)]
    fn depths(&self) -> &[f32] {
        self.lines.get()
    }

    pub fn depths_mut(&mut self) -> &mut [f32] {
        self.lines.get_mut()
    }
}

/// How one view's points are found in one shadow map.
pub struct ShadowView {
    /// The rows of the matrix from view space to the map's screen space.
    rows: Mat4,
    perspective: bool,
}

impl ShadowView {
    /// `light_from_view` leads to the view space of the map's `lens`.
    pub fn new(lens: &Lens, light_from_view: glam::DAffine3) -> Self {
        // Texel centres become whole numbers.
        let shifted = Lens { center: lens.center - 0.5, ..*lens };
        // Rounding must not shadow a surface that faces the light, so it moves half a texel nearer.
        let mut rows = ((lens.lift(0.5) * shifted.screen_from_view()).as_dmat4() * light_from_view)
            .as_mat4()
            .transpose();
        if !lens.perspective {
            rows.z_axis.w += 4.0 * f32::EPSILON;
        }

        Self { rows, perspective: lens.perspective }
    }
}

/// Sets each fragment's `lit` to the share of `light` that no caster blocks, in the packets with a
/// bit in `wanted`.
///
/// A light may have several maps. A fragment uses the first that it falls in.
#[inline(always)]
pub fn find_lit<S: Simd>(
    simd: S,
    lighting: &Lighting,
    light: &ViewLight,
    wanted: u64,
    fragments: &mut [Fragments<S>],
) {
    match light.soft {
        true => look_up::<S, true>(simd, lighting, light, wanted, fragments),
        false => look_up::<S, false>(simd, lighting, light, wanted, fragments),
    }
}

/// Whether it is certain that no shadow of `light` falls between some points of one plane.
#[simd]
#[inline(never)]
pub fn misses<S: Simd>(_simd: S, lighting: &Lighting, light: &ViewLight, points: &Vectors<S>) -> bool {
    for (view, map) in
        lighting.shadows[light.shadows.clone()].iter().zip(&lighting.maps[light.shadows.clone()])
    {
        let (rows, w) = (&view.rows, points.apply(view.rows.w_axis));
        let at =
            Vectors::new(points.apply(rows.x_axis), points.apply(rows.y_axis), points.apply(rows.z_axis))
                * (1.0 / w);
        if !(w.simd_gt(0.0) & at.dot(at).is_finite()).all_true() {
            return false;
        }
        let first = (Vec2::new(at.x.reduce_min(), at.y.reduce_min()) - SOFT_TEXELS).as_uvec2().min(map.size);
        let end = (Vec2::new(at.x.reduce_max(), at.y.reduce_max()) + SOFT_TEXELS).as_uvec2().min(map.size);
        if (end - first).element_product() > MOST_SEARCHED {
            return false;
        }
        // Depths are not negative, so their bits are in the same order.
        let farthest = at.z.reduce_min().max(0.0).to_bits() as i32;
        for row in map.depths().chunks(map.stride).take(end.y as usize).skip(first.y as usize) {
            let mut nearest = 0;
            for depth in &row[first.x as usize..end.x as usize] {
                nearest = nearest.max(depth.to_bits() as i32);
            }
            if nearest > farthest {
                return false;
            }
        }
    }
    true
}

/// Makes the fragments black, and transparent as far as every light reaches them.
#[simd]
#[inline(never)]
pub fn keep_only_shadows<S: Simd>(simd: S, lighting: &Lighting, fragments: &mut [Fragments<S>]) {
    for fragments in fragments.iter_mut() {
        fragments.kept = floats(simd, 1.0);
    }
    for light in lighting.lights.iter().filter(|light| !light.shadows.is_empty()) {
        find_lit(simd, lighting, light, u64::MAX, fragments);
        for fragments in fragments.iter_mut() {
            fragments.kept *= fragments.lit;
        }
    }
    for Fragments { base, kept, .. } in fragments {
        (base.rgb, base.alpha) =
            (Vectors::splat(simd, glam::Vec3::ZERO), base.alpha * (1.0 - *kept).saturate());
    }
}

#[simd]
#[inline(never)]
fn look_up<S: Simd, const SOFT: bool>(
    simd: S,
    lighting: &Lighting,
    light: &ViewLight,
    wanted: u64,
    fragments: &mut [Fragments<S>],
) {
    let (views, maps) = (&lighting.shadows[light.shadows.clone()], &lighting.maps[light.shadows.clone()]);
    let before = if SOFT { SOFT_TEXELS as i32 / 2 } else { 0 };
    let first = before as f32;
    let (mut pending, mut unplaced) = ([u16::MAX; BATCH_PACKETS], wanted & ((1 << fragments.len()) - 1));
    for fragments in fragments.iter_mut() {
        fragments.lit = floats(simd, 1.0);
    }
    for (view, map) in views.iter().zip(maps) {
        let (last, mut within, mut hits) = (map.size.as_vec2() - 1.0 - first, [0; BATCH_PACKETS], 0);
        for packet in packets(unplaced) {
            let (Fragments { position, in_map, .. }, rows) = (&mut fragments[packet], &view.rows);
            let mut at = Vectors::new(
                position.apply(rows.x_axis),
                position.apply(rows.y_axis),
                position.apply(rows.z_axis),
            );
            if view.perspective {
                let w = position.apply(rows.w_axis);
                at = at * (1.0 / w);
                at.x = w.simd_gt(0.0).select(at.x, floats(simd, -1.0));
            }
            *in_map = at;
            let inside = at.x.min(at.y).simd_ge(first) & at.x.simd_lt(last.x) & at.y.simd_lt(last.y);
            within[packet] = inside.to_bitmask() as u16 & pending[packet];
            pending[packet] &= !within[packet];
            hits |= u64::from(within[packet] != 0) << packet;
            unplaced &= !(u64::from(pending[packet] == 0) << packet);
        }

        // The texels of the whole batch are asked for before any is needed.
        for packet in packets(hits) {
            let Fragments { in_map: Vectors { x, y, .. }, texels, .. } = &mut fragments[packet];
            let (column, row): (Ints<S>, Ints<S>) = (x.to_int(), y.to_int());
            let start = (row - before) * map.stride as i32 + column - before;
            // Starts are clamped so that the filter's last read, this far on, stays in the map.
            *texels = Starts::new(&map.depths()[if SOFT { 7 * map.stride + 4 } else { map.stride }..], start);
            (*x, *y) = (*x - column.to_float::<Floats<S>>(), *y - row.to_float::<Floats<S>>());
        }
        for packet in packets(hits) {
            fragments[packet].texels.prefetch(map.rows());
        }
        for packet in packets(hits) {
            let Fragments { in_map: Vectors { x, y, z }, texels, lit, .. } = &mut fragments[packet];
            let share = if SOFT {
                softened(map, texels, *x, *y, z.max(0.0))
            } else {
                filtered(map, texels, *x, *y, z.max(0.0))
            };
            *lit = Mask::from_bitmask(simd, within[packet].into()).select(share, *lit);
        }
    }
}

/// Compares `depth` with the four nearest texels, and blends the answers (Reeves et al., 1987).
#[inline(always)]
fn filtered<S: Simd>(
    map: &ShadowMap,
    texels: &Starts,
    right: Floats<S>,
    down: Floats<S>,
    depth: Floats<S>,
) -> Floats<S> {
    let zero = floats(depth.simd, 0.0);
    let mut rows = [zero; 2];
    for (lit, depths) in rows.iter_mut().zip(map.rows()) {
        let [a, b, ..] = gather_at(depth.simd, depths, texels);
        *lit = depth.simd_ge(a).select(1.0 - right, zero) + depth.simd_ge(b).select(right, zero);
    }
    rows[0].lerp(rows[1], down)
}

/// The same over 8 x 8 texels, whose weights fall to 0 at a distance of four.
#[inline(always)]
fn softened<S: Simd>(
    map: &ShadowMap,
    texels: &Starts,
    right: Floats<S>,
    down: Floats<S>,
    depth: Floats<S>,
) -> Floats<S> {
    let (depths, zero) = (map.depths(), floats(depth.simd, 0.0));
    let mut sum = zero;
    for line in 0..8 {
        let mut lit = zero;
        for half in [0, 4] {
            let row = &depths[line as usize * map.stride + half as usize..];
            for (&texel, k) in gather_at(depth.simd, row, texels).iter().zip(half..) {
                lit += depth.simd_ge(texel).select(4.0 - (right + (3 - k) as f32).abs(), zero);
            }
        }
        sum += lit * (4.0 - (down + (3 - line) as f32).abs());
    }
    sum * (1.0 / 256.0)
}
