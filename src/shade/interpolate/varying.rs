//! One attribute at the three corners of sixteen triangles.

use crate::{shade::fragments::Barycentrics, simd::*};

/// Four values across sixteen triangles: at the first corner, and from there to the other two.
#[derive(Clone, Copy)]
pub struct Varying<S: Simd> {
    pub first: [Floats<S>; 4],
    pub to_second: [Floats<S>; 4],
    pub to_third: [Floats<S>; 4],
}

impl<S: Simd> Varying<S> {
    #[inline(always)]
    pub fn lookup(simd: S, table: &Table, [a, b, c]: [Rows<S>; 3]) -> Self {
        let first = table.lookup(simd, a);
        let mut to_second = table.lookup(simd, b);
        let mut to_third = table.lookup(simd, c);
        for k in 0..4 {
            to_second[k] -= first[k];
            to_third[k] -= first[k];
        }
        Self { first, to_second, to_third }
    }

    /// How much value `k` changes when the weights change by this much.
    #[inline(always)]
    pub fn change(&self, k: usize, second: Floats<S>, third: Floats<S>) -> Floats<S> {
        self.to_second[k] * second + self.to_third[k] * third
    }

    #[inline(always)]
    pub fn at(&self, k: usize, weights: &Barycentrics<S>) -> Floats<S> {
        self.first[k] + self.change(k, weights.second, weights.third)
    }

    /// The first three values.
    #[inline(always)]
    pub fn vector_at(&self, weights: &Barycentrics<S>) -> Vec3x16<S> {
        Vec3x16::new(self.at(0, weights), self.at(1, weights), self.at(2, weights))
    }
}

/// The first three columns of a table.
#[inline(always)]
pub fn xyz<S: Simd>([x, y, z, _]: [Floats<S>; 4]) -> Vec3x16<S> {
    Vec3x16::new(x, y, z)
}
