//! The interactive viewer, and the only user of winit, pixels and softbuffer.

mod answers;
mod app;
mod bindings;
mod library;
mod mouse;
mod statistics;
mod status;
mod surface;

use std::{panic, path::PathBuf, time::Duration};

use winit::event_loop::EventLoop;

use self::library::Library;
pub use self::surface::SurfaceKind;
use crate::{Engine, Error, ErrorKind, Result, SceneOptions, load::models_under};

impl Engine {
    /// Opens a window and runs the schedule in it until it is closed. Call it on the main thread.
    ///
    /// Without a `surface`, the best one for this display is used.
    pub fn run_in_window(mut self, surface: Option<SurfaceKind>) -> Result<()> {
        let library = Library::of(&mut self.world);
        self.run_with(library, surface)
    }

    /// Opens a window on the first of these files, or of the models in these folders.
    pub fn browse_in_window(
        mut self,
        paths: &[PathBuf],
        options: SceneOptions,
        surface: Option<SurfaceKind>,
    ) -> Result<()> {
        if paths.is_empty() {
            return Err(Error::usage("there are no files to browse"));
        }
        let files = files_in(paths)?;
        // A lone file that soon proves faulty is the command's error. Otherwise the window tells.
        let is_alone = files.len() == 1;
        let mut library = Library::new(files, SceneOptions { plays: true, ..options });
        if is_alone {
            library.update(&mut self.world, Duration::from_secs(1)).transpose()?;
        }
        self.run_with(library, surface)
    }

    fn run_with(self, library: Library, surface: Option<SurfaceKind>) -> Result<()> {
        let mut app = app::App::new(self, library, surface);
        event_loop()?.run_app(&mut app).map_err(|cause| {
            Error::new(format_args!("the window failed: {cause}")).with_kind(ErrorKind::Window)
        })?;
        app.outcome
    }
}

/// The paths, with each folder replaced by the models under it.
fn files_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let expand = |path: &PathBuf| {
        let mut files = if path.is_dir() { models_under(path).collect() } else { vec![path.clone()] };
        files.sort_by(|a, b| natord::compare_ignore_case(&a.to_string_lossy(), &b.to_string_lossy()));
        files
    };
    let files: Vec<PathBuf> = paths.iter().flat_map(expand).collect();
    if files.is_empty() {
        Err(Error::in_file(&paths[0], "there are no models in this folder"))
    } else {
        Ok(files)
    }
}

fn event_loop() -> Result<EventLoop<()>> {
    // winit panics if a keyboard library is missing, and its errors quote its own source files.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let event_loop = panic::catch_unwind(EventLoop::new);
    panic::set_hook(hook);
    let cause = match event_loop {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        Ok(Err(cause)) if !cause.to_string().contains("librar") => "there is no display to open a window on",
        _ => "a library that windows need is missing (on Debian: libxkbcommon-x11-0, libxcursor1 and libxi6)",
    };
    Err(Error::new(cause)
        .with_kind(ErrorKind::Window)
        .with_lines("To draw a picture without a window, use: rastrum render [FILE] -o picture.png"))
}
