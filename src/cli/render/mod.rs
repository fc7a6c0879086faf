//! `rastrum render`: pictures with no display.

mod budget;
mod folder;
mod frames;
mod jobs;
mod measure;
mod poses;
mod reference;
mod sheet;

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use clap::Args;

use self::{
    frames::{Numbered, Shots},
    measure::{MeasureOptions, Measurer},
};
use super::{Common, Failure, camera::VIEWS, common::warn_and_list_inputs, parsers::*};
use crate::{
    Engine, Error, Result, SceneOptions,
    error::complain,
    output::{AnimationFormat, Destination, Frames, Inputs, StillFormat, write_animation},
};

#[derive(Args)]
#[command(after_help = "Examples:
  rastrum render model.stl -o model.png --size 512x512 --background transparent
  rastrum render model.glb --views front,top,right,iso -o sheet.png
  rastrum render models/ -o thumbnails/ --report report.json
  rastrum render model.obj --turntable 36 -o model.gif
  rastrum render scene.ron --poses poses.json -o dataset/")]
pub struct Render {
    /// A scene file or a model; or several models, or folders of them
    files: Vec<PathBuf>,
    /// A .png or .jpg; a .gif or .apng; a name with %04d for numbered frames; a folder; or - for
    /// standard output, which takes one picture, or an animation as raw RGBA
    #[arg(short, long, value_name = "OUT", required_unless_present = "reference")]
    output: Option<PathBuf>,
    /// The format of pictures, whatever their names
    #[arg(long, ignore_case = true, value_parser = one_of(&[("png", StillFormat::Png), ("jpg", StillFormat::Jpeg)]))]
    format: Option<StillFormat>,
    /// The scene's time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    time: f64,
    /// A labelled sheet of these views in one picture
    #[arg(long, value_name = "VIEW,...", value_delimiter = ',', ignore_case = true, value_parser = named(VIEWS), conflicts_with_all = ["many", "depth", "mask", "normals"])]
    views: Vec<(&'static str, (f32, f32))>,
    /// Exit with status 1, and write NAME.diff.png, if the picture differs from this one
    #[arg(long, value_name = "GOLDEN.png", visible_alias = "ref", conflicts_with = "many")]
    reference: Option<PathBuf>,
    /// How many steps of 255 a channel may differ from the reference's
    #[arg(long, value_name = "STEPS", default_value = "0", requires = "reference")]
    tolerance: u8,
    #[command(flatten)]
    sequence: Sequence,
    #[command(flatten)]
    measure: MeasureOptions,
    #[command(flatten)]
    folder: folder::FolderOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Many frames", group = clap::ArgGroup::new("many"))]
struct Sequence {
    /// This many frames of one full turn
    #[arg(long, value_name = "N", group = "many", value_parser = clap::value_parser!(u32).range(1..))]
    turntable: Option<u32>,
    /// The scene's own motion for this long, from --time
    #[arg(long, value_name = "SECONDS", group = "many", value_parser = positive)]
    duration: Option<f32>,
    /// A frame for each camera in a JSON file, such as NeRF's transforms.json
    #[arg(long, value_name = "POSES.json", group = "many")]
    poses: Option<PathBuf>,
    /// The poses' axes, if their file does not say
    #[arg(long, requires = "poses", ignore_case = true)]
    convention: Option<poses::Convention>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "25", value_parser = rate)]
    fps: f64,
    /// Only the frames from A up to but not including B, counted from 0
    #[arg(long, value_name = "A..B", requires = "many", value_parser = range)]
    frames: Option<Range<usize>>,
}

impl Render {
    pub fn run(self, common: &Common) -> Result<(), Failure> {
        let Sequence { turntable, duration, poses, .. } = &self.sequence;
        let many = turntable.is_some() || duration.is_some() || poses.is_some();
        let into_folder = !many && self.files.len() == 1 && self.output.as_deref().is_some_and(is_folder);
        if into_folder
            || self.files.len() > 1
            || self.files.iter().any(|file| file.is_dir())
            || self.folder.is_used()
        {
            return match &self.output {
                Some(output) if !many && self.reference.is_none() && !self.measure.is_used() => folder::run(&self, output, common),
                _ => Err(Failure::Usage("several files give one picture each, so they cannot have frames, measurements or a reference".into())),
            };
        }
        if many { self.render_frames(common) } else { self.render_still(common) }
    }

    fn open(&self, common: &Common) -> Result<(Engine, Inputs)> {
        let mut engine =
            common.engine_with(self.files.first().map(PathBuf::as_path), self.scene_options(common))?;
        let mut inputs = warn_and_list_inputs(&mut engine);
        inputs.add(self.reference.iter().chain(&self.sequence.poses));
        Ok((engine, inputs))
    }

