//! What the commands do, for programs: a still or a sheet, many frames, and whole folders.
//!
//! A [`Job`] says what to draw, and its methods say from where to where. No output replaces an input
//! or another output, and each is written whole or not at all.
//!
//! ```
//! use rastrum::{glam::UVec2, jobs::{Frames, Job}};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let gif = folder.path().join("teapot.gif");
//! let job = Job { size: Some(UVec2::splat(64)), frames: Some(Frames::Turntable(8)), ..Job::default() };
//! let outcome = job.render("assets/teapot.obj", &gif)?;
//! assert_eq!(outcome.triangles, Some(6320));
//! # Ok::<(), rastrum::Error>(())
//! ```

mod entries;
mod folder;
mod frames;
mod intrinsics;
mod job;
mod map;
mod measure;
mod names;
mod outcome;
mod poses;
mod reference;
mod render;
mod sheet;
mod stamps;
mod structure;

#[cfg(feature = "cli")]
pub(crate) use self::names::Numbered;
pub use self::{
    folder::Folder,
    job::{Convention, Frames, Job, Measurements, Reference, SheetView},
    outcome::{Outcome, Status},
    structure::Branch,
};
pub use crate::{
    georeference::{Georeference, System},
    load::{PlateSummary, Relief},
    output::{FileFormat, discard_unfinished},
    scene::Contents,
};
