//! What an output's name asks for.

use std::path::{Path, PathBuf};

use super::job::{Job, Measurements};
use crate::{
    Error, Result,
    load::has_extension,
    output::{FileFormat, is_npy},
};

/// A path with `%d` or `%04d` where a frame's number goes.
#[derive(Clone)]
pub struct Numbered {
    before: String,
    digits: usize,
    after: String,
}

impl Numbered {
    pub fn new(path: &Path) -> Option<Self> {
        let (before, rest) = path.to_str()?.rsplit_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        // Without the zero, `my%20data` would be a pattern.
        let digits = if digits.is_empty() { 0 } else { digits.strip_prefix('0')?.parse::<u8>().ok()?.into() };
        Some(Self { before: before.into(), digits, after: after.into() })
    }

    pub fn path(&self, frame: usize) -> PathBuf {
        format!("{}{frame:0digits$}{}", self.before, self.after, digits = self.digits).into()
    }

    /// The path with a word in place of the number.
    pub fn named(&self, word: &str) -> PathBuf {
        format!("{}{word}{}", self.before, self.after).into()
    }
}

/// Where one file's pictures go.
pub enum Target {
    /// Without a path, it is only compared with its reference.
    Still(Option<PathBuf>),
    Animation(PathBuf),
    Numbered(Numbered),
}

/// A job's outputs for one file, known to go together.
pub struct Names {
    pub target: Target,
    pub format: FileFormat,
    pub measurements: Measurements,
}

impl Names {
    pub fn new(job: &Job, output: Option<&Path>) -> Result<Self> {
        let mut measurements = job.measurements.clone();
        let mut output = output.map(Path::to_owned);
        let is_stream = output.as_deref() == Some(Path::new("-"));
        if let Some(folder) = output.as_mut().filter(|_| job.frames.is_some() && !is_stream)
            && Numbered::new(folder).is_none()
            && (is_folder(folder)
                || folder.extension().is_none() && job.format.is_none_or(FileFormat::holds_stills))
        {
            if job.has_poses() && !measurements.are_wanted() {
                let names = ["depth/%04d.npy", "normals/%04d.npy", "mask/%04d.png"];
                [measurements.depth, measurements.normals, measurements.mask] =
                    names.map(|name| Some(folder.join(name)));
            }
            folder.push(format!("%04d.{}", job.format.unwrap_or(FileFormat::Png).extension()));
        }

        let numbered = output.as_deref().and_then(Numbered::new).filter(|_| job.frames.is_some());
        let is_animation = job.frames.is_some() && numbered.is_none();
        let format = match output.as_deref().filter(|path| path.extension().is_some()) {
            Some(path) => job.format.or(FileFormat::of(path)),
            // Frames go to a stream as they are, unless a format of animations is named.
            None if is_animation => {
                job.format.filter(|format| !format.holds_stills()).or(Some(FileFormat::Rgba))
            }
            None => job.format.or(Some(FileFormat::Png)),
        };
        let format = check_format(job, format, is_animation)?;
        check_measurements(job, &measurements, is_animation)?;
        let target = match (numbered, output) {
            (Some(names), _) => Target::Numbered(names),
            (None, Some(path)) if is_animation => Target::Animation(path),
            (None, None) if job.reference.is_none() || is_animation => {
                return Err(Error::usage("there is no output"));
            }
            (None, path) => Target::Still(path),
        };
        Ok(Self { target, format, measurements })
    }
}

pub fn check_format(job: &Job, format: Option<FileFormat>, is_animation: bool) -> Result<FileFormat> {
    let suits = if is_animation { FileFormat::holds_animations } else { FileFormat::holds_stills };
    Err(Error::usage(match format {
        Some(FileFormat::Gif) if is_animation && job.frame_rate > 50.0 => {
            "a GIF cannot show more than 50 frames a second; lower --fps, or write .apng"
        }
        Some(format) if suits(format) => return Ok(format),
        _ if is_animation => {
            "an animation's name must end in .gif or .apng, or hold %04d for numbered pictures"
        }
        _ => {
            "a picture's name must end in .png, .jpg, .webp, .tif or .exr; .gif and .apng need --turntable or --duration"
        }
    }))
}

fn check_measurements(job: &Job, measurements: &Measurements, is_animation: bool) -> Result<()> {
    let mut paths = measurements.paths();
    Err(Error::usage(
        if !paths.all(|path| has_extension(path, "png npy"))
            || measurements.mask.as_deref().is_some_and(is_npy)
        {
            "depth and normals must end in .npy or .png, and a mask in .png"
        } else if is_animation && (measurements.are_wanted() || job.has_poses()) {
            "poses and measurements need numbered pictures: give a folder, or a name with %04d"
        } else if job.frames.is_some() && !measurements.paths().all(|path| Numbered::new(path).is_some()) {
            "with many frames, the name of each measurement needs %04d for the frame's number"
        } else if !job.views.is_empty() && (job.frames.is_some() || measurements.are_wanted()) {
            "a sheet of views has no frames and no measurements"
        } else if job.reference.is_some() && job.frames.is_some() {
            "only a still can be compared with a reference"
        } else {
            return Ok(());
        },
    ))
}

/// Whether it is a folder, or is written as one.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}
