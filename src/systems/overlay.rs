//! Panels of text on a finished picture.

use std::collections::HashMap;

use ab_glyph::{Font, point};
use glam::{IVec2, UVec2, Vec3};

use crate::{font::MONOSPACED, render::Picture};

/// The pixels from one letter to the next: usually, and in a panel that has to shrink to fit.
const ADVANCE: u32 = 8;
const LEAST_ADVANCE: u32 = 5;
pub const GREY: [u8; 3] = [14, 15, 19];
pub const RED: [u8; 3] = [150, 16, 22];

#[derive(Clone, Copy, PartialEq)]
pub enum Corner {
    TopLeft,
    BottomLeft,
    TopRight,
}

/// Where a panel goes, and how it looks.
pub struct Panel<'a> {
    pub corner: Corner,
    pub color: [u8; 3],
    /// The picture's pixels for each of a usual screen.
    pub scale: u32,
    /// A colour to show at the start of each line.
    pub swatches: &'a [[u8; 3]],
}

/// The pixels that each letter covers, and by how much, at each advance that it has been written with.
#[derive(Default)]
pub struct GlyphCache(HashMap<(char, u32), Vec<(IVec2, f32)>>);

impl Panel<'_> {
    /// Writes white lines on it. If they do not fit the picture they shrink, and then wrap.
    pub fn write<'a>(
        &self,
        picture: &mut Picture,
        lines: impl Iterator<Item = &'a str> + Clone,
        glyphs: &mut GlyphCache,
    ) {
        let room = picture.size();
        let size_of = |lines: &mut dyn Iterator<Item = &str>, advance: u32| {
            let letters = lines
                .fold(UVec2::ZERO, |all, line| UVec2::new(all.x.max(line.chars().count() as u32), all.y + 1));
            letters * cell(advance) + 2 * advance
        };
        let least = LEAST_ADVANCE * self.scale;
        let fits = |&advance: &u32| size_of(&mut lines.clone(), advance).cmple(room).all();
        let advance = (least..=ADVANCE * self.scale).rev().find(fits).unwrap_or(least);
        let columns = (room.x / advance).saturating_sub(2).max(1) as usize;
        let lines = lines.flat_map(move |line| wrapped(line, columns));
        if lines.clone().next().is_none() {
            return;
        }
        let size = size_of(&mut lines.clone(), advance);
        let spare = room.saturating_sub(size);
        let corner = match self.corner {
            Corner::TopLeft => UVec2::ZERO,
            Corner::BottomLeft => spare.with_x(0),
            Corner::TopRight => spare.with_y(0),
        };
        fill(picture, corner, size, self.color, 0.85);
        for (row, line) in (0..).zip(lines) {
            let start = corner + advance + UVec2::Y * row * cell(advance);
            if let Some(&color) = self.swatches.get(row as usize) {
                fill(picture, start + UVec2::Y, UVec2::splat(2 * advance - 2), color, 1.0);
            }
            for (column, letter) in (0..).zip(line.chars()) {
                let origin = (start + UVec2::X * column * advance).as_ivec2();
                for &(offset, coverage) in
                    &*glyphs.0.entry((letter, advance)).or_insert_with(|| rasterize(letter, advance))
                {
                    blend(picture, (origin + offset).as_uvec2(), [255; 3], coverage);
                }
            }
        }
    }
}

fn cell(advance: u32) -> UVec2 {
    UVec2::new(advance, 2 * advance + advance / 8)
}

fn rasterize(letter: char, advance: u32) -> Vec<(IVec2, f32)> {
    let font = &*MONOSPACED;
    let height = advance as f32 * font.height_unscaled() / font.h_advance_unscaled(font.glyph_id('0'));
    let glyph =
        font.glyph_id(letter).with_scale_and_position(height, point(0.0, (1.6 * advance as f32).round()));
    let mut covered = Vec::new();
    if let Some(outline) = font.outline_glyph(glyph) {
        let corner = IVec2::new(outline.px_bounds().min.x as i32, outline.px_bounds().min.y as i32);
        outline
            .draw(|x, y, coverage| covered.push((corner + UVec2::new(x, y).as_ivec2(), coverage.min(1.0))));
    }
    covered.retain(|&(_, coverage)| coverage > 0.01);
    covered
}

fn wrapped(line: &str, columns: usize) -> impl Iterator<Item = &str> + Clone {
    let split = move |text: &'_ str| match text.char_indices().nth(columns) {
        Some((full, _)) => text[..full].rfind(' ').map_or(full, |space| space + 1),
        None => text.len(),
    };
    let rests = std::iter::successors(Some(line), move |rest| {
        Some(&rest[split(rest)..]).filter(|rest| !rest.is_empty())
    });
    rests.map(move |rest| &rest[..split(rest)])
}

fn fill(picture: &mut Picture, corner: UVec2, size: UVec2, color: [u8; 3], alpha: f32) {
    for y in corner.y..corner.y + size.y {
        (corner.x..corner.x + size.x).for_each(|x| blend(picture, UVec2::new(x, y), color, alpha));
    }
}

#[inline]
fn blend(picture: &mut Picture, at: UVec2, color: [u8; 3], alpha: f32) {
    let size = picture.size();
    if at.cmplt(size).all() {
        let pixel = &mut picture.pixels_mut()[(at.y * size.x + at.x) as usize];
        let [behind, own] =
            [[pixel[0], pixel[1], pixel[2]], color].map(|bytes| Vec3::from(bytes.map(f32::from)));
        *pixel = (behind.lerp(own, alpha) + 0.5).as_u8vec3().extend(255).into();
    }
}
