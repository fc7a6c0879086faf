//! One picture or animation for each of many models, in parallel and within a memory budget.

use std::{
    collections::HashSet,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Instant,
};

use super::{
    entries::{
        Entry, Verdict, {self},
    },
    job::Job,
    names::{Names, Target, check_format, is_folder},
    outcome::{Outcome, Status},
    render::Drawing,
    stamps::Stamps,
};
use crate::{
    Error, Result,
    ecs::{Camera, Projection},
    engine::Engine,
    error::printable,
    load::{Format, Loader, SideFiles, Trail, has_extension},
    memory::{Budget, Pool},
    output::{FileFormat, Guard, Written},
    scene::Playlist,
    sync::lock,
};

/// Many files, and where their pictures go: `a/b.stl` becomes `a/b.stl.png`.
#[derive(Clone, Debug)]
pub struct Folder {
    /// Files, and folders of models.
    pub inputs: Vec<PathBuf>,
    /// A file that lists more of them, one a line. `-` is standard input.
    pub list: Option<PathBuf>,
    /// The folder for the pictures.
    pub output: PathBuf,
    /// Leaves a picture alone if drawing it again would give the same bytes and the same outcome.
    /// What each was made from is kept in `.rastrum` in the output folder.
    pub skip_up_to_date: bool,
    /// Bytes that the files in hand share. A file that needs more is drawn alone.
    pub memory: u64,
}

impl Default for Folder {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            list: None,
            output: PathBuf::new(),
            skip_up_to_date: false,
            memory: 2 << 30,
        }
    }
}

impl Job {
    /// Draws every file, on as many threads as the current rayon pool has. One bad file does not
    /// stop the rest. `progress` is given each outcome as it is known, with the number of files.
    pub fn render_folder(
        &self,
        folder: &Folder,
        progress: impl Fn(&Outcome, usize) + Sync,
    ) -> Result<Vec<Outcome>> {
        let format = self.check_folder(&folder.output)?;
        let side_files = SideFiles::new(&self.scene.asset_roots);
        let entries = entries::find(
            &folder.inputs,
            folder.list.as_deref(),
            &side_files,
            self.scene.input_format.is_some(),
        )?;
        let mut guard = Guard::default();
        guard.add_inputs(entries.iter().map(|entry| &entry.input).chain(&folder.list));
        let report = self.report.as_deref().map(|path| guard.reserve(path)).transpose()?;
        let batch = Batch {
            job: self,
            output: &folder.output,
            format,
            readable: readable_folders(&entries, &side_files),
            side_files,
            guard: Mutex::new(guard),
            pool: Pool::new(folder.memory, self.scene.memory_limit()),
            stamps: folder.skip_up_to_date.then(|| Stamps::new(self, &folder.output)),
        };

        let drawn = on_all_threads(&entries, |entry, engine| {
            let (outcome, waiting) = batch.draw(entry, engine);
            if waiting.is_none() {
                progress(&outcome, entries.len());
            }
            (outcome, waiting)
        });
        // Only now are all the models' side files known.
        let finish = |((mut outcome, waiting), entry): ((Outcome, Option<Waiting>), &Entry)| {
            if let Some(waiting) = waiting {
                batch.commit(entry, waiting, &mut outcome);
                progress(&outcome, entries.len());
            }
            outcome
        };
        let outcomes: Vec<Outcome> = drawn.into_iter().zip(&entries).map(finish).collect();
        if let Some(report) = report {
            lock(&batch.guard).check(&report)?;
            report.write_json(&outcomes)?;
        }
        Ok(outcomes)
    }

    /// Refuses what needs a single file, and returns the format of the outputs.
    fn check_folder(&self, output: &Path) -> Result<FileFormat> {
        self.check()?;
        if output == Path::new("-") || FileFormat::of(output).is_some() && !is_folder(output) {
            return Err(Error::usage(
                "with a folder, several files or --skip-up-to-date, the output is a folder",
            ));
        }
        if self.has_poses() || self.measurements.are_wanted() || self.reference.is_some() {
            return Err(Error::usage(
                "several files give one picture each, so they cannot have poses, measurements or a reference",
            ));
        }
        let is_animation = self.frames.is_some();
        check_format(
            self,
            self.format.or(Some(if is_animation { FileFormat::Gif } else { FileFormat::Png })),
            is_animation,
        )
    }
}

/// The folders that the entries may read side files from. A scene file may read from any.
fn readable_folders(entries: &[Entry], side_files: &SideFiles) -> Option<HashSet<PathBuf>> {
    let homes: HashSet<&Path> = entries.iter().filter_map(|entry| entry.input.parent()).collect();
    let has_scenes = entries.iter().any(|entry| has_extension(&entry.input, "ron"));
    (!has_scenes).then(|| homes.into_iter().filter_map(|home| side_files.roots(home)).flatten().collect())
}

/// Does `work` for each entry, and returns the results in their order. Loading is mostly serial, so
/// each thread takes whole files, and keeps an engine whose buffers serve them all.
fn on_all_threads<T: Send>(
    entries: &[Entry],
    work: impl Fn(&Entry, &mut Option<Engine>) -> T + Sync,
) -> Vec<T> {
    let threads = rayon::current_num_threads();
    let workers = threads.min(entries.len());
    let queue = Mutex::new(entries.iter().enumerate());
    let worker = || {
        let take_all = || {
            let mut engine = None;
            std::iter::from_fn(|| lock(&queue).next())
                .map(|(number, entry)| (number, work(entry, &mut engine)))
                .collect::<Vec<_>>()
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads / workers).stack_size(8 << 20).build();
        pool.map_or_else(|_| take_all(), |pool| pool.install(take_all))
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let others: Vec<_> = (1..workers)
            .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, worker).ok())
            .collect();
        let own = worker();
        let others = others
            .into_iter()
            .flat_map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        others.chain(own).collect()
    });
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A finished picture that has yet to take its name, and what it was made from.
struct Waiting {
    picture: Written,
    trail: Trail,
}

