//! A command's words, sorted into program, options and operands.
//!
//! The command that a rule names and the one that the agent runs are both read here, so `npm i -g`
//! and `npm install --global` come out the same.

mod names;

pub(super) use names::is_cmdlet;
use names::program_of;

use super::tables::{PROGRAMS, TableEntry};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Invocation {
    /// The file name of the first word, as written.
    pub(super) name: String,
    /// The name without a version: `python` for `python3.12`.
    pub(super) program: String,
    /// Each in its usual spelling, with clusters such as `-rf` taken apart.
    pub(super) flags: Vec<String>,
    /// Options with their values, and variables that are set for the command.
    pub(super) values: Vec<(String, String)>,
    /// Subcommands and arguments.
    pub(super) operands: Vec<String>,
    /// True if it has the `run` of `npm run`, which is not among the operands.
    pub(super) says_run: bool,
    /// For a wrapper such as `sudo`, the command that it runs.
    pub(super) wrapped: Vec<String>,
    /// The script that an interpreter runs, as `deploy.sh prod` in `bash scripts/deploy.sh prod`,
    /// or the command that runs in a container. Neither is read for what it does to files.
    pub(super) script: Option<Box<Self>>,
    /// For a cmdlet that is read as a POSIX command: the cmdlet as it is written, and in full.
    pub(super) written_as: Vec<Self>,
    /// True if the program only stands for a cmdlet, so that a ban on it by name does not apply.
    pub(super) is_stand_in: bool,
    /// The entries for the program and for its subcommand.
    entries: [TableEntry; 2],
}

impl Invocation {
    /// True if the program does no work in its folder, apart from what it does to files that it names.
    pub(super) fn only_looks(&self) -> bool {
        const BROWSING: [&str; 10] =
            ["cd", "fd", "file", "find", "git", "ls", "pwd", "stat", "tree", "wc"];
        let [entry, _] = self.entries;
        BROWSING.contains(&self.program.as_str())
            || entry.has("files", "read")
            || entry.has("is", "text")
    }

