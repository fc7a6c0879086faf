//! `rastrum [FILE]`: the window.

use std::path::PathBuf;

use clap::Args;

use super::{Common, Failure};

#[derive(Args)]
pub struct View {
    /// A scene file or a model
    file: Option<PathBuf>,
    /// How the window is given its pixels [default: pixels where it has a GPU, except on X11]
    #[cfg(feature = "window")]
    #[arg(long)]
    surface: Option<crate::SurfaceKind>,
}

impl View {
    #[cfg(feature = "window")]
    pub fn run(self, common: &Common) -> Result<(), Failure> {
        let mut engine = common.engine(self.file.as_deref())?;
        super::common::warn_and_list_inputs(&mut engine);
        Ok(engine.run_in_window(self.surface)?)
    }

    #[cfg(not(feature = "window"))]
    pub fn run(self, _: &Common) -> Result<(), Failure> {
        Err(Failure::Usage("this build has no window; use `rastrum render`".into()))
    }
}
