//! Collects the commands and files of a tool call from its script, patch or arguments.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::{Extent, Message, effects, inline, message, patch};
use super::{FileEffect, FileSystem, FileUse, NamedFile, TextChange, ToolCall, ToolInput};
use crate::path::{self, UNKNOWN};
use crate::shell::{self, RedirectMode, ShellScript};

/// Each file is looked up on the disk, so of any more only the words are kept.
const MAX_FILES: usize = 20_000;
/// No file has a longer path.
const MAX_PATH_LEN: usize = 4096;
/// No more files than this are opened for their text.
const MAX_OPENED: usize = 32;

pub(super) fn read(tool: &str, input: ToolInput, folder: &str, fs: &dyn FileSystem) -> ToolCall {
    let mut reader =
        CallReader { call: ToolCall::default(), fs, resolved: HashMap::new(), opened: 0 };
    reader.call.tool = tool.to_lowercase();
    let folder = &reader.respelled(folder);
    match input {
        ToolInput::Shell(source) => reader.any_script(&source, folder),
        ToolInput::ShellIn { script: source, folder: inner, is_powershell } => {
            let folder = match inner.as_str() {
                "" | "." => folder.clone(),
                inner => path::join(folder, &reader.respelled(inner)),
            };
            if is_powershell {
                reader.powershell(&source, &folder);
            } else {
                reader.any_script(&source, &folder);
            }
        }
        ToolInput::Patch(text) => reader.patch(&text, folder, true),
        ToolInput::Message(parts) => reader.call.message = Some(Message::of_parts(&parts)),
        ToolInput::Files(files) => {
            for (effect, file, change) in files {
                reader.file(NamedFile { change, ..NamedFile::new(effect, &file) }, folder, true);
            }
        }
    }
    reader.mark_interim_changes();
    reader.call
}

struct CallReader<'a> {
    call: ToolCall,
    fs: &'a dyn FileSystem,
    resolved: HashMap<(String, bool), Vec<String>>,
    opened: usize,
}

