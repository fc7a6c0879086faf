//! `rastrum bench`: times the whole schedule, up to finished pixels.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use clap::Args;
use serde_json::json;

use super::{
    common::{Common, for_each_scene},
    terminal::print,
};
use crate::{Engine, Playlist, Result, output::Guard};

/// Long enough to fill the buffers and caches, and to wake the cores.
const WARM_UP: Duration = Duration::from_millis(60);

#[derive(Args)]
pub struct Bench {
    /// A scene file, all of whose scenes are timed unless --scene picks one, or a model
    file: Option<PathBuf>,
    /// How many frames to time; frame k is at k/60 s
    #[arg(long, value_name = "N", default_value = "60", value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Instead, draw a frame for each line of standard input and print its milliseconds, so that a
    /// script can take turns between two builds
    #[arg(long)]
    paced: bool,
    /// Save the last frame that was timed
    #[arg(short, long, value_name = "LAST.png")]
    output: Option<PathBuf>,
}

impl Bench {
    pub fn run(self, common: &Common) -> Result<()> {
        let mut drafting = common.clone();
        drafting.quality = common.quality.or(Some(crate::Quality::Draft));
        drafting.plays = true;
        let mut engine = drafting.engine(self.file.as_deref())?;
        if self.paced {
            let mut frames = (0..).zip(std::io::stdin().lines().map_while(Result::ok));
            return frames.try_for_each(|(frame, _)| print(time_frame(&mut engine, frame % self.frames)));
        }
        for_each_scene(&mut engine, common, |engine, name| {
            print(self.describe(name, &self.time_frames(engine), common))
        })?;
        let mut guard = Guard::default();
        guard.add_inputs(engine.world.resource_mut::<Playlist>().inputs());
        self.output.map_or(Ok(()), |path| engine.picture().save_to(guard.reserve(&path)?))
    }

    /// Each frame's milliseconds, shortest first.
    fn time_frames(&self, engine: &mut Engine) -> Vec<f64> {
        // Warm-up frames lie before time 0, so no timed frame can reuse their work.
        let start = Instant::now();
        let mut warmed = 0.0;
        while warmed < 2.0 || start.elapsed() < WARM_UP {
            warmed += 1.0;
            engine.render(-warmed / 60.0);
        }

        let mut times: Vec<f64> = (0..self.frames).map(|frame| time_frame(engine, frame)).collect();
        times.sort_by(f64::total_cmp);
        times
    }

    fn describe(&self, scene: &str, times: &[f64], common: &Common) -> String {
        let least = times[0];
        let most = times[times.len() - 1];
        let median = times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]);
        let size = common.job().picture_size();
        let simd = common.job().simd.to_string();
        let threads = rayon::current_num_threads();
        if self.json {
            return json!({
                "scene": scene, "median_ms": median, "min_ms": least, "max_ms": most, "frames": self.frames,
                "width": size.x, "height": size.y, "threads": threads, "simd": simd,
            })
            .to_string();
        }
        let rate = 1000.0 / median;
        let setup = format!("{}x{}, {simd}, {threads} threads", size.x, size.y);
        format!("{scene:12} {median:8.2} ms {rate:7.0} frames/s   ({least:.2} to {most:.2} ms; {setup})")
    }
}

/// In milliseconds.
fn time_frame(engine: &mut Engine, frame: u32) -> f64 {
    let start = Instant::now();
    engine.render(f64::from(frame) / 60.0);
    start.elapsed().as_secs_f64() * 1000.0
}