    /// True for commands such as `ls`, `grep` and `git diff`, which change and test nothing.
    pub(super) fn is_looking(&self) -> bool {
        const GIT_QUERIES: [&str; 8] =
            ["blame", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status"];
        self.only_looks() && (self.program != "git" || GIT_QUERIES.contains(&self.subcommand()))
    }

    pub(super) fn parse(words: &[String]) -> Self {
        let Some((first, arguments)) = words.split_first() else { return Self::default() };
        let name = first.rsplit(['/', '\\']).next().unwrap_or_default();
        let mut invocation = Self { name: name.to_owned(), ..Self::default() };
        let is_cmdlet = is_cmdlet(name);
        invocation.program = if is_cmdlet { name.to_lowercase() } else { program_of(name) };
        invocation.entries[0] = PROGRAMS.get(&invocation.program).unwrap_or_default();
        if name == "docker-compose" {
            invocation.push_operand("compose");
        }

        let mut rest = arguments;
        let (mut has_options, mut contained) = (true, None);
        while let [word, following @ ..] = rest {
            let is_wrapping = invocation
                .field("wraps")
                .next()
                .is_some_and(|count| count.parse() == Ok(invocation.arguments().len()));
            if has_options && word == "--" {
                invocation.flags.push(word.clone());
                has_options = false;
            } else if is_cmdlet && word.starts_with('-') {
                invocation.flags.push(word.to_lowercase());
            } else if has_options && word.len() > 1 && word.starts_with('-') {
                let took_next = invocation.push_option(word, following.first());
                rest = &following[usize::from(took_next)..];
                if invocation.program == "python"
                    && let Some(module) = invocation.value("-m")
                {
                    invocation.wrapped = [&[module.to_owned()], rest].concat();
                    break;
                }
                continue;
            } else if is_wrapping && let Some((name, value)) = assignment(word) {
                invocation.values.push((name.to_owned(), value.to_owned()));
            } else if is_wrapping {
                invocation.wrapped = rest.to_vec();
                break;
            } else {
                if contained.is_none() && invocation.has_named_container() {
                    contained = Some(rest);
                }
                invocation.push_operand(word);
            }
            rest = following;
        }
        if invocation.program == "sail"
            && invocation.wrapped.first().is_some_and(|it| it == "artisan")
        {
            invocation.wrapped.insert(0, "php".to_owned());
        }
        let contained = contained.map(Self::in_container);
        invocation.script = contained.or_else(|| invocation.script_file()).map(Box::new);
        invocation
    }

    /// True if the operands so far are those of `docker exec NAME` or `docker compose run NAME`.
    fn has_named_container(&self) -> bool {
        let operands = &self.operands[usize::from(self.subcommand() == "compose")..];
        self.is("containers") && matches!(operands, [verb, _] if verb == "exec" || verb == "run")
    }

    /// The command that a container runs, without wrappers such as `bundle exec`.
    fn in_container(words: &[String]) -> Self {
        const MAX_WORDS: usize = 32;
        let command = Self::parse(&words[..words.len().min(MAX_WORDS)]);
        if command.wrapped.is_empty() { command } else { Self::in_container(&command.wrapped) }
    }

    /// The command itself, then its script or its container's command, and so on.
    pub(super) fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |outer| outer.script.as_deref())
    }

    fn script_file(&self) -> Option<Self> {
        let name = self.operands.first()?;
        if !self.is("script") || self.has_flag("-c") || self.has_flag("-n") {
            return None;
        }
        let is_file = PROGRAMS
            .get(&program_of(name.rsplit(['/', '\\']).next()?))
            .is_none_or(|entry| !entry.has("is", "script"));
        if !is_file {
            return None;
        }
        Some(Self { flags: self.flags.clone(), ..Self::parse(&self.operands) })
    }

    /// Returns whether the option took `next` as its value.
    fn push_option(&mut self, word: &str, next: Option<&String>) -> bool {
        if word.starts_with("--") || self.is("long") {
            return match word.split_once('=') {
                Some((option, value)) => self.push_flag(option, Some(value), None),
                None => self.push_flag(word, None, next),
            };
        }
        let letters = word.char_indices().skip(1).take_while(|(_, c)| c.is_ascii_alphanumeric());
        for (at, letter) in letters {
            let (flag, attached) = (format!("-{letter}"), &word[at + 1..]);
            if self.takes_value(&flag) {
                return self.push_flag(&flag, Some(attached).filter(|text| !text.is_empty()), next);
            }
            self.push_flag(&flag, None, None);
        }
        false
    }

    fn push_flag(&mut self, flag: &str, attached: Option<&str>, next: Option<&String>) -> bool {
        let next = if attached.is_none() && self.takes_value(flag) { next } else { None };
        if let Some(value) = attached.or(next.map(String::as_str)) {
            self.values.push((flag.to_owned(), value.to_owned()));
        }
        self.flags.push(self.usual(flag).to_owned());
        next.is_some()
    }

    fn takes_value(&self, flag: &str) -> bool {
        // `docker rm -f` is not `docker -f FILE`.
        let is_respelled = self.usual(flag) != flag && !self.entries[1].has("valued", flag);
        let fields = ["valued", "folder", "code", "inputs", "outputs"];
        !is_respelled && fields.iter().any(|field| self.field(field).any(|known| known == flag))
    }

    fn push_operand(&mut self, word: &str) {
        if !self.operands.is_empty() {
            // A refspec that starts with a plus is a forced push.
            if self.program == "git" && self.operands[0] == "push" && word.starts_with('+') {
                self.flags.push("--force".into());
            }
            self.operands.push(word.to_owned());
            return;
        }
        let subcommand = self.usual(word);
        let is_toolchain = self.program == "cargo" && word.starts_with('+');
        // `npm run test`, `pnpm run test` and `pnpm test` all name the script.
        let only_runs = subcommand == "run" && self.is("scripts");
        self.says_run |= only_runs;
        if !is_toolchain && !only_runs {
            let full_name = format!("{} {subcommand}", self.program);
            self.operands.push(subcommand.to_owned());
            self.entries[1] = PROGRAMS.get(&full_name).unwrap_or_default();
        }
    }

    fn usual<'a>(&self, word: &'a str) -> &'a str {
        let respell = |pair: &'static str| pair.strip_prefix(word)?.strip_prefix('=');
        self.field("same").find_map(respell).unwrap_or(word)
    }

    /// What the table says of the program and its subcommand.
    pub(super) fn field(&self, field: &str) -> impl Iterator<Item = &'static str> {
        self.entries.into_iter().flat_map(move |entry| entry.values(field))
    }

    pub(super) fn is(&self, quality: &str) -> bool {
        self.field("is").any(|known| known == quality)
    }

    /// True if the program is in the table, which then says which options take a value.
    pub(super) fn is_known(&self) -> bool {
        self.entries[0] != TableEntry::default()
    }

    pub(super) fn has_known_subcommand(&self) -> bool {
        self.entries[1] != TableEntry::default()
    }

    /// True if the program is a development tool that a package manager may run by name.
    pub(super) fn is_tool(&self) -> bool {
        self.is("tests")
            || self.field("edits-if").next().is_some()
            || ["prisma", "tsc", "vite", "next", "turbo", "nx", "wrangler", "changeset"]
                .contains(&self.program.as_str())
    }

    /// Changes the operands and the values that may be paths.
    pub(super) fn respell_paths(&mut self, respell: impl Fn(&str) -> String) {
        // The operand of `sh -c` is a script.
        if self.is("script") && self.has_flag("-c") {
            return;
        }
        let fields = ["folder", "inputs", "outputs"].into_iter().flat_map(|it| self.field(it));
        let options = Vec::from_iter(fields.chain(["-F", "--file", "--body-file"]));
        let values =
            self.values.iter_mut().filter(|(option, _)| options.contains(&option.as_str()));
        for word in self.operands.iter_mut().chain(values.map(|(_, value)| value)) {
            *word = respell(word);
        }
    }

    /// A copy with only the program and its subcommand.
    pub(super) fn outline(&self) -> Self {
        Self {
            name: self.name.clone(),
            program: self.program.clone(),
            operands: self
                .operands
                .iter()
                .take(1)
                .filter(|word| word.len() <= 64)
                .cloned()
                .collect(),
            entries: self.entries,
            ..Self::default()
        }
    }

    pub(super) fn subcommand(&self) -> &str {
        self.operands.first().map_or("", String::as_str)
    }

    /// The operands after a subcommand that the table knows.
    pub(super) fn arguments(&self) -> &[String] {
        self.operands.get(usize::from(self.has_known_subcommand())..).unwrap_or_default()
    }

    pub(super) fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|given| given == flag)
    }

    pub(super) fn has_flag_in(&self, field: &str) -> bool {
        self.field(field).any(|flag| self.has_flag(flag))
    }

    pub(super) fn value(&self, option: &str) -> Option<&str> {
        self.values.iter().find(|(given, _)| given == option).map(|(_, value)| value.as_str())
    }

    /// The values of the options that the table lists in `field`.
    pub(super) fn values_in(&self, field: &str) -> impl Iterator<Item = &str> {
        let listed = self.values.iter().filter(move |(option, _)| {
            // `git commit -C` takes a commit, where `git -C` takes a folder.
            self.field(field).any(|known| known == option)
                && !(field == "folder" && self.entries[1].has("valued", option))
        });
        listed.map(|(_, value)| value.as_str())
    }
}

/// `NAME=value`, taken apart.
pub(super) fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    word.split_once('=').filter(|(name, _)| is_name(name))
}
