//! Colour by elevation.

use glam::{Vec3, Vec4};

use crate::texture::ColorSpace;

/// Elevations in metres, rising, each with an sRGB colour. There is at least one.
#[derive(Clone, Debug)]
pub enum Palette {
    /// The first band whose elevation is above a point gives its colour; failing that, the last.
    Bands(Vec<(f32, Vec3)>),
    /// Colours blend from each elevation to the next.
    Ramp(Vec<(f32, Vec3)>),
}

impl Palette {
    /// Green valleys, brown slopes and pale peaks, as in an atlas.
    pub(super) fn natural((low, high): (f32, f32)) -> Self {
        let stops = [
            (0.0, [0.36, 0.56, 0.38]),
            (0.2, [0.56, 0.7, 0.44]),
            (0.4, [0.85, 0.82, 0.56]),
            (0.6, [0.8, 0.64, 0.43]),
            (0.8, [0.68, 0.53, 0.44]),
            (1.0, [0.97, 0.96, 0.95]),
        ];
        Self::Ramp(stops.map(|(share, color)| (low + share * (high - low), color.into())).to_vec())
    }

    pub fn color(&self, height: f32) -> Vec3 {
        let (Self::Bands(stops) | Self::Ramp(stops)) = self;
        let above = first_above(stops, height);
        let (high, low) = (stops[above], stops[above.saturating_sub(1)]);
        match self {
            Self::Ramp(_) if high.0 > low.0 => {
                low.1.lerp(high.1, ((height - low.0) / (high.0 - low.0)).min(1.0))
            }
            _ => high.1,
        }
    }

    /// [`Palette::color`] in `space`, from a table, since a grid has millions of points.
    pub(super) fn lookup(&self, (low, high): (f32, f32), space: ColorSpace) -> impl Fn(f32) -> Vec4 + Sync {
        const STEPS: usize = 4096;
        let step = (high - low) / STEPS as f32;
        let colors: Vec<Vec3> = match self {
            Self::Bands(bands) => bands.iter().map(|band| band.1).collect(),
            Self::Ramp(_) => (0..=STEPS).map(|k| self.color(low + k as f32 * step)).collect(),
        };
        let colors: Vec<Vec4> = colors.into_iter().map(|color| space.decode(color).extend(1.0)).collect();
        move |height| match self {
            Self::Bands(bands) => colors[first_above(bands, height)],
            Self::Ramp(_) => colors[(((height - low) / step + 0.5) as usize).min(STEPS)],
        }
    }
}

fn first_above(stops: &[(f32, Vec3)], height: f32) -> usize {
    stops.partition_point(|stop| stop.0 <= height).min(stops.len() - 1)
}
