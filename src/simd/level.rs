//! Choosing an instruction set at run time.

use std::{fmt, str::FromStr};

use fearless_simd::{Level, Simd};

/// An instruction set that this CPU supports. Every level draws the same bytes.
///
/// The default is the fastest one. Others are parsed from their names: `sse2`, `sse4.2`, `avx2`,
/// `avx512` and `neon`.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    pub(crate) level: Level,
}

impl SimdLevel {
    /// The levels that this CPU supports, slowest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let candidates = [
            ("sse2", best.as_sse2().map(Level::Sse2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("avx512", best.as_avx512().map(Level::Avx512)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let candidates = [(if cfg!(target_arch = "aarch64") { "neon" } else { "portable" }, Some(best))];
        candidates.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::available().pop().unwrap_or(Self { name: "portable", level: Level::new() })
    }
}

impl FromStr for SimdLevel {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let available = Self::available();
        available.iter().copied().find(|level| level.name == name).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|level| level.name).collect();
            format!("this CPU supports {}", names.join(", "))
        })
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name)
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn is_avx2<S: Simd>(simd: S) -> bool {
    simd.level().as_avx2().is_some() && !is_avx512(simd)
}

#[inline(always)]
pub(super) fn is_avx512<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}
