//! Seeded random numbers. A saved scene depends on them, so they are fixed here for good.

use glam::{Vec2, Vec3};

/// SplitMix64 (Steele, Lea and Flood, 2014), with its seed as the state.
pub struct Random(pub u64);

impl Random {
    /// From 0 up to 1.
    pub fn fraction(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }

    /// A point in the unit square around the origin.
    pub fn in_square(&mut self) -> Vec2 {
        Vec2::new(self.fraction(), self.fraction()) - 0.5
    }

    /// A point in the unit cube around the origin.
    pub fn in_cube(&mut self) -> Vec3 {
        self.in_square().extend(self.fraction() - 0.5)
    }
}
