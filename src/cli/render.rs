//! `rastrum render`: pictures with no display.

use std::path::PathBuf;

use clap::Args;

use super::{Common, Failure, common::warn_and_list_inputs, parsers::finite};
use crate::output::StillFormat;

#[derive(Args)]
pub struct Render {
    /// A scene file or a model
    file: Option<PathBuf>,
    /// The picture to write: .png or .jpg, or - for PNG on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The scene's time
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = finite, allow_negative_numbers = true)]
    time: f64,
}

impl Render {
    pub fn run(self, common: &Common) -> Result<(), Failure> {
        if StillFormat::of(&self.output).is_none() {
            return Err(Failure::Usage("the output's name must end in .png or .jpg".into()));
        }
        let mut engine = common.engine(self.file.as_deref())?;
        let inputs = warn_and_list_inputs(&mut engine);
        Ok(engine.render(self.time).save_sparing(&self.output, &inputs)?)
    }
}
