//! The pixels around one, enlarged. The triangle's edges are yellow, and so is each sample that is inside them.

use glam::{UVec2, Vec2, Vec3};

use crate::render::{Antialias, Picture};

/// How many pixels it shows across, and how wide it makes each.
const ACROSS: u32 = 9;
const ZOOM: u32 = 32;
const YELLOW: Vec3 = Vec3::new(255.0, 214.0, 10.0);
const SLATE: Vec3 = Vec3::new(110.0, 120.0, 140.0);

/// The `corners` are homogeneous pixels.
pub fn draw(picture: &Picture, middle: UVec2, antialias: Antialias, corners: Option<[Vec3; 3]>) -> Picture {
    let edges = corners.map(edge_functions);
    // The distance in pixels from the nearest edge, which is negative outside.
    let inside = |at: Vec2| {
        edges.map_or(f32::NEG_INFINITY, |edges| {
            edges.iter().map(|edge| edge.dot(at.extend(1.0))).fold(f32::INFINITY, f32::min)
        })
    };
    let samples = sample_positions(antialias, picture.size());
    let first = middle.as_vec2() - (ACROSS / 2) as f32;
    let size = UVec2::splat(ACROSS * ZOOM);
    let mut magnifier = Picture::default();
    magnifier.resize(size);
    magnifier.paste(UVec2::ZERO, size, |own| {
        let at = first + (own.as_vec2() + 0.5) / ZOOM as f32;
        let pixel = at.floor();
        let shown = Some(pixel.as_ivec2().as_uvec2()).filter(|pixel| pixel.cmplt(picture.size()).all());
        let [red, green, blue, _] =
            shown.map_or([0; 4], |pixel| picture.pixel(pixel.x, pixel.y)).map(f32::from);
        let mut color = Vec3::new(red, green, blue);
        let mut paint = |ink: Vec3, distance: f32, radius: f32| {
            color = color.lerp(ink, (radius + 0.5 - distance * ZOOM as f32).clamp(0.0, 1.0))
        };

        let from_border = (at - at.round()).abs().min_element();
        match pixel == middle.as_vec2() {
            true => paint(Vec3::splat(255.0), from_border, 2.0),
            false => paint(Vec3::ZERO, from_border, 0.25),
        }
        paint(Vec3::ZERO, inside(at).abs(), 1.7);
        paint(YELLOW, inside(at).abs(), 0.9);
        for sample in samples.iter().map(|&offset| pixel + offset) {
            paint(Vec3::ZERO, at.distance(sample), 2.9);
            paint(if inside(sample) >= 0.0 { YELLOW } else { SLATE }, at.distance(sample), 2.0);
        }
        color.round().as_u8vec3().extend(255).into()
    });
    magnifier
}

/// Olano and Greer's homogeneous edge functions, which need no clipping. Each gives a distance in pixels.
fn edge_functions(corners: [Vec3; 3]) -> [Vec3; 3] {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    let sign = a.cross(b).dot(c).signum();
    [b.cross(c), c.cross(a), a.cross(b)].map(|edge| (edge * sign / edge.truncate().length()).as_vec3())
}

/// From a pixel's top left corner.
fn sample_positions(antialias: Antialias, size: UVec2) -> Vec<Vec2> {
    let across = antialias.supersampling(size);
    let squares = (0..across * across).map(|index| UVec2::new(index % across, index / across).as_vec2());
    squares
        .flat_map(|square| {
            antialias.samples().in_pixel().map(move |offset| (square + offset) / across as f32)
        })
        .collect()
}
