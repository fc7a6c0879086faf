//! One picture for each of many models, in parallel and within a memory budget.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Instant, SystemTime},
};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use walkdir::WalkDir;

use super::{
    Render,
    budget::{Budget, estimate},
    jobs::{Job, find_jobs},
};
use crate::{
    Bounds, Camera, Engine, Error, Playlist, Projection, Result,
    cli::{
        Common, Failure,
        info::{Branch, serialize_bounds},
    },
    error::{complain, printable},
    load::Format,
    output::{Destination, Inputs, StillFormat},
};

#[derive(Args)]
#[command(next_help_heading = "Many files")]
pub struct FolderOptions {
    /// Also render the files that this lists, one a line; - is standard input
    #[arg(long, value_name = "LIST")]
    files_from: Option<PathBuf>,
    /// Write each file's status, warnings, triangles, bounds and time
    #[arg(long, value_name = "R.json")]
    report: Option<PathBuf>,
    /// Leave alone the pictures that are newer than their models
    #[arg(long)]
    skip_up_to_date: bool,
    /// Start no further model while those in hand may need this much memory
    #[arg(long, value_name = "MiB", default_value = "2048")]
    memory: u64,
}

impl FolderOptions {
    pub fn is_used(&self) -> bool {
        self.files_from.is_some() || self.report.is_some() || self.skip_up_to_date
    }
}

#[derive(Default, Serialize)]
struct Outcome {
    file: String,
    status: &'static str,
    picture: Option<String>,
    skipped: bool,
    error: Option<String>,
    warnings: Vec<String>,
    triangles: Option<usize>,
    #[serde(serialize_with = "serialize_bounds")]
    bounds: Bounds,
    seconds: f64,
}

