//! `rastrum inspect`: what went into one pixel.

use std::path::PathBuf;

use clap::Args;
use glam::DVec2;

use super::{
    common::Common,
    parsers::{finite, numbers},
    terminal::print,
};
use crate::{Error, Playlist, Result, Viewport, error::complain, jobs::Job, output::Guard};

#[derive(Args)]
pub struct Inspect {
    /// A scene file or a model
    file: Option<PathBuf>,
    /// The column and the row, from 0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>)]
    pixel: [f64; 2],
    /// The scene's time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    time: f64,
    /// Write the pixels around it enlarged, with their samples and the triangle's edges
    #[arg(short, long, value_name = "MAGNIFIER.png")]
    output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self, common: &Common) -> Result<()> {
        let mut engine = Job { time: self.time, ..common.job() }.engine(self.file.as_deref())?;
        let size = engine.world.resource::<Viewport>().0;
        let pixel = DVec2::from(self.pixel).floor();
        if pixel.min_element() < 0.0 || pixel.cmpge(size.as_dvec2()).any() {
            return Err(Error::usage(format_args!(
                "--pixel is outside the picture of {} x {}",
                size.x, size.y
            )));
        }

        let mut playlist = engine.world.resource_mut::<Playlist>();
        playlist.take_warnings().iter().for_each(|warning| complain("warning", warning));
        let mut guard = Guard::default();
        guard.add_inputs(playlist.inputs());

        let inspection = engine.inspect(pixel.as_uvec2());
        if let Some(path) = &self.output {
            inspection.magnifier.save_to(guard.reserve(path)?)?;
        }
        if self.json { print(serde_json::json!(inspection)) } else { print(inspection) }
    }
}
