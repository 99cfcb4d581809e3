//! The flags of the proxy's settings, built from their declarations.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::settings::{self, Setting, SettingFlag, SettingKind};

const VERBOSE: &str = "verbose";

#[derive(Default)]
pub struct ProxyFlags {
    /// The values given on the command line, by [`Setting::key`].
    values: HashMap<&'static str, OsString>,
    pub verbose: bool,
}

impl ProxyFlags {
    pub fn get(&self, setting: &Setting) -> Option<&OsString> {
        self.values.get(setting.key)
    }

    /// Acts as if the setting's flag had been given.
    pub fn set(&mut self, setting: &Setting, value: impl Into<OsString>) {
        self.values.insert(setting.key, value.into());
    }

    /// True if a flag, a variable or the settings file gives a value.
    pub fn is_given(&self, setting: &Setting) -> bool {
        self.get(setting).is_some() || setting.given().is_some()
    }
}

/// `--port` is left out, as it also picks the proxy for commands that take no other setting.
fn flags() -> impl Iterator<Item = (&'static Setting, &'static SettingFlag)> {
    let others = settings::ALL.iter().filter(|setting| setting.key != settings::PORT.key);
    others.filter_map(|&setting| Some((setting, setting.flag.as_ref()?)))
}

fn argument(setting: &Setting, flag: &SettingFlag) -> Arg {
    let argument = Arg::new(flag.name).long(flag.name).help(setting.help());
    let argument = match setting.kind {
        SettingKind::Switch(_) => return argument.action(ArgAction::SetTrue),
        SettingKind::Text(_) => argument,
        SettingKind::Folder => argument.value_parser(value_parser!(PathBuf)),
        SettingKind::Number(_) => argument.value_parser(value_parser!(usize)),
        SettingKind::Choice(choices, _) => {
            let values = choices.iter().map(|&(name, help)| PossibleValue::new(name).help(help));
            argument.value_parser(PossibleValuesParser::new(values)).ignore_case(true)
        }
    };
    argument.value_name(flag.value_name)
}

impl Args for ProxyFlags {
    fn augment_args(command: Command) -> Command {
        let verbose = Arg::new(VERBOSE).short('v').long(VERBOSE).action(ArgAction::SetTrue);
        command
            .next_help_heading("Settings")
            .args(flags().map(|(setting, flag)| argument(setting, flag)))
            .arg(verbose.help("Log every request"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ProxyFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches)?;
        Ok(flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for (setting, flag) in flags() {
            if let SettingKind::Switch(default) = setting.kind {
                if matches.get_flag(flag.name) {
                    self.set(setting, (!default).to_string());
                }
            } else if let Some(value) = matches.get_raw(flag.name).into_iter().flatten().next() {
                self.set(setting, value);
            }
        }
        self.verbose |= matches.get_flag(VERBOSE);
        Ok(())
    }
}
