//! Finds the tiles that each meshlet touches, and drops the meshlets that cannot be seen.

use glam::{Affine3A, IVec2, Mat4, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{Draw, Pass, Purpose, Settings};
use crate::{
    geometry::{Cluster, Lens, MeshletIndex, Topology},
    raster::{Clipper, Culled, GUARD_BAND, PixelRect, TILE},
    shade::{AlphaTest, Shading, Surface},
    simd::*,
};

/// What one pass works out for each draw.
#[derive(Clone, Copy)]
pub struct Placed {
    pub view_from_model: Affine3A,
    pub screen_from_model: Mat4,
    pub culled: Culled,
    pub shading: Shading,
    /// The width of its strokes in pixels, or 0 if it has none.
    pub line_width: f32,
    pub cutout: Option<AlphaTest>,
    /// Whether its depths are turns, which its boxes say nothing about.
    in_turns: bool,
}

impl Placed {
    fn new(draw: &Draw, pass: &Pass, screen_from_view: &Mat4, settings: &Settings, inspected: bool) -> Self {
        let view_from_world =
            if draw.overlay { pass.view.lens.view_from_overlay() } else { pass.view.view_from_world };
        let view_from_model = view_from_world * *draw.world_from_model;
        let shading = if draw.overlay {
            Shading::Unlit
        } else {
            Surface::shading_for(draw.geometry, draw.material, settings.shading)
        };
        // Inspections need a normal at each pixel.
        let shading = match shading {
            Shading::Unlit | Shading::Gouraud | Shading::Pbr
                if inspected && !draw.overlay && draw.geometry.has_normals =>
            {
                Shading::Phong
            }

            _ => shading,
        };
        let one_sided = !matches!(pass.purpose, Purpose::Shadow { .. })
            && !draw.overlay
            && settings.cull.filter(|_| !draw.geometry.is_drawing).unwrap_or(!draw.material.double_sided);
        let culled = match one_sided && draw.geometry.topology == Topology::Triangles {
            false => Culled::Neither,
            true if view_from_model.matrix3.as_dmat3().determinant() < 0.0 => Culled::CounterClockwise,
            true => Culled::Clockwise,
        };
        let mut screen_from_model = *screen_from_view * view_from_model;
        if shading == Shading::Wireframe && !draw.overlay {
            // A stroke has one depth across its width, so it must stand clear of the face that it edges.
            screen_from_model =
                pass.view.lens.lift(2.0 * pass.view.lens.magnification as f32) * screen_from_model;
        } else if draw.material.depth_bias != 0.0 && !matches!(pass.purpose, Purpose::Shadow { .. }) {
            screen_from_model = pass.view.lens.lift(draw.material.depth_bias) * screen_from_model;
        }
        let strokes = shading == Shading::Wireframe || draw.geometry.topology != Topology::Triangles;
        let line_width = if strokes {
            (draw.material.line_width * pass.view.lens.magnification as f32)
                .clamp(0.01, crate::limits::LINE_WIDTH)
        } else {
            0.0
        };
        // The holes in a translucent texture let light through, as a cut-out's do.
        let holes = matches!(pass.purpose, Purpose::Shadow { .. }) && draw.material.has_translucent_texture();
        Self {
            view_from_model,
            screen_from_model,
            culled,
            shading,
            line_width,
            cutout: draw.cutout.or(holes.then_some(AlphaTest::filtered(0.5 * draw.material.alpha))),
            in_turns: draw.turns.is_some(),
        }
    }
}

/// One meshlet in one tile.
#[derive(Clone, Copy)]
pub struct Item {
    pub draw: u32,
    pub meshlet: MeshletIndex,
    /// No part of it has a greater depth.
    pub nearest: f32,
    pub rect: PixelRect,
    /// Whether it may cross one of the clipper's planes.
    pub clipped: bool,
}

/// Each tile's items. They belong to jobs, not threads, so their order is always that of the draws.
#[derive(Default)]
pub struct Bins {
    pub placed: Vec<Placed>,
    /// How many clusters come before each draw's, and then their total.
    starts: Vec<usize>,
    jobs: Vec<Vec<Vec<Item>>>,
    jobs_used: usize,
}

impl Bins {
    pub fn fill(
        &mut self,
        level: SimdLevel,
        pass: &Pass,
        draws: &[Draw],
        clipper: &Clipper,
        settings: &Settings,
        inspected: bool,
    ) {
        let (lens, screen_from_view) = (&pass.view.lens, pass.view.lens.screen_from_view());
        let place = |draw| Placed::new(draw, pass, &screen_from_view, settings, inspected);
        draws.par_iter().with_min_len(1024).map(place).collect_into_vec(&mut self.placed);
        self.starts.clear();
        self.starts.push(0);
        for draw in draws {
            self.starts.push(self.starts[self.starts.len() - 1] + draw.geometry.clusters.len());
        }

        let total = self.starts[draws.len()];
        let job_count = (total / 64 + 1).min(2 * rayon::current_num_threads());
        self.jobs.resize_with(self.jobs.len().max(job_count), Vec::new);
        self.jobs_used = job_count;
        let tiles = (lens.size + TILE - 1) / TILE;
        let (starts, placed) = (&self.starts, &self.placed);
        self.jobs[..job_count].par_iter_mut().enumerate().for_each(|(job, bins)| {
            bins.resize_with(bins.len().max(tiles.element_product() as usize), Vec::new);
            bins.iter_mut().for_each(Vec::clear);
            let share = total * job / job_count..total * (job + 1) / job_count;
            let first = starts.partition_point(|&start| start <= share.start) - 1;
            for draw in (first..draws.len()).take_while(|&draw| starts[draw] < share.end) {
                let clusters = share.start.saturating_sub(starts[draw])..share.end.min(starts[draw + 1]) - starts[draw];
                let binner = Binner::new(draw as u32, &placed[draw], lens, clipper, tiles);
                let all = &draws[draw].geometry.clusters;
                dispatch!(level.level, simd => clusters.for_each(|number| binner.run(simd, &all[number], number, bins)));
            }
        });
    }

    /// The items of one tile, a job's at a time.
    pub fn of(&self, tile: usize) -> impl Iterator<Item = &[Item]> {
        self.jobs[..self.jobs_used].iter().map(move |bins| &bins[tile][..])
    }
}

/// Bins the meshlets of one draw.
struct Binner<'a> {
    draw: u32,
    placed: &'a Placed,
    lens: &'a Lens,
    tiles: UVec2,
    /// In the model's space: the picture's four sides, then the three planes that clip.
    planes: [Vec4; 7],
    /// In the model's space, if back faces are culled: the eye, or with w = 0 the way towards it.
    eye: Option<Vec4>,
}

