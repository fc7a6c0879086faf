//! A chessboard pattern, filtered analytically.

use glam::{Vec2, Vec3};

use crate::{simd::*, texture::TexCoords};

/// Two colours in a chessboard pattern, worked out at each pixel, so it is sharp at any zoom.
#[derive(Clone, Copy, Debug)]
pub struct Checker {
    /// One tile's width and height in texture coordinates.
    pub size: Vec2,
    /// The colour of the tile that starts at (0, 0), and that of its neighbours.
    pub colors: [Vec3; 2],
}

impl Checker {
    /// The pattern averaged over each pixel, so that distant tiles fade to grey without moiré.
    #[inline(always)]
    pub(crate) fn color<S: Simd>(&self, place: &TexCoords<S>) -> Vec3x16<S> {
        let mut product = floats(place.at[0].simd, 1.0);
        for axis in 0..2 {
            let tiles = place.at[axis] / self.size[axis];
            let width = (place.ddx[axis].abs().max(place.ddy[axis].abs()) / self.size[axis]).max(1e-3);
            let tiles = tiles - (tiles * 0.5).floor() * 2.0;
            product *= (square_wave_integral(tiles + width * 0.5)
                - square_wave_integral(tiles - width * 0.5))
                / width;
        }
        let [even, odd] = self.colors;
        Vec3x16::splat(product.simd, (even - odd) / 2.0) * product + (even + odd) / 2.0
    }
}

/// The integral of a wave that is 1 from 0 to 1, and -1 from 1 to 2.
#[inline(always)]
fn square_wave_integral<S: Simd>(x: Floats<S>) -> Floats<S> {
    1.0 - (x - (x * 0.5).floor() * 2.0 - 1.0).abs()
}
