//! Tables of 96 rows, one for each triangle of a meshlet.

use super::{shuffle::*, *};

const PACKETS: usize = 6;
pub const LONG_ROWS: usize = PACKETS * LANES;

/// A word in each row. The spare packet lets a gather read past the last.
#[derive(Default)]
pub struct Words([FloatLanes; PACKETS + 1]);

impl Words {
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, packet: usize, words: Ints<S>) {
        self.0[packet].store::<S>(words.bitcast());
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> i32 {
        bytemuck::cast_slice(&self.0)[row]
    }

    #[inline(always)]
    pub fn lookup<S: Simd>(&self, rows: Ints<S>) -> Ints<S> {
        #[cfg(target_arch = "x86_64")]
        if level::is_avx512(rows.simd) {
            let (low, high) = (pick_64(&self.0[..4], rows), pick_32(&self.0[4..6], rows));
            return rows.simd_lt(64).select(low, high).bitcast();
        }
        gather_quads(bytemuck::cast_slice(&self.0), rows)[0].bitcast()
    }
}

/// Three floats in each row, and one that is unused.
#[derive(Default)]
pub struct Triples([[FloatLanes; 4]; PACKETS]);

/// Sixteen rows of [`Triples`], made ready once for several lookups.
#[derive(Clone, Copy, Default)]
pub struct TripleRows(Starts);

impl TripleRows {
    #[inline(always)]
    pub fn new<S: Simd>(rows: Ints<S>) -> Self {
        Self(Starts::new(&[0.0; 4 * LONG_ROWS], rows << 2))
    }
}

#[derive(Clone, Copy)]
pub enum Chosen<'a> {
    /// One row for all lanes, which needs no shuffling.
    Same(usize),
    Each(&'a TripleRows),
}

impl Triples {
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, packet: usize, Vec3x16 { x, y, z }: Vec3x16<S>) {
        store_rows(&mut self.0[packet], [x, y, z, z]);
    }

    #[inline(always)]
    pub fn lookup<S: Simd>(&self, simd: S, rows: Chosen) -> Vec3x16<S> {
        match rows {
            Chosen::Same(row) => {
                let [x, y, z, _] = bytemuck::cast_ref::<_, [[f32; 4]; LONG_ROWS]>(&self.0)[row];
                Vec3x16::new(floats(simd, x), floats(simd, y), floats(simd, z))
            }
            Chosen::Each(TripleRows(starts)) => {
                let [x, y, z, _] = gather_at(simd, bytemuck::cast_slice(&self.0), starts);
                Vec3x16::new(x, y, z)
            }
        }
    }
}
