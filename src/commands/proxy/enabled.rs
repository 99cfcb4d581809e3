//! What `piton enable` has set up, and taking it down again.

use std::path::{Path, PathBuf};

use anyhow::Result;
use piton_service::Service;
use piton_service::profile::{self, ProfileEdit};

use crate::commands::Context;
use crate::proxy::{ProxyRecord, RecordKind};

/// One instance of the proxy.
pub struct Enabled {
    /// Empty for the usual one.
    name: String,
    /// `None` if it is not installed.
    pub service: Option<Service>,
    /// The shell profiles that point at it.
    pub profiles: Vec<PathBuf>,
}

impl Enabled {
    /// Looks in `profile` as well as in the recorded profile and that of the user's shell.
    pub fn find(context: &Context, name: &str, profile: Option<PathBuf>) -> Result<Self> {
        let service = Service::named(name, &context.env.user)?;
        let mut profiles = Vec::new();
        if name.is_empty() {
            let record = ProxyRecord::read(&context.env.data_dir, name, RecordKind::Service);
            let recorded = record.and_then(|record| record.profile);
            for path in
                [profile, recorded, profile::of_shell(&context.env.user).ok()].into_iter().flatten()
            {
                if !profiles.contains(&path) && profile::has_block(&path) {
                    profiles.push(path);
                }
            }
        }
        Ok(Self {
            name: name.to_owned(),
            service: Some(service).filter(Service::is_installed),
            profiles,
        })
    }

    /// Every instance of which something is set up.
    pub fn all(context: &Context) -> Vec<Self> {
        let names =
            [String::new()].into_iter().chain(ProxyRecord::service_names(&context.env.data_dir));
        let found = names.filter_map(|name| Self::find(context, &name, None).ok());
        found.filter(|enabled| enabled.files().next().is_some()).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let service = self.service.iter().map(|service| &service.file);
        self.profiles.iter().chain(service).map(PathBuf::as_path)
    }

    /// The profiles go first, so that a fault leaves no shell pointing at a closed port.
    pub fn remove(&self, context: &Context) -> Result<()> {
        for path in &self.profiles {
            ProfileEdit::new(path, &[])?.save()?;
        }
        if let Some(service) = &self.service {
            service.uninstall()?;
        }
        ProxyRecord::remove(&context.env.data_dir, &self.name, RecordKind::Service);
        Ok(())
    }

    /// What [`Enabled::remove`] did.
    pub fn summary(&self) -> String {
        let mut text = match &self.service {
            Some(service) => format!("The service is removed ({}).", service.file.display()),
            None => "There was no service.".to_owned(),
        };
        for path in &self.profiles {
            text += &format!(
                "\nPiton's lines are out of {}. Open shells still point at the proxy; start new ones.",
                path.display()
            );
        }
        text
    }

    /// Tells the user that it is on, and how to turn it off.
    pub fn reminder(&self) -> String {
        let files = Vec::from_iter(self.files().map(|file| file.display().to_string()));
        format!(
            "the proxy is still on for every project, through {}; `{}` turns it off",
            files.join(" and "),
            disable_command(&self.name)
        )
    }
}

pub(super) fn disable_command(name: &str) -> String {
    if name.is_empty() { "piton disable".into() } else { format!("piton disable --name {name}") }
}
