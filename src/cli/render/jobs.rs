//! Finds the models in folders and lists, and names their pictures.

use std::{
    collections::HashMap,
    path::{Component, Path, PathBuf},
};

use crate::{
    Error, Result,
    load::{Source, models_under, text},
};

pub struct Job {
    pub input: PathBuf,
    /// Its place under the folder that was given, and so under the output folder.
    pub name: PathBuf,
    /// Why it cannot even be tried.
    pub fault: Option<Error>,
}

pub fn find_jobs(files: &[PathBuf], list: Option<&Path>) -> Result<Vec<Job>> {
    let mut given = files.to_vec();
    if let Some(list) = list {
        let list = Source::open(list)?.into_text()?;
        given.extend(
            text::lines(&list.bytes)
                .filter(|(_, line)| !line.is_empty())
                .map(|(_, line)| PathBuf::from(&*String::from_utf8_lossy(line))),
        );
    }
    let mut jobs = Vec::new();
    for path in &given {
        // A path that stays below the current folder keeps its shape, so that pieces of a job agree.
        let is_below = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let name: PathBuf = if is_below {
            path.components().filter(|part| *part != Component::CurDir).collect()
        } else {
            path.file_name().unwrap_or_default().into()
        };
        if !path.is_dir() {
            jobs.push(Job { input: path.clone(), name, fault: None });
            continue;
        }
        let base = if given.len() == 1 { PathBuf::new() } else { name };
        for entry in models_under(path) {
            let (input, fault) = match entry {
                Ok(input) => (input, None),
                Err(fault) => (fault.path().unwrap_or(path).to_owned(), Some(Error::new(fault))),
            };
            jobs.push(Job { name: base.join(input.strip_prefix(path).unwrap_or(&input)), input, fault });
        }
    }
    let mut taken = HashMap::new();
    jobs.retain_mut(|job| match taken.insert(job.name.clone(), job.input.clone()) {
        Some(other) if other != job.input => {
            job.fault = Some(Error::in_file(
                &job.input,
                format_args!("its picture would have the same name as that of {}", other.display()),
            ));
            true
        }
        other => other.is_none(),
    });
    if jobs.is_empty() {
        Err(Error::new("there are no models in the folders or the list that were given"))
    } else {
        Ok(jobs)
    }
}
