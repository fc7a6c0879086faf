//! Large buffers that start on a cache line.

use super::*;

/// Whole cache lines. The system zeroes each page when it is first used, and so on the thread that
/// uses it. It would not for a `Vec<IntLanes>`, which is cleared at once.
#[derive(Default)]
pub struct Lines {
    words: Vec<u32>,
    first: usize,
    len: usize,
}

impl Lines {
    pub fn zeroed(lines: usize) -> Self {
        let words = vec![0; (lines + 1) * LANES];
        Self { first: words.as_ptr().align_offset(align_of::<IntLanes>()), words, len: lines * LANES }
    }

    /// If it has fewer lines than this, replaces them all, with room to grow.
    pub fn make_room(&mut self, lines: usize) {
        if self.len < lines * LANES {
            *self = Self::zeroed(lines.next_power_of_two());
        }
    }

    #[inline(always)]
    pub fn get<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.words[self.first..][..self.len])
    }

    pub fn get_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.words[self.first..][..self.len])
    }
}
