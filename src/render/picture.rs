//! Finished pixels.

use std::fmt;

use glam::{UVec2, Vec4};

use crate::{
    simd::{IntLanes, LANES},
    texture::ColorSpace,
};

/// Rows of 8-bit sRGB pixels from the top, each red, green, blue and straight alpha.
#[derive(Clone, Default)]
pub struct Picture {
    size: UVec2,
    /// Whole cache lines, so that threads on neighbouring tiles rarely share one.
    lines: Vec<IntLanes>,
    /// The light before it was cut off at white, or nothing.
    pub(super) unlimited: Vec<Vec4>,
}

impl Picture {
    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &bytemuck::cast_slice(&self.lines)[..self.size.element_product() as usize]
    }

    /// Every pixel as linear light, premultiplied by its alpha. Under [`ToneMap::None`](crate::ToneMap::None)
    /// it is neither rounded to bytes nor cut off at white.
    pub fn light(&self) -> impl Iterator<Item = Vec4> {
        self.pixels().iter().enumerate().map(|(index, &bytes)| {
            self.unlimited.get(index).copied().unwrap_or_else(|| {
                let color = Vec4::from(bytes.map(f32::from)) / 255.0;
                ColorSpace::Linear.decode(color.truncate()).extend(1.0) * color.w
            })
        })
    }

    /// The pixel in column `x` and row `y`.
    ///
    /// # Panics
    /// If that is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.size.x, "column {x} of a {} picture", self.size);
        self.pixels()[(y * self.size.x + x) as usize]
    }

    /// Every pixel, row by row, to draw on.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.size.element_product() as usize]
    }

    /// Sets a rectangle's pixels, which `pixel` gives from the rectangle's own corner.
    pub(crate) fn paste(&mut self, corner: UVec2, size: UVec2, pixel: impl Fn(UVec2) -> [u8; 4]) {
        let width = self.size.x as usize;
        for (y, row) in (0..size.y).zip(self.pixels_mut().chunks_mut(width).skip(corner.y as usize)) {
            (0..size.x)
                .zip(&mut row[corner.x as usize..])
                .for_each(|(x, stored)| *stored = pixel(UVec2::new(x, y)));
        }
    }

    /// Changes the size, leaving the pixels undefined.
    pub(crate) fn resize(&mut self, size: UVec2) {
        self.size = size;
        self.unlimited.clear();
        self.lines.resize((size.element_product() as usize).div_ceil(LANES), IntLanes::default());
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.pixels() == other.pixels()
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Picture({})", self.size)
    }
}
