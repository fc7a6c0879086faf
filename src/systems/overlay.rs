//! Panels of text on a finished picture.

use std::convert::Infallible;

use embedded_graphics::{
    mono_font::{MonoFont, MonoTextStyle, iso_8859_1::FONT_7X14},
    pixelcolor::BinaryColor,
    prelude::*,
    text::{Baseline, Text},
};
use glam::UVec2;

use crate::render::Picture;

const FONT: MonoFont = FONT_7X14;
const LETTER: UVec2 = UVec2::new(FONT.character_size.width, FONT.character_size.height + 1);
const PADDING: u32 = 5;

pub enum Corner {
    TopLeft,
    BottomLeft,
}

/// Writes white lines on a darkened panel. Lines too long for the picture wrap.
pub fn write_panel<'a>(
    picture: &mut Picture,
    lines: impl Iterator<Item = &'a str> + Clone,
    corner: Corner,
    scale: u32,
) {
    let room = picture.size() / scale;
    let columns = (room.x.saturating_sub(2 * PADDING) / LETTER.x).max(1) as usize;
    let lines = lines.flat_map(move |line| wrapped(line, columns));
    let Some(longest) = lines.clone().map(|line| line.chars().count()).max() else { return };
    let size = UVec2::new(longest as u32, lines.clone().count() as u32) * LETTER + 2 * PADDING;
    let top = match corner {
        Corner::TopLeft => 0,
        Corner::BottomLeft => room.y.saturating_sub(size.y),
    };

    let mut pen = Pen { picture, scale };
    pen.paint(UVec2::new(0, top), size, |[red, green, blue, _]| [red / 4, green / 4, blue / 4, 255]);
    for (row, line) in (0..).zip(lines) {
        let at = Point::new(PADDING as i32, (top + PADDING + row * LETTER.y) as i32);
        let Ok(_) = Text::with_baseline(line, at, MonoTextStyle::new(&FONT, BinaryColor::On), Baseline::Top)
            .draw(&mut pen);
    }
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

/// Draws on a picture in squares of `scale` pixels.
struct Pen<'a> {
    picture: &'a mut Picture,
    scale: u32,
}

impl Pen<'_> {
    fn paint(&mut self, corner: UVec2, size: UVec2, color: impl Fn([u8; 4]) -> [u8; 4]) {
        let limit = self.picture.size();
        let (first, end) = ((corner * self.scale).min(limit), ((corner + size) * self.scale).min(limit));
        for row in first.y..end.y {
            let pixels =
                &mut self.picture.pixels_mut()[(row * limit.x) as usize..][first.x as usize..end.x as usize];
            pixels.iter_mut().for_each(|pixel| *pixel = color(*pixel));
        }
    }
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(self.picture.size().x, self.picture.size().y) / self.scale
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(at, _) in pixels {
            self.paint(UVec2::new(at.x as u32, at.y as u32), UVec2::ONE, |_| [255; 4]);
        }
        Ok(())
    }
}
