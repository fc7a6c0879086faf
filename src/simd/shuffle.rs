//! Moving data between lanes: transposes, and the gathers built from them.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::{f32x4, f32x8, u32x16};

#[cfg(target_arch = "x86_64")]
use super::level::is_avx2;
#[cfg(target_arch = "x86_64")]
use super::level::is_avx512;
use super::{prefetch::prefetch, *};

/// Sixteen places in a slice, each with room for four words.
///
/// Working these out in one loop and gathering in the next halves a gather's latency.
#[derive(Clone, Copy, Default)]
pub struct Starts {
    starts: IntLanes,
    /// None of them, read as unsigned, is higher.
    last: u32,
}

impl Starts {
    /// Starts past the end of `words` become its last four words.
    #[inline(always)]
    pub fn new<S: Simd>(words: &[f32], starts: Ints<S>) -> Self {
        let last =
            words.len().checked_sub(4).expect("a gather needs four words").min(u32::MAX as usize) as u32;
        Self { starts: starts.bitcast::<u32x16<S>>().min(last).bitcast::<Ints<S>>().into(), last }
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Ints<S> {
        self.starts.load(simd)
    }

    /// Asks the cache for the words along the diagonal of a 4 x 4 block, in both slices.
    #[inline(always)]
    pub fn prefetch(&self, slices: [&[f32]; 2]) {
        for lane in [0, 5, 10, 15] {
            for words in slices {
                prefetch(words.as_ptr().wrapping_add(self.starts.0[lane] as u32 as usize));
            }
        }
    }
}

/// Lane `i` of result `k` is `words[starts[i] + k]`. Starts past the end read the last four words.
#[inline(always)]
pub fn gather_quads<S: Simd>(words: &[f32], starts: Ints<S>) -> [Floats<S>; 4] {
    // Sixteen loads from memory are much faster than the lane extractions that LLVM would prefer.
    gather_at(starts.simd, words, std::hint::black_box(&Starts::new(words, starts)))
}

/// [`gather_quads`] at starts that were found earlier for the same words.
///
/// Sixteen 128-bit loads and a transpose cost a fraction of four hardware gathers.
#[inline(always)]
pub fn gather_at<S: Simd>(simd: S, words: &[f32], starts: &Starts) -> [Floats<S>; 4] {
    transpose_within_quarters(load_quads(simd, words, starts))
}

/// Quarter `j` of result `i` is the four words of lane `4 * j + i`.
#[inline(always)]
pub fn load_quads<S: Simd>(
    simd: S,
    words: &[f32],
    Starts { starts: IntLanes(starts), last }: &Starts,
) -> [Floats<S>; 4] {
    assert!(*last as usize + 4 <= words.len());
    macro_rules! quad {
        ($lane:expr) => {
            // SAFETY: each start was clamped to `last`, so four words from it lie inside `words`.
            f32x4::load_array(simd, unsafe {
                words.as_ptr().add(starts[$lane] as u32 as usize).cast::<[f32; 4]>().read_unaligned()
            })
        };
    }
    [
        join([quad!(0), quad!(4), quad!(8), quad!(12)]),
        join([quad!(1), quad!(5), quad!(9), quad!(13)]),
        join([quad!(2), quad!(6), quad!(10), quad!(14)]),
        join([quad!(3), quad!(7), quad!(11), quad!(15)]),
    ]
}

/// Lane `i` is `table[indices[i] % 16]`.
#[inline(always)]
pub fn pick<S: Simd>(table: &FloatLanes, indices: Ints<S>) -> Floats<S> {
    let simd = indices.simd;
    #[cfg(target_arch = "x86_64")]
    {
        if is_avx512(simd) {
            // SAFETY: the token proves that the CPU has AVX-512.
            return unsafe { _mm512_permutexvar_ps(indices.into(), table.load(simd).into()) }.simd_into(simd);
        }
        if is_avx2(simd) {
            let (first, second) = table.load(simd).split();
            let (low, high) = indices.split();
            let first = first.into();
            let second = second.into();
            let low = low.into();
            let high = high.into();
            // SAFETY: the token proves that the CPU has AVX2.
            let [a, b, c, d] = unsafe {
                let from_first =
                    (_mm256_permutevar8x32_ps(first, low), _mm256_permutevar8x32_ps(first, high));
                [
                    from_first.0,
                    from_first.1,
                    _mm256_permutevar8x32_ps(second, low),
                    _mm256_permutevar8x32_ps(second, high),
                ]
            };
            let from_first = f32x8::simd_from(simd, a).combine(f32x8::simd_from(simd, b));
            return (indices & 8)
                .simd_eq(0)
                .select(from_first, f32x8::simd_from(simd, c).combine(f32x8::simd_from(simd, d)));
        }
    }
    Floats::load_array(simd, indices.to_array().map(|index| table.0[index as usize % LANES]))
}

/// [`pick`] from two vectors, only on AVX-512.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn pick_32<S: Simd>(table: &[FloatLanes], indices: Ints<S>) -> Floats<S> {
    let simd = indices.simd;
    assert!(is_avx512(simd));
    // SAFETY: the token proves that the CPU has AVX-512.
    unsafe { _mm512_permutex2var_ps(table[0].load(simd).into(), indices.into(), table[1].load(simd).into()) }
        .simd_into(simd)
}

/// The same from four.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn pick_64<S: Simd>(table: &[FloatLanes], indices: Ints<S>) -> Floats<S> {
    (indices & 32).simd_eq(0).select(pick_32(&table[..2], indices), pick_32(&table[2..], indices))
}

