//! Writes depth, normals and object masks beside the picture.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{job::Measurements, names::Numbered, outcome::Outcome};
use crate::{
    Error, ErrorKind, Result,
    ecs::{Camera, Objects, Survey},
    engine::Engine,
    output::{Destination, Guard, is_npy, write_depth, write_mask, write_normals},
    scene::FileSpace,
    systems,
};

pub struct Measurer<'a> {
    options: &'a Measurements,
    is_numbered: bool,
    objects: Objects,
    /// The objects' names by their ids, until they have been written.
    names: Option<BTreeMap<u16, String>>,
    /// Whether some depth has not fitted a PNG picture.
    has_warned: bool,
}

/// Where the measurements of one frame go.
pub struct Files {
    depth: Option<Destination>,
    normals: Option<Destination>,
    mask: Option<Destination>,
    names: Option<Destination>,
}

impl<'a> Measurer<'a> {
    /// Asks the engine for what the options need.
    pub fn new(options: &'a Measurements, engine: &mut Engine, is_numbered: bool) -> Result<Self> {
        let mut survey = engine.world.resource_mut::<Survey>();
        survey.depths = options.depth.is_some() || options.mask.is_some();
        survey.normals = options.normals.is_some();
        survey.least_alpha = options.least_alpha;

        let mut measurer =
            Self { options, is_numbered, objects: Objects::default(), names: None, has_warned: false };
        let Some(mask) = &options.mask else { return Ok(measurer) };
        // The camera is put back, so that it frames the scene at the time of the picture.
        let camera = engine.world.resource::<Camera>().clone();
        systems::transform(&mut engine.world);
        engine.world.insert_resource(camera);
        measurer.objects = Objects::of(&mut engine.world);
        let names = measurer.objects.names();
        if names.len() > u16::MAX.into() {
            return Err(Error::in_file(mask, "the scene has more objects than a mask's limit of 65535"));
        }
        measurer.names = Some((1..=u16::MAX).zip(names.iter().cloned()).collect());
        Ok(measurer)
    }

    pub fn reserve(&self, frame: usize, guard: &mut Guard) -> Result<Files> {
        let numbered = |path: &Path| Numbered::new(path).filter(|_| self.is_numbered);
        let of_frame = |path: &PathBuf| numbered(path).map_or(path.clone(), |names| names.path(frame));
        let table = |mask: &PathBuf| {
            numbered(mask)
                .map_or(mask.with_extension("ids.json"), |names| names.named("ids").with_extension("json"))
        };
        let mut reserve = |path: Option<PathBuf>| path.map(|path| guard.reserve(&path)).transpose();
        let Measurements { depth, normals, mask, .. } = self.options;
        Ok(Files {
            depth: reserve(depth.as_ref().map(of_frame))?,
            normals: reserve(normals.as_ref().map(of_frame))?,
            mask: reserve(mask.as_ref().map(of_frame))?,
            names: reserve(mask.as_ref().filter(|_| self.names.is_some()).map(table))?,
        })
    }

    /// Writes the measurements of the frame that was just drawn.
    pub fn write(&mut self, engine: &Engine, files: Files, outcome: &mut Outcome) -> Result<()> {
        let survey = engine.world.resource::<Survey>();
        if let Some(file) = files.depth {
            let scale = (!is_npy(&file.name)).then_some(self.options.depth_scale);
            if let Some(warning) =
                scale.map(|scale| check_scale(survey, scale, &file.name)).transpose()?.flatten()
                && !std::mem::replace(&mut self.has_warned, true)
            {
                outcome.warn(warning);
            }
            file.write(|out| write_depth(survey.size(), survey.depth(), scale, out))?;
        }
        if let Some(file) = files.normals {
            let file_from_world = engine.world.resource::<FileSpace>().world_from_file.transpose();
            let normals = survey.normals().iter().map(|&normal| file_from_world * normal);
            let as_npy = is_npy(&file.name);
            file.write(|out| write_normals(survey.size(), normals, as_npy, out))?;
        }
        if let Some(file) = files.mask {
            let ids = self.objects.mask(survey).map(|id| id as u16);
            file.write(|out| write_mask(survey.size(), ids, out))?;
        }
        files.names.zip(self.names.take()).map_or(Ok(()), |(file, names)| file.write_json(&names))
    }
}

/// An error if no depth fits 16 bits at this scale, and a warning if some do not.
fn check_scale(survey: &Survey, scale: f32, path: &Path) -> Result<Option<Error>> {
    let mut counts = [0_usize; 2];
    let mut farthest = 0.0_f32;
    for depth in survey.depth().filter(|&depth| depth > 0.0) {
        counts[usize::from((0.5..65535.5).contains(&(depth * scale)))] += 1;
        farthest = farthest.max(depth);
    }
    let fitting = libm::exp10(libm::log10(65535.0 / f64::from(farthest)).floor()) as f32;
    let advice =
        format!("at {scale} steps a unit; --depth-scale {fitting} holds the farthest, and so does .npy");
    match counts {
        [0, _] => Ok(None),
        [_, 0] => {
            Err(Error::in_file(path, format_args!("no depth fits 16 bits {advice}"))
                .with_kind(ErrorKind::Output))
        }
        _ => Ok(Some(Error::in_file(
            path,
            format_args!("some depths are written as 0, as they do not fit 16 bits {advice}"),
        ))),
    }
}