impl<'a> Binner<'a> {
    fn new(draw: u32, placed: &'a Placed, lens: &'a Lens, clipper: &Clipper, tiles: UVec2) -> Self {
        let margin = placed.line_width / 2.0 + 1.0;
        let [left, right, top, bottom] =
            Lens::side_planes(Vec2::splat(-margin), lens.size.as_vec2() + margin);
        let ([near, far, own, ..], rows) = (clipper.planes, placed.screen_from_model.transpose());
        let planes = [left, right, top, bottom, near, far, own].map(|plane| rows * plane);
        let eye = (placed.culled != Culled::Neither).then(|| {
            let model_from_view = placed.view_from_model.inverse();
            if lens.perspective {
                model_from_view.translation.extend(1.0)
            } else {
                model_from_view.z_axis.extend(0.0)
            }
        });
        Self { draw, placed, lens, tiles, planes, eye }
    }

    #[simd]
    #[inline(never)]
    fn run<S: Simd>(&self, simd: S, cluster: &Cluster, number: usize, bins: &mut [Vec<Item>]) {
        let (center, half) =
            (Vectors::load(simd, &cluster.centers), Vectors::load(simd, &cluster.half_sizes));
        let mut live = lane_numbers(simd).simd_lt(cluster.len as i32);
        if let Some(eye) = self.eye {
            live &= !faces_away(cluster, center, half, eye);
        }
        let (outside, crossing, behind) = self.test_planes(center, half);
        live &= !outside;
        if !live.any_true() {
            return;
        }

        // A box that reaches behind the near plane may be anywhere on the screen.
        let ([left, top], [right, bottom], nearest) = self.project(center, half);
        let (size, margin) = (self.lens.size.as_vec2(), self.placed.line_width / 2.0 + 0.05);
        let (lowest, highest) = (left.min(top), right.max(bottom));
        let lost = behind | !(lowest.is_finite() & highest.is_finite());
        let beyond_guard = lowest.simd_lt(size.max_element() / 2.0 - GUARD_BAND + 1.0)
            | highest.simd_gt(size.min_element() / 2.0 + GUARD_BAND - 1.0);
        let clipped = (lost | crossing | beyond_guard).to_bitmask();
        let [left, right] = pixel_range(left - margin, right + margin, size.x, lost);
        let [top, bottom] = pixel_range(top - margin, bottom + margin, size.y, lost);
        let nearest = (lost | Mask::splat(simd, self.placed.in_turns))
            .select(floats(simd, f32::INFINITY), nearest * 1.0001)
            .to_array();

        for lane in set_bits(live.to_bitmask()) {
            let meshlet = (number * LANES + lane) as MeshletIndex;
            let item = Item {
                draw: self.draw,
                meshlet,
                nearest: nearest[lane],
                rect: PixelRect::EMPTY,
                clipped: clipped >> lane & 1 == 1,
            };
            self.append(item, IVec2::new(left[lane], top[lane]), IVec2::new(right[lane], bottom[lane]), bins);
        }
    }

