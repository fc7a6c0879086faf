//! The event loop: events become actions, and each redraw runs the schedule once.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use bevy_ecs::prelude::*;
use glam::UVec2;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    window::{Window, WindowId},
};

use super::{
    SurfaceKind,
    bindings::{Command, command_for},
    mouse::Mouse,
    status, surface,
};
use crate::{Engine, Error, Result, ecs::*, limits, scene::Playlist};

const FRAME: Duration = Duration::from_micros(16_667);

pub struct App {
    engine: Engine,
    surface: Option<SurfaceKind>,
    window: Option<Arc<Window>>,
    mouse: Mouse,
    title: String,
    last_frame: Instant,
    /// A running average of the time that the schedule takes.
    milliseconds: f64,
    /// When the estimate of pi was last printed, and what it was.
    printed: (Instant, Tally),
    pub outcome: Result<()>,
}

impl App {
    pub fn new(engine: Engine, surface: Option<SurfaceKind>) -> Self {
        let (mouse, title) = Default::default();
        Self {
            engine,
            surface,
            window: None,
            mouse,
            title,
            last_frame: Instant::now(),
            milliseconds: 0.0,
            printed: (Instant::now(), Tally::default()),
            outcome: Ok(()),
        }
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let size = self.engine.world.resource::<Viewport>().0;
        let title = format!("Rastrum - {}", status::scene_name(&self.engine.world));
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::new(size.x, size.y));
        let window = event_loop
            .create_window(attributes)
            .map_err(|cause| Error::new(format_args!("cannot open a window: {cause}")))?;
        let window = self.window.insert(Arc::new(window));
        let screen = surface::open(self.surface, window, event_loop)?;
        self.engine.world.insert_non_send(Presenter { screen, outcome: Ok(()) });
        self.engine.world.resource_mut::<Overlay>().help = status::help(&self.engine.world);
        Ok(())
    }

    fn draw(&mut self, window: &Window) -> Result<()> {
        let (size, start) = (window.inner_size(), Instant::now());
        let elapsed = start - std::mem::replace(&mut self.last_frame, start);
        if size.width == 0 || size.height == 0 {
            return Ok(());
        }
        let world = &mut self.engine.world;
        world.insert_resource(Viewport(
            UVec2::new(size.width, size.height).min(UVec2::splat(limits::PICTURE_SIDE)),
        ));
        world.resource_scope(|world, mut overlay: Mut<Overlay>| {
            overlay.scale = (window.scale_factor().round() as u32).max(1);
            status::write_status(&mut overlay.status, world, self.milliseconds).ok();
        });
        let clock = *world.resource::<Clock>();
        self.engine.render(clock.seconds + if clock.paused { 0.0 } else { elapsed.as_secs_f64() });
        let taken = start.elapsed().as_secs_f64() * 1000.0;
        self.milliseconds += (taken - self.milliseconds) * if self.milliseconds == 0.0 { 1.0 } else { 0.1 };

        let world = &mut self.engine.world;
        if self.title != status::scene_name(world) {
            self.title = status::scene_name(world).into();
            window.set_title(&format!("Rastrum - {}", self.title));
        }
        if let Some(mut playlist) = world.get_resource_mut::<Playlist>() {
            playlist.take_warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
        }
        let tally = *world.resource::<Tally>();
        if tally.all > 0 && tally != self.printed.1 && start - self.printed.0 >= Duration::from_secs(1) {
            eprintln!("{tally}");
            self.printed = (start, tally);
        }
        world.non_send::<Presenter>().outcome.clone()
    }

    /// Saves the picture without its overlay, under a name that is not taken.
    fn screenshot(&mut self) {
        self.engine.world.resource_mut::<Overlay>().scale = 0;
        let seconds = self.engine.world.resource::<Clock>().seconds;
        let name =
            status::scene_name(&self.engine.world).replace(|letter: char| !letter.is_alphanumeric(), "-");
        let path = (1..)
            .map(|number| PathBuf::from(format!("{name}-{number:03}.png")))
            .find(|path| path.symlink_metadata().is_err())
            .unwrap_or_default();
        let saved = self.engine.render(seconds).save(&path).map(|()| format!("saved {}", path.display()));
        self.engine.world.resource_mut::<Overlay>().notice = saved.unwrap_or_else(|error| error.to_string());
    }

    fn stop_on_error(&mut self, outcome: Result<()>, event_loop: &ActiveEventLoop) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let outcome = self.open(event_loop);
            self.stop_on_error(outcome, event_loop);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.clone().filter(|_| !event_loop.exiting()) else { return };
        let command = match &event {
            WindowEvent::CloseRequested => Some(Command::Quit),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                command_for(&event.logical_key)
            }
            WindowEvent::RedrawRequested => {
                let outcome = self.draw(&window);
                return self.stop_on_error(outcome, event_loop);
            }
            _ => self.mouse.action_for(&event, self.engine.world.resource::<Viewport>().0).map(Command::Act),
        };
        match command {
            Some(Command::Act(action)) => _ = self.engine.act(action),
            Some(Command::Screenshot) => self.screenshot(),
            Some(Command::Quit) => event_loop.exit(),
            None => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let due = self.last_frame + FRAME;
        if let Some(window) = self.window.as_ref().filter(|_| Instant::now() >= due) {
            window.request_redraw();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(due));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go while its display is still open.
        self.engine.world.remove_non_send::<Presenter>();
        self.window = None;
    }
}
