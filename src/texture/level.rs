//! How one mip level lies in memory, and how it is averaged from the one before.
//!
//! A level has a border of one texel, copied from its opposite edge, and is cut into upright strips
//! whose rows run from the top. A row is one cache line, and ends with a copy of the next strip's first
//! texel. So a bilinear footprint is always two pairs of neighbours, in two lines that follow each other.

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::texel::Stored;

/// Strips that are filled side by side, so that their source is read along its rows.
const STRIPS_TOGETHER: usize = 8;

#[derive(Clone, Copy)]
pub struct Level {
    /// The index of its first texel.
    pub start: usize,
    pub size: UVec2,
}

impl Level {
    /// All the levels of a texture, down to one texel.
    pub fn chain<T: Stored>(size: UVec2) -> Vec<Self> {
        let next = |last: &Self| {
            (last.size != UVec2::ONE)
                .then(|| Self { start: last.end::<T>(), size: (last.size / 2).max(UVec2::ONE) })
        };
        std::iter::successors(Some(Self { start: 0, size }), next).collect()
    }

    #[inline]
    fn strip_length<T: Stored>(self) -> usize {
        (self.size.y as usize + 2) * T::ROW
    }

    pub fn end<T: Stored>(self) -> usize {
        self.start + self.strip_length::<T>() * (self.size.x as usize / T::STRIP + 1)
    }

    /// Coordinates count the border, so they start at 1.
    #[inline(always)]
    pub fn index<T: Stored>(self, x: usize, y: usize) -> usize {
        self.start + x / T::STRIP * self.strip_length::<T>() + y * T::ROW + x % T::STRIP
    }

    /// Writes its strips, which are all of `texels`.
    pub fn fill<T: Stored>(self, texels: &mut [T], texel: impl Fn(u32, u32) -> T + Sync) {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let length = self.strip_length::<T>();
        let groups = texels.par_chunks_mut(STRIPS_TOGETHER * length).with_min_len(256_usize.div_ceil(height));
        groups.enumerate().for_each(|(group, texels)| {
            let first = ((group * STRIPS_TOGETHER * T::STRIP + width - 1) % width) as u32;
            for y in 0..height {
                let mut x = first;
                let mut last = texel(x, y as u32);
                for strip in texels.chunks_exact_mut(length) {
                    let row = &mut strip[(y + 1) * T::ROW..][..T::ROW];
                    row[0] = last;
                    for stored in &mut row[1..] {
                        x = if x + 1 == self.size.x { 0 } else { x + 1 };
                        *stored = texel(x, y as u32);
                    }
                    last = row[T::STRIP];
                }
            }
            for strip in texels.chunks_exact_mut(length) {
                strip.copy_within(height * T::ROW..(height + 1) * T::ROW, 0);
                strip.copy_within(T::ROW..2 * T::ROW, (height + 1) * T::ROW);
            }
        });
    }

    /// Fills it with the means of the level before.
    pub fn average<T: Stored>(self, larger: Self, texels: &mut [T]) {
        let (source, own) = texels[..self.end::<T>()].split_at_mut(self.start);
        if larger.size % 2 == UVec2::ZERO {
            return self.fill(
                own,
                #[inline(always)]
                |x, y| {
                    let first = larger.index::<T>(2 * x as usize + 1, 2 * y as usize + 1);
                    let square = &source[first..][..T::ROW + 2];
                    T::mean([square[0], square[1], square[T::ROW], square[T::ROW + 1]])
                },
            );
        }
        let [across, down] = [0, 1].map(|axis| {
            (0..self.size[axis]).map(|index| box_filter(index, larger.size[axis])).collect::<Vec<_>>()
        });
        self.fill(own, |x, y| {
            let mut sum = Vec4::ZERO;
            for (row, down) in (2 * y as usize + 1..).zip(down[y as usize]).filter(|(_, share)| *share > 0.0)
            {
                for (column, across) in
                    (2 * x as usize + 1..).zip(across[x as usize]).filter(|(_, share)| *share > 0.0)
                {
                    sum += source[larger.index::<T>(column, row)].premultiplied() * (across * down);
                }
            }
            T::of_premultiplied(sum)
        });
    }
}

/// The shares of the texels, in a row of `length`, that lie under texel `index` of the next level. In a row
/// of odd length, a texel covers parts of three.
fn box_filter(index: u32, length: u32) -> [f32; 3] {
    let at = index as f32;
    let half = (length / 2) as f32;
    match length {
        1 => [1.0, 0.0, 0.0],
        _ if length.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [half - at, half, at + 1.0].map(|share| share / length as f32),
    }
}
