//! Piton's settings. Each is declared once, in [`table`]; its flag, help, variable and key in the
//! settings file all come from there.
//!
//! A flag comes before a variable, and a variable before the file.

mod file;
mod table;

use std::path::PathBuf;

use file::SETTINGS_FILE;
use piton_hosts::hook_options::DEFAULT_RULES_MAX_CHARS;
pub use table::*;

use crate::environment::variable;

pub struct Setting {
    /// Its name in the settings file, as `section.key`.
    pub key: &'static str,
    pub variable: &'static str,
    pub kind: SettingKind,
    /// `None` if no command has a flag for it.
    pub flag: Option<SettingFlag>,
}

/// The type of a setting's value, with its default.
pub enum SettingKind {
    Text(Option<&'static str>),
    /// In the file, it may start with `~/` or be relative to the file.
    Folder,
    Number(fn() -> usize),
    Switch(bool),
    /// Each value with its help.
    Choice(&'static [(&'static str, &'static str)], Option<&'static str>),
}

pub struct SettingFlag {
    /// Without the dashes. A switch's flag sets the opposite of the default.
    pub name: &'static str,
    /// What the help calls the value. Empty for a switch.
    pub value_name: &'static str,
    pub help: &'static str,
}

/// A value that the user gave, and where.
pub struct SettingValue {
    /// The flag, the variable or the file and key, for error messages.
    pub origin: String,
    pub text: String,
}

impl Setting {
    /// The value of the variable, or else the one in the file.
    pub fn given(&self) -> Option<SettingValue> {
        let from_variable =
            |name: &str| Some(SettingValue { text: variable(name)?, origin: name.to_owned() });
        // The proxy's flags are also read from CliffCompaction's variables.
        let from_cliff = || match self.flag {
            Some(_) => from_variable(&self.variable.replacen("PITON_", "CLIFF_", 1)),
            None => None,
        };
        from_variable(self.variable).or_else(from_cliff).or_else(|| SETTINGS_FILE.get(self))
    }

    pub fn text(&self) -> Option<String> {
        self.given().map(|value| value.text)
    }

    /// The default as it would be typed, or an empty text if there is none.
    pub fn default_text(&self) -> String {
        match self.kind {
            SettingKind::Text(default) | SettingKind::Choice(_, default) => {
                default.unwrap_or_default().to_owned()
            }
            SettingKind::Number(default) => default().to_string(),
            SettingKind::Switch(default) => default.to_string(),
            SettingKind::Folder => String::new(),
        }
    }

    pub fn text_or_default(&self) -> String {
        self.text().unwrap_or_else(|| self.default_text())
    }

    /// The value as an absolute path.
    pub fn folder(&self) -> Option<PathBuf> {
        let in_file = || Some(SETTINGS_FILE.get(self)?.text.into());
        std::path::absolute(std::env::var_os(self.variable).or_else(in_file)?).ok()
    }

    /// The flag's help, with the default.
    pub fn help(&self) -> String {
        let (help, default) =
            (self.flag.as_ref().map_or("", |flag| flag.help), self.default_text());
        let is_switch = matches!(self.kind, SettingKind::Switch(_));
        if default.is_empty() || is_switch || help.contains("[default: ") {
            return help.to_owned();
        }
        format!("{help} [default: {default}]")
    }
}

/// The value of [`RULES_MAX_CHARS`], or why it cannot be used.
pub fn rules_max_chars() -> Result<usize, String> {
    let Some(SettingValue { origin, text }) = RULES_MAX_CHARS.given() else {
        return Ok(DEFAULT_RULES_MAX_CHARS);
    };
    match text.parse() {
        Ok(chars @ 1000..=400_000) => Ok(chars),
        _ => Err(format!("{origin} must be a number from 1000 to 400000")),
    }
}

/// Why a setting that hooks read was not used.
pub fn fault() -> Option<String> {
    SETTINGS_FILE.fault.clone().or_else(|| rules_max_chars().err())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reference_lists_every_setting_with_its_variable() {
        let reference = std::fs::read_to_string("docs/settings.md").unwrap();
        for super::Setting { key, variable, .. } in super::ALL {
            assert!(reference.contains(&format!("| `{key}` | `{variable}` |")), "{key}");
        }
    }
}
