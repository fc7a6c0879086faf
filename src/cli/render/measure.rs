//! Depth, normals and object masks beside the picture.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use bevy_ecs::{entity::EntityHashMap, system::RunSystemOnce};
use clap::Args;

use super::frames::Numbered;
use crate::{
    Engine, Error, Result, Survey,
    cli::{
        Failure,
        parsers::{positive, share},
    },
    ecs::objects,
    error::complain,
    load::has_extension,
    output::{Destination, Inputs, is_npy, write_depth, write_mask, write_normals},
    scene::FileSpace,
    systems,
};

#[derive(Args, Clone)]
#[command(next_help_heading = "Measurements (with %04d in their names for many frames)")]
pub struct MeasureOptions {
    /// The distance along the view's axis, 0 for nothing: float32 .npy, or 16-bit .png
    #[arg(long, value_name = "D.npy")]
    depth: Option<PathBuf>,
    /// Steps of a depth PNG to each unit: millimetres, for a scene in metres
    #[arg(long, value_name = "N", default_value = "1000", value_parser = positive)]
    depth_scale: f32,
    /// Unit normals in the file's coordinates: float32 .npy, or 16-bit .png
    #[arg(long, value_name = "N.npy")]
    normals: Option<PathBuf>,
    /// A 16-bit id for each object, 0 for nothing; their names go in M.ids.json, or, with many
    /// frames, in a file with `ids` in place of the number
    #[arg(long, value_name = "M.png")]
    mask: Option<PathBuf>,
    /// A surface counts in these where its alpha is at least this
    #[arg(long, value_name = "ALPHA", default_value = "0.05", value_parser = share)]
    alpha_threshold: f32,
}

impl MeasureOptions {
    pub fn is_used(&self) -> bool {
        self.paths().next().is_some()
    }

    /// Every measurement, each in a folder of its own within `folder`.
    pub fn all_in(self, folder: &Path) -> Self {
        let [depth, normals, mask] =
            ["depth/%04d.npy", "normals/%04d.npy", "mask/%04d.png"].map(|name| Some(folder.join(name)));
        Self { depth, normals, mask, ..self }
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.depth, &self.normals, &self.mask].into_iter().flatten().map(PathBuf::as_path)
    }

    fn check(&self, picture: Option<&Path>, numbered: bool) -> Result<(), &'static str> {
        let all: Vec<&Path> = self.paths().chain(picture).collect();
        if !self.paths().all(|path| has_extension(path, "png npy"))
            || self.mask.as_deref().is_some_and(is_npy)
        {
            Err("depth and normals must end in .npy or .png, and a mask in .png")
        } else if numbered && !self.paths().all(|path| Numbered::new(path).is_some()) {
            Err("with many frames, the name of each measurement needs %04d for the frame's number")
        } else if (1..all.len()).any(|k| all[..k].contains(&all[k])) {
            Err("two outputs have the same name")
        } else {
            Ok(())
        }
    }
}

pub struct Measurer<'a> {
    options: MeasureOptions,
    inputs: &'a Inputs,
    numbered: bool,
    ids: EntityHashMap<u16>,
    names: BTreeMap<u16, String>,
    names_written: std::cell::Cell<bool>,
}

impl<'a> Measurer<'a> {
    /// Asks the engine for what the options need.
    pub fn new(
        options: MeasureOptions,
        engine: &mut Engine,
        inputs: &'a Inputs,
        picture: Option<&Path>,
        numbered: bool,
    ) -> Result<Self, Failure> {
        options.check(picture, numbered).map_err(|cause| Failure::Usage(cause.into()))?;
        options.paths().try_for_each(|path| Destination::new(path, inputs).map(drop))?;
        let mut survey = engine.world.resource_mut::<Survey>();
        survey.least_alpha = options.alpha_threshold;
        (survey.depths, survey.normals) =
            (options.depth.is_some() || options.mask.is_some(), options.normals.is_some());

        let (mut ids, mut names) = (EntityHashMap::new(), BTreeMap::new());
        if let Some(mask) = &options.mask {
            // The camera is put back, so that it frames the scene at the time of the picture.
            let camera = engine.world.resource::<crate::Camera>().clone();
            engine.world.run_system_once(systems::transform).ok();
            engine.world.insert_resource(camera);
            for (number, (name, meshes)) in objects(&mut engine.world).into_iter().enumerate() {
                let id = u16::try_from(number + 1).map_err(|_| {
                    Error::in_file(mask, "the scene has more objects than a mask's limit of 65535")
                })?;
                ids.extend(meshes.into_iter().map(|mesh| (mesh, id)));
                names.insert(id, name);
            }
        }
        Ok(Self { options, inputs, numbered, ids, names, names_written: false.into() })
    }

    /// Writes the measurements of the frame that was just drawn.
    pub fn write(&self, engine: &Engine, frame: usize) -> Result<()> {
        let (survey, options) = (engine.world.resource::<Survey>(), &self.options);
        let numbered = |path: &Path| Numbered::new(path).filter(|_| self.numbered);
        let destination = |path: &Path| {
            Destination::new(&numbered(path).map_or(path.to_owned(), |names| names.path(frame)), self.inputs)
        };
        if let Some(path) = &options.depth {
            let scale = (!is_npy(path)).then_some(options.depth_scale);
            if scale.is_some_and(|scale| survey.depth().any(|depth| depth * scale >= 65535.5)) {
                complain(
                    "warning",
                    &Error::in_file(
                        path,
                        "depths past 65535 steps are written as 0; lower --depth-scale, or write .npy",
                    ),
                );
            }
            destination(path)?.write(|out| write_depth(survey.size(), survey.depth(), scale, out))?;
        }
        if let Some(path) = &options.normals {
            let file_from_world = engine.world.resource::<FileSpace>().world_from_file.transpose();
            destination(path)?.write(|out| {
                write_normals(
                    survey.size(),
                    survey.normals().iter().map(|&normal| file_from_world * normal),
                    is_npy(path),
                    out,
                )
            })?;
        }
        if let Some(path) = &options.mask {
            let ids = survey
                .entities()
                .map(|entity| entity.and_then(|entity| self.ids.get(&entity).copied()).unwrap_or(0));
            destination(path)?.write(|out| write_mask(survey.size(), ids, out))?;
            if !self.names_written.replace(true) {
                let table = numbered(path).map_or(path.with_extension("ids.json"), |names| {
                    names.named("ids").with_extension("json")
                });
                Destination::new(&table, self.inputs)?.write_json(&self.names)?;
            }
        }
        Ok(())
    }
}
