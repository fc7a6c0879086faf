//! Finds the materials, textures and buffers that a file names.
//!
//! Names were written on someone else's computer, so they may have backslashes, another letter
//! case, or folders that exist only there. They may also be hostile, so a model reaches only the
//! regular files in a few folders.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// How many of a name's last folders are tried. It bounds the work for a name of any length.
const MAX_TAIL: usize = 16;

/// The file that `name` means, seen from `folder`, whatever the letter case and the slashes.
pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.is_file() { Some(exact) } else { follow(folder, &steps(name)).filter(|path| path.is_file()) }
}

/// The file that a model in `home` means by `name`, in a file of its own that lies in `folder`.
///
/// The error says why it is not read. It is the same whether or not a forbidden file exists.
pub fn find_for_model(
    home: &Path,
    folder: &Path,
    name: &str,
    asset_roots: &[PathBuf],
) -> Result<PathBuf, &'static str> {
    if name.contains("://") && !name.starts_with("file://") {
        return Err("it is a URL, and those are never fetched");
    }
    let home = real(home).ok_or("the model's folder cannot be read")?;
    // A link called `textures` must not open up the folder that it points at.
    let beside =
        home.parent().and_then(|parent| follow(parent, &["textures"])).filter(|path| !path.is_symlink());
    let roots: Vec<PathBuf> =
        asset_roots.iter().filter_map(|root| real(root)).chain(beside).chain([home.clone()]).collect();
    let allowed = |path: &PathBuf| {
        real(path).is_some_and(|real| real.is_file() && roots.iter().any(|root| real.starts_with(root)))
    };

    let steps = steps(name);
    let starts: Vec<PathBuf> = [folder.to_owned()]
        .into_iter()
        .chain(roots.iter().rev().cloned())
        .chain(follow(&home, &["textures"]))
        .collect();
    let tails = (steps.len().saturating_sub(MAX_TAIL)..steps.len()).map(|skipped| &steps[skipped..]);
    let guesses = tails.flat_map(|tail| starts.iter().filter_map(move |start| follow(start, tail)));
    find(folder, name).into_iter().chain(guesses).find(allowed).ok_or(
        "it is not a file in the model's folder or a `textures` folder beside it; \
         name any other folder with --asset-root",
    )
}

fn real(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(if path.as_os_str().is_empty() { Path::new(".") } else { path }).ok()
}

fn steps(name: &str) -> Vec<&str> {
    name.split(['/', '\\']).filter(|step| !step.is_empty() && *step != ".").collect()
}

fn follow(start: &Path, steps: &[&str]) -> Option<PathBuf> {
    steps.iter().try_fold(start.to_owned(), |folder, step| {
        if folder.join(step).exists() {
            return Some(folder.join(step));
        }
        let names = fs::read_dir(real(&folder)?).ok()?.flatten().map(|entry| entry.file_name());
        let wanted = step.to_lowercase();
        names
            .filter(|name| name.to_string_lossy().to_lowercase() == wanted)
            .min()
            .map(|name| folder.join(name))
    })
}
