//! The projects of the folders that a long-running process is told of.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use piton_store::{Micros, Result};

use super::Project;
use crate::Environment;

/// A folder is looked at again after this long, as another project may be there by then.
const MAX_AGE: Micros = 60_000_000;

/// A cache, since identifying a project writes to the ledger and may run git.
#[derive(Default)]
pub struct NamedProjects(Mutex<HashMap<String, (Micros, Project)>>);

impl NamedProjects {
    /// The project around `folder`, if there is such a folder. `identify` sets a project's id.
    pub fn find(
        &self,
        folder: &str,
        env: &Environment,
        identify: impl FnOnce(&mut Project) -> Result<()>,
    ) -> Option<Project> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known().retain(|_, (found_at, _)| env.now - *found_at < MAX_AGE);
        if let Some((_, project)) = known().get(folder) {
            return Some(project.clone());
        }
        let mut project = Project::around(Some(Path::new(folder)).filter(|it| it.is_dir())?, env);
        // Without the ledger the id stays the folder's path, which it mostly is anyway.
        if identify(&mut project).is_ok() {
            known().insert(folder.to_owned(), (env.now, project.clone()));
        }
        Some(project)
    }
}
