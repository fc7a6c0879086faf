//! The command line: one file for each command.

mod bench;
mod camera;
mod common;
mod info;
mod init;
mod inspect;
mod parsers;
mod relief;
mod render;
mod terminal;
mod view;

use std::{ffi::OsString, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use self::common::Common;
use crate::{ErrorKind, error::complain};

/// A real-time 3D renderer that draws every pixel on the CPU.
///
/// With no command, it opens scene files (.ron) or models in a window. Without a file,
/// every command uses ./config.ron, or else the built-in demo scenes.
#[derive(Parser)]
#[command(
    name = "rastrum",
    version,
    after_help = "Examples:
  rastrum                                the demo scenes in a window; H lists the keys
  rastrum init && rastrum                the same, from a config.ron that reloads when saved
  rastrum models/                        step through a folder with Page Down
  rastrum render model.glb -o model.png  a picture, with no display
  rastrum info model.stl                 triangles, bounds and parts"
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::View,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Draw a picture, with no display, GPU or driver
    Render(Box<render::Render>),
    /// Time whole frames
    Bench(bench::Bench),
    /// Print the structure of a scene or a model, with triangle counts and bounds
    Info(info::Info),
    /// Look inside one pixel: its triangle, its texture lookup and what each light adds
    Inspect(inspect::Inspect),
    /// Write config.ron and its assets, to edit. Nothing is overwritten
    Init(init::Init),
    /// Print the script that lets a shell complete rastrum's options
    Completions { shell: clap_complete::Shell },
}

/// The process's arguments. As in F3D, an output without a command means `render`.
fn arguments() -> Arguments {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let is_command = |word: &OsString| Arguments::command().find_subcommand(word).is_some();
    let is_output =
        |word: &OsString| word == "-o" || word.to_string_lossy().split('=').next() == Some("--output");
    if words.iter().any(is_output) && !words.iter().any(is_command) {
        words.insert(1, "render".into());
    }
    Arguments::parse_from(words)
}

/// Runs the `rastrum` command with the process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command, view, common } = arguments();
    terminal::handle_signals();
    let outcome = common.start_threads().and_then(|()| match command {
        None => view.run(&common),
        Some(Command::Render(render)) => render.run(&common),
        Some(Command::Bench(bench)) => bench.run(&common),
        Some(Command::Info(info)) => info.run(&common),
        Some(Command::Inspect(inspect)) => inspect.run(&common),
        Some(Command::Init(init)) => init.run(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rastrum", &mut script);
            terminal::print(String::from_utf8_lossy(&script))
        }
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.kind() == ErrorKind::Usage => {
            Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, error).exit()
        }
        Err(error) => {
            complain("error", &error);
            ExitCode::FAILURE
        }
    }
}
