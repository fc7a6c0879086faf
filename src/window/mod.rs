//! The interactive viewer, and the only user of winit, pixels and softbuffer.

mod app;
mod bindings;
mod mouse;
mod status;
mod surface;

use std::panic;

use winit::event_loop::EventLoop;

pub use self::surface::SurfaceKind;
use crate::{Engine, Error, Result};

impl Engine {
    /// Opens a window and runs the schedule in it until it is closed. Call it on the main thread.
    ///
    /// Without a `surface`, the best one for this display is used.
    pub fn run_in_window(self, surface: Option<SurfaceKind>) -> Result<()> {
        let mut app = app::App::new(self, surface);
        event_loop()?
            .run_app(&mut app)
            .map_err(|cause| Error::new(format_args!("the window failed: {cause}")))?;
        app.outcome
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
        .with_lines("To draw a picture without a window, use: rastrum render [FILE] -o picture.png"))
}
