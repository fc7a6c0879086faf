//! Many frames in one file or stream. Each is written as soon as it is drawn.

use std::{
    borrow::Cow,
    io::{
        Write, {self},
    },
    ops::Range,
};

use super::{
    FileFormat,
    palette::{Palette, Samples, TRANSPARENT},
};
use crate::Picture;

/// How many frames, spread over the whole animation, choose a GIF's colours.
const SAMPLE_FRAMES: usize = 6;

/// Frames that can be drawn in any order, all of one size.
pub trait FrameSource {
    fn count(&self) -> usize;
    fn draw(&mut self, frame: usize) -> &Picture;
}

pub fn write_animation(
    format: FileFormat,
    frames: &mut impl FrameSource,
    range: Range<usize>,
    rate: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        FileFormat::Rgba => {
            range.into_iter().try_for_each(|frame| out.write_all(frames.draw(frame).pixels().as_flattened()))
        }
        FileFormat::Gif => write_gif(frames, range, rate, out).map_err(io::Error::other),
        _ => write_apng(frames, range, rate, out),
    }
}

fn write_apng(
    frames: &mut impl FrameSource,
    range: Range<usize>,
    rate: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut encoder = super::still::png_encoder(out, frames.draw(range.start).size(), png::ColorType::Rgba);
    encoder.set_animated(range.len() as u32, 0)?;
    encoder.set_frame_delay(100, (rate * 100.0).round() as u16)?;
    let mut writer = encoder.write_header()?;
    range
        .into_iter()
        .try_for_each(|frame| writer.write_image_data(frames.draw(frame).pixels().as_flattened()))?;
    Ok(writer.finish()?)
}

fn write_gif(
    frames: &mut impl FrameSource,
    range: Range<usize>,
    rate: f64,
    out: &mut dyn Write,
) -> Result<(), gif::EncodingError> {
    let mut samples = Samples::default();
    let mut size = glam::U16Vec2::ZERO;
    for frame in (0..frames.count()).step_by(frames.count().div_ceil(SAMPLE_FRAMES)) {
        let picture = frames.draw(frame);
        samples.add(picture);
        size = picture.size().as_u16vec2();
    }
    let mut palette = Palette::new(samples);
    let mut indices = Vec::new();
    let mut encoder = gif::Encoder::new(out, size.x, size.y, &palette.bytes())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    // Delays are whole hundredths of a second, so their rounding must not add up.
    let start = |frame: usize| (frame as f64 * 100.0 / rate).round();
    for frame in range {
        palette.dither(frames.draw(frame), &mut indices);
        encoder.write_frame(&gif::Frame {
            width: size.x,
            height: size.y,
            delay: (start(frame + 1) - start(frame)).max(2.0) as u16,
            dispose: gif::DisposalMethod::Background,
            transparent: Some(TRANSPARENT),
            buffer: Cow::Borrowed(&indices),
            ..gif::Frame::default()
        })?;
    }
    encoder.into_inner().map(drop)
}
