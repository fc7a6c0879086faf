//! Closing the gaps between chosen lanes, and opening them again.
//!
//! Going through memory lets AVX2 treat each half on its own, without a branch.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

#[cfg(target_arch = "x86_64")]
use fearless_simd::f32x8;

use super::*;

/// Writes the chosen lanes, in order, to the start of `packed`. What follows them means nothing.
#[inline(always)]
pub fn pack<S: Simd>(values: Ints<S>, lanes: u16, packed: &mut [i32; LANES]) {
    #[cfg(target_arch = "x86_64")]
    if level::is_avx2(values.simd) {
        return pack_halves(values, lanes.to_le_bytes(), packed);
    }
    values.compress(Mask::from_bitmask(values.simd, lanes.into())).store_array(packed);
}

/// [`pack()`] for a mask. Returns the number of lanes.
#[inline(always)]
pub fn pack_where<S: Simd>(values: Ints<S>, chosen: Mask<S>, packed: &mut [i32; LANES]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if level::is_avx2(values.simd) {
        let (low, high) = values.simd.split_mask32x16(chosen);
        let (low, high) = (low.to_bitmask() as u8, high.to_bitmask() as u8);
        pack_halves(values, [low, high], packed);
        return (low.count_ones() + high.count_ones()) as usize;
    }
    values.compress(chosen).store_array(packed);
    chosen.to_bitmask().count_ones() as usize
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn pack_halves<S: Simd>(values: Ints<S>, [first, second]: [u8; 2], packed: &mut [i32; LANES]) {
    let (low, high) = values.split();
    let start = packed.as_mut_ptr();
    assert!(level::is_avx2(values.simd));
    // SAFETY: the token proves that the CPU has AVX2, and the second half starts at lane 8 or before.
    unsafe {
        _mm256_storeu_si256(start.cast(), _mm256_permutevar8x32_epi32(low.into(), order(&PACKS, first)));
        let high = _mm256_permutevar8x32_epi32(high.into(), order(&PACKS, second));
        _mm256_storeu_si256(start.add(first.count_ones() as usize).cast(), high);
    }
}

/// The reverse of [`pack()`], with 0 in the other lanes.
#[inline(always)]
pub fn unpack<S: Simd>(simd: S, packed: &[f32; LANES], lanes: u16) -> Floats<S> {
    #[cfg(target_arch = "x86_64")]
    if level::is_avx2(simd) {
        let [first, second] = lanes.to_le_bytes();
        // SAFETY: as in `pack_halves`.
        let (low, high) = unsafe {
            let (low, high) = (order(&UNPACKS, first), order(&UNPACKS, second));
            let rest = packed.as_ptr().add(first.count_ones() as usize);
            let low_values = _mm256_permutevar8x32_ps(_mm256_loadu_ps(packed.as_ptr()), low);
            let high_values = _mm256_permutevar8x32_ps(_mm256_loadu_ps(rest), high);
            (
                _mm256_and_ps(low_values, _mm256_castsi256_ps(_mm256_srai_epi32::<31>(low))),
                _mm256_and_ps(high_values, _mm256_castsi256_ps(_mm256_srai_epi32::<31>(high))),
            )
        };
        return f32x8::simd_from(simd, low).combine(f32x8::simd_from(simd, high));
    }
    let values = Floats::load_array_ref(simd, packed);
    // On AVX-512, expanding costs less than a branch.
    if !level::is_avx512(simd) && lanes == u16::MAX {
        return values;
    }
    // On Zen, the form that writes zeros waits for whatever its register held before.
    let chosen = Mask::from_bitmask(simd, lanes.into());
    chosen.select(values.expand_merge(chosen, values), floats(simd, 0.0))
}

/// For each choice of eight lanes, where each lane of the result comes from. Unpacking sets the
/// sign of those that are chosen.
#[cfg(target_arch = "x86_64")]
type Orders = [[u8; 8]; 256];
#[cfg(target_arch = "x86_64")]
static PACKS: Orders = orders().0;
#[cfg(target_arch = "x86_64")]
static UNPACKS: Orders = orders().1;

#[cfg(target_arch = "x86_64")]
const fn orders() -> (Orders, Orders) {
    let mut packs = [[0; 8]; 256];
    let mut unpacks = [[0; 8]; 256];
    let mut k = 0_usize;
    while k < 256 * 8 {
        let lanes = k / 8;
        let lane = k % 8;
        if lanes >> lane & 1 == 1 {
            let place = (lanes & ((1 << lane) - 1)).count_ones() as usize;
            packs[lanes][place] = lane as u8;
            unpacks[lanes][lane] = 0x80 | place as u8;
        }
        k += 1;
    }
    (packs, unpacks)
}

/// # Safety
/// The CPU must have AVX2.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
unsafe fn order(orders: &Orders, lanes: u8) -> __m256i {
    // SAFETY: the caller's promise.
    unsafe { _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(orders[usize::from(lanes)]))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_choice_of_lanes_is_packed_in_order_and_comes_back() {
        for level in SimdLevel::available() {
            dispatch!(level.level, simd => for lanes in (0..=u16::MAX).step_by(3) {
                let mut packed = [0; LANES];
                pack(lane_numbers(simd) + 1, lanes, &mut packed);
                assert!(set_bits(lanes.into()).zip(packed).all(|(lane, value)| value == lane as i32 + 1));
                let back = unpack(simd, &packed.map(|value| value as f32), lanes).to_array();
                assert_eq!(back, std::array::from_fn(|lane| f32::from(lanes >> lane & 1) * (lane + 1) as f32));
            });
        }
    }
}
