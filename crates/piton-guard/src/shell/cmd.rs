//! Reads a command line of cmd.exe.

use super::{RedirectMode, ShellReader};
use crate::path::UNKNOWN;

/// A word, or an operator that is not in quotes.
enum Token {
    Word(String),
    Redirect(RedirectMode),
    EndOfCommand,
}

impl ShellReader<'_> {
    pub(super) fn cmd_source(&mut self, source: &str) {
        self.scope.takes_backslashes = true;
        let expanded = self.with_cmd_variables(source);
        for command in tokens(&expanded).split(|token| matches!(token, Token::EndOfCommand)) {
            self.nested(|reader| reader.cmd_command(command));
        }
    }

    fn cmd_command(&mut self, tokens: &[Token]) {
        let (mut words, mut files, mut mode) = (Vec::new(), Vec::new(), None);
        for token in tokens {
            match (token, mode.take()) {
                (Token::Word(file), Some(mode)) => files.push((mode, file)),
                (Token::Word(word), None) => words.push(word.clone()),
                (Token::Redirect(next), _) => mode = Some(*next),
                (Token::EndOfCommand, _) => {}
            }
        }
        let mut words = without_keywords(&words).to_vec();
        let mut output = None;
        if let Some(first) = words.first_mut() {
            *first = super::windows::program_name(first.trim_start_matches('@'));
            let name = first.to_lowercase();
            if name == "set" {
                let setting = words[1..].join(" ");
                let (name, value) = setting.split_once('=').unwrap_or_default();
                self.export(name, value.to_owned());
            } else if name != "rem" && !self.run_dos(&format!("cmd {name}"), &words) {
                output = self.run(words, self.scope.exported.clone(), None);
            }
        }
        for (mode, file) in files {
            self.redirect(file, mode, output.take());
        }
    }

    /// cmd.exe replaces each `%NAME%` before it reads the line.
    fn with_cmd_variables(&mut self, source: &str) -> String {
        let (mut text, mut rest) = (String::new(), source);
        while let Some((before, after)) = rest.split_once('%') {
            text += before;
            let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
            match after.split_once('%').filter(|(name, _)| is_name(name)) {
                Some((name, after)) => {
                    let is_folder = name.eq_ignore_ascii_case("cd");
                    let value =
                        if is_folder { self.scope.folder.clone() } else { self.environment(name) };
                    text += &if self.spend(value.len()) { value } else { UNKNOWN.into() };
                    rest = after;
                }
                None => {
                    text.push('%');
                    rest = after;
                }
            }
        }
        if self.spend(source.len()) { text + rest } else { String::new() }
    }
}

/// The command that `if`, `call` or `start` runs.
fn without_keywords(mut words: &[String]) -> &[String] {
    loop {
        let word = |index: usize| words.get(index).map(|word| word.to_lowercase());
        let count = match word(0).as_deref() {
            Some("call" | "do" | "else") => 1,
            Some("start") => {
                let is_option = |word: &&String| word.is_empty() || word.starts_with('/');
                1 + words[1..].iter().take_while(is_option).count()
            }
            Some("if") => {
                let is_option = |at: &usize| matches!(word(*at).as_deref(), Some("not" | "/i"));
                let test = 1 + (1..3).take_while(is_option).count();
                match (word(test).as_deref(), word(test + 1).as_deref()) {
                    (Some("exist" | "defined" | "errorlevel"), _) => test + 2,
                    (_, Some("==" | "equ" | "neq" | "lss" | "leq" | "gtr" | "geq")) => test + 3,
                    _ => test + 1,
                }
            }
            _ => return words,
        };
        words = words.get(count..).unwrap_or_default();
    }
}

fn tokens(line: &str) -> Vec<Token> {
    let (mut tokens, mut word) = (Vec::new(), None::<String>);
    let (mut characters, mut is_quoted) = (line.chars().peekable(), false);
    // Elsewhere a parenthesis is text, as in `echo a(b)`.
    let (mut open_blocks, mut command_start) = (0_usize, 0);
    while let Some(character) = characters.next() {
        let operator = match character {
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
                continue;
            }
            '^' if !is_quoted => {
                word.get_or_insert_default().extend(characters.next());
                continue;
            }
            ' ' | '\t' | '\r' if !is_quoted => None,
            '&' | '|' | '\n' if !is_quoted => Some(Token::EndOfCommand),
            '(' if !is_quoted && word.is_none() && !is_echo(tokens.get(command_start)) => {
                open_blocks += 1;
                Some(Token::EndOfCommand)
            }
            ')' if !is_quoted && open_blocks > 0 => {
                open_blocks -= 1;
                Some(Token::EndOfCommand)
            }
            '<' if !is_quoted => Some(Token::Redirect(RedirectMode::Read)),
            '>' if !is_quoted => {
                word.take_if(|stream| stream == "1" || stream == "2");
                let appends = characters.next_if_eq(&'>').is_some();
                let mode = if appends { RedirectMode::Append } else { RedirectMode::Replace };
                // `2>&1` opens no file.
                let joins = characters.next_if_eq(&'&').and_then(|_| characters.next()).is_some();
                (!joins).then_some(Token::Redirect(mode))
            }
            _ => {
                word.get_or_insert_default().push(character);
                continue;
            }
        };
        tokens.extend(word.take().map(Token::Word));
        if matches!(operator, Some(Token::EndOfCommand)) {
            command_start = tokens.len() + 1;
        }
        tokens.extend(operator);
    }
    tokens.extend(word.map(Token::Word));
    tokens
}

fn is_echo(first: Option<&Token>) -> bool {
    matches!(first, Some(Token::Word(name)) if name.eq_ignore_ascii_case("echo"))
}

/// The arguments that a Windows program finds in its command line.
pub(super) fn arguments_in(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let ends_word = |c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    };
    line.split(ends_word).filter(|word| !word.is_empty()).map(|it| it.replace('"', "")).collect()
}
