//! Keeps the models that are drawn at once within a memory budget.

use std::{
    path::Path,
    sync::{Condvar, Mutex},
};

/// A guess, on the high side, at the bytes that drawing a file takes.
pub fn estimate(path: &Path) -> u64 {
    let size = |path: &Path| path.metadata().map_or(0, |metadata| metadata.len());
    let factor = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("stl" | "tri") => 3,
        Some("obj" | "ply") => 6,
        Some("glb" | "gltf" | "3mf" | "asc" | "topo") => 16,
        _ => 80,
    };
    (size(path) + size(&path.with_extension("bin"))) * factor
}

/// Bytes that the files in hand share. One file alone may always have what it needs.
pub struct Budget {
    total: u64,
    used: Mutex<u64>,
    freed: Condvar,
}

pub struct Share<'a>(&'a Budget, u64);

impl Budget {
    pub fn new(total: u64) -> Self {
        Self { total, used: Mutex::new(0), freed: Condvar::new() }
    }

    pub fn reserve(&self, bytes: u64) -> Option<Share<'_>> {
        let mut used = self
            .freed
            .wait_while(self.used.lock().ok()?, |used| *used > 0 && *used + bytes > self.total)
            .ok()?;
        *used += bytes;
        Some(Share(self, bytes))
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.0.used.lock().into_iter().for_each(|mut used| *used -= self.1);
        self.0.freed.notify_all();
    }
}
