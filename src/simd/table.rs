//! A table of 64 rows of four floats, looked up sixteen rows at a time.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use super::{
    shuffle::{is_avx512 as by_columns, *},
    *,
};

/// Sixteen row numbers, of which the low six bits count.
#[derive(Clone, Copy)]
pub enum Rows<'a, S: Simd> {
    /// One row for all lanes, which needs no shuffling.
    Same(usize),
    Each(Ints<S>),
    Listed(&'a RowList),
}

/// Row numbers that are made ready once, for several lookups at the same level.
#[derive(Clone, Copy, Default)]
pub struct RowList(Starts);

impl RowList {
    #[inline(always)]
    pub fn new<S: Simd>(rows: Ints<S>) -> Self {
        Self(Starts::new(&[0.0; 256], if by_columns(rows.simd) { rows & 63 } else { (rows & 63) << 2 }))
    }
}

/// AVX-512 keeps the table by columns, and picks from one with two permutes. The other levels keep
/// it by rows, and transpose. A table must be read at the level that wrote it.
#[derive(Clone, Default)]
pub struct Table([FloatLanes; 16]);

impl Table {
    /// Writes rows `16 * packet..16 * packet + 16`.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, packet: usize, columns: [Floats<S>; 4]) {
        let packet = packet % 4;
        if by_columns(columns[0].simd) {
            for (column, &values) in columns.iter().enumerate() {
                self.0[column * 4 + packet].store(values);
            }
            return;
        }
        let rows: &mut [[f32; 4]; 64] = bytemuck::cast_mut(&mut self.0);
        for (first, &vector) in transpose_within_quarters(columns).iter().enumerate() {
            for (quarter, row) in quarters(vector).iter().enumerate() {
                row.store_array(&mut rows[packet * LANES + quarter * 4 + first]);
            }
        }
    }

    /// Reads what [`Table::store`] wrote.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, packet: usize) -> [Floats<S>; 4] {
        let (start, step) = if by_columns(simd) { (packet % 4, 4) } else { (packet % 4 * 4, 1) };
        let (first, second) = (self.0[start].load(simd), self.0[start + step].load(simd));
        let stored =
            [first, second, self.0[start + 2 * step].load(simd), self.0[start + 3 * step].load(simd)];
        if by_columns(simd) { stored } else { transpose_within_quarters(transpose_quarters(stored)) }
    }

    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, row: usize) -> [f32; 4] {
        let (words, row): (&[f32; 256], _) = (bytemuck::cast_ref(&self.0), row % 64);
        let (start, step) = if by_columns(simd) { (row, 64) } else { (row * 4, 1) };
        [words[start], words[start + step], words[start + 2 * step], words[start + 3 * step]]
    }

    #[inline(always)]
    pub fn lookup<S: Simd>(&self, simd: S, rows: Rows<S>) -> [Floats<S>; 4] {
        let rows = match rows {
            Rows::Listed(list) if by_columns(simd) => Rows::Each(list.0.load(simd)),
            other => other,
        };
        match rows {
            Rows::Listed(list) => gather_at(simd, bytemuck::cast_slice(&self.0), &list.0),
            Rows::Same(row) => {
                let [a, b, c, d] = self.row(simd, row);
                [floats(simd, a), floats(simd, b), floats(simd, c), floats(simd, d)]
            }
            #[cfg(target_arch = "x86_64")]
            Rows::Each(rows) if by_columns(simd) => {
                [self.permute(0, rows), self.permute(1, rows), self.permute(2, rows), self.permute(3, rows)]
            }
            Rows::Each(rows) => gather_quads(bytemuck::cast_slice(&self.0), (rows & 63) << 2),
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn permute<S: Simd>(&self, column: usize, rows: Ints<S>) -> Floats<S> {
        let (simd, parts) = (rows.simd, &self.0[column * 4..][..4]);
        assert!(by_columns(simd));
        // SAFETY: `by_columns` holds only where the CPU has AVX-512.
        let (low, high) = unsafe {
            (
                _mm512_permutex2var_ps(parts[0].load(simd).into(), rows.into(), parts[1].load(simd).into()),
                _mm512_permutex2var_ps(parts[2].load(simd).into(), rows.into(), parts[3].load(simd).into()),
            )
        };
        (rows & 32).simd_eq(0).select(Floats::simd_from(simd, low), Floats::simd_from(simd, high))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_finds_the_rows_that_it_stored() {
        let wanted = [0, 63, 31, 32, 17, 17, 48, 5, 64 + 9, 47, 15, 16, 33, 2, 60, 40];
        for level in SimdLevel::available() {
            dispatch!(level.level, simd => {
                let mut table = Table::default();
                for packet in 0..4 {
                    let row: Floats<_> = (lane_numbers(simd) + 16 * packet as i32).to_float();
                    table.store(packet, [row, row + 100.0, row + 200.0, row + 300.0]);
                }
                assert_eq!(table.packet(simd, 2)[1][5], 137.0);
                assert_eq!(table.row(simd, 37), [37.0, 137.0, 237.0, 337.0]);
                let columns = table.lookup(simd, Rows::Each(Ints::load_array(simd, wanted)));
                for (k, column) in columns.iter().enumerate() {
                    assert_eq!(column.to_array(), wanted.map(|row| (row % 64 + 100 * k as i32) as f32));
                }
            });
        }
    }
}
