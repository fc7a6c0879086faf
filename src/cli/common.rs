//! The options that every command takes.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use bevy_ecs::world::Mut;
use clap::Args;
use glam::{UVec2, Vec4};

use super::{Failure, camera::CameraArguments, parsers::*};
use crate::{
    Antialias, Axis, Engine, Error, HiddenSurfaces, Plate, Playlist, Result, SceneOptions, Shading,
    SimdLevel, error::complain, output::Inputs,
};

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Common {
    /// The scene to use, instead of the file's first
    #[arg(long, global = true, value_name = "NAME")]
    pub scene: Option<String>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, global = true, value_name = "WxH", value_parser = size, visible_alias = "resolution")]
    size: Option<UVec2>,
    /// One shading for every material
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(SHADINGS))]
    shading: Option<Shading>,
    /// How edges are smoothed
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(ANTIALIASING))]
    antialias: Option<Antialias>,
    /// Whether back faces are dropped, whatever the materials say
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(&[("on", true), ("off", false)]))]
    cull: Option<bool>,
    /// How it is decided which triangle shows
    #[arg(long, global = true, ignore_case = true, value_name = "METHOD", value_parser = one_of(HIDDEN_SURFACES))]
    hidden_surfaces: Option<HiddenSurfaces>,
    /// Added to every seed in the scene
    #[arg(long, global = true, value_name = "N", default_value = "0")]
    seed: u64,
    /// Multiplies the heights of a grid that is opened on its own
    #[arg(long, global = true, value_name = "FACTOR", value_parser = positive)]
    exaggeration: Option<f32>,
    /// The band of such a grid that holds its heights [default: 1]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    band: Option<u32>,
    /// The sun over such a grid, in degrees from north and above the horizon [default: 300,25]
    #[arg(long, global = true, value_name = "AZIMUTH,ALTITUDE", value_parser = numbers::<2>, allow_hyphen_values = true)]
    sun: Option<[f64; 2]>,
    /// '#rrggbb' or transparent
    #[arg(long, global = true, value_name = "COLOR", value_parser = background, alias = "background-color")]
    background: Option<Vec4>,
    /// The same as --background transparent
    #[arg(long, global = true, conflicts_with = "background")]
    no_background: bool,
    /// One base colour for every mesh: '#rrggbb'
    #[arg(long, global = true, value_parser = color)]
    color: Option<Vec4>,
    /// The build plate of a slicer project: a number, or all [default: the first]
    #[arg(long, global = true, value_name = "N", value_parser = plate)]
    plate: Option<Plate>,
    /// In a model without normals, faces that differ by more than this meet in a sharp edge
    /// [default: by its shape]
    #[arg(long, global = true, value_name = "DEGREES", value_parser = crease)]
    crease: Option<f32>,
    /// Draw the edges of faces over them
    #[arg(long, global = true)]
    edges: bool,
    /// Add a soft shadow on invisible ground
    #[arg(long, global = true)]
    ground_shadow: bool,
    /// The file's axis that points up: x, y or z, with or without a sign
    #[arg(long, global = true, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    up: Option<Axis>,
    /// A further folder that models may read materials and textures from
    #[arg(long, global = true, value_name = "FOLDER")]
    asset_root: Vec<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// sse2, sse4.2, avx2, avx512 or neon [default: the best that the CPU has]
    #[arg(long, global = true, value_name = "LEVEL")]
    simd: Option<SimdLevel>,
    #[command(flatten)]
    camera: CameraArguments,
}

const SHADINGS: &[(&str, Shading)] = &[
    ("unlit", Shading::Unlit),
    ("wireframe", Shading::Wireframe),
    ("flat", Shading::Flat),
    ("gouraud", Shading::Gouraud),
    ("phong", Shading::Phong),
    ("pbr", Shading::Pbr),
];

const ANTIALIASING: &[(&str, Antialias)] = &[
    ("off", Antialias::Off),
    ("msaa4", Antialias::Msaa4),
    ("ssaa4", Antialias::Ssaa4),
    ("ssaa16", Antialias::Ssaa16),
];

const HIDDEN_SURFACES: &[(&str, HiddenSurfaces)] = &[
    ("depth", HiddenSurfaces::DepthBuffer),
    ("painter", HiddenSurfaces::Painter),
    ("file", HiddenSurfaces::FileOrder),
];

impl Common {
    /// The main thread is one of the pool, so that handing out work wakes one thread fewer.
    pub fn start_threads(&self) -> Result<(), Failure> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .use_current_thread();
        Ok(pool.build_global().map_err(|cause| Error::new(format_args!("cannot start threads: {cause}")))?)
    }

    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    pub fn given_size(&self) -> Option<UVec2> {
        self.size
    }

    pub fn simd(&self) -> SimdLevel {
        self.simd.unwrap_or_default()
    }

    pub fn scene_options(&self) -> SceneOptions {
        let Self { shading, antialias, cull, background, up, hidden_surfaces, seed, exaggeration, .. } =
            *self;
        let background = background.or(self.no_background.then_some(Vec4::ZERO));
        SceneOptions {
            scene: self.scene.clone(),
            shading,
            antialias,
            cull,
            background,
            up,
            hidden_surfaces,
            seed,
            exaggeration,
            sun: self.sun.map(|[azimuth, altitude]| (azimuth as f32, altitude as f32)),
            camera: self.camera.options(),
            color: self.color.map(Vec4::truncate),
            edges: self.edges,
            ground_shadow: self.ground_shadow,
            asset_roots: self.asset_root.clone(),
            band: self.band,
            plate: self.plate.unwrap_or_default(),
            crease: self.crease,
            memory: None,
        }
    }

    /// An engine that shows `file`, or the default scenes.
    pub fn engine(&self, file: Option<&Path>) -> Result<Engine> {
        self.engine_with(file, self.scene_options())
    }

    pub fn engine_with(&self, file: Option<&Path>, options: SceneOptions) -> Result<Engine> {
        self.blank_engine().with_playlist(match file {
            Some(path) => Playlist::open(path, options)?,
            None => Playlist::open_default(options)?,
        })
    }

    pub fn blank_engine(&self) -> Engine {
        let mut engine = Engine::new(self.size().x, self.size().y);
        engine.set_simd(self.simd());
        engine
    }
}

/// Shows each scene of the engine's playlist in turn, or only the one that `--scene` names.
pub fn for_each_scene(
    engine: &mut Engine,
    common: &Common,
    mut each: impl FnMut(&mut Engine, &str) -> Result<()>,
) -> Result<()> {
    let playlist = engine.world.resource::<Playlist>();
    let (first, names) = (playlist.current(), playlist.names().to_vec());
    for (index, name) in
        names.iter().enumerate().filter(|&(index, _)| common.scene.is_none() || index == first)
    {
        if index != first {
            engine.world.resource_scope(|world, mut playlist: Mut<Playlist>| playlist.show(index, world))?;
        }
        warn_and_list_inputs(engine);
        each(engine, name)?;
    }
    Ok(())
}

/// Writes a line to standard output.
pub fn print(line: impl std::fmt::Display) -> Result<()> {
    writeln!(std::io::stdout(), "{line}").map_err(|cause| Error::new(format_args!("cannot print: {cause}")))
}

/// Prints the playlist's warnings, and returns the files that no output may overwrite.
pub fn warn_and_list_inputs(engine: &mut Engine) -> Inputs {
    let mut playlist = engine.world.resource_mut::<Playlist>();
    playlist.take_warnings().iter().for_each(|warning| complain("warning", warning));
    let mut inputs = Inputs::default();
    inputs.add(playlist.inputs());
    inputs
}
