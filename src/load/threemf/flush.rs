//! Decides which volume shows where two lie flush: the later one, as 3MF says.
//!
//! Two faces in one plane have depths that differ only by rounding, so they would fight for each
//! pixel. A volume is brought a little nearer than all the earlier ones that it may touch.

use crate::geometry::Bounds;

/// In pixels. Vertices are snapped by 1/512, which this outweighs on all but the steepest slopes.
const STEP: f32 = 1.0 / 32.0;
/// Past a pixel, what lies below a surface would begin to show through it.
const MOST: f32 = 1.0;
/// About how many pairs are compared. With more, each meets only the first volumes and the latest.
const MAX_PAIRS: usize = 1 << 24;

/// The [`Material::depth_bias`](crate::Material) of each volume, given their boxes.
pub fn depth_biases(boxes: &[Bounds]) -> Vec<f32> {
    let window = (MAX_PAIRS / boxes.len().max(1)).max(8);
    let mut biases: Vec<f32> = Vec::with_capacity(boxes.len());
    for (number, own) in boxes.iter().enumerate() {
        let own = own.grown(1e-4 * own.diagonal());
        let earlier = (0..number.min(window)).chain(number.saturating_sub(window).max(window)..number);
        let touched = earlier.filter(|&other| own.touches(&boxes[other]));
        biases.push(touched.map(|other| biases[other] + STEP).fold(0.0, f32::max).min(MOST));
    }
    biases
}
