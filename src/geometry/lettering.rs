//! Text as a mesh: one rectangle for each run of lit pixels in a bitmap font.

use std::convert::Infallible;

use embedded_graphics::{
    mono_font::{MonoFont, MonoTextStyle, iso_8859_1::*},
    pixelcolor::BinaryColor,
    prelude::*,
    text::{Baseline, Text},
};
use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::{Geometry, TriangleMesh};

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

/// How text is set. Every letter has the same width.
#[derive(Clone, Copy, Debug)]
pub struct Lettering {
    /// The height of a line. The origin is halfway up the first.
    pub size: f32,
    pub align: Align,
}

impl Lettering {
    /// A font whose pixels come out whole, if there is one; otherwise the finest.
    fn font(&self) -> &'static MonoFont<'static> {
        let fonts = [&FONT_10X20, &FONT_9X18, &FONT_9X15, &FONT_7X14, &FONT_6X12, &FONT_6X10];
        fonts
            .into_iter()
            .find(|font| self.size % font.character_size.height as f32 == 0.0)
            .unwrap_or(fonts[0])
    }

    fn pixel(&self) -> f32 {
        self.size / self.font().character_size.height as f32
    }

    /// Where a letter starts, by its line and column, in a line of `length` letters.
    pub fn place(&self, line: usize, column: usize, length: usize) -> Vec2 {
        let advance = self.font().character_size.width as usize;
        let x = (column * advance) as f32 - (length * advance * self.align as usize / 2) as f32;
        Vec2::new(x * self.pixel(), -(line as f32) * self.size)
    }

    pub fn geometry(&self, text: &str) -> Geometry {
        let mut mesh = TriangleMesh::default();
        let pixel = self.pixel();
        for (line, text) in text.lines().enumerate() {
            let mut lit = LitPixels(Vec::new());
            let style = MonoTextStyle::new(self.font(), BinaryColor::On);
            let Ok(_) = Text::with_baseline(text, Point::zero(), style, Baseline::Middle).draw(&mut lit);
            lit.0.sort_by_key(|point| (point.y, point.x));
            let start = self.place(line, 0, text.chars().count());
            for run in lit.0.chunk_by(|a, b| *b == *a + Point::new(1, 0)) {
                let middle = Vec2::new(run[0].x as f32 + run.len() as f32 / 2.0, 0.5 - run[0].y as f32);
                mesh.push_square(
                    (start + middle * pixel).extend(0.0),
                    Vec3::X * run.len() as f32 * pixel,
                    Vec3::Y * pixel,
                );
            }
        }
        mesh.uvs.clear();
        Geometry { is_drawing: true, ..Geometry::new(mesh) }
    }
}

struct LitPixels(Vec<Point>);

impl OriginDimensions for LitPixels {
    fn size(&self) -> Size {
        Size::new_equal(i32::MAX as u32)
    }
}

impl DrawTarget for LitPixels {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        self.0.extend(pixels.into_iter().map(|Pixel(point, _)| point));
        Ok(())
    }
}
