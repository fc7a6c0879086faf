//! Textures made from formulas. Each one tiles, and the colour and height of a material line up.

use glam::{UVec2, Vec2, Vec3};
use serde::Deserialize;

use super::{ColorSpace, Texture};

const SIDE: u32 = 512;

/// A built-in texture.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq)]
pub enum Pattern {
    /// A wall of eight courses of four bricks.
    Bricks,
    /// The heights of `Bricks`, for bump and displacement maps.
    BrickHeights,
    /// Cobblestones.
    Stones,
    /// The heights of `Stones`.
    StoneHeights,
    /// Four by four squares of light and dark marble.
    Tiles,
    /// The normals of `Bricks`, for a normal map.
    BrickNormals,
    /// A woven lattice with holes, for a cut-out.
    Lattice,
    /// A pool of warm light, for a light map.
    Glow,
}

impl Pattern {
    /// Draws the pattern, with its colours decoded into `space`.
    pub fn texture(self, space: ColorSpace) -> Texture {
        let decoded: [f32; 256] = std::array::from_fn(|byte| space.decode_channel(byte as f32 / 255.0));
        let decode = |color: Vec3| color.map(|value| decoded[((value * 255.0) as usize).min(255)]);
        Texture::from_fn(UVec2::splat(SIDE), |x, y| {
            let at = (Vec2::new(x as f32, y as f32) + 0.5) / SIDE as f32;
            let value = match self {
                Self::Bricks => decode(bricks(at).0),
                Self::BrickHeights => Vec3::splat(bricks(at).1),
                Self::Stones => decode(stones(at).0),
                Self::StoneHeights => Vec3::splat(stones(at).1),
                Self::Tiles => decode(tiles(at)),
                Self::BrickNormals => {
                    let rise = |step: Vec2| {
                        bricks((at + step / SIDE as f32).fract()).1
                            - bricks((at + 1.0 - step / SIDE as f32).fract()).1
                    };
                    Vec3::new(-rise(Vec2::X), rise(Vec2::Y), 0.35).normalize() * 0.5 + 0.5
                }
                Self::Lattice => {
                    let slats = (Vec2::new(at.x + at.y, at.x + 1.0 - at.y) * 4.0).fract();
                    let wood = Vec3::new(0.85, 0.68, 0.42)
                        * (0.7 + 0.4 * grain(at, 8))
                        * if slats.x < 0.3 { 1.0 } else { 0.8 };
                    return decode(wood).extend(f32::from(slats.min_element() < 0.3));
                }
                Self::Glow => decode(
                    Vec3::new(1.0, 0.85, 0.55) * smooth_step(1.0 - 2.0 * at.distance(Vec2::splat(0.5))),
                ),
            };
            value.extend(1.0)
        })
    }
}

/// Colour and height.
fn bricks(at: Vec2) -> (Vec3, f32) {
    let course = (at.y * 8.0).floor();
    let along = at.x * 4.0 + course * 0.5;
    let to_edge = |fraction: f32| 0.5 - (fraction - 0.5).abs();
    let to_joint = (2.0 * to_edge(along.fract())).min(to_edge((at.y * 8.0).fract()));
    let grain = grain(at, 16);
    let brick = smooth_step((to_joint - 0.04) / 0.08);
    let firing = random(along as u32 % 4, course as u32);
    let clay = Vec3::new(0.58, 0.25, 0.18).lerp(Vec3::new(0.76, 0.44, 0.3), firing);
    let color = Vec3::new(0.72, 0.7, 0.65).lerp(clay, smooth_step(brick * 3.0));
    (color * (0.8 + 0.35 * grain), brick * (0.7 + 0.1 * firing) + 0.2 * grain)
}

/// Colour and height of cells around scattered points (Worley, "A Cellular Texture Basis Function").
fn stones(at: Vec2) -> (Vec3, f32) {
    const CELLS: u32 = 6;
    let place = at * CELLS as f32;
    let mut nearest = f32::MAX;
    let mut second = f32::MAX;
    let mut tint = 0.0;
    for neighbour in 0..9 {
        let cell = place.floor() + Vec2::new((neighbour % 3) as f32, (neighbour / 3) as f32) - 1.0;
        let UVec2 { x, y } = (cell + CELLS as f32).as_uvec2() % CELLS;
        let distance = place.distance(cell + 0.15 + 0.7 * Vec2::new(random(x, y), random(x + 99, y)));
        if distance < nearest {
            second = nearest;
            nearest = distance;
            tint = random(x, y + 99);
        } else {
            second = second.min(distance);
        }
    }
    let grain = grain(at, 16);
    let gap = second - nearest;
    let stone = Vec3::new(0.5, 0.52, 0.56).lerp(Vec3::new(0.74, 0.68, 0.58), tint);
    let color = Vec3::new(0.26, 0.24, 0.2).lerp(stone, smooth_step(gap * 7.0));
    (color * (0.78 + 0.4 * grain), 0.85 * smooth_step(gap * 2.2) + 0.15 * grain)
}

fn tiles(at: Vec2) -> Vec3 {
    let cell = (at * 4.0).as_uvec2();
    let within = (at * 4.0).fract();
    let vein = (2.0 * grain(at + random(cell.x, cell.y), 4) - 1.0).abs().sqrt();
    let marble = match (cell.x + cell.y) % 2 {
        0 => Vec3::new(0.72, 0.69, 0.64).lerp(Vec3::new(0.92, 0.9, 0.85), vein),
        _ => Vec3::new(0.42, 0.47, 0.52).lerp(Vec3::new(0.24, 0.29, 0.35), vein),
    };
    let to_joint = 0.5 - (within - 0.5).abs().max_element();
    Vec3::splat(0.36).lerp(marble, smooth_step(to_joint / 0.016))
}

/// Four octaves of value noise in 0..1, the coarsest with `cells` cells across the texture.
fn grain(at: Vec2, cells: u32) -> f32 {
    let octave = |cells: u32| {
        let cell = (at * cells as f32).as_uvec2();
        let blend = (at * cells as f32).fract().map(smooth_step);
        let corner =
            |x: u32, y: u32| random((cell.x + x) & (cells - 1), ((cell.y + y) & (cells - 1)) + cells);
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * blend.x;
        row(0) + (row(1) - row(0)) * blend.y
    };
    (8.0 * octave(cells) + 4.0 * octave(2 * cells) + 2.0 * octave(4 * cells) + octave(8 * cells)) / 15.0
}

fn smooth_step(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A hash of a lattice point, in 0..1.
fn random(x: u32, y: u32) -> f32 {
    let mixed =
        (x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_add(1).wrapping_mul(0x85eb_ca77)).wrapping_mul(0xc2b2_ae3d);
    ((mixed ^ mixed >> 15).wrapping_mul(0x27d4_eb2f) >> 8) as f32 / (1 << 24) as f32
}
