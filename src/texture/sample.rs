//! Filtered texture lookups, a batch at a time.
//!
//! Sampling runs as two loops, addresses and then texels, so that the cache misses of a whole
//! batch overlap.

use glam::{Affine2, Vec4};

use super::{Colors, Filter, Map, Texture, Wrap, texel};
use crate::simd::*;

/// Packets of sixteen fragments in a batch.
pub const BATCH_PACKETS: usize = 16;
/// The most trilinear lookups that anisotropic filtering spends on one fragment.
const MAX_TAPS: f32 = 8.0;

/// Texture coordinates, and how they change from one pixel to the next.
#[derive(Clone, Copy)]
pub struct Coordinates<S: Simd> {
    pub at: [Floats<S>; 2],
    pub per_x: [Floats<S>; 2],
    pub per_y: [Floats<S>; 2],
}

impl<S: Simd> Coordinates<S> {
    /// Coordinates that read the full-size level.
    #[inline(always)]
    pub fn sharp(u: Floats<S>, v: Floats<S>) -> Self {
        let zero = [floats(u.simd, 0.0); 2];
        Self { at: [u, v], per_x: zero, per_y: zero }
    }

    #[inline(always)]
    pub fn transformed(&self, transform: &Affine2) -> Self {
        let [u, v] = turn(self.at, transform);
        let at = [u + transform.translation.x, v + transform.translation.y];
        Self { at, per_x: turn(self.per_x, transform), per_y: turn(self.per_y, transform) }
    }
}

#[inline(always)]
fn turn<S: Simd>([u, v]: [Floats<S>; 2], transform: &Affine2) -> [Floats<S>; 2] {
    let (a, b) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
    [u * a.x + v * b.x, u * a.y + v * b.y]
}

/// The 2 x 2 texels that a fragment reads from one level, and their share of the result.
#[derive(Clone, Copy)]
struct Footprint<S: Simd> {
    upper: Starts,
    lower: Starts,
    right: Floats<S>,
    down: Floats<S>,
    weight: Floats<S>,
}

/// Working space for lookups.
pub struct Sampler<S: Simd> {
    footprints: [Footprint<S>; 2 * BATCH_PACKETS],
    /// The packet that each footprint belongs to.
    owners: [usize; 2 * BATCH_PACKETS],
}

