//! A grid of elevations.

use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;

/// Elevations in metres, row by row from the north. NaN is a hole.
pub struct Grid {
    pub size: UVec2,
    /// Metres between neighbouring points, east and south.
    pub spacing: Vec2,
    pub heights: Vec<f32>,
}

impl Grid {
    /// Nothing in a hole, or off the grid.
    pub fn height(&self, at: IVec2) -> Option<f32> {
        let at = Some(at.as_uvec2()).filter(|at| at.cmplt(self.size).all())?;
        Some(self.heights[(at.y * self.size.x + at.x) as usize]).filter(|height| !height.is_nan())
    }

    /// A point for each square of `step` by `step`, with the mean of those that are no holes: a box filter.
    pub fn averaged(&self, step: u32) -> Self {
        let size = (self.size + step - 1) / step;
        let (width, step) = (self.size.x as usize, step as usize);
        let row = |rows: &[f32]| {
            let mut sums = vec![(0.0, 0_u32); size.x as usize];
            for row in rows.chunks(width) {
                for ((sum, count), heights) in sums.iter_mut().zip(row.chunks(step)) {
                    for &height in heights.iter().filter(|height| !height.is_nan()) {
                        *sum += f64::from(height);
                        *count += 1;
                    }
                }
            }
            sums.into_iter().map(|(sum, count)| (sum / f64::from(count)) as f32)
        };
        let heights = self.heights.par_chunks(width * step).flat_map_iter(row).collect();
        Self { size, spacing: self.spacing * step as f32, heights }
    }

    /// With one more point all around, where each slope goes on as it was.
    pub fn padded(&self) -> Self {
        let size = self.size + 2;
        let last = self.size.as_ivec2() - 1;
        let height = |index: u32| {
            let at = UVec2::new(index % size.x, index / size.x).as_ivec2() - 1;
            let edge = at.clamp(IVec2::ZERO, last);
            let own = self.height(edge).unwrap_or(f32::NAN);
            own + (own - self.height(2 * edge - at).unwrap_or(own))
        };
        Self {
            size,
            spacing: self.spacing,
            heights: (0..size.element_product()).into_par_iter().map(height).collect(),
        }
    }

    /// About how many pieces its contour lines have.
    pub fn contour_crossings(&self, interval: f32) -> u64 {
        let crossings = |step: usize| {
            let pairs = self.heights.iter().zip(&self.heights[step..]);
            pairs
                .map(|(a, b)| ((a / interval).floor() - (b / interval).floor()).abs() as u64)
                .fold(0, u64::saturating_add)
        };
        let is_too_fine = self.heights.iter().any(|height| (height / interval).abs() > 1e7);
        if is_too_fine {
            u64::MAX
        } else {
            crossings(1).saturating_add(crossings(self.size.x as usize)).saturating_mul(2)
        }
    }
}