impl CallReader<'_> {
    fn any_script(&mut self, source: &str, folder: &str) {
        let script = self.read_posix(source, folder);
        if script.shows_powershell(source, self.fs.root()) {
            self.powershell(source, folder);
        } else {
            self.script(script, source, folder, true);
        }
    }

    fn powershell(&mut self, source: &str, folder: &str) {
        let script = shell::read_powershell(source, folder, self.fs.root(), self.fs.home());
        self.script(script, &source.replace('\\', "/"), folder, true);
    }

    fn read_posix(&self, source: &str, folder: &str) -> ShellScript {
        let (root, home) = (self.fs.root(), self.fs.home());
        let mut script = shell::read(source, folder, root, home);
        if script.is_unclear {
            let (flat, is_whole) = shell::flatten(source);
            let mut rough = shell::read(&flat, folder, root, home);
            script.is_cut_short |= rough.is_cut_short || !is_whole;
            script.commands.append(&mut rough.commands);
            script.redirections.append(&mut rough.redirections);
        }
        script
    }

    /// A path in the project's own spelling, of which Windows has many.
    fn respelled(&self, path: &str) -> String {
        let root = self.fs.root();
        if path::has_drive(root) { path::from_windows(path, root) } else { path.to_owned() }
    }

    /// `is_own` is false for commands that were found in a program in another language.
    fn script(&mut self, script: ShellScript, source: &str, folder: &str, is_own: bool) {
        let is_sure = is_own && !script.is_unclear;
        if script.is_cut_short {
            self.call.unread.add(source, folder, self.fs);
        }
        for redirection in script.redirections {
            let (effect, change) = match redirection.mode {
                RedirectMode::Read => (FileEffect::Read, None),
                RedirectMode::Replace => (FileEffect::Put, redirection.text.map(TextChange::Whole)),
                RedirectMode::Append => (
                    FileEffect::Put,
                    Some(TextChange::Append(redirection.text.unwrap_or_default())),
                ),
            };
            self.file(
                NamedFile { change, ..NamedFile::new(effect, &redirection.path) },
                folder,
                is_sure,
            );
        }
        for mut command in script.commands {
            command.message =
                message::of(&command, |file| self.text_of(&path::join(&command.folder, file)));
            for named in effects::of(&command, self.fs) {
                self.file(named, &command.folder, is_sure);
            }
            if let Some(text) = patch::applied_by(&command) {
                self.patch(text, &command.folder, is_sure);
            }
            if let Some(code) = inline::code_of(&command) {
                for named in inline::files(code) {
                    self.file(named, &command.folder, false);
                }
                // Only from the call's own script, so that this goes one level deep.
                if is_own && let Some(commands) = inline::commands(code) {
                    let script = self.read_posix(&commands, &command.folder);
                    self.script(script, &commands, &command.folder, false);
                }
            }
            self.call.commands.push((command, is_sure));
        }
    }

    /// What a file holds once the script has written to it, if that is known.
    fn text_of(&mut self, file: &str) -> Option<String> {
        if !self.may_open() {
            return None;
        }
        let spellings = self.fs.spellings(file, true);
        let is_write = |used: &&FileUse| used.is_write() && spellings.contains(&used.spellings[0]);
        let mut changes = self.call.files.iter().filter(is_write).map(|used| &used.change);
        changes.try_fold(self.fs.text_of(file), |text, change| match change {
            Some(TextChange::Whole(new)) => Some(Some(new.clone())),
            Some(TextChange::Append(more)) if !more.is_empty() => {
                Some(Some(text.unwrap_or_default() + more))
            }
            _ => None,
        })?
    }

    fn may_open(&mut self) -> bool {
        self.opened += 1;
        self.opened <= MAX_OPENED
    }

    fn mark_interim_changes(&mut self) {
        let mut writes: HashMap<String, usize> = HashMap::new();
        for file in self.call.files.iter().filter(|file| file.is_write()) {
            *writes.entry(file.path().to_owned()).or_default() += 1;
        }
        for file in &mut self.call.files {
            if file.extent == Extent::Whole && writes.get(file.path()) > Some(&1) {
                file.extent = Extent::Interim;
            }
        }
    }

    fn patch(&mut self, text: &str, folder: &str, is_sure: bool) {
        for named in patch::files(text) {
            self.file(named, folder, is_sure);
        }
    }

    fn file(&mut self, named: NamedFile, folder: &str, is_sure: bool) {
        if matches!(named.path.as_str(), "" | "-") {
            return;
        }
        if self.call.files.len() >= MAX_FILES {
            self.call.unread.add(&named.path, folder, self.fs);
            return;
        }
        let mut is_sure = is_sure && named.is_sure;
        let mut absolute = path::join(folder, &self.respelled(&named.path));
        // `$DIR/infra/main.tf` may well be this project's.
        if let Some(rest) = absolute.strip_prefix(UNKNOWN) {
            let Some((_, rest)) = rest.split_once('/') else { return };
            (absolute, is_sure) = (path::join(self.fs.root(), rest), false);
        }
        if absolute.len() > MAX_PATH_LEN {
            absolute = path::normalise(&absolute);
            if absolute.len() > MAX_PATH_LEN {
                return;
            }
        }
        let key = (absolute, !matches!(named.effect, FileEffect::Remove | FileEffect::Move));
        let spellings = match self.resolved.get(&key) {
            Some(known) => known.clone(),
            None => {
                let spellings = self.fs.spellings(&key.0, key.1);
                self.resolved.insert(key, spellings.clone());
                spellings
            }
        };
        let NamedFile { effect, is_deep, is_formatting, change, .. } = named;
        let extent =
            if change.is_none() || self.may_open() { Extent::Whole } else { Extent::Shown };
        self.call.files.push(FileUse {
            effect,
            spellings,
            is_deep,
            is_sure,
            is_formatting,
            change,
            extent,
            revision: OnceLock::new(),
        });
    }
}
