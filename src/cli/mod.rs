//! The command line: one file for each command.

mod bench;
mod camera;
mod common;
mod info;
mod init;
mod parsers;
mod render;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, error::ErrorKind};

use self::common::Common;
use crate::{Error, error::complain};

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
    /// Write config.ron and its assets, to edit. Nothing is overwritten
    Init(init::Init),
    /// Print the script that lets a shell complete rastrum's options
    Completions { shell: clap_complete::Shell },
}

/// Why a command stopped.
enum Failure {
    /// Exit status 1.
    Input(Error),
    /// Exit status 2.
    Usage(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

/// Runs the `rastrum` command with the process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command, view, common } = Arguments::parse();
    // 130 is what a shell reports for an interrupted command.
    ctrlc::set_handler(|| crate::output::discard_unfinished(130)).ok();
    let outcome = common.start_threads().and_then(|()| match command {
        None => view.run(&common),
        Some(Command::Render(render)) => render.run(&common),
        Some(Command::Bench(bench)) => bench.run(&common),
        Some(Command::Info(info)) => info.run(&common),
        Some(Command::Init(init)) => init.run(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rastrum", &mut script);
            Ok(common::print(String::from_utf8_lossy(&script))?)
        }
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Usage(cause)) => Arguments::command().error(ErrorKind::ArgumentConflict, cause).exit(),
        Err(Failure::Input(error)) => {
            complain("error", &error);
            ExitCode::FAILURE
        }
    }
}
