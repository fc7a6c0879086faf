//! The options that every command takes.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use glam::{U8Vec4, UVec2, Vec4};

use super::Failure;
use crate::{Antialias, Axis, Engine, Error, Playlist, Result, SceneOptions, Shading, SimdLevel, limits};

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
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(&[("off", Antialias::Off), ("msaa4", Antialias::Msaa4)]))]
    antialias: Option<Antialias>,
    /// Whether back faces are dropped, whatever the materials say
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(&[("on", true), ("off", false)]))]
    cull: Option<bool>,
    /// '#rrggbb' or transparent
    #[arg(long, global = true, value_name = "COLOR", value_parser = background)]
    background: Option<Vec4>,
    /// The file's axis that points up
    #[arg(long, global = true, ignore_case = true, value_parser = one_of(&[("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)]))]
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
}

const SHADINGS: &[(&str, Shading)] = &[
    ("unlit", Shading::Unlit),
    ("wireframe", Shading::Wireframe),
    ("flat", Shading::Flat),
    ("gouraud", Shading::Gouraud),
    ("phong", Shading::Phong),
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

    pub fn simd(&self) -> SimdLevel {
        self.simd.unwrap_or_default()
    }

    pub fn scene_options(&self) -> SceneOptions {
        let Self { shading, antialias, cull, background, up, .. } = *self;
        SceneOptions {
            scene: self.scene.clone(),
            shading,
            antialias,
            cull,
            background,
            up,
            asset_roots: self.asset_root.clone(),
        }
    }

    /// An engine that shows `file`, or the default scenes.
    pub fn engine(&self, file: Option<&Path>) -> Result<Engine> {
        let options = self.scene_options();
        let playlist = match file {
            Some(path) => Playlist::open(path, options),
            None => Playlist::open_default(options),
        };
        let mut engine = Engine::new(self.size().x, self.size().y).with_playlist(playlist?)?;
        engine.set_simd(self.simd());
        Ok(engine)
    }
}

/// Prints the playlist's warnings, and returns the files that no output may overwrite.
pub fn warn_and_list_inputs(engine: &mut Engine) -> Vec<PathBuf> {
    let mut playlist = engine.world.resource_mut::<Playlist>();
    playlist.take_warnings().iter().for_each(|warning| complain("warning", warning));
    playlist.inputs().to_vec()
}

/// Writes to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn complain(kind: &str, message: &Error) {
    writeln!(std::io::stderr(), "{kind}: {message}").ok();
}

/// Parses one of some names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|given| {
        choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&given))
            .map(|&(_, value)| value)
            .ok_or("unknown name")
    })
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=limits::PICTURE_SIDE).contains(side));
    let size = text
        .split_once(['x', 'X', ','])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or(format!("expected WIDTHxHEIGHT, each from 1 to the limit of {}", limits::PICTURE_SIDE))
}

pub fn color(text: &str) -> Result<Vec4, String> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let rgb = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6 && !digits.starts_with('+'));
    Ok(U8Vec4::from((rgb.ok_or("expected a colour such as '#20a0ff'")? << 8 | 0xff).to_be_bytes()).as_vec4()
        / 255.0)
}

fn background(text: &str) -> Result<Vec4, String> {
    if text.eq_ignore_ascii_case("transparent") {
        Ok(Vec4::ZERO)
    } else {
        color(text).map_err(|cause| cause + ", or transparent")
    }
}

pub fn finite(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value: &f64| (*value as f32).is_finite())
        .ok_or("expected a finite number".into())
}
