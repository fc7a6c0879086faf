//! Finds the models under a folder.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Format;

/// Every model in the tree, in the order of their names.
pub fn models_under(folder: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    // macOS leaves `._` files, which hold only metadata, beside those that it copies.
    let is_real = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b"._");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_real);
    let paths = entries.map(|entry| entry.map(walkdir::DirEntry::into_path));
    paths.filter(|path| path.as_ref().map_or(true, |path| Format::is_model(path) && path.is_file()))
}
