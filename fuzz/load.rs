//! Loads arbitrary bytes as the format that `FORMAT` names. Any panic, hang or huge allocation is a bug.
//!
//! `FORMAT=ply cargo fuzz run --sanitizer none load CORPUS -- -max_total_time=600`

#![no_main]

use std::{
    io::{Cursor, Write},
    sync::LazyLock,
};

use rastrum::{Playlist, SceneOptions};
use zip::{ZipWriter, write::SimpleFileOptions};

static FORMAT: LazyLock<String> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    std::env::var("FORMAT").expect("set FORMAT to an extension, such as ply")
});
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (extension, bytes) = match FORMAT.as_str() {
        // The input is the model's XML, since no mutation would get past the archive's checksums.
        "3mf" => {
            let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
            archive.start_file("3D/3dmodel.model", SimpleFileOptions::default()).unwrap();
            archive.write_all(input).unwrap();
            ("3mf", archive.finish().unwrap().into_inner())
        }
        "mtl" => {
            std::fs::write(FOLDER.path().join("a.mtl"), input).unwrap();
            ("obj", b"mtllib a.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".to_vec())
        }
        other => (other, input.to_vec()),
    };
    _ = Playlist::from_bytes(FOLDER.path().join("a").with_extension(extension), bytes, SceneOptions::default());
});
