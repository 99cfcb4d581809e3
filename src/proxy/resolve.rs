//! Turns the proxy's settings into its configuration.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail, ensure};
use piton_core::cut::{CutSettings, Strategy};
use piton_core::wire::UserTurns;
use piton_proxy::{ProxyConfig, Upstream};
use serde_json::{Map, Value};

use crate::cli::proxy::{Instance, ProxyFlags};
use crate::settings::{self, DEFAULT_PORT, Setting, SettingKind, SettingValue};

/// The defaults that `--preset paper` replaces.
static PAPER: [(&Setting, &str); 2] =
    [(&settings::THRESHOLD, "16000"), (&settings::THINKING_MAX_CHARS, "300")];

pub fn config(instance: &Instance, flags: &ProxyFlags, data_dir: &Path) -> Result<ProxyConfig> {
    let mut resolver = Resolver { flags, preset: &[], shown: Map::new() };
    if flags.is_given(&settings::PRESET) && resolver.choice(&settings::PRESET)? == "paper" {
        resolver.preset = &PAPER;
    }
    // What the preset changes is shown, and the preset itself is not.
    resolver.shown.clear();
    let config = ProxyConfig {
        name: instance.name.clone().unwrap_or_default(),
        host: resolver.parse(&settings::HOST)?,
        port: port(instance)?.unwrap_or(DEFAULT_PORT),
        anthropic: resolver.upstream(&settings::ANTHROPIC_UPSTREAM)?,
        openai: resolver.upstream(&settings::OPENAI_UPSTREAM)?,
        cut: CutSettings {
            threshold: resolver.parse(&settings::THRESHOLD)?,
            keep_recent: resolver.parse(&settings::KEEP_RECENT)?,
            strategy: match resolver.choice(&settings::STRATEGY)? {
                "clear" => Strategy::Clear,
                _ => Strategy::Digest,
            },
            user_turns: match resolver.choice(&settings::USER_TURNS)? {
                "person" => UserTurns::Person,
                "tool" => UserTurns::Tool,
                _ => UserTurns::Auto,
            },
            result_max_chars: resolver.parse(&settings::RESULT_MAX_CHARS)?,
            thought_max_chars: resolver.parse(&settings::THOUGHT_MAX_CHARS)?,
            thinking_max_chars: resolver.parse(&settings::THINKING_MAX_CHARS)?,
            keep_thinking: resolver.switch(&settings::KEEP_THINKING)?,
            cmd_max_chars: resolver.parse(&settings::CMD_MAX_CHARS)?,
            human_max_chars: resolver.parse(&settings::HUMAN_MAX_CHARS)?,
        },
        is_threshold_set: flags.is_given(&settings::THRESHOLD) || !resolver.preset.is_empty(),
        shadow: resolver.switch(&settings::SHADOW)?,
        strict: resolver.switch(&settings::STRICT)?,
        store_max_entries: resolver.parse(&settings::STORE_MAX_ENTRIES)?,
        store_max_bytes: resolver.parse(&settings::STORE_MAX_BYTES)?,
        debug_dir: resolver.folder(&settings::DEBUG_DIR)?,
        token: settings::TOKEN.text(),
        data_dir: data_dir.to_owned(),
        shown: Map::new(),
    };
    ensure!(config.cut.threshold > 0, "the threshold must be above 0");
    if !config.is_threshold_set {
        resolver.show(&settings::THRESHOLD, Value::Null);
    }
    resolver.shown.insert("verbose".into(), flags.verbose.into());
    Ok(ProxyConfig { shown: resolver.shown, ..config })
}

/// The port that the user gave, if any.
pub fn port(instance: &Instance) -> Result<Option<u16>> {
    match instance.port {
        Some(port) => Ok(Some(port)),
        None => settings::PORT.given().as_ref().map(parse).transpose(),
    }
}

struct Resolver<'a> {
    flags: &'a ProxyFlags,
    preset: &'a [(&'a Setting, &'a str)],
    /// Each setting that was read, under its flag's name. `status` prints them in this order, and
    /// `enable` turns them back into flags.
    shown: Map<String, Value>,
}

impl Resolver<'_> {
    /// The flag, else a variable, else the file, else the preset, else the default.
    fn value(&self, setting: &Setting) -> SettingValue {
        let origin = format!("--{}", flag_name(setting));
        if let Some(value) = self.flags.get(setting) {
            return SettingValue { origin, text: value.to_string_lossy().into_owned() };
        }
        setting.given().unwrap_or_else(|| {
            let preset = self.preset.iter().find(|(changed, _)| changed.key == setting.key);
            let text = preset.map_or_else(|| setting.default_text(), |&(_, text)| text.to_owned());
            SettingValue { origin, text }
        })
    }

    fn show(&mut self, setting: &Setting, value: impl Into<Value>) {
        self.shown.insert(flag_name(setting).to_owned(), value.into());
    }

    fn parse<T: FromStr<Err: Display> + Clone + Into<Value>>(
        &mut self,
        setting: &Setting,
    ) -> Result<T> {
        let value: T = parse(&self.value(setting))?;
        self.show(setting, value.clone());
        Ok(value)
    }

    /// The error does not quote the URL, which may hold a password.
    fn upstream(&mut self, setting: &Setting) -> Result<Upstream> {
        let SettingValue { origin, text } = self.value(setting);
        let upstream: Upstream =
            text.trim().parse().map_err(|error| anyhow!("cannot use {origin}: {error}"))?;
        self.show(setting, upstream.to_string());
        Ok(upstream)
    }

    fn folder(&mut self, setting: &Setting) -> Result<Option<PathBuf>> {
        let from_flag = self.flags.get(setting).map(PathBuf::from);
        let folder = from_flag.or_else(|| Some(setting.text()?.trim().into()));
        let folder = folder.map(std::path::absolute).transpose()?;
        self.show(setting, folder.as_deref().map(Path::to_string_lossy));
        Ok(folder)
    }

    fn choice(&mut self, setting: &Setting) -> Result<&'static str> {
        let SettingKind::Choice(choices, _) = setting.kind else {
            unreachable!("{} is not declared as a choice", setting.key)
        };
        let names = Vec::from_iter(choices.iter().map(|&(name, _)| name));
        let SettingValue { origin, text } = self.value(setting);
        let Some(&name) = names.iter().find(|name| name.eq_ignore_ascii_case(text.trim())) else {
            bail!("{origin} must be one of {}", names.join(", "))
        };
        self.show(setting, name);
        Ok(name)
    }

    fn switch(&mut self, setting: &Setting) -> Result<bool> {
        let SettingValue { origin, text } = self.value(setting);
        let is_on = match text.trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => true,
            "0" | "false" | "no" | "off" => false,
            _ => bail!("{origin} must be 1, true, yes or on, or 0, false, no or off"),
        };
        self.show(
            setting,
            matches!(setting.kind, SettingKind::Switch(default) if default != is_on),
        );
        Ok(is_on)
    }
}

fn flag_name(setting: &Setting) -> &'static str {
    setting.flag.as_ref().map_or(setting.key, |flag| flag.name)
}

fn parse<T: FromStr<Err: Display>>(SettingValue { origin, text }: &SettingValue) -> Result<T> {
    text.trim().parse().map_err(|error| anyhow!("cannot use {origin}={text}: {error}"))
}