struct Batch<'a> {
    job: &'a Job,
    output: &'a Path,
    format: FileFormat,
    side_files: SideFiles,
    /// See [`readable_folders`].
    readable: Option<HashSet<PathBuf>>,
    guard: Mutex<Guard>,
    pool: Arc<Pool>,
    stamps: Option<Stamps>,
}

impl Batch<'_> {
    /// A picture must wait if it would replace a file that a model yet to be loaded might read.
    fn draw(&self, entry: &Entry, engine: &mut Option<Engine>) -> (Outcome, Option<Waiting>) {
        let start = Instant::now();
        let mut outcome = Outcome { file: printable(&entry.name.to_string_lossy()), ..Outcome::default() };
        let drawn = match &entry.verdict {
            Verdict::Refused(error) => Err(error.clone()),
            Verdict::Unsupported => {
                outcome.warn(Error::in_file(
                    &entry.input,
                    "Rastrum does not read this format, so it is passed over",
                ));
                outcome.status = Status::Unsupported;
                Ok(None)
            }
            Verdict::Draw if self.skip(entry, &mut outcome) => Ok(None),
            Verdict::Draw => catch_unwind(AssertUnwindSafe(|| self.try_draw(entry, engine, &mut outcome)))
                .unwrap_or_else(|_| Err(Error::bug(&entry.input))),
        };
        let mut waiting = drawn.map_err(|error| outcome.fail(error)).ok().flatten();
        let may_be_read = |waiting: &Waiting| {
            let path = &waiting.picture.destination().real;
            path.exists()
                && self
                    .readable
                    .as_ref()
                    .is_none_or(|folders| path.ancestors().any(|folder| folders.contains(folder)))
        };
        if let Some(safe) = waiting.take_if(|waiting| !may_be_read(waiting)) {
            self.commit(entry, safe, &mut outcome);
        }
        outcome.seconds = start.elapsed().as_secs_f64();
        (outcome, waiting)
    }

    /// Whether the entry's picture is up to date. If so, `outcome` is the one that it had.
    fn skip(&self, entry: &Entry, outcome: &mut Outcome) -> bool {
        let stamp = self
            .stamps
            .as_ref()
            .and_then(|stamps| stamps.current(&entry.name, &entry.input, &self.side_files));
        let picture = Some(printable(&self.picture_path(entry).to_string_lossy()));
        let Some(stamp) = stamp.filter(|stamp| stamp.outcome.picture == picture) else { return false };
        lock(&self.guard).add_inputs(stamp.trail.files());
        *outcome = Outcome { skipped: true, ..stamp.outcome };
        true
    }

    fn try_draw(
        &self,
        entry: &Entry,
        spare: &mut Option<Engine>,
        outcome: &mut Outcome,
    ) -> Result<Option<Waiting>> {
        let path = self.picture_path(entry);
        let target =
            if self.job.frames.is_some() { Target::Animation(path) } else { Target::Still(Some(path)) };
        let names = Names { target, format: self.format, measurements: self.job.measurements.clone() };
        let is_scene = has_extension(&entry.input, "ron");
        let mut options = self.job.scene_options(names.format);
        options.input_format.take_if(|_| Format::is_model(&entry.input) || is_scene);
        let budget = Budget::new(options.memory_limit(), Some(self.pool.share()));
        let mut playlist =
            Playlist::open_with(Some(&entry.input), Loader::new(self.side_files.clone(), budget), options)?;

        let mut engine = spare.take().unwrap_or_else(|| self.job.blank_engine());
        let mut drawing = Drawing { job: self.job, names: &names, guard: &self.guard, outcome };
        let picture = drawing.run(&mut playlist, &mut engine, |engine| {
            if !is_scene {
                fit_to_picture(&mut engine.world.resource_mut());
            }
        });
        Playlist::clear(&mut engine.world);
        *spare = Some(engine);
        let trail = std::mem::take(&mut playlist.loader().trail);
        Ok(picture?.map(|picture| Waiting { picture, trail }))
    }

    fn commit(&self, entry: &Entry, Waiting { picture, mut trail }: Waiting, outcome: &mut Outcome) {
        let allowed = lock(&self.guard).check(picture.destination());
        if let Err(error) = allowed.and_then(|()| picture.commit()) {
            return outcome.fail(error);
        }
        let path = self.picture_path(entry);
        outcome.picture = Some(printable(&path.to_string_lossy()));
        // A scene file finds its files by other rules, which a trail does not follow.
        if let Some(stamps) = self.stamps.as_ref().filter(|_| !has_extension(&entry.input, "ron")) {
            trail.note_product(&path);
            stamps.write(&entry.name, &entry.input, trail, outcome);
        }
    }

    fn picture_path(&self, entry: &Entry) -> PathBuf {
        self.output.join(&entry.name).with_added_extension(self.format.extension())
    }
}

/// A `.tri` file on its own has one unit to a pixel, which would crop a thumbnail.
fn fit_to_picture(camera: &mut Camera) {
    if let (Projection::Pixels { .. }, Some(framing)) = (camera.projection, &mut camera.framing) {
        framing.azimuth = framing.azimuth.or(Some(0.0));
        framing.elevation = framing.elevation.or(Some(0.0));
        camera.projection = Projection::Orthographic { height: 1.0 };
    }
}