    /// The boxes wholly outside a plane, those that may cross one that clips, and the near plane.
    #[inline(always)]
    fn test_planes<S: Simd>(&self, center: Vectors<S>, half: Vectors<S>) -> (Mask<S>, Mask<S>, Mask<S>) {
        let none = Mask::splat(center.x.simd, false);
        let (mut outside, mut crossing, mut behind) = (none, none, none);
        // Vertices are tested with other rounding, so each box grows by a few of its last bits.
        let half =
            half + (Vectors::new(center.x.abs(), center.y.abs(), center.z.abs()) + half) * Vec3::splat(2e-6);
        for (k, plane) in self.planes.iter().enumerate() {
            let (distance, reach) =
                (center.apply(*plane), half.apply(plane.abs() * Vec4::new(1.0, 1.0, 1.0, 2e-6)));
            outside |= distance.simd_lt(-reach);
            if k >= 4 {
                crossing |= !distance.simd_ge(reach);
            }
            if k == 4 && self.lens.perspective {
                behind = crossing;
            }
        }
        (outside, crossing, behind)
    }

    /// The lowest and highest x and y, and the greatest depth, of each box's corners.
    #[inline(always)]
    fn project<S: Simd>(
        &self,
        center: Vectors<S>,
        half: Vectors<S>,
    ) -> ([Floats<S>; 2], [Floats<S>; 2], Floats<S>) {
        let (simd, matrix) = (center.x.simd, &self.placed.screen_from_model);
        let (mut low, mut high) = ([floats(simd, f32::INFINITY); 2], [floats(simd, f32::NEG_INFINITY); 2]);
        let (mut nearest, rows) = (floats(simd, 0.0), matrix.transpose());

        // For each of x, y, z and w: its value at the eight corners.
        let mut corners = [[nearest; 8]; 4];
        for (k, values) in corners.iter_mut().enumerate() {
            let (middle, reach) = (center.apply(rows.col(k)), half * rows.col(k).truncate());
            let (above, below, sum, difference) =
                (middle + reach.x, middle - reach.x, reach.y + reach.z, reach.y - reach.z);
            *values = [
                above + sum,
                above - sum,
                above + difference,
                above - difference,
                below + sum,
                below - sum,
                below + difference,
                below - difference,
            ];
        }
        let [x, y, z, w] = &corners;
        for corner in 0..8 {
            let scale = 1.0 / w[corner];
            let (x, y) = (x[corner] * scale, y[corner] * scale);
            (low, high) = ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]);
            nearest = nearest.max(z[corner] * scale);
        }
        (low, high, nearest)
    }

    /// Adds the item to each tile under the pixels from `first` to `last`.
    #[inline(always)]
    fn append(&self, item: Item, first: IVec2, last: IVec2, bins: &mut [Vec<Item>]) {
        const SIDE: i32 = TILE as i32;
        let (first_tile, last_tile) = (first >> SIDE.ilog2(), last >> SIDE.ilog2());
        for row in first_tile.y..last_tile.y + 1 {
            for column in first_tile.x..last_tile.x + 1 {
                let origin = IVec2::new(column, row) * SIDE;
                let (first, last) =
                    ((first - origin).max(IVec2::ZERO), (last - origin).min(IVec2::splat(SIDE - 1)));
                let rect = PixelRect { first: first.as_u8vec2(), last: last.as_u8vec2() };
                bins[(row * self.tiles.x as i32 + column) as usize].push(Item { rect, ..item });
            }
        }
    }
}

/// Whether the eye is behind every triangle of a meshlet, judged by its normal cone and its sphere.
#[inline(always)]
fn faces_away<S: Simd>(cluster: &Cluster, center: Vectors<S>, half: Vectors<S>, eye: Vec4) -> Mask<S> {
    let simd = center.x.simd;
    let from_eye = center * Vec3::splat(eye.w) - eye.truncate();
    let (sine, radius) = (cluster.cone_sines.load(simd), half.dot(half).sqrt() * eye.w);
    let margin = sine * from_eye.dot(from_eye).sqrt() + radius;
    from_eye.dot(Vectors::load(simd, &cluster.cone_axes)).simd_gt(margin) & margin.simd_gt(0.0)
}

/// The first and last of `count` pixels between two coordinates, or all of them where `lost`.
#[inline(always)]
fn pixel_range<S: Simd>(low: Floats<S>, high: Floats<S>, count: f32, lost: Mask<S>) -> [[i32; LANES]; 2] {
    let (zero, last) = (floats(low.simd, 0.0), floats(low.simd, count - 1.0));
    let first: Ints<S> = lost.select(zero, low).max(zero).min(last).to_int();
    [first.to_array(), lost.select(last, high).max(zero).min(last).to_int::<Ints<S>>().to_array()]
}
