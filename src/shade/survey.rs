//! Finds work that a flat face can skip in one tile, from a few of its points.

use super::{Lighting, Surface, fragments::Fragments, light::Origin, shadow};
use crate::simd::*;

/// What is known of one draw in one tile. The default is nothing.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    /// No light has a beam or a shadow here.
    pub unshadowed: bool,
    /// Nor does any light come from a point.
    pub placeless: bool,
    /// Every fragment gets the same light.
    pub evenly_lit: bool,
}

impl Survey {
    /// Takes a packet for each triangle, with the points of its plane from corner to corner of the
    /// tile. The triangles are `flat` if each has one normal.
    #[simd]
    pub fn new<S: Simd>(
        simd: S,
        surface: &Surface,
        lighting: &Lighting,
        planes: &[Fragments<S>],
        flat: bool,
    ) -> Self {
        let (mut unshadowed, mut one_normal) = (true, flat);
        for plane in planes {
            // Past a plane's horizon its area is not positive, and its points mean nothing.
            let ahead = plane.weights.per_area.simd_lt(1e19).all_true();
            for light in lighting.lights {
                unshadowed = unshadowed
                    && light.beam.is_none()
                    && (light.shadows.is_empty()
                        || ahead && shadow::misses(simd, lighting, light, &plane.position));
            }
            one_normal &= (plane.normal - planes[0].normal).is_zero().all_true();
        }
        let placeless =
            unshadowed && lighting.lights.iter().all(|light| matches!(light.origin, Origin::Direction(_)));
        Self { unshadowed, placeless, evenly_lit: placeless && one_normal && !surface.has_highlights() }
    }
}
