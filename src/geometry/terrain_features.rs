//! Meshes that follow a terrain: its base, its contour lines, and lines that lie on it.

use glam::{DVec2, IVec2, Vec3, Vec3Swizzles, Vec4};

use super::{Terrain, Topology, TriangleMesh, Vertex};

/// A cell's corners, counter-clockwise from above.
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X];

impl Terrain<'_> {
    /// The corners of the cell to the south-east of a point, unless it has a hole.
    fn cell(&self, at: IVec2) -> Option<[Vec3; 4]> {
        let [a, b, c, d] = CORNERS.map(|corner| self.point(at + corner));
        Some([a?, b?, c?, d?])
    }

    fn cells(&self) -> impl Iterator<Item = (IVec2, [Vec3; 4])> {
        let last = self.grid.size.as_ivec2() - 1;
        let all = (0..last.y).flat_map(move |y| (0..last.x).map(move |x| IVec2::new(x, y)));
        all.filter_map(|at| Some((at, self.cell(at)?)))
    }

    /// Walls down to a floor, around the grid and its holes. The colours are those of ground and of water.
    pub fn base(&self, floor: f32, [rock, water]: [Vec4; 2]) -> TriangleMesh {
        let mut mesh = TriangleMesh::default();
        let mut push = |corners: [Vec3; 4], normal: Vec3, color| {
            let corners = corners.map(|position| {
                mesh.push_vertex(Vertex { normal, color: Some(color), ..Vertex::at(position) })
            });
            mesh.push_polygon(&corners);
        };
        let mut west = [Vec3::ZERO; 2];
        for (at, corners) in self.cells() {
            for (side, step) in [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y].into_iter().enumerate() {
                if self.cell(at + step).is_some() {
                    continue;
                }
                let (a, b) = (corners[side], corners[(side + 1) % 4]);
                let outwards = step.as_vec2().extend(0.0).xzy();
                let low = [a.with_y(floor), b.with_y(floor)];
                push([low[0], low[1], b, a], outwards, rock);
                if let Some(level) =
                    self.water.map(|level| level * self.exaggeration).filter(|&level| level > a.y.min(b.y))
                {
                    push([a, b, b.with_y(level.max(b.y)), a.with_y(level.max(a.y))], outwards, water);
                }
                // One face closes each run of cells in a row from below.
                if step == IVec2::NEG_X {
                    west = low;
                } else if step == IVec2::X {
                    push([west[0], low[1], low[0], west[1]], Vec3::NEG_Y, rock);
                }
            }
        }
        mesh
    }

    /// Where each triangle crosses the multiples of `interval` metres that `is_drawn` accepts: marching triangles.
    pub fn contours(&self, interval: f32, is_drawn: &dyn Fn(i64) -> bool) -> TriangleMesh {
        let mut mesh = TriangleMesh { topology: Topology::Lines, ..TriangleMesh::default() };
        let rise = interval * self.exaggeration;
        for (_, [north_west, south_west, south_east, north_east]) in self.cells() {
            for mut corners in [[south_west, north_east, north_west], [south_west, north_east, south_east]] {
                corners.sort_by(|a, b| a.y.total_cmp(&b.y));
                let [low, middle, high] = corners;
                for step in ((low.y / rise).floor() as i64 + 1..=(high.y / rise).floor() as i64)
                    .filter(|&step| is_drawn(step))
                {
                    let level = step as f32 * rise;
                    let cross = |a: Vec3, b: Vec3| a.lerp(b, ((level - a.y) / (b.y - a.y)).clamp(0.0, 1.0));
                    push_line(
                        &mut mesh,
                        cross(low, high),
                        if level <= middle.y { cross(low, middle) } else { cross(middle, high) },
                    );
                }
            }
        }
        mesh
    }

    /// Adds the line between two places, given in columns and rows of points, as it runs over the ground.
    pub fn lay_line(&self, from: DVec2, to: DVec2, mesh: &mut TriangleMesh) {
        // Liang and Barsky's clipping keeps the part that is over the grid.
        let [first, last] =
            [DVec2::ZERO, (self.grid.size - 1).as_dvec2()].map(|corner| (corner - from) / (to - from));
        let (enter, leave) = (first.min(last).max_element().max(0.0), first.max(last).min_element().min(1.0));
        if enter >= leave {
            return;
        }
        let (from, to) = (from.lerp(to, enter), from.lerp(to, leave));
        // The ground bends only at triangles' edges, where x, y or their sum is a whole number.
        let crossings = |from: f64, to: f64| {
            (from.min(to).ceil() as i64..from.max(to).ceil() as i64)
                .map(move |edge| (edge as f64 - from) / (to - from))
        };
        let axes = [(from.x, to.x), (from.y, to.y), (from.element_sum(), to.element_sum())];
        let mut bends: Vec<f64> =
            axes.into_iter().flat_map(|(from, to)| crossings(from, to)).chain([0.0, 1.0]).collect();
        bends.sort_by(f64::total_cmp);
        let place = |share: f64| self.surface(from.lerp(to, share));
        for (a, b) in bends
            .windows(2)
            .filter(|pair| pair[0] < pair[1])
            .filter_map(|pair| place(pair[0]).zip(place(pair[1])))
        {
            push_line(mesh, a, b);
        }
    }

    /// The point of the ground, or of the water above it.
    fn surface(&self, at: DVec2) -> Option<Vec3> {
        let cell = at.as_ivec2().min(self.grid.size.as_ivec2() - 2);
        let [north_west, south_west, south_east, north_east] = self.cell(cell)?;
        let within = (at - cell.as_dvec2()).as_vec2();
        let point = match within.element_sum() < 1.0 {
            true => north_west + (north_east - north_west) * within.x + (south_west - north_west) * within.y,
            false => {
                south_east
                    + (south_west - south_east) * (1.0 - within.x)
                    + (north_east - south_east) * (1.0 - within.y)
            }
        };
        Some(point.with_y(self.water.map_or(point.y, |level| point.y.max(level * self.exaggeration))))
    }
}

fn push_line(mesh: &mut TriangleMesh, from: Vec3, to: Vec3) {
    let first = mesh.positions.len() as u32;
    mesh.positions.extend([from, to]);
    mesh.triangles.push([first, first + 1, first + 1]);
}