/// Writes four columns as sixteen rows of four.
#[inline(always)]
pub(super) fn store_rows<S: Simd>(rows: &mut [FloatLanes; 4], columns: [Floats<S>; 4]) {
    let rows: &mut [[f32; 4]; LANES] = bytemuck::cast_mut(rows);
    for (first, &vector) in transpose_within_quarters(columns).iter().enumerate() {
        for (quarter, row) in quarters(vector).iter().enumerate() {
            row.store_array(&mut rows[quarter * 4 + first]);
        }
    }
}

/// Lane `i` of result `k` is `rows[indices[i] % 8][k]`. The rows should be constants.
#[inline(always)]
pub fn pick_quads<S: Simd>(rows: &[[f32; 4]; 8], indices: Ints<S>) -> [Floats<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if indices.simd.level().as_avx2().is_some() {
        let simd = indices.simd;
        let (low, high) = indices.split();
        let mut columns = [floats(simd, 0.0); 4];
        for (k, picked) in columns.iter_mut().enumerate() {
            let column = f32x8::load_array(simd, std::array::from_fn(|row| rows[row][k]));
            // SAFETY: the token proves that the CPU has AVX2, or AVX-512 where that is used.
            *picked = unsafe {
                if is_avx512(simd) {
                    _mm512_permutexvar_ps(indices.into(), column.combine(column).into()).simd_into(simd)
                } else {
                    let first = f32x8::simd_from(simd, _mm256_permutevar8x32_ps(column.into(), low.into()));
                    first
                        .combine(f32x8::simd_from(simd, _mm256_permutevar8x32_ps(column.into(), high.into())))
                }
            };
        }
        return columns;
    }
    gather_quads(rows.as_flattened(), (indices & 7) << 2)
}

/// Quarter `j` of result `i` is quarter `i` of vector `j`, where a quarter is four lanes.
#[inline(always)]
pub fn transpose_quarters<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    let a = quarters(a);
    let b = quarters(b);
    let c = quarters(c);
    let d = quarters(d);
    [
        join([a[0], b[0], c[0], d[0]]),
        join([a[1], b[1], c[1], d[1]]),
        join([a[2], b[2], c[2], d[2]]),
        join([a[3], b[3], c[3], d[3]]),
    ]
}

/// Transposes the 4 x 4 matrix that the vectors form in each quarter.
#[inline(always)]
pub fn transpose_within_quarters<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    let (ac_low, ac_high) = zip_within_quarters(a, c);
    let (bd_low, bd_high) = zip_within_quarters(b, d);
    let (x, y) = zip_within_quarters(ac_low, bd_low);
    let (z, w) = zip_within_quarters(ac_high, bd_high);
    [x, y, z, w]
}

#[inline(always)]
fn zip_within_quarters<S: Simd>(a: Floats<S>, b: Floats<S>) -> (Floats<S>, Floats<S>) {
    #[cfg(target_arch = "x86_64")]
    {
        let simd = a.simd;
        if is_avx512(simd) {
            let (a, b) = (a.into(), b.into());
            // SAFETY: the token proves that the CPU has AVX-512.
            let (low, high) = unsafe { (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b)) };
            return (low.simd_into(simd), high.simd_into(simd));
        }
        if is_avx2(simd) {
            let (a0, a1) = a.split();
            let (b0, b1) = b.split();
            let a0 = a0.into();
            let a1 = a1.into();
            let b0 = b0.into();
            let b1 = b1.into();
            // SAFETY: the token proves that the CPU has AVX2.
            let [low0, low1, high0, high1] = unsafe {
                let low0 = _mm256_unpacklo_ps(a0, b0);
                let high0 = _mm256_unpackhi_ps(a0, b0);
                [low0, _mm256_unpacklo_ps(a1, b1), high0, _mm256_unpackhi_ps(a1, b1)]
            };
            let low = f32x8::simd_from(simd, low0).combine(f32x8::simd_from(simd, low1));
            return (low, f32x8::simd_from(simd, high0).combine(f32x8::simd_from(simd, high1)));
        }
    }
    let (a, b) = (quarters(a), quarters(b));
    (
        join([a[0].zip_low(b[0]), a[1].zip_low(b[1]), a[2].zip_low(b[2]), a[3].zip_low(b[3])]),
        join([a[0].zip_high(b[0]), a[1].zip_high(b[1]), a[2].zip_high(b[2]), a[3].zip_high(b[3])]),
    )
}

#[inline(always)]
pub(super) fn quarters<S: Simd>(vector: Floats<S>) -> [f32x4<S>; 4] {
    let (low, high): (f32x8<S>, f32x8<S>) = vector.split();
    let (a, b) = low.split();
    let (c, d) = high.split();
    [a, b, c, d]
}

#[inline(always)]
fn join<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> Floats<S> {
    a.combine(b).combine(c.combine(d))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathers_agree_with_indexing_and_stay_in_bounds() {
        let words: Vec<f32> = (0..100).map(|word| word as f32).collect();
        let starts = [5, 0, 96, 97, -1, 33, 8, 8, 71, 2, 50, 1000, 13, 64, 7, 90];
        for level in SimdLevel::available() {
            dispatch!(level.level, simd => {
                let columns = gather_quads(&words, Ints::load_array(simd, starts));
                for (k, column) in columns.iter().enumerate() {
                    assert_eq!(column.to_array(), starts.map(|start| words[(start as usize).min(96) + k]));
                }
            });
        }
    }
}
