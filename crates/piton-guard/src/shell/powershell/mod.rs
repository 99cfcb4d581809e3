//! Reads a PowerShell script, with tree-sitter, into the same commands as a POSIX one.

mod commands;
mod expressions;
mod masking;
mod text;

use std::collections::HashMap;

use super::ShellReader;
use super::cmdlet::Argument;
use super::syntax::{self, Syntax};
use crate::path::UNKNOWN;

/// What an expression or a command gives, as far as the script shows it.
#[derive(Clone, Default)]
pub(super) struct Value {
    items: Vec<String>,
    /// True if the items stand for files, and not for lines of text.
    are_files: bool,
}

impl Value {
    fn text(text: impl Into<String>) -> Self {
        Self { items: vec![text.into()], are_files: false }
    }

    fn files(items: Vec<String>) -> Self {
        Self { items, are_files: true }
    }

    fn unknown() -> Self {
        Self::text(UNKNOWN)
    }

    /// As it appears inside a string.
    fn joined(&self) -> String {
        self.items.join(" ")
    }

    fn append(&mut self, mut more: Self) {
        self.are_files |= more.are_files;
        self.items.append(&mut more.items);
    }

    fn size(&self) -> usize {
        self.items.iter().map(|item| item.len() + size_of::<String>()).sum()
    }
}

struct PowerShellReader<'r, 'a> {
    shell: &'r mut ShellReader<'a>,
    /// By their names in lower case.
    variables: HashMap<String, Value>,
}

impl ShellReader<'_> {
    pub(super) fn powershell_source(&mut self, source: &str) {
        self.scope.takes_backslashes = true;
        PowerShellReader { shell: self, variables: HashMap::new() }.source(source);
    }
}

impl PowerShellReader<'_, '_> {
    fn source(&mut self, source: &str) -> Value {
        // The grammar wants every statement to end.
        let source = &format!("{}\n", source.trim_start_matches('\u{feff}'));
        let is_affordable = self.shell.spend(source.len());
        let parse = || syntax::parse(&masking::masked(source), &tree_sitter_pwsh::LANGUAGE.into());
        let tree = if is_affordable { parse() } else { None };
        let Some(tree) = tree else {
            self.shell.cut_short();
            return Value::unknown();
        };
        let value = self.evaluate(Syntax { node: tree.root_node(), source });
        if tree.root_node().has_error() {
            self.shell.script.is_unclear = true;
            self.read_roughly(source);
        }
        value
    }

    /// A second reading of a script with a syntax error, without quotes, nesting or here-strings.
    fn read_roughly(&mut self, source: &str) {
        let mut is_in_here_string = false;
        for line in source.lines() {
            is_in_here_string &= !line.starts_with("'@") && !line.starts_with("\"@");
            if is_in_here_string || line.trim_start().starts_with('#') {
                continue;
            }
            is_in_here_string = ["@'", "@\""].iter().any(|start| line.trim_end().ends_with(start));
            for command in line.split([';', '|', '&', '(', ')', '{', '}']) {
                let command = command.replace(['"', '\''], "").replace(',', " ");
                let (command, file) = command.rsplit_once('>').unwrap_or((&command, ""));
                self.redirect(">", file.trim(), &Value::unknown());
                let mut words = command.split_whitespace().map(str::to_owned);
                let Some(name) = words.next() else { continue };
                let arguments = Vec::from_iter(words.map(Argument::of_word));
                self.nested(|reader| reader.invoke(&name, &arguments, None));
            }
        }
    }

    /// Does `work` one level down, unless a limit is reached.
    fn nested(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.shell.may_nest() {
            return Value::unknown();
        }
        self.shell.depth += 1;
        let value = work(self);
        self.shell.depth -= 1;
        if self.shell.spend(value.size()) { value } else { Value::unknown() }
    }
}
