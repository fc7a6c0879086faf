//! Text as a mesh. Each glyph's Bézier outlines are flattened to polygons, and those are triangulated.

use ab_glyph::{Font, OutlineCurve};
use glam::Vec2;
use serde::Deserialize;

use super::{Geometry, TriangleMesh};
use crate::font::PROPORTIONAL;

/// A space as wide as a digit.
pub const FIGURE_SPACE: char = '\u{2007}';
/// The font's em, as a share of the height of a line.
const EM: f32 = 0.82;
/// How far the baseline is below the middle of a line, in ems.
const BASELINE: f32 = 0.36;
/// How far a curve may stray from its chords, in ems.
const FLATNESS: f32 = 0.0012;

/// Which point of each line lies on the origin.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum Align {
    /// Its start.
    Left = 0,
    /// Its middle.
    #[default]
    Center = 1,
    /// Its end.
    Right = 2,
}

/// How text is set.
#[derive(Clone, Copy, Debug)]
pub struct Lettering {
    /// The height of a line. The origin is halfway up the first.
    pub size: f32,
    pub align: Align,
}

impl Lettering {
    pub fn has_glyph(letter: char) -> bool {
        PROPORTIONAL.glyph_id(letter).0 != 0
    }

    /// Each letter, and the point halfway up its line and halfway along its advance.
    pub fn places(&self, text: &str) -> impl Iterator<Item = (char, Vec2)> {
        text.lines().enumerate().flat_map(move |(number, line)| {
            let mut pen = -line.chars().map(advance).sum::<f32>() * f32::from(self.align as u8) / 2.0;
            line.chars().map(move |letter| {
                pen += advance(letter);
                (letter, Vec2::new((pen - advance(letter) / 2.0) * EM, -(number as f32)) * self.size)
            })
        })
    }

    pub fn geometry(&self, text: &str) -> Geometry {
        let mut mesh = TriangleMesh::default();
        for (letter, middle) in self.places(text) {
            let origin = Vec2::new(own_advance(letter) / 2.0, BASELINE);
            for (points, corners) in triangulate(contours(letter)) {
                let first = mesh.positions.len() as u32;
                mesh.positions.extend(
                    points.iter().map(|point| (middle + (point - origin) * EM * self.size).extend(0.0)),
                );
                mesh.triangles.extend(
                    corners.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(|k| first + k)),
                );
            }
        }
        mesh.normals = vec![glam::Vec3::Z; mesh.positions.len()];
        Geometry { is_drawing: true, ..Geometry::new(mesh) }
    }
}

fn in_ems(units: f32) -> f32 {
    units / PROPORTIONAL.units_per_em().unwrap_or(1000.0)
}

/// All digits have one width, so that numbers line up.
fn advance(letter: char) -> f32 {
    own_advance(if letter.is_ascii_digit() { FIGURE_SPACE } else { letter })
}

fn own_advance(letter: char) -> f32 {
    in_ems(PROPORTIONAL.h_advance_unscaled(PROPORTIONAL.glyph_id(letter)))
}

/// A glyph's closed polygons, in ems. They run counter-clockwise around ink, and clockwise around holes.
fn contours(letter: char) -> Vec<Vec<Vec2>> {
    let mut contours: Vec<Vec<Vec2>> = Vec::new();
    for curve in
        PROPORTIONAL.outline(PROPORTIONAL.glyph_id(letter)).into_iter().flat_map(|outline| outline.curves)
    {
        let controls = match curve {
            OutlineCurve::Line(a, b) => vec![a, b],
            OutlineCurve::Quad(a, b, c) => vec![a, b, c],
            OutlineCurve::Cubic(a, b, c, d) => vec![a, b, c, d],
        };
        let controls: Vec<Vec2> =
            controls.iter().map(|point| Vec2::new(point.x, point.y).map(in_ems)).collect();
        // Wang's formula for the number of chords.
        let bend =
            controls.windows(3).map(|near| (near[0] - 2.0 * near[1] + near[2]).length()).fold(0.0, f32::max);
        let steps = (0.75 * bend / FLATNESS).sqrt().ceil().max(1.0);
        let chords = (1..=steps as u32).map(|step| de_casteljau(controls.clone(), step as f32 / steps));
        match contours.last_mut().filter(|open| open.last() == controls.first()) {
            Some(open) => open.extend(chords),
            None => contours.push(std::iter::once(controls[0]).chain(chords).collect()),
        }
    }
    contours
}

/// The point of a Bézier curve at `t`.
fn de_casteljau(mut points: Vec<Vec2>, t: f32) -> Vec2 {
    while points.len() > 1 {
        points = points.windows(2).map(|pair| pair[0] * (1.0 - t) + pair[1] * t).collect();
    }
    points[0]
}

/// The points of each piece of ink with its holes, and its triangles' corners, by ear clipping.
fn triangulate(contours: Vec<Vec<Vec2>>) -> Vec<(Vec<Vec2>, Vec<u32>)> {
    let area = |points: &Vec<Vec2>| points.windows(2).map(|edge| edge[0].perp_dot(edge[1])).sum::<f32>();
    let (inks, holes): (Vec<_>, Vec<_>) = contours.into_iter().partition(|points| area(points) > 0.0);
    let fill = |ink: Vec<Vec2>| {
        let mut points = ink.clone();
        let mut starts = Vec::new();
        for hole in holes.iter().filter(|hole| encloses(&ink, hole[0])) {
            starts.push(points.len() as u32);
            points.extend(hole);
        }
        let mut corners = Vec::new();
        earcut::Earcut::new().earcut(
            points.iter().map(|point| point.as_dvec2().to_array()),
            &starts,
            &mut corners,
        );
        (points, corners)
    };
    inks.into_iter().map(fill).collect()
}

/// By the odd-even rule.
fn encloses(polygon: &[Vec2], point: Vec2) -> bool {
    let crosses = |edge: &&[Vec2]| {
        let (a, b) = (edge[0] - point, edge[1] - point);
        (a.y > 0.0) != (b.y > 0.0) && (a.perp_dot(b) > 0.0) == (b.y > a.y)
    };
    polygon.windows(2).filter(crosses).count() % 2 == 1
}
