//! A command's arguments and redirections, and what running it gives.

use super::expressions::innermost;
use super::{PowerShellReader, Value};
use crate::path::{self, UNKNOWN};
use crate::shell::cmdlet::{self, Argument, Cmdlet};
use crate::shell::syntax::Syntax;
use crate::shell::{RedirectMode, cmd, windows};
use crate::tables::{CMDLETS, PROGRAMS};

impl PowerShellReader<'_, '_> {
    pub(super) fn command(&mut self, syntax: Syntax<'_>, input: Option<Value>) -> Value {
        let (mut name, mut elements) = (String::new(), Vec::new());
        for child in syntax.children() {
            match child.kind() {
                "command_elements" => elements = child.children(),
                "command_name" => name = child.text().trim().replace(['"', '\'', '`'], ""),
                "command_name_expr" => name = self.evaluate(child).joined(),
                _ => {}
            }
        }
        let is_blank = |element: &Syntax<'_>| {
            element.text().trim_matches(['`', ' ', '\t', '\r', '\n']).is_empty()
        };
        elements.retain(|element| !is_blank(element) && element.kind() != "comment");
        if ["foreach-object", "foreach", "%"].contains(&name.to_lowercase().as_str()) {
            let blocks = elements.into_iter().map(innermost);
            let blocks = blocks.filter(|it| it.kind() == "script_block_expression");
            let bodies = Vec::from_iter(blocks.flat_map(Syntax::children));
            let output = self.repeat("_", input.unwrap_or_default(), &bodies);
            return if bodies.is_empty() { Value::unknown() } else { output };
        }

