//! The options that every command takes.

use std::path::{Path, PathBuf};

use bevy_ecs::world::Mut;
use clap::Args;
use glam::{UVec2, Vec4};

use super::{camera::CameraArguments, parsers::*, relief::ReliefArguments};
use crate::{
    Antialias, Axis, Engine, Error, HiddenSurfaces, Plate, Playlist, Result, SceneOptions, Shading,
    SimdLevel, error::complain, jobs::Job, limits, render::Quality, shade::ToneMap,
};

#[derive(Args, Clone)]
#[command(next_help_heading = "Options for every command")]
pub struct Common {
    /// The scene to use, instead of the file's first
    #[arg(long, global = true, value_name = "NAME")]
    pub scene: Option<String>,
    /// The file's format, whatever its name; in a folder job, that of files without a known one
    #[arg(long, global = true, value_name = "EXTENSION", value_parser = input_format)]
    input_format: Option<String>,
    /// The picture's size in pixels, or one number for a square [default: 1280x720]
    #[arg(long, global = true, value_name = "WxH", value_parser = size, visible_alias = "resolution")]
    size: Option<UVec2>,
    /// One shading for every material
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(SHADINGS))]
    shading: Option<Shading>,
    /// Above draft, meshes block the sky and shadows soften; best sums 16 rounds [default: good for a model or a grid on
    /// its own; draft for scene files, --poses and bench]
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(QUALITIES))]
    pub quality: Option<Quality>,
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

    /// '#rrggbb', '#rgb', a name such as white, or transparent
    #[arg(long, global = true, value_name = "COLOR", value_parser = background, alias = "background-color")]
    background: Option<Vec4>,
    /// The same as --background transparent
    #[arg(long, global = true, conflicts_with = "background")]
    no_background: bool,
    /// A panorama to surround and light the scene, such as .hdr or .exr
    #[arg(long, global = true, value_name = "FILE")]
    sky: Option<PathBuf>,
    /// Multiplies all light
    #[arg(long, global = true, value_name = "FACTOR", value_parser = positive)]
    exposure: Option<f32>,
    /// What becomes of light that is brighter than white
    #[arg(long, global = true, ignore_case = true, value_name = "CURVE", value_parser = one_of(TONE_MAPS))]
    tone_map: Option<ToneMap>,
    /// The colour of meshes that have none of their own
    #[arg(long, global = true, value_name = "COLOR", value_parser = color)]
    default_color: Option<Vec4>,
    /// One base colour for every mesh
    #[arg(long, global = true, value_parser = color)]
    color: Option<Vec4>,
    /// The build plate of a slicer project: a number, or all [default: the first]
    #[arg(long, global = true, value_name = "N", value_parser = plate)]
    plate: Option<Plate>,
    /// The animation that models play, by its name or its number from 0, or all [default: a model on its own
    /// plays its first whenever time passes]
    #[arg(long, global = true, value_name = "NAME")]
    pub animation: Option<String>,
    #[arg(skip)]
    pub plays: bool,
    /// One of a glTF model's sets of materials, by its name or its number from 0
    #[arg(long, global = true, value_name = "NAME")]
    variant: Option<String>,
    /// Multiplies a model's own lights; 0 leaves them off [default: dimmed until they do not burn it out]
    #[arg(long, global = true, value_name = "FACTOR", value_parser = amount)]
    file_lights: Option<f32>,
    /// In a model without normals, faces that differ by more than this meet in a sharp edge
    /// [default: by its shape]
    #[arg(long, global = true, value_name = "DEGREES", value_parser = crease)]
    crease: Option<f32>,
    /// Draw creases and outlines, or with --edges=all the edges of every face
    #[arg(long, global = true, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "creases", value_parser = one_of(&[("creases", false), ("all", true)]))]
    edges: Option<bool>,
    /// Add a soft shadow on invisible ground
    #[arg(long, global = true)]
    ground_shadow: bool,
    /// The file's axis that points up: x, y or z, with or without a sign
    #[arg(long, global = true, value_name = "AXIS", value_parser = axis, allow_hyphen_values = true)]
    up: Option<Axis>,
    /// A further folder that models may read materials and textures from
    #[arg(long, global = true, value_name = "FOLDER")]
    asset_root: Vec<PathBuf>,
    /// The memory that the files of a folder job share [default: 2048]. Above 8192, it also raises
    /// what one file may take
    #[arg(long, global = true, value_name = "MiB")]
    memory: Option<u64>,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// sse2, sse4.2, avx2, avx512 or neon [default: the best that the CPU has]
    #[arg(long, global = true, value_name = "LEVEL")]
    simd: Option<SimdLevel>,
    #[command(flatten)]
    camera: CameraArguments,
    #[command(flatten)]
    relief: ReliefArguments,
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

