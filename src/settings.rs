//! The user's settings file. Each setting stands in for a variable, which comes before it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use piton_hosts::host_file::parse_toml;
use toml_edit::Value;

/// Each setting with its variable.
const KNOWN: [(&str, &str); 28] = [
    ("llm.key", "PITON_LLM_KEY"),
    ("llm.model", "PITON_LLM_MODEL"),
    ("llm.url", "PITON_LLM_URL"),
    ("model.dir", "PITON_MODEL_DIR"),
    ("model.hub", "HF_ENDPOINT"),
    ("model.name", "PITON_MODEL"),
    ("proxy.anthropic-upstream", "PITON_ANTHROPIC_UPSTREAM"),
    ("proxy.cmd-max-chars", "PITON_CMD_MAX_CHARS"),
    ("proxy.debug-dir", "PITON_DEBUG_DIR"),
    ("proxy.host", "PITON_HOST"),
    ("proxy.human-max-chars", "PITON_HUMAN_MAX_CHARS"),
    ("proxy.keep-recent", "PITON_KEEP_RECENT"),
    ("proxy.keep-thinking", "PITON_KEEP_THINKING"),
    ("proxy.openai-upstream", "PITON_OPENAI_UPSTREAM"),
    ("proxy.port", "PITON_PORT"),
    ("proxy.preset", "PITON_PRESET"),
    ("proxy.result-max-chars", "PITON_RESULT_MAX_CHARS"),
    ("proxy.shadow", "PITON_SHADOW"),
    ("proxy.store-max-bytes", "PITON_STORE_MAX_BYTES"),
    ("proxy.store-max-entries", "PITON_STORE_MAX_ENTRIES"),
    ("proxy.strategy", "PITON_STRATEGY"),
    ("proxy.strict", "PITON_STRICT"),
    ("proxy.thinking-max-chars", "PITON_THINKING_MAX_CHARS"),
    ("proxy.thought-max-chars", "PITON_THOUGHT_MAX_CHARS"),
    ("proxy.threshold", "PITON_THRESHOLD_TOKENS"),
    ("proxy.token", "PITON_TOKEN"),
    ("proxy.user-turns", "PITON_USER_TURNS"),
    ("team.url", "PITON_TEAM_URL"),
];

#[derive(Default)]
pub struct Settings {
    pub path: PathBuf,
    /// Why the file, or a part of it, was not used.
    pub fault: Option<String>,
    /// Names and values, by variable.
    values: HashMap<&'static str, (&'static str, String)>,
}

impl Settings {
    pub fn read(path: PathBuf, home: &Path) -> Self {
        let mut settings = Self { path, ..Self::default() };
        let mut bytes = Vec::new();
        let cause = match File::open(&settings.path).and_then(|mut it| it.read_to_end(&mut bytes)) {
            Ok(_) => settings.take_in(&encoding_rs::UTF_8.decode(&bytes).0, home).err(),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            Err(error) => Some(format!("cannot be read ({error})")),
        };
        settings.fault = cause.map(|cause| format!("{} {cause}", settings.path.display()));
        settings
    }

    /// The name and value of the setting that stands in for a variable.
    pub fn get(&self, variable: &str) -> Option<(&'static str, String)> {
        self.values.get(variable).filter(|(_, value)| !value.is_empty()).cloned()
    }

    fn take_in(&mut self, text: &str, home: &Path) -> Result<(), String> {
        let mut fault = Ok(());
        for (section, table) in parse_toml(text)?.iter() {
            let Some(table) = table.as_table_like() else {
                fault = Err(format!("has {section} outside [llm], [model], [proxy] and [team]"));
                continue;
            };
            for (key, item) in table.iter() {
                let written = format!("{section}.{key}");
                let taken = self.set(&written, item.as_value(), home);
                fault = fault.and(taken.map_err(|cause| format!("has {written}, which {cause}")));
            }
        }
        fault
    }

    fn set(
        &mut self,
        written: &str,
        value: Option<&Value>,
        home: &Path,
    ) -> Result<(), &'static str> {
        let plain = written.to_lowercase().replace('_', "-");
        let &(name, variable) =
            KNOWN.iter().find(|(name, _)| *name == plain).ok_or("is no setting")?;
        let text = match value {
            Some(Value::String(text)) if name.ends_with("dir") => {
                let path = match text.value().strip_prefix("~/") {
                    Some(rest) => home.join(rest),
                    None => self.path.with_file_name("").join(text.value()),
                };
                piton_session::project::text_of(&path)
            }
            Some(Value::String(text)) => text.value().clone(),
            Some(Value::Integer(number)) => number.value().to_string(),
            Some(Value::Boolean(switch)) => switch.value().to_string(),
            _ => return Err("must be text, a whole number, true or false"),
        };
        self.values.insert(variable, (name, text));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_reference_lists_every_setting_with_its_variable() {
        let reference = std::fs::read_to_string("docs/settings.md").unwrap();
        for (name, variable) in super::KNOWN {
            assert!(reference.contains(&format!("| `{name}` | `{variable}` |")), "{name}");
        }
    }
}
