//! `rastrum init`: the demo scenes as files to edit.

use std::path::PathBuf;

use clap::Args;

use super::terminal::print;
use crate::{Result, load::built_in::FILES, output::Destination};

#[derive(Args)]
pub struct Init {
    /// Where to write
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Init {
    pub fn run(self) -> Result<()> {
        for (name, bytes) in FILES {
            let path = self.folder.join(name);
            if path.symlink_metadata().is_ok() {
                print(format_args!("kept {}, which was there already", path.display()))?;
            } else {
                Destination::new(&path).write(|out| out.write_all(bytes))?;
                print(format_args!("wrote {}", path.display()))?;
            }
        }
        Ok(())
    }
}
