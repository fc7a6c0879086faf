//! Finds the files under a folder, and the models among them.

use std::{
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use super::{grid::is_colour, has_extension};

/// Every regular file and link in the tree, in the order of their names. No link is followed.
pub fn files_under(folder: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    // macOS leaves `._` files, which hold only metadata, beside those that it copies.
    let is_real = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b"._");
    let is_file = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() || entry.depth() > 0 && entry.file_type().is_symlink()
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_real);
    entries
        .filter(move |entry| entry.as_ref().map_or(true, is_file))
        .map(|entry| entry.map(walkdir::DirEntry::into_path))
}

/// Whether a file that has the name of a model is a texture: a TIFF picture in colour.
pub fn is_texture(path: &Path) -> bool {
    let open = || tiff::decoder::Decoder::new(BufReader::new(File::open(path).ok()?)).ok();
    has_extension(path, "tif tiff") && open().is_some_and(|mut tiff| is_colour(&mut tiff))
}

/// Every model in the tree.
#[cfg(feature = "window")]
pub fn models_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    files_under(folder)
        .flatten()
        .filter(|path| super::Format::is_model(path) && path.is_file() && !is_texture(path))
}
