//! Which triangle each fragment of a batch lies in.

use std::ops::Range;

use super::vertex_cache::VertexCache;
use crate::simd::{Chosen, RowList, TripleRows, packets, *};

/// Each fragment's x and y in the tile and its triangle's number, a byte apiece. There is one packet
/// more than in a batch, so that a whole vector can be written at any place.
pub type Places = [IntLanes; BATCH_PACKETS + 1];

/// The table rows of one packed triangle's corners.
#[inline(always)]
pub fn same_rows<S: Simd>(triangle: i32) -> [Rows<'static, S>; 3] {
    let [a, b, c, _] = triangle.to_le_bytes();
    [Rows::Same(a.into()), Rows::Same(b.into()), Rows::Same(c.into())]
}

/// The packets of a batch that come from the current meshlet, and the triangles that they lie in.
/// Finding those first lets each later loop stay short.
#[derive(Default)]
pub struct Packets {
    pub range: Range<usize>,
    /// A bit for each packet that is known to lie within one triangle, and so needs no shuffling.
    /// Then a bit for each other packet.
    uniform: u64,
    mixed: u64,
    /// Each uniform packet's triangle number.
    numbers: [u8; BATCH_PACKETS],
    vertex_rows: [[RowList; 3]; BATCH_PACKETS],
    triangle_rows: [TripleRows; BATCH_PACKETS],
}

impl Packets {
    /// Takes these packets of `places`, and with `large` looks for those within one triangle.
    #[inline(always)]
    pub fn begin<S: Simd>(&mut self, simd: S, places: &Places, packets: Range<usize>, large: bool) {
        let mut uniform = 0;
        for packet in packets.clone().take_while(|_| large).map(|packet| packet % BATCH_PACKETS) {
            let first = places[packet].0[0];
            uniform |= u64::from((places[packet].load(simd) ^ first).simd_lt(1 << 16).all_true()) << packet;
            self.numbers[packet] = (first >> 16) as u8;
        }
        self.uniform = uniform;
        self.mixed = !uniform & ((1 << packets.end) - (1 << packets.start));
        self.range = packets;
    }

    /// Prepares [`Packets::each`].
    #[inline(always)]
    pub fn find_vertices<S: Simd>(&mut self, simd: S, cache: &VertexCache, places: &Places) {
        for packet in packets(self.mixed) {
            self.vertex_rows[packet] =
                RowList::of_bytes(cache.triangles.lookup(places[packet].load(simd) >> 16));
        }
    }

    /// Runs a stage for each packet, with the table rows of its corners.
    #[inline(always)]
    pub fn each<S: Simd>(&self, cache: &VertexCache, mut stage: impl FnMut(usize, [Rows<S>; 3])) {
        for packet in packets(self.uniform) {
            stage(packet, same_rows(cache.triangles.get(self.numbers[packet].into())));
        }
        for packet in packets(self.mixed) {
            let [a, b, c] = &self.vertex_rows[packet];
            stage(packet, [Rows::Listed(a), Rows::Listed(b), Rows::Listed(c)]);
        }
    }

    /// Prepares [`Packets::each_triangle`].
    #[inline(always)]
    pub fn find_triangles<S: Simd>(&mut self, simd: S, places: &Places) {
        for packet in packets(self.mixed) {
            self.triangle_rows[packet] = TripleRows::new(places[packet].load(simd) >> 16);
        }
    }

    /// Runs a stage for each packet, with the rows of its triangles.
    #[inline(always)]
    pub fn each_triangle(&self, mut stage: impl FnMut(usize, Chosen)) {
        for packet in packets(self.uniform) {
            stage(packet, Chosen::Same(self.numbers[packet].into()));
        }
        for packet in packets(self.mixed) {
            stage(packet, Chosen::Each(&self.triangle_rows[packet]));
        }
    }
}
