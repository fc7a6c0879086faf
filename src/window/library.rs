//! The files that the window steps through. They load on another thread, and again when saved.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, RecvTimeoutError, channel},
    time::{Duration, Instant, SystemTime},
};

use bevy_ecs::prelude::*;

use crate::{
    Error, Result, SceneOptions,
    error::printable,
    scene::{PendingScene, Playlist},
};

/// When a file was changed and how long it is, or nothing if it is missing. Going by the path and
/// not by an open file is what makes editors that save by renaming work.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

#[derive(Default)]
pub struct Library {
    files: Vec<PathBuf>,
    current: usize,
    options: SceneOptions,
    watched: HashMap<PathBuf, Stamp>,
    /// A time before the files that are not yet watched were read.
    read_after: Option<SystemTime>,
    loading: Option<(Receiver<Result<PendingScene>>, Instant)>,
    /// Whether the current file is to be loaded once the thread is free. Only one load runs at a
    /// time, so that a held key cannot fill the memory.
    wanted: bool,
}

impl Library {
    /// Watches the file that the world shows, if it shows one.
    pub fn of(world: &mut World) -> Self {
        let mut library = Self { read_after: Some(SystemTime::now()), ..Self::default() };
        if let Some(mut playlist) = world.get_resource_mut::<Playlist>() {
            library.files = playlist.file().into_iter().collect();
            library.options = playlist.options().clone();
        }
        library
    }

    /// Starts with the first of these files.
    pub fn new(files: Vec<PathBuf>, options: SceneOptions) -> Self {
        Self { wanted: true, files, options, ..Self::default() }
    }

    /// Puts files after the current one, and goes to the first of them.
    pub fn insert(&mut self, files: Vec<PathBuf>) {
        self.current = (self.current + 1).min(self.files.len());
        self.files.splice(self.current..self.current, files);
        self.step(0);
    }

    pub fn step(&mut self, step: isize) {
        if !self.files.is_empty() {
            self.current = (self.current as isize + step).rem_euclid(self.files.len() as isize) as usize;
            self.wanted = true;
            self.options.scene = None;
            self.watched.clear();
        }
    }

    /// The current file's number from 1, and how many there are, if there are several.
    pub fn position(&self) -> Option<(usize, usize)> {
        (self.files.len() > 1).then_some((self.current + 1, self.files.len()))
    }

    /// What is being loaded, and for how long so far.
    pub fn progress(&self) -> Option<String> {
        let seconds = self.loading.as_ref()?.1.elapsed().as_secs_f32();
        let name = printable(&self.files[self.current].to_string_lossy());
        Some(format!("loading {name} ({} of {}): {seconds:.1} s", self.current + 1, self.files.len()))
    }

    /// Starts a load if one is due, and waits this long for it. If it ends, the world shows the new
    /// scene, or keeps the old one, and the result says which.
    pub fn update(&mut self, world: &mut World, patience: Duration) -> Option<Result<()>> {
        // Switching scenes loads further files.
        if let Some(mut playlist) = world.get_resource_mut::<Playlist>().filter(|playlist| {
            self.files.get(self.current).is_some_and(|path| playlist.place_in(path).is_some())
        }) {
            self.watch(playlist.inputs());
        }
        for (path, known) in &mut self.watched {
            self.wanted |= std::mem::replace(known, stamp(path)) != *known;
        }
        if self.loading.is_none() {
            self.read_after = Some(SystemTime::now());
            if std::mem::take(&mut self.wanted) {
                self.start(world);
            }
        }
        let staged = match self.loading.as_ref()?.0.recv_timeout(patience) {
            Ok(staged) => staged,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(_) => Err(Error::bug(&self.files[self.current])),
        };
        self.loading = None;
        if self.wanted {
            return self.update(world, patience);
        }
        Some(staged.and_then(|mut staged| {
            self.watch(staged.inputs());
            staged.show(world)
        }))
    }

    fn start(&mut self, world: &World) {
        let path = self.files[self.current].clone();
        let options = self.options.clone();
        let (sender, receiver) = channel();
        let place = world.get_resource::<Playlist>().and_then(|playlist| playlist.place_in(&path));
        self.watch(std::slice::from_ref(&path));
        self.loading = Some((receiver, Instant::now()));
        // In the frames' own pool, a frame could pick up a long piece of the load.
        let threads = rayon::current_num_threads();
        std::thread::spawn(move || {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20);
            let staged = pool
                .build()
                .map_err(Error::new)
                .and_then(|pool| pool.install(|| PendingScene::load(&path, options, place)));
            sender.send(staged).ok();
        });
    }

    fn watch(&mut self, paths: &[PathBuf]) {
        // A file that may have changed since it was read gets no stamp, so it is read again.
        let was_read = |&(changed, _): &(SystemTime, u64)| self.read_after.is_none_or(|time| changed < time);
        for path in paths {
            self.watched.entry(path.clone()).or_insert_with(|| stamp(path).filter(was_read));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_from_memory_is_not_reloaded_when_its_model_changes() {
        let folder = tempfile::tempdir().unwrap();
        let model = folder.path().join("a.obj");
        let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
        std::fs::write(&model, triangle).unwrap();
        let text = r#"(scenes: [(entities: [(mesh: File("a.obj"))])])"#;
        let mut playlist =
            Playlist::from_bytes(folder.path().join("a.ron"), text, Default::default()).unwrap();
        // An engine would have the unit tests compile every kernel a second time.
        let mut world = World::new();
        playlist.show(0, &mut world).unwrap();
        world.insert_resource(playlist);
        let mut library = Library::of(&mut world);
        std::fs::write(&model, triangle.repeat(2)).unwrap();
        assert!(library.update(&mut world, Duration::ZERO).is_none() && library.progress().is_none());
    }
}
