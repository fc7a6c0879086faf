//! What the tests share.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use proptest::test_runner::{Config, RngSeed};
use rastrum::{Engine, Picture, Playlist, Result, SceneOptions, SimdLevel};
use tempfile::TempDir;

pub use crate::reference::encode as encoded;

/// Scene fields for a black scene seen from +Z, with one unit to a pixel in a picture 8 high.
pub const FACING: &str =
    "background: (0, 0, 0), camera: (position: (0, 0, 10), projection: Orthographic(height: 8))";
/// Entity fields for a square that faces +Z and fills any small picture.
pub const WALL: &str = "mesh: Plane, transform: (rotation: (90, 0, 0), scale: (100, 1, 100))";

/// Scene fields for a black 2D scene in pixel units and display values.
pub const FLAT: &str = "background: (0, 0, 0), camera: (projection: Pixels), color_space: Display";

/// Property tests are seeded, so that every run tries the same cases.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn open_bytes(path: &Path, bytes: &[u8], width: u32, height: u32) -> Result<Engine> {
    Engine::new(width, height).with_playlist(Playlist::from_bytes(path, bytes, SceneOptions::default())?)
}

/// An engine for one scene with these fields. Paths are relative to the repository.
pub fn scene(fields: &str, width: u32, height: u32) -> Engine {
    open_bytes(&repository("test.ron"), format!("(scenes: [({fields})])").as_bytes(), width, height).unwrap()
}

pub fn draw(fields: &str, width: u32, height: u32) -> Picture {
    scene(fields, width, height).render(0.0).clone()
}

/// The picture of a file that is opened on its own.
pub fn draw_file(name: &str, contents: impl AsRef<[u8]>, side: u32) -> Picture {
    open_bytes(Path::new(name), contents.as_ref(), side, side).unwrap().render(0.0).clone()
}

/// [`Folder::flat_on`] for a file that needs no others, and has nothing to warn of.
pub fn flat_on(name: &str, contents: impl AsRef<[u8]>) -> Picture {
    let folder = Folder::new();
    folder.write(name, contents);
    let (picture, warnings) = folder.flat_on(name);
    assert_eq!(warnings, "[]");
    picture
}

pub fn little_endian(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The message that a file is refused with.
pub fn refusal(name: &str, contents: impl AsRef<[u8]>) -> String {
    open_bytes(Path::new(name), contents.as_ref(), 8, 8)
        .err()
        .expect("the file should be refused")
        .to_string()
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "`{part}` is missing from: {message}");
    }
}

/// Checks a pixel against linear light, to within one step.
#[track_caller]
pub fn assert_light(pixel: [u8; 4], linear: [f64; 3]) {
    let wanted = linear.map(encoded);
    assert!((0..3).all(|k| pixel[k].abs_diff(wanted[k]) <= 1), "{pixel:?} should be {wanted:?}");
}

/// How many pixels differ by more than `steps` in some channel.
pub fn differing(a: &Picture, b: &Picture, steps: u8) -> usize {
    assert_eq!(a.size(), b.size());
    a.pixels().iter().zip(b.pixels()).filter(|(a, b)| (0..4).any(|k| a[k].abs_diff(b[k]) > steps)).count()
}

pub fn count(picture: &Picture, test: impl Fn([u8; 4]) -> bool) -> usize {
    picture.pixels().iter().filter(|&&pixel| test(pixel)).count()
}

/// The picture as rows of `#` for lit pixels and `.` for black ones.
pub fn sketch(picture: &Picture) -> Vec<String> {
    let mark = |pixel: &[u8; 4]| if pixel[..3] == [0; 3] { '.' } else { '#' };
    picture.pixels().chunks(picture.size().x as usize).map(|row| row.iter().map(mark).collect()).collect()
}

/// Holds a frame to `tests/golden/NAME.png` on every SIMD level and on 1, 2 and 7 threads.
/// `RASTRUM_BLESS=1 cargo test` replaces the pictures.
pub fn assert_golden(name: &str, seconds: f64, make: impl Fn() -> Engine + Sync) {
    let path = repository(&format!("tests/golden/{name}.png"));
    if std::env::var_os("RASTRUM_BLESS").is_some() {
        let picture = make().render(seconds).clone();
        let (size, bytes) = (picture.size(), picture.pixels().as_flattened().to_vec());
        let encoder = image::codecs::png::PngEncoder::new_with_quality(
            fs::File::create(&path).unwrap(),
            image::codecs::png::CompressionType::Best,
            Default::default(),
        );
        image::RgbaImage::from_raw(size.x, size.y, bytes).unwrap().write_with_encoder(encoder).unwrap();
    }
    let golden = image::open(&path).unwrap().into_rgba8();
    let levels = SimdLevel::available().into_iter().map(|level| (level, 2));
    for (level, threads) in levels.chain([1, 7].map(|threads| (SimdLevel::default(), threads))) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let picture = pool.install(|| make().set_simd(level).render(seconds).clone());
        if picture.pixels().as_flattened() != golden.as_raw() {
            let actual = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
            picture.save(&actual).unwrap();
            panic!("{name} changed with {level} on {threads} threads: see {}", actual.display());
        }
    }
}

/// A temporary folder to put files in and run the binary from.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn write_picture(
        &self,
        name: &str,
        width: u32,
        height: u32,
        pixel: impl Fn(u32, u32) -> [u8; 4],
    ) -> PathBuf {
        let path = self.write(name, "");
        image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).save(&path).unwrap();
        path
    }

    pub fn picture(&self, name: &str) -> image::RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// Draws a scene with these fields, whose paths are relative to this folder.
    pub fn draw(&self, fields: &str, width: u32, height: u32) -> Picture {
        let path = self.write("scene.ron", format!("(scenes: [({fields})])"));
        Engine::open(path, width, height).unwrap().render(0.0).clone()
    }

    /// Draws a model unlit from +Z at one unit a pixel, and returns the warnings too.
    pub fn flat_on(&self, model: &str) -> (Picture, String) {
        let scene = format!(
            "(scenes: [({FACING}, entities: [(mesh: File({model:?}), material: (shading: Unlit))])])"
        );
        let mut engine = Engine::open(self.write("scene.ron", scene), 8, 8).unwrap();
        let warnings = format!("{:?}", engine.world.resource_mut::<Playlist>().take_warnings());
        (engine.render(0.0).clone(), warnings)
    }

    /// The binary, with no display, and with arguments that spaces separate.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rastrum"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Runs the binary, checks its exit status, and returns standard output and standard error.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> (Vec<u8>, String) {
        let Output { status: actual, stdout, stderr } = self.command(arguments).output().unwrap();
        let stderr = String::from_utf8(stderr).unwrap();
        assert_eq!(actual.code(), Some(status), "rastrum {arguments}: {stderr}");
        (stdout, stderr)
    }

    /// What `rastrum info --json` says of a file with one scene.
    pub fn info(&self, file: &str) -> serde_json::Value {
        serde_json::from_slice(&self.run(&format!("info --json {file}"), 0).0).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
