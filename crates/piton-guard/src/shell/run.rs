//! What a simple command does to the shell, and the commands that it runs in turn.

use super::{ShellCommand, ShellReader, output};
use crate::invocation::Invocation;
use crate::path::{self, UNKNOWN};

const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "fish"];

impl ShellReader<'_> {
    /// Records a command. `settings` are the variables set for it alone.
    pub(super) fn run(
        &mut self,
        words: Vec<String>,
        settings: Vec<(String, String)>,
        input: Option<&str>,
    ) -> Option<String> {
        if words.is_empty() {
            return None;
        }
        let mut invocation = Invocation::parse(&words);
        if invocation.is("dos") && self.run_dos(&invocation.program, &words) {
            return None;
        }
        self.expanded_bytes += settings.iter().map(|(_, value)| value.len()).sum::<usize>();
        invocation.values.extend(settings);
        self.run_invocation(words, invocation, input)
    }

    /// Records a command that is written as `words` and does what `invocation` says.
    pub(super) fn run_invocation(
        &mut self,
        words: Vec<String>,
        mut invocation: Invocation,
        input: Option<&str>,
    ) -> Option<String> {
        if self.scope.takes_backslashes {
            invocation.respell_paths(|word| self.as_path(word));
        }
        let folder = invocation
            .values_in("folder")
            .fold(self.scope.folder.clone(), |folder, next| path::join(&folder, next));
        self.expanded_bytes +=
            input.map_or(0, str::len) + words.iter().map(String::len).sum::<usize>();
        let command = ShellCommand {
            words,
            invocation,
            via: self.via.clone(),
            folder,
            input: input.map(str::to_owned),
            branch: self.branch.clone(),
            message: None,
        };
        self.script.commands.push(command.clone());
        self.apply(&command);
        self.nested(|reader| reader.run_inner(&command)).or_else(|| output::of(&command, self.root))
    }

    fn apply(&mut self, ShellCommand { invocation, input, .. }: &ShellCommand) {
        let operand = |index: usize| invocation.operands.get(index).map(String::as_str);
        match (invocation.program.as_str(), invocation.subcommand()) {
            ("cd", "-") | ("popd", _) => {
                std::mem::swap(&mut self.scope.folder, &mut self.scope.previous_folder);
            }
            ("cd" | "pushd", _) => {
                let home = || self.scope.variables.get("HOME").map(String::as_str);
                let mut folder =
                    path::join(&self.scope.folder, operand(0).or_else(home).unwrap_or("/"));
                if folder.len() > 4096 {
                    folder = UNKNOWN.into();
                    self.cut_short();
                }
                self.scope.previous_folder = std::mem::replace(&mut self.scope.folder, folder);
            }
            ("read", _) => {
                let line = input.as_deref().and_then(|text| text.lines().next());
                let name = invocation.operands.last().map_or("REPLY", String::as_str);
                self.set(name, line.map_or(UNKNOWN.into(), str::to_owned));
            }
            ("git", "checkout" | "switch") if !invocation.has_flag("--") => {
                let created =
                    ["-b", "-B", "-c", "--create"].iter().find_map(|flag| invocation.value(flag));
                let named =
                    operand(1).filter(|name| !name.starts_with('.') && operand(2).is_none());
                self.branch = created.or(named).map(str::to_owned).or(self.branch.take());
            }
            _ => {}
        }
    }

    fn run_inner(&mut self, command: &ShellCommand) -> Option<String> {
        let ShellCommand { invocation, words, input, .. } = command;
        let input = input.as_deref();
        match invocation.program.as_str() {
            "eval" => self.source(&words[1..].join(" "), input),
            // These only look a command up.
            "command" if invocation.has_flag("-v") || invocation.has_flag("-V") => None,
            shell if SHELLS.contains(&shell) && !invocation.has_flag("-n") => {
                let (source, input) = match invocation.operands.first() {
                    Some(source) if invocation.has_flag("-c") => (source.clone(), input),
                    None => (input?.to_owned(), None),
                    Some(file) => (self.written_to(&path::join(&command.folder, file))?, input),
                };
                self.as_child_of(command, |reader| {
                    for (index, value) in invocation.operands.iter().skip(1).enumerate() {
                        reader.set(&index.to_string(), value.clone());
                    }
                    reader.source(&source, input)
                })
            }
            "pwsh" | "powershell" => {
                self.as_child_of(command, |reader| reader.start_powershell(command));
                None
            }
            "cmd" => {
                self.as_child_of(command, |reader| reader.start_cmd(command));
                None
            }
            // It gives a command a terminal: `script -q FILE COMMAND` on macOS, and with `-c` on Linux.
            "script" => {
                let has_script = |word: &String| {
                    word == "--command" || word.starts_with('-') && word.ends_with('c')
                };
                let file = words.iter().skip(1).position(|word| !word.starts_with('-'))? + 1;
                self.as_child_of(command, |reader| {
                    match words[..file].last().is_some_and(has_script) {
                        true => reader.source(&words[file], input),
                        false => reader.run(words[file + 1..].to_vec(), Vec::new(), input),
                    }
                })
            }
            "find" => {
                let found = output::found_by(words);
                let runs = |word: &String| ["-exec", "-execdir", "-ok"].contains(&word.as_str());
                for action in words.split(runs).skip(1) {
                    let template = action.split(|word| word == ";" || word == "+").next()?;
                    self.run_for_each(command, template, Some("{}"), &found);
                }
                None
            }
            "xargs" | "parallel" => {
                let items: Vec<String> = match input {
                    Some(text) => text.split_whitespace().map(str::to_owned).collect(),
                    None => vec![UNKNOWN.into()],
                };
                match invocation.value("-J") {
                    // BSD's `-J` puts all the items in one place.
                    Some(placeholder) => {
                        let mut parts = invocation.wrapped.splitn(2, |word| word == placeholder);
                        let (before, after) = (parts.next()?, parts.next().unwrap_or_default());
                        self.run_for_each(command, before, None, &[&items, after].concat());
                    }
                    None => {
                        let placeholder = invocation.value("-I");
                        self.run_for_each(command, &invocation.wrapped, placeholder, &items);
                    }
                }
                None
            }
            // `watch 'a | b'`
            _ if matches!(invocation.wrapped.as_slice(), [script] if script.contains(' ')) => self
                .as_child_of(command, |reader| reader.source(&invocation.wrapped.join(" "), None)),
            _ if !invocation.wrapped.is_empty() => {
                let settings = invocation.values.iter().filter(|(name, _)| !name.starts_with('-'));
                let (words, settings) = (invocation.wrapped.clone(), settings.cloned().collect());
                self.as_child_of(command, |reader| reader.run(words, settings, input))
            }
            // They run a package's program if no script has its name.
            "pnpm" | "yarn" | "bun" if Invocation::parse(&invocation.operands).is_tool() => {
                let start = words.iter().position(|word| word == invocation.subcommand())?;
                self.as_child_of(command, |reader| {
                    reader.run(words[start..].to_vec(), Vec::new(), input)
                })
            }
            _ => None,
        }
    }

    /// What the script itself has written to a file.
    pub(super) fn written_to(&self, file: &str) -> Option<String> {
        let file = path::normalise(file);
        self.script
            .redirections
            .iter()
            .rfind(|earlier| path::normalise(&earlier.path) == file)?
            .text
            .clone()
    }

    /// Runs `template` with the items in place of `placeholder`, or else after it.
    fn run_for_each(
        &mut self,
        parent: &ShellCommand,
        template: &[String],
        placeholder: Option<&str>,
        items: &[String],
    ) {
        self.as_child_of(parent, |reader| match placeholder {
            _ if template.is_empty() => {}
            Some(placeholder) => {
                let uses: usize =
                    template.iter().map(|word| word.matches(placeholder).count()).sum();
                for item in items {
                    if !reader.spend(uses.saturating_mul(item.len())) {
                        break;
                    }
                    let words =
                        template.iter().map(|word| word.replace(placeholder, item)).collect();
                    reader.nested(|reader| reader.run(words, Vec::new(), None));
                }
            }
            None => _ = reader.run([template, items].concat(), Vec::new(), None),
        });
    }

    fn as_child_of<T>(&mut self, parent: &ShellCommand, work: impl FnOnce(&mut Self) -> T) -> T {
        self.via.push(parent.invocation.outline());
        let result = self.in_subshell(|reader| {
            reader.scope.folder.clone_from(&parent.folder);
            work(reader)
        });
        self.via.pop();
        result
    }
}
