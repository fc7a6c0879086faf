//! The filaments that a slicer's user has painted on triangles.
//!
//! PrusaSlicer, Bambu Studio and OrcaSlicer store a tree for each triangle, as hexadecimal digits
//! that are read from the last to the first. A digit's low two bits say how many sides are halved.
//! Its high two then name a corner, and the children follow, last first. With no side halved, the
//! high two are the filament instead; 3 means that further digits add to it.

use hashbrown::HashSet;

use crate::geometry::{Vertex, position_key};

/// Halving more often than this leaves nothing that an `f32` can tell apart.
const MAX_DEPTH: usize = 64;

type Edge = [(u64, u32); 2];

/// The painted triangles of one mesh.
#[derive(Default)]
pub struct Painting {
    halved: HashSet<Edge>,
}

impl Painting {
    /// Gives `each` the pieces of a triangle with their filaments, counted from 1, or 0 where it is
    /// not painted. Returns nothing if the code is malformed.
    pub fn decode(
        &mut self,
        code: &str,
        corners: [Vertex; 3],
        each: &mut impl FnMut([Vertex; 3], u32),
    ) -> Option<()> {
        self.branch(&mut code.trim().chars().rev().map_while(|digit| digit.to_digit(16)), corners, 0, each)
    }

    fn branch(
        &mut self,
        digits: &mut impl Iterator<Item = u32>,
        mut corners: [Vertex; 3],
        depth: usize,
        each: &mut impl FnMut([Vertex; 3], u32),
    ) -> Option<()> {
        let digit = digits.next().filter(|_| depth < MAX_DEPTH)?;
        let sides = digit & 3;
        let high = digit >> 2;
        if sides == 0 {
            each(corners, if high == 3 { 3 + extension(digits)? } else { high });
            return Some(());
        }
        corners.rotate_left(high as usize % 3);
        let [a, b, c] = corners;
        let children = match sides {
            1 => {
                let bc = self.halve(b, c);
                vec![[a, b, bc], [bc, c, a]]
            }
            2 => {
                let [ab, ca] = [self.halve(a, b), self.halve(c, a)];
                vec![[a, ab, ca], [ab, b, ca], [b, c, ca]]
            }
            _ => {
                let [ab, bc, ca] = [self.halve(a, b), self.halve(b, c), self.halve(c, a)];
                vec![[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]
            }
        };
        children.into_iter().rev().try_for_each(|child| self.branch(digits, child, depth + 1, each))
    }

    fn halve(&mut self, from: Vertex, to: Vertex) -> Vertex {
        let middle = from.midpoint(to);
        if middle.position != from.position && middle.position != to.position {
            self.halved.insert(edge(&from, &to));
        }
        middle
    }

    /// Cuts a triangle wherever a neighbour has halved a shared edge. Left as they are, such
    /// T-junctions open pinholes. All triangles must have been decoded.
    pub fn mend(
        &self,
        mut corners: [Vertex; 3],
        each: &mut impl FnMut([Vertex; 3]) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut pending = Vec::new();
        loop {
            match (0..3).find(|&k| self.halved.contains(&edge(&corners[k], &corners[(k + 1) % 3]))) {
                Some(k) if pending.len() < MAX_DEPTH => {
                    corners.rotate_left(k);
                    let [a, b, c] = corners;
                    pending.push([a.midpoint(b), b, c]);
                    corners = [a, a.midpoint(b), c];
                }
                _ => {
                    each(corners)?;
                    let Some(next) = pending.pop() else { return Ok(()) };
                    corners = next;
                }
            }
        }
    }
}

/// The sum of digits up to the first that is not 15.
fn extension(digits: &mut impl Iterator<Item = u32>) -> Option<u32> {
    let mut sum = 0_u32;
    loop {
        let digit = digits.next()?;
        sum = (sum + digit).min(u16::MAX.into());
        if digit < 15 {
            return Some(sum);
        }
    }
}

fn edge(from: &Vertex, to: &Vertex) -> Edge {
    let [from, to] = [from, to].map(|vertex| position_key(vertex.position));
    [from.min(to), from.max(to)]
}
