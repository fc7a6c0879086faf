//! The demo scenes and their data, kept in the binary so that it runs from any folder.

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!("../../", $path)))),*]
    };
}

/// Each file's path from the top of the repository, and its bytes.
pub const FILES: &[(&str, &[u8])] = files![
    "config.ron",
    "assets/OFL.txt",
    "assets/SOURCES.md",
    "assets/asteroid.ply",
    "assets/cat.jpg",
    "assets/dodecahedron.tri",
    "assets/duck.tri",
    "assets/figure.glb",
    "assets/island.topo",
    "assets/jacksboro.tif",
    "assets/pinwheel.tri",
    "assets/sunset.jpg",
    "assets/teapot.obj"
];