const QUALITIES: &[(&str, Quality)] =
    &[("draft", Quality::Draft), ("good", Quality::Good), ("best", Quality::Best)];
const TONE_MAPS: &[(&str, ToneMap)] = &[
    ("clamp", ToneMap::Clamp),
    ("neutral", ToneMap::Neutral),
    ("reinhard", ToneMap::Reinhard),
    ("aces", ToneMap::Aces),
    ("none", ToneMap::None),
];
const HIDDEN_SURFACES: &[(&str, HiddenSurfaces)] = &[
    ("depth", HiddenSurfaces::DepthBuffer),
    ("painter", HiddenSurfaces::Painter),
    ("file", HiddenSurfaces::FileOrder),
];

impl Common {
    /// The main thread is one of the pool, so that handing out work wakes one thread fewer.
    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .use_current_thread();
        pool.build_global().map_err(|cause| Error::new(format_args!("cannot start threads: {cause}")))
    }

    /// In bytes.
    pub fn memory(&self) -> Option<u64> {
        self.memory.map(|mebibytes| mebibytes.saturating_mul(1 << 20))
    }

    /// A still with these options.
    pub fn job(&self) -> Job {
        Job {
            scene: self.scene_options(),
            size: self.size,
            simd: self.simd.unwrap_or_default(),
            ..Job::default()
        }
    }

    fn scene_options(&self) -> SceneOptions {
        let Self { shading, antialias, cull, background, up, hidden_surfaces, seed, .. } = *self;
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

            camera: self.camera.options(),
            color: self.color.map(Vec4::truncate),
            quality: self.quality,
            sky: self.sky.clone(),
            exposure: self.exposure,
            tone_map: self.tone_map,
            edges: self.edges.is_some(),
            all_edges: self.edges == Some(true),
            ground_shadow: self.ground_shadow,
            asset_roots: self.asset_root.clone(),

            plate: self.plate.unwrap_or_default(),
            crease: self.crease,
            variant: self.variant.clone(),
            animation: self.animation.clone(),
            plays: self.plays,
            file_lights: self.file_lights,
            file_camera: self.camera.camera.clone(),
            memory: self.memory().filter(|&bytes| bytes > limits::MEMORY),
            input_format: self.input_format.clone(),
            default_color: self.default_color.map(Vec4::truncate),
            ..self.relief.options()
        }
    }

    /// An engine that shows `file`, or the default scenes.
    pub fn engine(&self, file: Option<&Path>) -> Result<Engine> {
        let job = self.job();
        job.blank_engine().with_playlist(match file {
            Some(path) => Playlist::open(path, job.scene)?,
            None => Playlist::open_default(job.scene)?,
        })
    }
}

/// Shows each scene of the engine's playlist in turn, or only the one that `--scene` names.
pub fn for_each_scene(
    engine: &mut Engine,
    common: &Common,
    mut each: impl FnMut(&mut Engine, &str) -> Result<()>,
) -> Result<()> {
    let playlist = engine.world.resource::<Playlist>();
    let first = playlist.current();
    let names = playlist.names().to_vec();
    for (index, name) in
        names.iter().enumerate().filter(|&(index, _)| common.scene.is_none() || index == first)
    {
        if index != first {
            engine.world.resource_scope(|world, mut playlist: Mut<Playlist>| playlist.show(index, world))?;
        }
        let warnings = engine.world.resource_mut::<Playlist>().take_warnings();
        warnings.iter().for_each(|warning| complain("warning", warning));
        each(engine, name)?;
    }
    Ok(())
}
