//! The words in the window's title and overlay.

use std::fmt::Write;

use bevy_ecs::prelude::*;

use super::{bindings::BINDINGS, statistics::Stopwatch};
use crate::{
    ecs::{Camera, Clock, SceneSettings},
    render::{Antialias, HiddenSurfaces},
    scene::Playlist,
};

pub fn scene_name(world: &World) -> &str {
    world.get_resource::<Playlist>().map_or("untitled", |playlist| &playlist.names()[playlist.current()])
}

/// The scene, the frame time, and whatever the keys have changed.
pub fn write_status(text: &mut String, world: &World) -> std::fmt::Result {
    let milliseconds = world.resource::<Stopwatch>().frame_milliseconds();
    let settings = &world.resource::<SceneSettings>().0;
    text.clear();
    write!(text, "{}  {milliseconds:.1} ms", scene_name(world))?;
    if settings.antialias != Antialias::Off {
        write!(text, "  {:?}", settings.antialias)?;
    }
    if let Some(shading) = settings.shading {
        write!(text, "  {shading:?}")?;
    }
    if let Some(view) = settings.debug_view {
        write!(text, "  {view:?}")?;
    }
    let notes = [
        (settings.cull == Some(true), "culling on"),
        (settings.cull == Some(false), "culling off"),
        (settings.hidden_surfaces == HiddenSurfaces::Painter, "painter's algorithm"),
        (settings.hidden_surfaces == HiddenSurfaces::FileOrder, "file order"),
        (!settings.shadows, "no shadows"),
        (!world.resource::<Camera>().is_perspective(), "orthographic"),
        (world.resource::<Clock>().paused, "paused"),
        (true, "H: help"),
    ];
    notes.iter().filter(|(applies, _)| *applies).try_for_each(|(_, note)| write!(text, "  {note}"))
}

/// The keys, with the scenes in a column beside them.
pub fn help(world: &World) -> String {
    let names = world.get_resource::<Playlist>().map_or(&[][..], Playlist::names);
    let row = |row: usize| {
        let (keys, meaning) = BINDINGS.get(row).map_or(("", ""), |binding| (binding.keys, binding.meaning));
        let digit = if row < 10 { ((row + 1) % 10).to_string() } else { " ".into() };
        let scene = names.get(row).map_or(String::new(), |name| format!("{digit} {name}"));
        format!("\n{keys:22}{meaning:56}{scene}").trim_end().to_owned()
    };
    (0..BINDINGS.len().max(names.len().min(40))).map(row).collect()
}
