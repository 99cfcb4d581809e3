//! The user's settings file.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use etcetera::BaseStrategy;
use piton_hosts::host_file::parse_toml;
use piton_session::project;
use toml_edit::Value;

use super::{ALL, Setting, SettingKind, SettingValue};

/// Only the user's own file counts, so that no repository can name an upstream or a database.
pub static SETTINGS_FILE: LazyLock<SettingsFile> = LazyLock::new(|| {
    let Ok(folders) = etcetera::choose_base_strategy() else { return SettingsFile::default() };
    SettingsFile::read(folders.config_dir().join("piton/config.toml"), folders.home_dir())
});

#[derive(Default)]
pub struct SettingsFile {
    path: PathBuf,
    /// Why the file, or a part of it, was not used.
    pub fault: Option<String>,
    /// By [`Setting::key`].
    values: HashMap<&'static str, String>,
}

impl SettingsFile {
    fn read(path: PathBuf, home: &Path) -> Self {
        let mut file = Self { path, ..Self::default() };
        let cause = match fs::read(&file.path) {
            Ok(bytes) => file.parse(&encoding_rs::UTF_8.decode(&bytes).0, home).err(),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            Err(error) => Some(format!("cannot be read ({error})")),
        };
        file.fault = cause.map(|cause| format!("{} {cause}", file.path.display()));
        file
    }

    pub(super) fn get(&self, setting: &Setting) -> Option<SettingValue> {
        let text = self.values.get(setting.key).filter(|text| !text.is_empty())?.clone();
        Some(SettingValue { origin: format!("{}: {}", self.path.display(), setting.key), text })
    }

    /// Keeps every valid setting, even if it returns an error about another.
    fn parse(&mut self, text: &str, home: &Path) -> Result<(), String> {
        let mut result = Ok(());
        for (section, table) in parse_toml(text)?.iter() {
            let Some(table) = table.as_table_like() else {
                result = Err(format!(
                    "has {section} outside [brief], [llm], [model], [proxy] and [team]"
                ));
                continue;
            };
            for (key, item) in table.iter() {
                result = result.and(self.set(&format!("{section}.{key}"), item.as_value(), home));
            }
        }
        result
    }

    fn set(&mut self, written: &str, value: Option<&Value>, home: &Path) -> Result<(), String> {
        let key = written.to_lowercase().replace('_', "-");
        let Some(setting) = ALL.iter().find(|setting| setting.key == key) else {
            return Err(format!("has an unknown setting `{written}`"));
        };
        let text = match value {
            Some(Value::String(text)) if matches!(setting.kind, SettingKind::Folder) => {
                let path = match text.value().strip_prefix("~/") {
                    Some(rest) => home.join(rest),
                    None => self.path.with_file_name("").join(text.value()),
                };
                project::text_of(&path)
            }
            Some(Value::String(text)) => text.value().clone(),
            Some(Value::Integer(number)) => number.value().to_string(),
            Some(Value::Boolean(switch)) => switch.value().to_string(),
            _ => {
                return Err(format!(
                    "has `{written}`, which must be text, a whole number, true or false"
                ));
            }
        };
        self.values.insert(setting.key, text);
        Ok(())
    }
}
