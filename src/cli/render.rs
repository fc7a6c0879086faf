//! `rastrum render`: pictures with no display.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::{camera::VIEWS, common::Common, parsers::*};
use crate::{
    Error, Result,
    error::complain,
    jobs::{
        Convention, FileFormat, Folder, Frames, Job, Measurements, Numbered, Outcome, Reference, SheetView,
        Status,
    },
};

#[derive(Args)]
#[command(after_help = "Examples:
  rastrum render model.stl -o model.png --size 512 --background transparent
  rastrum render model.glb --views front,top,right,iso -o sheet.png
  rastrum render models/ -o thumbnails/ --report report.json
  rastrum render model.obj --turntable 36 -o model.gif
  rastrum render fox.glb --animation Run -o run.gif
  rastrum render dem.tif --map --contours 50 -o map.tif
  rastrum render scene.ron --poses poses.json -o dataset/")]
pub struct Render {
    /// A scene file or a model; or several models, or folders of them
    files: Vec<PathBuf>,
    /// A .png, .jpg, .webp, .tif or .exr; a .gif or .apng; a name with %04d for numbered frames; a folder; or -
    /// for standard output, which takes one picture, or an animation as raw RGBA
    #[arg(short, long, value_name = "OUT", required_unless_present = "reference")]
    output: Option<PathBuf>,
    /// The format of pictures or animations, whatever their names
    #[arg(long, ignore_case = true, value_parser = one_of(FileFormat::EXTENSIONS))]
    format: Option<FileFormat>,
    /// The quality of JPEG pictures, from 1 to 100
    #[arg(long, value_name = "N", default_value_t = Job::default().jpeg_quality, value_parser = clap::value_parser!(u8).range(1..=100))]
    jpeg_quality: u8,
    /// The scene's time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    time: f64,
    /// A labelled sheet of these views in one picture
    #[arg(long, value_name = "VIEW,...", value_delimiter = ',', ignore_case = true, value_parser = named(VIEWS))]
    views: Vec<(&'static str, (f32, f32))>,
    /// Exit with status 1, and write NAME.diff.png, if the picture differs from this one
    #[arg(long, value_name = "GOLDEN.png", visible_alias = "ref")]
    reference: Option<PathBuf>,
    /// How many steps of 255 a channel may differ from the reference's
    #[arg(long, value_name = "STEPS", default_value = "0", requires = "reference")]
    tolerance: u8,
    /// Write each file's status, warnings, triangles, bounds and time
    #[arg(long, value_name = "R.json")]
    report: Option<PathBuf>,
    #[command(flatten)]
    frames: FrameArguments,
    #[command(flatten)]
    measurements: MeasurementArguments,
    #[command(flatten)]
    folder: FolderArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Many frames", group = clap::ArgGroup::new("many"))]
struct FrameArguments {
    /// This many frames of one full turn
    #[arg(long, value_name = "N", group = "many", value_parser = clap::value_parser!(u32).range(1..))]
    turntable: Option<u32>,
    /// The scene's own motion for this long, from --time [default: the length of its animation]
    #[arg(long, value_name = "SECONDS", group = "many", value_parser = positive)]
    duration: Option<Option<f32>>,
    /// A frame for each camera in a JSON file, such as NeRF's transforms.json
    #[arg(long, value_name = "POSES.json", group = "many")]
    poses: Option<PathBuf>,
    /// The poses' axes, if their file does not say: +Z ahead and +Y down, or -Z ahead and +Y up
    #[arg(long, requires = "poses", ignore_case = true, value_parser = one_of(&[("opencv", Convention::OpenCv), ("opengl", Convention::OpenGl)]))]
    convention: Option<Convention>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = Job::default().frame_rate, value_parser = rate)]
    fps: f64,
    /// Only the frames from A up to but not including B, counted from 0
    #[arg(long, value_name = "A..B", requires = "many", value_parser = range)]
    frames: Option<Range<usize>>,
}

#[derive(Args)]
#[command(next_help_heading = "Measurements (with %04d in their names for many frames)")]
struct MeasurementArguments {
    /// The distance along the view's axis, 0 for nothing: float32 .npy, or 16-bit .png
    #[arg(long, value_name = "D.npy")]
    depth: Option<PathBuf>,
    /// Steps of a depth PNG to each unit: millimetres, for a scene in metres
    #[arg(long, value_name = "N", default_value_t = Measurements::default().depth_scale, value_parser = positive)]
    depth_scale: f32,
    /// Unit normals in the file's coordinates: float32 .npy, or 16-bit .png
    #[arg(long, value_name = "N.npy")]
    normals: Option<PathBuf>,
    /// A 16-bit id for each object, 0 for nothing; their names go in M.ids.json, or, with many
    /// frames, in a file with `ids` in place of the number
    #[arg(long, value_name = "M.png")]
    mask: Option<PathBuf>,
    /// A surface counts in these where its alpha is at least this
    #[arg(long, value_name = "ALPHA", default_value_t = Measurements::default().least_alpha, value_parser = share)]
    alpha_threshold: f32,
}

