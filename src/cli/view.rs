//! `rastrum [FILES]`: the window.

use std::path::PathBuf;

use clap::Args;

use super::common::Common;
use crate::Result;

#[derive(Args)]
pub struct View {
    /// Scene files, models, or folders of models
    files: Vec<PathBuf>,
    /// How the window is given its pixels [default: pixels where it has a GPU]
    #[cfg(feature = "window")]
    #[arg(long)]
    surface: Option<crate::SurfaceKind>,
}

impl View {
    #[cfg(feature = "window")]
    pub fn run(self, common: &Common) -> Result<()> {
        match self.files.is_empty() {
            true => common.engine(None)?.run_in_window(self.surface),
            false => {
                common.job().blank_engine().browse_in_window(&self.files, common.job().scene, self.surface)
            }
        }
    }

    #[cfg(not(feature = "window"))]
    pub fn run(self, _: &Common) -> Result<()> {
        let file = self.files.first().map_or("FILE".into(), |file| file.to_string_lossy());
        Err(crate::Error::usage(format_args!(
            "this build has no window; use `rastrum render {file} -o picture.png`"
        )))
    }
}
