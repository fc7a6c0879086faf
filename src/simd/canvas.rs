//! Lends the squares of one image to many threads at once.

use std::{
    marker::PhantomData,
    sync::atomic::{AtomicU64, Ordering},
};

use glam::UVec2;

use super::*;

/// The most squares in one image: 128 along each side.
const MOST_SQUARES: usize = 1 << 14;

/// A row-major image that hands out each of its squares at most once.
pub struct Canvas<'a, T> {
    pixels: *mut T,
    size: UVec2,
    stride: usize,
    side: u32,
    /// A bit for each square that has been handed out.
    lent: [AtomicU64; MOST_SQUARES / 64],
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: threads reach the pixels only through regions, which never overlap.
unsafe impl<T: Send> Sync for Canvas<'_, T> {}

impl<'a, T> Canvas<'a, T> {
    /// Cuts the image into squares, numbered row by row.
    ///
    /// # Panics
    /// If the image is empty, or does not fit `pixels`.
    pub fn new(pixels: &'a mut [T], size: UVec2, stride: usize, side: u32) -> Self {
        assert!(size.min_element() > 0 && size.x as usize <= stride);
        let end =
            (size.y as usize - 1).checked_mul(stride).and_then(|start| start.checked_add(size.x as usize));
        assert!(end.is_some_and(|end| end <= pixels.len()), "the image must fit its pixels");
        Self {
            pixels: pixels.as_mut_ptr(),
            size,
            stride,
            side,
            lent: [const { AtomicU64::new(0) }; _],
            borrow: PhantomData,
        }
    }

    /// # Panics
    /// If there is no such square, or it has been handed out before.
    pub fn region(&self, number: usize) -> Region<'_, T> {
        let bit = 1 << (number % 64);
        assert!(self.lent[number / 64].fetch_or(bit, Ordering::Relaxed) & bit == 0, "a square is lent once");
        let columns = self.size.x.div_ceil(self.side);
        let (column, row) = (number as u32 % columns, number as u32 / columns);
        assert!(row < self.size.y.div_ceil(self.side), "the square must be in the image");
        let origin = UVec2::new(column, row) * self.side;
        let size = (self.size - origin).min(UVec2::splat(self.side));
        Region { canvas: self, origin, size, streamed_rows: 0 }
    }
}

/// Sole access to one square of a [`Canvas`], cut short at the image's edges.
pub struct Region<'a, T> {
    canvas: &'a Canvas<'a, T>,
    origin: UVec2,
    size: UVec2,
    /// The rows above this one may have streaming stores that are yet to be fenced.
    streamed_rows: u32,
}

impl<T> Region<'_, T> {
    #[inline(always)]
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Row `y` of the square, or nothing below its last row.
    #[inline(always)]
    pub fn row(&mut self, y: u32) -> &mut [T] {
        if y >= self.size.y {
            return &mut [];
        }
        if y < self.streamed_rows {
            self.fence();
        }
        let start = (self.origin.y + y) as usize * self.canvas.stride + self.origin.x as usize;
        // SAFETY: `Canvas::new` checked that the image fits its slice, and each square is lent
        // once, so no other region reaches these pixels. No streaming store to them is in flight.
        unsafe { std::slice::from_raw_parts_mut(self.canvas.pixels.add(start), self.size.x as usize) }
    }

    /// Streaming stores are weakly ordered: nothing may touch their memory until they are fenced.
    fn fence(&mut self) {
        self.streamed_rows = 0;
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}

impl<T: Pod> Region<'_, T> {
    /// Writes sixteen words at a time along row `y`, as far as the row goes.
    ///
    /// If the frame does not read them again, whole cache lines skip the cache, where they would
    /// first have to be fetched and would then push out the tile's own buffers. If it does, those
    /// that have not changed are left alone, which keeps them in the other cores' caches.
    #[inline(always)]
    pub fn write_row<S: Simd>(
        &mut self,
        y: u32,
        read_again: bool,
        mut vector: impl FnMut(usize) -> Floats<S>,
    ) {
        let (whole, rest) = bytemuck::cast_slice_mut::<T, f32>(self.row(y)).as_chunks_mut::<LANES>();
        for (k, words) in whole.iter_mut().enumerate() {
            let vector = vector(k);
            if !read_again {
                stream(vector, words);
            } else if !vector
                .to_bits()
                .simd_eq(Floats::load_array_ref(vector.simd, words).to_bits())
                .all_true()
            {
                vector.store_array(words);
            }
        }
        if !rest.is_empty() {
            rest.copy_from_slice(&vector(whole.len()).as_slice()[..rest.len()]);
        }
        if !read_again {
            self.streamed_rows = self.streamed_rows.max(y.saturating_add(1));
        }
    }
}

#[inline(always)]
fn stream<S: Simd>(vector: Floats<S>, words: &mut [f32; LANES]) {
    #[cfg(target_arch = "x86_64")]
    if words.as_ptr().cast::<FloatLanes>().is_aligned() {
        use std::arch::x86_64::*;
        let level = vector.simd.level();
        let start = words.as_mut_ptr();
        let (low, high) = vector.split();
        // SAFETY: `words` is one aligned cache line, and each token proves its instruction set.
        // The region fences these stores before it gives out their row again, and when it is dropped.
        return unsafe {
            if level.as_avx512().is_some() {
                _mm512_stream_ps(start, vector.into());
            } else if level.as_avx2().is_some() {
                _mm256_stream_ps(start, low.into());
                _mm256_stream_ps(start.add(8), high.into());
            } else {
                for (k, &quarter) in shuffle::quarters(vector).iter().enumerate() {
                    _mm_stream_ps(start.add(4 * k), quarter.into());
                }
            }
        };
    }
    vector.store_array(words);
}

impl<T> Drop for Region<'_, T> {
    fn drop(&mut self) {
        self.fence();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "must fit"]
    fn a_stride_that_wraps_the_product_is_refused() {
        Canvas::new(&mut [0; 4], UVec2::new(2, 3), usize::MAX / 2 + 1, 2);
    }

    #[test]
    #[should_panic = "lent once"]
    fn no_square_is_lent_twice() {
        let mut pixels = [0; 4];
        let canvas = Canvas::new(&mut pixels, UVec2::splat(2), 2, 1);
        let _both = [canvas.region(3), canvas.region(3)];
    }
}