#[derive(Args)]
#[command(next_help_heading = "Many files")]
struct FolderArguments {
    /// Also render the files that this lists, one a line; - is standard input
    #[arg(long, value_name = "LIST")]
    files_from: Option<PathBuf>,
    /// Leave alone the pictures that would come out the same
    #[arg(long)]
    skip_up_to_date: bool,
}

impl Render {
    pub fn run(self, common: &Common) -> Result<()> {
        let job = self.job(common);
        match self.output.clone().filter(|output| self.is_folder_job(&job, output)) {
            Some(output) => self.run_folder(&job, output, common),
            None if self.files.len() > 1 => Err(Error::usage("several files need a folder as their output")),
            None => {
                let outcome = job.attempt(self.files.first().map(PathBuf::as_path), self.output.as_deref());
                outcome.warnings.iter().for_each(|warning| complain("warning", warning));
                outcome.error.map_or(Ok(()), Err)
            }
        }
    }

    fn is_folder_job(&self, job: &Job, output: &Path) -> bool {
        let names_folder = output.is_dir()
            || output.to_string_lossy().ends_with(std::path::is_separator)
            || job.report.is_some()
                && job.format.is_none()
                && FileFormat::of(output).is_none()
                && output != Path::new("-");
        self.files.len() > 1
            || self.files.iter().any(|file| file.is_dir())
            || self.folder.files_from.is_some()
            || self.folder.skip_up_to_date
            || self.files.len() == 1 && job.frames.is_none() && names_folder
    }

    fn run_folder(self, job: &Job, output: PathBuf, common: &Common) -> Result<()> {
        let FolderArguments { files_from: list, skip_up_to_date } = self.folder;
        let memory = common.memory().unwrap_or(Folder::default().memory);
        let folder = Folder { inputs: self.files, list, output, skip_up_to_date, memory };
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")
            .unwrap_or(ProgressStyle::default_bar());
        let bar = ProgressBar::no_length().with_style(style);
        let outcomes = job.render_folder(&folder, |outcome: &Outcome, total| {
            bar.suspend(|| {
                outcome.warnings.iter().for_each(|warning| complain("warning", warning));
                outcome.error.iter().for_each(|error| complain("error", error));
            });
            bar.set_length(total as u64);
            bar.inc(1);
        });
        bar.finish_and_clear();
        let outcomes = outcomes?;
        let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
        match count(Status::Error) {
            0 if count(Status::Unsupported) == outcomes.len() => {
                Err(Error::new("no file is in a format that is read"))
            }
            0 => Ok(()),
            failed => Err(Error::new(format_args!("{failed} of {} files failed", outcomes.len()))),
        }
    }

    fn job(&self, common: &Common) -> Job {
        let FrameArguments { turntable, duration, ref poses, convention, fps, ref frames } = self.frames;
        let poses = poses.clone().map(|path| Frames::Poses { path, convention });
        let wants_frames = self
            .format
            .or(self.output.as_deref().and_then(FileFormat::of))
            .is_some_and(|format| !format.holds_stills())
            || self.output.as_deref().is_some_and(|output| Numbered::new(output).is_some());
        let duration = duration.or((common.animation.is_some() && wants_frames).then_some(None));
        let span = duration.map(|seconds| seconds.map_or(Frames::Clip, Frames::Duration));
        let view = |&(label, (azimuth, elevation)): &(&str, _)| SheetView {
            label: label.into(),
            azimuth,
            elevation,
        };
        let measurements = &self.measurements;
        Job {
            time: self.time,
            format: self.format,
            jpeg_quality: self.jpeg_quality,
            views: self.views.iter().map(view).collect(),
            frames: turntable.map(Frames::Turntable).or(poses).or(span),
            frame_rate: fps,
            range: frames.clone(),
            measurements: Measurements {
                depth: measurements.depth.clone(),
                depth_scale: measurements.depth_scale,
                normals: measurements.normals.clone(),
                mask: measurements.mask.clone(),
                least_alpha: measurements.alpha_threshold,
            },
            reference: self.reference.clone().map(|path| Reference { path, tolerance: self.tolerance }),
            report: self.report.clone(),
            ..common.job()
        }
    }
}
