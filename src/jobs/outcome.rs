//! What became of one file.

use serde::{Deserialize, Serialize, Serializer};

use super::structure::corners;
use crate::{Error, geometry::Bounds};

/// The outcome in one word.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It was drawn.
    #[default]
    Ok,
    /// It was drawn, but see its warnings.
    Warning,
    /// It was not drawn.
    Error,
    /// It was found in a folder, and is a model in a format that is not read.
    Unsupported,
}

/// One entry of a report.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Outcome {
    /// The file's name, or in a folder job its place under the folder.
    pub file: String,
    /// The outcome in one word.
    pub status: Status,
    /// Where its picture is.
    pub picture: Option<String>,
    /// Whether that was up to date, and so was left alone.
    pub skipped: bool,
    /// Why it failed.
    #[serde(serialize_with = "message", skip_deserializing)]
    pub error: Option<Error>,
    /// What was wrong but did not stop it.
    pub warnings: Vec<String>,
    /// How many triangles, lines and points it has.
    pub triangles: Option<usize>,
    /// Its box, in its own coordinates.
    #[serde(with = "corners")]
    pub bounds: Bounds,
    /// How long it took.
    pub seconds: f64,
}

fn message<S: Serializer>(error: &Option<Error>, out: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(Error::to_string).serialize(out)
}

impl Outcome {
    /// Adds a warning, unless it has that one.
    pub(super) fn warn(&mut self, warning: Error) {
        let warning = warning.to_string();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
        if self.status == Status::Ok {
            self.status = Status::Warning;
        }
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.status = Status::Error;
        self.error = Some(error);
    }
}
