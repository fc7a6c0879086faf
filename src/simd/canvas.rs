//! Lends the squares of one image to many threads at once.

use std::{
    cmp::Reverse,
    marker::PhantomData,
    sync::atomic::{AtomicUsize, Ordering},
};

use glam::UVec2;

use super::*;

/// A row-major image that hands out each of its squares exactly once.
pub struct Canvas<'a, T> {
    pixels: *mut T,
    size: UVec2,
    stride: usize,
    side: u32,
    order: &'a [u32],
    taken: AtomicUsize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: threads reach the pixels only through regions, which never overlap.
unsafe impl<T: Send> Sync for Canvas<'_, T> {}

impl<'a, T> Canvas<'a, T> {
    /// Cuts the image into squares, numbered row by row, and queues the heaviest first.
    pub fn new(
        pixels: &'a mut [T],
        size: UVec2,
        stride: usize,
        side: u32,
        order: &'a mut Vec<u32>,
        weight: impl Fn(usize) -> usize,
    ) -> Self {
        assert!(size.min_element() > 0 && size.x as usize <= stride);
        assert!((size.y as usize - 1) * stride + size.x as usize <= pixels.len());
        order.clear();
        order.extend(0..size.x.div_ceil(side) * size.y.div_ceil(side));
        order.sort_unstable_by_key(|&square| (Reverse(weight(square as usize)), square));
        let pixels = pixels.as_mut_ptr();
        Self { pixels, size, stride, side, order, taken: AtomicUsize::new(0), borrow: PhantomData }
    }

    /// The next square in the queue.
    pub fn take(&self) -> Option<Region<'_, T>> {
        let number = *self.order.get(self.taken.fetch_add(1, Ordering::Relaxed))?;
        let columns = self.size.x.div_ceil(self.side);
        let origin = UVec2::new(number % columns, number / columns) * self.side;
        let size = (self.size - origin).min(UVec2::splat(self.side));
        Some(Region { canvas: self, number: number as usize, origin, size })
    }
}

/// Sole access to one square of a [`Canvas`], cut short at the image's edges.
pub struct Region<'a, T> {
    canvas: &'a Canvas<'a, T>,
    pub number: usize,
    origin: UVec2,
    size: UVec2,
}

impl<T> Region<'_, T> {
    pub fn origin(&self) -> UVec2 {
        self.origin
    }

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
        let start = (self.origin.y + y) as usize * self.canvas.stride + self.origin.x as usize;
        // SAFETY: `Canvas::new` checked that the image fits its slice, and its queue holds each
        // square once, so no other region reaches these pixels.
        unsafe { std::slice::from_raw_parts_mut(self.canvas.pixels.add(start), self.size.x as usize) }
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
    }
}

#[inline(always)]
fn stream<S: Simd>(vector: Floats<S>, words: &mut [f32; LANES]) {
    #[cfg(target_arch = "x86_64")]
    if words.as_ptr().cast::<FloatLanes>().is_aligned() {
        use std::arch::x86_64::*;
        let (level, start, (low, high)) = (vector.simd.level(), words.as_mut_ptr(), vector.split());
        // SAFETY: `words` is one aligned cache line, and each token proves its instruction set.
        // The region fences these stores when it is dropped, before anything can read them.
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
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE.
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}