impl<S: Simd> Sampler<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (index, zero) = (Starts::default(), floats(simd, 0.0));
        let footprint = Footprint { upper: index, lower: index, right: zero, down: zero, weight: zero };
        Self { footprints: [footprint; _], owners: [0; _] }
    }

    /// Looks up `map` for up to a batch of packets. Alpha is left at 0 unless `ALPHA` is set.
    #[simd]
    pub fn sample<const ALPHA: bool>(
        &mut self,
        simd: S,
        map: &Map,
        places: &[Coordinates<S>],
        colors: &mut [Colors<S>],
    ) {
        colors[..places.len()].fill(Colors::splat(simd, Vec4::ZERO));
        for tap in 0..if map.filter == Filter::Anisotropic { MAX_TAPS as u32 } else { 1 } {
            match self.address(simd, map, places, tap as f32) {
                0 => break,
                count => self.fetch::<ALPHA>(simd, &map.texture, count, colors),
            }
        }
    }

    /// Lists the footprints of one tap, and returns their number.
    #[simd]
    #[inline(never)]
    fn address(&mut self, simd: S, map: &Map, places: &[Coordinates<S>], tap: f32) -> usize {
        let (size, last_level) = (map.texture.size().as_vec2(), (map.texture.levels.len() - 1) as f32);
        let (transformed, mut count) = (map.transform != Affine2::IDENTITY, 0);
        for (packet, place) in places.iter().enumerate() {
            let place = if transformed { place.transformed(&map.transform) } else { *place };
            let [mut u, mut v] = place.at;

            // The pixel's two sides, measured in texels and squared, choose the level.
            let ([ux, vx], [uy, vy]) = (place.per_x, place.per_y);
            let (ux, vx, uy, vy) = (ux * size.x, vx * size.y, uy * size.x, vy * size.y);
            let (across, down) = (ux * ux + vx * vx, uy * uy + vy * vy);
            let mut area = across.max(down);
            let mut weight = floats(simd, texel::SCALE);
            if map.filter == Filter::Anisotropic {
                // The 1.01 keeps a square pixel from rounding up to two taps.
                let taps = (area / (across.min(down).max(1.0) * 1.01)).sqrt().ceil().max(1.0).min(MAX_TAPS);
                let active = taps.simd_gt(tap);
                if !active.any_true() {
                    continue;
                }
                let (longer, along) = (across.simd_gt(down), (tap + 0.5) / taps - 0.5);
                u += longer.select(place.per_x[0], place.per_y[0]) * along;
                v += longer.select(place.per_x[1], place.per_y[1]) * along;
                area = (area / (taps * taps)).max(across.min(down));
                weight = active.select(weight / taps, floats(simd, 0.0));
            }
            // A float's bits are a piecewise linear logarithm: within 0.04 of a level.
            let bits = area.max(1.0).bitcast::<Ints<S>>() - 1f32.to_bits() as i32;
            let level = match map.filter {
                Filter::Nearest => floats(simd, 0.0),
                _ => (bits.to_float::<Floats<S>>() * (0.5 / (1 << 23) as f32)).min(last_level),
            };
            let finer: Ints<S> = level.to_int();
            let blend = level - finer.to_float::<Floats<S>>();

            let (u, v) = (map.wrap[0].fold(u), 1.0 - map.wrap[1].fold(v));
            self.footprints[count] = footprint(map, finer, u, v, weight - weight * blend);
            self.owners[count] = packet;
            count += 1;
            if blend.simd_gt(0.0).any_true() {
                self.footprints[count] = footprint(map, finer + 1, u, v, weight * blend);
                self.owners[count] = packet;
                count += 1;
            }
        }
        count
    }

    #[simd]
    #[inline(never)]
    fn fetch<const ALPHA: bool>(&self, simd: S, texture: &Texture, count: usize, colors: &mut [Colors<S>]) {
        let words: &[f32] = bytemuck::cast_slice(&texture.texels);
        for (footprint, &owner) in self.footprints[..count].iter().zip(&self.owners) {
            let mut sum = colors[owner];
            let lower = footprint.weight * footprint.down;
            for (row, weight) in [(&footprint.upper, footprint.weight - lower), (&footprint.lower, lower)] {
                let [left0, left1, right0, right1] = gather_at(simd, words, row);
                let right = weight * footprint.right;
                sum.add_texels(left0, left1, weight - right);
                sum.add_texels(right0, right1, right);
            }
            colors[owner].rgb = sum.rgb;
            if ALPHA {
                colors[owner].alpha = sum.alpha;
            }
        }
    }
}

#[inline(always)]
fn footprint<S: Simd>(
    map: &Map,
    level: Ints<S>,
    u: Floats<S>,
    v: Floats<S>,
    weight: Floats<S>,
) -> Footprint<S> {
    let ([starts, widths, heights], words) =
        (&map.texture.level_table, bytemuck::cast_slice(&map.texture.texels));
    let width = pick(widths, level);
    let (column, right) = locate(u, width, map.wrap[0], map.filter);
    let (row, down) = locate(v, pick(heights, level), map.wrap[1], map.filter);
    let stride = width.to_int::<Ints<S>>() + 2;
    let upper = pick(starts, level).bitcast::<Ints<S>>() + row * stride + column;
    let (upper, lower) = (Starts::new(words, upper << 1), Starts::new(words, (upper + stride) << 1));
    upper.prefetch(words, 0);
    lower.prefetch(words, 0);
    Footprint { upper, lower, right, down, weight }
}

/// The first of the two texels around a coordinate, counting the border, and the second's share.
#[inline(always)]
fn locate<S: Simd>(
    coordinate: Floats<S>,
    texels: Floats<S>,
    wrap: Wrap,
    filter: Filter,
) -> (Ints<S>, Floats<S>) {
    let mut position = coordinate * texels + 0.5;
    if filter == Filter::Nearest {
        position = (position + 0.5).floor().min(texels);
    } else if wrap != Wrap::Repeat {
        position = position.max(1.0).min(texels);
    }
    let first: Ints<S> = position.to_int();
    (first, position - first.to_float::<Floats<S>>())
}