        let (mut arguments, mut files) = (Vec::new(), Vec::new());
        let touch = |left: &Syntax<'_>, right: &Syntax<'_>| {
            left.node.end_byte() == right.node.start_byte()
                && !right.text().starts_with(char::is_whitespace)
                && ![left, right].iter().any(|it| it.kind() == "redirection")
        };
        for word in elements.chunk_by(touch) {
            let written = word[0].text().trim_start();
            if word[0].kind() == "redirection" {
                files.push(self.redirection(word[0]));
            } else if word[0].kind() == "stop_parsing" {
                arguments
                    .push(Argument::Items(cmd::arguments_in(written.trim_start_matches("--%"))));
            } else if written.trim_start_matches(['*', '1', '2']).starts_with('>') {
                // The grammar takes `>file` for a word.
                let text = self.glued(word);
                let (operator, file) = text.split_at(text.rfind('>').map_or(0, |at| at + 1));
                files.push((operator.to_owned(), file.to_owned()));
            } else if let ([only], Some(name)) = (word, written.strip_prefix('@'))
                && innermost(*only).kind() == "variable"
            {
                // `@options` stands for the items of `$options`.
                arguments.extend(self.variable(name).items.into_iter().map(Argument::of_word));
            } else {
                arguments.push(self.argument(word));
            }
        }
        // `& { … }` has run by now.
        let mut output = if name == UNKNOWN.to_string() && arguments.is_empty() {
            Value::unknown()
        } else {
            self.invoke(&name, &arguments, input)
        };
        for (operator, file) in files {
            self.redirect(&operator, &file, &output);
            if !operator.starts_with('2') {
                output = Value::default();
            }
        }
        output
    }

    fn argument(&mut self, word: &[Syntax<'_>]) -> Argument {
        let written = word[0].text().trim_start();
        let mut items = match word {
            [only] => self.evaluate(*only).items,
            parts => vec![self.glued(parts)],
        };
        let is_name = |rest: &str| rest.starts_with(|c: char| c.is_alphabetic() || c == '-');
        // PowerShell also takes an en dash.
        if written.strip_prefix(['-', '–']).is_some_and(is_name) {
            let word = items.join(",");
            let name = word.strip_prefix(['-', '–']).unwrap_or(&word);
            return Argument::Parameter(format!("-{name}"));
        }
        for item in &mut items {
            if item == "~" || item.starts_with("~/") || item.starts_with("~\\") {
                *item = self.shell.environment("HOME") + &item[1..];
            }
        }
        Argument::Items(items)
    }

    /// The operator and the file, which is empty for `2>&1`.
    pub(super) fn redirection(&mut self, syntax: Syntax<'_>) -> (String, String) {
        let [operator, file] = syntax.children()[..] else { return ("2>&1".into(), String::new()) };
        let mut parts = file.children();
        parts.retain(|part| part.kind() != "command_argument_sep");
        (operator.text().trim().to_owned(), self.glued(&parts))
    }

    pub(super) fn redirect(&mut self, operator: &str, file: &str, output: &Value) {
        let mode = match operator {
            "<" => RedirectMode::Read,
            _ if operator.ends_with(">>") => RedirectMode::Append,
            _ => RedirectMode::Replace,
        };
        let text = if operator.starts_with('2') { None } else { cmdlet::text_of(&output.items) };
        if !file.is_empty() && self.shell.spend(output.size()) {
            self.shell.redirect(file, mode, text);
        }
    }

    /// Runs a cmdlet, a script or a program.
    pub(super) fn invoke(
        &mut self,
        name: &str,
        arguments: &[Argument],
        input: Option<Value>,
    ) -> Value {
        let mut words = vec![windows::program_name(name)];
        words.extend(arguments.iter().flat_map(Argument::words).cloned());
        // `Microsoft.PowerShell.Management\Remove-Item`
        let name = name.to_lowercase();
        let name = match name.split_once('\\') {
            Some((module, name)) if module.starts_with("microsoft.") => name,
            _ => &name,
        };
        // The script may be meant for cmd.exe: `rd /s /q build`.
        let has_switch = words.iter().any(|word| word.len() == 2 && word.starts_with('/'));
        if has_switch && self.shell.run_dos(&format!("cmd {name}"), &words) {
            return Value::unknown();
        }
        let entry = CMDLETS.get(name).filter(|entry| !entry.has("is", "dos"));
        match entry.map(|entry| Cmdlet::bind(entry, arguments)) {
            Some(cmdlet) if !is_native(name, &words, &cmdlet) => {
                self.run_cmdlet(words, cmdlet, input)
            }
            _ => {
                let input = input.and_then(|input| cmdlet::text_of(&input.items));
                let settings = self.shell.scope.exported.clone();
                match self.shell.run(words, settings, input.as_deref()) {
                    Some(text) => {
                        Value { items: text.lines().map(str::to_owned).collect(), are_files: false }
                    }
                    None => Value::unknown(),
                }
            }
        }
    }

    /// Calls a static method of .NET, such as `io.file::Delete`.
    pub(super) fn call_method(&mut self, method: &str, arguments: &[Argument]) -> Value {
        match CMDLETS.get(&method.to_lowercase()) {
            Some(_) => self.invoke(method, arguments, None),
            None => Value::unknown(),
        }
    }

    fn run_cmdlet(
        &mut self,
        words: Vec<String>,
        mut cmdlet: Cmdlet,
        input: Option<Value>,
    ) -> Value {
        let name = cmdlet.entry.name();
        let mut are_files = false;
        if let (Some(mut input), Some(parameter)) = (input, cmdlet.entry.values("piped").next())
            && !cmdlet.has(parameter)
        {
            if name == "select-string" {
                // It searches in text that is piped to it. Searching a whole folder is not reading.
                input.items.retain(|file| input.are_files && path::file_name(file) != "*");
            }
            are_files = input.are_files;
            cmdlet.add(parameter, &input.items);
        }
        self.shell.run_cmdlet(words, &cmdlet);
        match name {
            "invoke-expression" => self.source(&cmdlet.items("value").join("\n")),
            "start-process" => self.start_process(&cmdlet),
            _ => self.output_of(&cmdlet, are_files),
        }
    }

    fn start_process(&mut self, cmdlet: &Cmdlet) -> Value {
        let mut words = Vec::from_iter(cmdlet.first("filepath").map(windows::program_name));
        words.extend(cmd::arguments_in(&cmdlet.items("argumentlist").join(" ")));
        self.shell.in_subshell(|shell| {
            if let Some(folder) = cmdlet.first("workingdirectory") {
                shell.scope.folder = shell.place_of(folder);
            }
            shell.run(words, shell.scope.exported.clone(), None)
        });
        Value::default()
    }

    /// `are_files` is true if it was piped files.
    fn output_of(&self, cmdlet: &Cmdlet, are_files: bool) -> Value {
        let (paths, input) = (cmdlet.paths(), cmdlet.items("value"));
        let each = |change: &dyn Fn(&str) -> String| Value {
            items: paths.iter().map(|path| change(path)).collect(),
            are_files: false,
        };
        match cmdlet.entry.values("gives").next() {
            Some("value") => Value { items: input.to_vec(), are_files },
            Some("files" | "listing") => Value::files(paths.clone()),
            // A filter leaves some of the files, so only their folder is still known.
            Some("some") if are_files => {
                let some_of = |file: &String| match path::is_glob(file) {
                    true => format!("{}/{UNKNOWN}", path::literal_start(file)),
                    false => file.clone(),
                };
                Value::files(input.iter().map(some_of).collect())
            }
            Some("joined") => {
                each(&|path| format!("{path}/{}", cmdlet.items("childpath").join("/")))
            }
            Some("parent") if cmdlet.has("leaf") => each(&|path| path::file_name(path).to_owned()),
            Some("parent") => each(&|path| path.rsplit_once('/').unwrap_or((".", "")).0.to_owned()),
            Some("folder") => Value::text(&self.shell.scope.folder),
            Some("nothing") => Value::default(),
            _ => Value::unknown(),
        }
    }
}

/// True if an alias names a program instead, as `rm` does in `rm -rf a` and `sc` in `sc query a`.
fn is_native(name: &str, words: &[String], cmdlet: &Cmdlet) -> bool {
    match name {
        "sc" => words.get(1).is_some_and(|verb| verb.chars().all(char::is_alphabetic)),
        "echo" => false,
        _ => cmdlet.has_unknown_parameter && PROGRAMS.get(name).is_some(),
    }
}