pub fn run(render: &Render, output: &Path, common: &Common) -> Result<(), Failure> {
    if output == Path::new("-")
        || (StillFormat::of(output).is_some() && output.extension().is_some() && !output.is_dir())
    {
        return Err(Failure::Usage(
            "with several files, a report or --skip-up-to-date, the output is a folder".into(),
        ));
    }
    let (jobs, mut inputs) =
        (find_jobs(&render.files, render.folder.files_from.as_deref())?, Inputs::default());
    inputs.add(jobs.iter().map(|job| &job.input).chain(&render.folder.files_from));
    let report = |inputs: &Inputs| {
        render.folder.report.as_deref().map(|path| Destination::new(path, inputs)).transpose()
    };
    report(&inputs)?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(
        ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}").unwrap_or(ProgressStyle::default_bar()),
    );
    let batch = Batch {
        render,
        common,
        output,
        inputs: Mutex::new(inputs),
        bar,
        budget: Budget::new(render.folder.memory.saturating_mul(1 << 20)),
        side_times: Mutex::default(),
    };

    // Loading is mostly serial, so each thread takes whole files.
    let (threads, queue) = (rayon::current_num_threads(), Mutex::new(jobs.iter().enumerate()));
    let workers = threads.min(jobs.len());
    let work = || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads / workers).stack_size(8 << 20).build();
        let (mut engine, next) = (None, || queue.lock().ok()?.next());
        let each = |(number, job): (usize, &Job)| {
            let mut finish = || batch.finish(job, &mut engine);
            (
                number,
                match &pool {
                    Ok(pool) => pool.install(finish),
                    Err(_) => finish(),
                },
            )
        };
        std::iter::from_fn(next).map(each).collect::<Vec<_>>()
    };
    let mut outcomes: Vec<_> = std::thread::scope(|scope| {
        let handles: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        handles
            .into_iter()
            .flat_map(|handle| handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    batch.bar.finish_and_clear();
    outcomes.sort_by_key(|(number, _)| *number);

    let outcomes: Vec<Outcome> = outcomes.into_iter().map(|(_, outcome)| outcome).collect();
    // Only now are the models' side files known.
    report(&batch.inputs())?.map_or(Ok(()), |report| report.write_json(&outcomes))?;
    match outcomes.iter().filter(|outcome| outcome.error.is_some()).count() {
        0 => Ok(()),
        failed => Err(Error::new(format_args!("{failed} of {} files failed", outcomes.len())).into()),
    }
}

struct Batch<'a> {
    render: &'a Render,
    common: &'a Common,
    output: &'a Path,
    inputs: Mutex<Inputs>,
    bar: ProgressBar,
    budget: Budget,
    /// For each folder, when the newest file that a model there may use was changed.
    side_times: Mutex<HashMap<PathBuf, Option<SystemTime>>>,
}

impl Batch<'_> {
    fn inputs(&self) -> MutexGuard<'_, Inputs> {
        self.inputs.lock().unwrap_or_else(PoisonError::into_inner)
    }
    fn finish(&self, job: &Job, engine: &mut Option<Engine>) -> Outcome {
        let (start, mut outcome) =
            (Instant::now(), Outcome { file: printable(&job.name.to_string_lossy()), ..Outcome::default() });
        let attempt =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.draw(job, engine, &mut outcome)));
        let error = attempt.unwrap_or_else(|_| Err(Error::bug(&job.input))).err();
        self.bar.suspend(|| {
            outcome.warnings.iter().for_each(|warning| complain("warning", warning));
            error.iter().for_each(|error| complain("error", error));
        });
        self.bar.inc(1);
        let status = if error.is_some() {
            "error"
        } else if outcome.warnings.is_empty() {
            "ok"
        } else {
            "warning"
        };
        Outcome {
            status,
            error: error.map(|error| error.to_string()),
            seconds: start.elapsed().as_secs_f64(),
            ..outcome
        }
    }

    /// `spare` holds an engine from the last file, whose buffers are worth keeping.
    fn draw(&self, job: &Job, spare: &mut Option<Engine>, outcome: &mut Outcome) -> Result<()> {
        job.fault.clone().map_or(Ok(()), Err)?;
        let format = self.render.format.unwrap_or(StillFormat::Png);
        let path = self.output.join(&job.name).with_added_extension(format.extension());
        outcome.skipped = self.render.folder.skip_up_to_date && self.is_up_to_date(&path, &job.input);
        if !outcome.skipped {
            let _share = self.budget.reserve(estimate(&job.input));
            let mut playlist = Playlist::open(&job.input, self.render.scene_options(self.common))?;
            let mut engine = spare.take().unwrap_or_else(|| self.common.blank_engine());
            let shown = playlist.show(playlist.current(), &mut engine.world);
            self.inputs().add(playlist.inputs());
            shown?;
            if Format::is_model(&job.input) {
                fit_to_picture(&mut engine.world.resource_mut());
            }
            let (picture, blank) = self.render.picture(&mut engine);
            let tree = Branch::of_scene(&mut engine.world, "");
            Playlist::clear(&mut engine.world);
            *spare = Some(engine);

            let warnings = playlist
                .take_warnings()
                .into_iter()
                .chain(blank.map(|warning| Error::in_file(&job.input, warning)));
            (outcome.triangles, outcome.bounds, outcome.warnings) =
                (Some(tree.triangles), tree.bounds, warnings.map(|warning| warning.to_string()).collect());
            let destination = Destination::new(&path, &self.inputs())?;
            destination.write(|out| format.encode(&picture, out))?;
        }
        outcome.picture = Some(printable(&path.to_string_lossy()));
        Ok(())
    }

    /// Which side files a model uses is known only by loading it, so all those near it count.
    fn is_up_to_date(&self, picture: &Path, model: &Path) -> bool {
        let changed = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let folder = model.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let newest_near = || {
            let is_side_file =
                |path: &Path| Format::is_side_file(path) && !Format::is_model(&path.with_extension(""));
            let roots = [folder.to_owned(), folder.join("../textures")]
                .into_iter()
                .chain(self.common.scene_options().asset_roots);
            let near = roots
                .flat_map(|root| WalkDir::new(root).max_depth(2))
                .flatten()
                .filter(|entry| is_side_file(entry.path()));
            near.filter_map(|entry| changed(entry.path())).max()
        };
        let side = self
            .side_times
            .lock()
            .ok()
            .filter(|_| Format::has_side_files(model))
            .and_then(|mut times| *times.entry(folder.to_owned()).or_insert_with(newest_near));
        // A scene file may name files anywhere.
        Format::is_model(model)
            && changed(picture)
                .zip(changed(model))
                .is_some_and(|(picture, model)| picture >= model && side.is_none_or(|side| picture >= side))
    }
}

/// A `.tri` file on its own has one unit to a pixel, which would crop a thumbnail.
fn fit_to_picture(camera: &mut Camera) {
    if let (Projection::Pixels { .. }, Some(framing)) = (camera.projection, &mut camera.framing) {
        (framing.azimuth, framing.elevation) =
            (framing.azimuth.or(Some(0.0)), framing.elevation.or(Some(0.0)));
        camera.projection = Projection::Orthographic { height: 1.0 };
    }
}