    fn scene_options(&self, common: &Common) -> SceneOptions {
        let mut options = common.scene_options();
        options.camera.all_around = self.sequence.turntable.is_some();
        options.camera.orthographic =
            options.camera.orthographic.or((!self.views.is_empty()).then_some(true));
        options
    }

    fn still_format(&self, path: &Path) -> Result<StillFormat, Failure> {
        let advice =
            "a picture's name must end in .png or .jpg; .gif and .apng need --turntable or --duration";
        self.format.or(StillFormat::of(path)).ok_or(Failure::Usage(advice.into()))
    }

    fn render_still(&self, common: &Common) -> Result<(), Failure> {
        let format = self.output.as_deref().map(|path| self.still_format(path)).transpose()?;
        let (mut engine, inputs) = self.open(common)?;
        let destination = self.output.as_deref().map(|path| Destination::new(path, &inputs)).transpose()?;
        let measurer =
            Measurer::new(self.measure.clone(), &mut engine, &inputs, self.output.as_deref(), false)?;
        let (picture, warning) = self.picture(&mut engine);
        warning.iter().for_each(|warning| complain("warning", warning));
        if let Some((destination, format)) = destination.zip(format) {
            destination.write(|out| format.encode(&picture, out))?;
        }
        measurer.write(&engine, 0)?;
        Ok(self.reference.as_deref().map_or(Ok(()), |golden| {
            reference::compare(&picture, golden, self.tolerance, self.output.as_deref(), &inputs)
        })?)
    }

    /// The picture or the sheet, and a warning if it shows nothing.
    fn picture(&self, engine: &mut Engine) -> (crate::Picture, Option<Error>) {
        let picture = if self.views.is_empty() {
            engine.render(self.time).clone()
        } else {
            sheet::draw(engine, &self.views, self.time)
        };
        let advice = "the picture shows nothing but its background; check the camera, or try --cull off";
        (picture, (self.views.is_empty() && engine.sees_nothing()).then(|| Error::new(advice)))
    }

    fn render_frames(&self, common: &Common) -> Result<(), Failure> {
        let (mut output, mut measure) = (self.output.clone().unwrap_or_default(), self.measure.clone());
        let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
        if Numbered::new(&output).is_none()
            && output != Path::new("-")
            && (extension.is_empty() || is_folder(&output))
        {
            if self.sequence.poses.is_some() && !measure.is_used() {
                measure = measure.all_in(&output);
            }
            output.push(format!("%04d.{}", self.format.unwrap_or(StillFormat::Png).extension()));
        }
        let numbered = Numbered::new(&output)
            .map(|names| Ok::<_, Failure>((names, self.still_format(&output)?)))
            .transpose()?;
        let animation = match extension.to_str() {
            _ if numbered.is_some() => None,
            Some("gif") => Some(AnimationFormat::Gif),
            Some("apng" | "png") => Some(AnimationFormat::Apng),
            Some("" | "rgba") => Some(AnimationFormat::Raw),
            _ => {
                return Err(Failure::Usage(
                    "an animation's name must end in .gif or .apng, or hold %04d for numbered pictures"
                        .into(),
                ));
            }
        };
        if matches!(animation, Some(AnimationFormat::Gif)) && self.sequence.fps > 50.0 {
            return Err(Failure::Usage(
                "a GIF cannot show more than 50 frames a second; lower --fps, or write .apng".into(),
            ));
        }
        if animation.is_some() && (measure.is_used() || self.sequence.poses.is_some()) {
            return Err(Failure::Usage(
                "poses and measurements need numbered pictures: give a folder, or a name with %04d".into(),
            ));
        }

        let (mut engine, inputs) = self.open(common)?;
        let measurer = Measurer::new(measure, &mut engine, &inputs, Some(&output), true)?;
        let mut shots = Shots::new(engine, &self.sequence, self.time, common)?;
        let range = self
            .sequence
            .frames
            .clone()
            .map_or(0..shots.count(), |range| range.start..range.end.min(shots.count()));
        if range.is_empty() {
            return Err(Failure::Usage(format!(
                "--frames starts past the last of the {} frames",
                shots.count()
            )));
        }
        if let Some(format) = animation {
            return Ok(Destination::new(&output, &inputs)?
                .write(|out| write_animation(format, &mut shots, range, self.sequence.fps, out))?);
        }
        for (frame, (names, format)) in range.zip(numbered.iter().cycle()) {
            Destination::new(&names.path(frame), &inputs)?
                .write(|out| format.encode(shots.draw(frame), out))?;
            measurer.write(&shots.engine, frame)?;
            shots.warning(frame).iter().for_each(|warning| complain("warning", warning));
        }
        Ok(())
    }
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}
