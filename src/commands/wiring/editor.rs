//! Carries out plans, and keeps track of what `init` created so that `uninstall` deletes only that.

use std::path::Path;
use std::{fs, io};

use anyhow::{Result, bail};
use piton_hosts::HOSTS;
use piton_hosts::host_file::{Originals, Rewrite, is_wired};
use piton_hosts::settings::SettingsPlan;
use piton_session::text_file;

use super::{Context, git};
use crate::cli::WiringArgs;
use crate::terminal;

/// In the data folder.
const ORIGINALS: &str = "wiring.json";

pub(super) struct Editor<'a> {
    pub context: &'a Context,
    pub wiring: &'a WiringArgs,
    pub originals: Originals,
}

impl<'a> Editor<'a> {
    pub fn new(context: &'a Context, wiring: &'a WiringArgs) -> Self {
        let json = fs::read(context.env.data_dir.join(ORIGINALS)).unwrap_or_default();
        Self { context, wiring, originals: serde_json::from_slice(&json).unwrap_or_default() }
    }

    /// Every change to a host's settings goes through here. Those that are not made leave the plan.
    pub fn apply(&mut self, plan: &mut SettingsPlan, is_init: bool) -> Result<()> {
        for file in plan.files.iter_mut().filter(|file| file.is_changed && !file.is_deleted) {
            self.give_back(file);
        }
        if !self.wiring.force {
            plan.spare_tracked_files(&self.context.setup(), is_init)?;
        }
        plan.warnings.iter().for_each(|warning| terminal::warn(warning));
        for file in plan.files.iter_mut().filter(|file| file.is_changed && !self.wiring.dry_run) {
            if let Err(error) = self.write(file) {
                let fault =
                    format!("cannot write {}; it was left as it is: {error}", file.path.display());
                if !file.is_optional {
                    bail!(fault);
                }
                terminal::warn(&fault);
                file.is_changed = false;
            }
        }
        Ok(())
    }

    /// Replaces the file in one step, so that a crash leaves the old one or the new one.
    pub fn write(&mut self, file: &Rewrite) -> io::Result<()> {
        if file.is_deleted {
            return self.delete(&file.path);
        }
        let missing = Vec::from_iter(file.path.ancestors().take_while(|path| !path.exists()));
        text_file::replace(&file.path, file.text.as_bytes())?;
        if file.original.is_none() {
            git::exclude(&self.context.project, &file.path, true);
            missing.into_iter().for_each(|path| self.originals.remember(path, None, ""));
        } else if !is_wired(&file.text) {
            self.originals.forget(&file.path);
        }
        Ok(())
    }

    pub fn save_originals(&self) {
        let path = self.context.env.data_dir.join(ORIGINALS);
        let save = || -> io::Result<()> {
            let json = serde_json::to_vec(&self.originals)?;
            if self.originals.is_empty() {
                return if path.exists() { fs::remove_file(&path) } else { Ok(()) };
            } else if fs::read(&path).is_ok_and(|saved| saved == json) {
                return Ok(());
            }
            piton_store::create_folder(&self.context.env.data_dir)?;
            text_file::replace(&path, &json)
        };
        if let Err(error) = save() {
            terminal::warn(&format!(
                "cannot write to the data folder ({error}), so `piton uninstall` may leave empty settings behind"
            ));
        }
    }

    /// Makes a file that Piton leaves what it was before `init`, which is no file if `init` created it.
    fn give_back(&self, file: &mut Rewrite) {
        if let Some(original) = self.originals.restore(&file.path, &file.text) {
            file.text = original;
            return;
        }
        // There is no record once the project has moved, or if an earlier release wired it.
        let was_created = self.originals.was_created(&file.path).unwrap_or_else(|| {
            file.has_creation_mark() || git::is_excluded(&self.context.project, &file.path)
        });
        file.is_deleted = file.is_blank
            && was_created
            && !file.path.is_symlink()
            && git::tracked_text(&file.path).is_none();
    }

    /// Also removes the folders that `init` created for the file, once they are empty.
    fn delete(&mut self, file: &Path) -> io::Result<()> {
        fs::remove_file(file)?;
        git::exclude(&self.context.project, file, false);
        let is_recorded = self.originals.was_created(file).is_some();
        self.originals.forget(file);
        for folder in file.ancestors().skip(1) {
            let was_created = self.originals.was_created(folder).is_some()
                || (!is_recorded && self.is_a_hosts(folder));
            if !was_created || fs::remove_dir(folder).is_err() {
                break;
            }
            self.originals.forget(folder);
        }
        Ok(())
    }

    /// True for a folder of a host's settings or skills, or one inside it.
    fn is_a_hosts(&self, folder: &Path) -> bool {
        let setup = self.context.setup();
        HOSTS.iter().map(|host| host.settings()).any(|settings| {
            let skills = settings.skills_folder(&setup, self.wiring.scope());
            folder.ancestors().any(|above| {
                above.ends_with(settings.folder_name())
                    || skills.as_deref().and_then(Path::parent) == Some(above)
            })
        })
    }
}
