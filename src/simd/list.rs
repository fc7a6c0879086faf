//! A list that grows without a branch.

/// The start of a slice, which must have room for one more than is ever kept.
pub struct List<'a, T> {
    room: &'a mut [T],
    len: usize,
}

impl<'a, T> List<'a, T> {
    #[inline(always)]
    pub fn new(room: &'a mut [T]) -> Self {
        Self { room, len: 0 }
    }

    /// The write costs a cycle, where a branch that is guessed wrong costs twenty.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, value: T) {
        self.room[self.len] = value;
        self.len += usize::from(wanted);
    }

    #[inline(always)]
    pub fn into_slice(self) -> &'a [T] {
        &self.room[..self.len]
    }
}
