//! Gives the arguments of a cmdlet to its parameters, and runs it as the POSIX command that
//! `tables/cmdlets.txt` names.

use super::ShellReader;
use crate::invocation::Invocation;
use crate::path::{self, UNKNOWN};
use crate::tables::{CMDLETS, TableEntry};

#[derive(Clone)]
pub(super) enum Argument {
    /// As it is written: `-Force`, or `-Path:a` with a value.
    Parameter(String),
    /// One argument, which may be a list.
    Items(Vec<String>),
}

impl Argument {
    /// For a word of which it is not known whether it had quotes.
    pub(super) fn of_word(word: String) -> Self {
        if word.starts_with('-') { Self::Parameter(word) } else { Self::Items(vec![word]) }
    }

    /// The words that a native program would get.
    pub(super) fn words(&self) -> &[String] {
        match self {
            Self::Parameter(word) => std::slice::from_ref(word),
            Self::Items(items) => items,
        }
    }
}

pub(super) struct Cmdlet {
    pub(super) entry: TableEntry,
    /// The parameters that are given, by their first name. A switch has no items.
    given: Vec<(String, Vec<String>)>,
    /// True if it is given a parameter that the table lacks.
    pub(super) has_unknown_parameter: bool,
}

impl Cmdlet {
    pub(super) fn bind(entry: TableEntry, arguments: &[Argument]) -> Self {
        let mut cmdlet = Self { entry, given: Vec::new(), has_unknown_parameter: false };
        let (mut bare, mut arguments) = (Vec::new(), arguments.iter());
        while let Some(argument) = arguments.next() {
            let Argument::Parameter(word) = argument else {
                bare.push(argument.words());
                continue;
            };
            let (written, attached) = word[1..].split_once(':').unwrap_or((&word[1..], ""));
            let Some((name, is_switch)) = parameter_of(entry, &written.to_lowercase()) else {
                cmdlet.has_unknown_parameter = true;
                continue;
            };
            match attached {
                "False" if is_switch => {}
                _ if is_switch => cmdlet.add(name, &[]),
                "" => cmdlet.add(name, arguments.next().map_or(&[], Argument::words)),
                _ => cmdlet.add(name, &Vec::from_iter(attached.split(',').map(str::to_owned))),
            }
        }
        cmdlet.fill_positions(&bare);
        cmdlet
    }

    /// For a command whose switches start with a slash.
    fn bind_dos(entry: TableEntry, words: &[String]) -> Self {
        let mut cmdlet = Self { entry, given: Vec::new(), has_unknown_parameter: false };
        let (switches, bare): (Vec<_>, Vec<_>) = words.iter().partition(|word| is_dos_switch(word));
        for switch in switches.iter().flat_map(|word| word.split('/')) {
            cmdlet.add(&switch.to_lowercase(), &[]);
        }
        cmdlet.fill_positions(&Vec::from_iter(bare.into_iter().map(std::slice::from_ref)));
        cmdlet
    }

    fn fill_positions(&mut self, bare: &[&[String]]) {
        let names = self.entry.values("positional").map(first_name);
        let open = Vec::from_iter(names.filter(|name| !self.has(name)));
        for (index, items) in bare.iter().enumerate() {
            if let Some(name) = open.get(index).or(open.last()) {
                self.add(name, items);
            }
        }
    }

    pub(super) fn add(&mut self, name: &str, items: &[String]) {
        match self.given.iter_mut().find(|(given, _)| given == name) {
            Some((_, earlier)) => earlier.extend_from_slice(items),
            None => self.given.push((name.to_owned(), items.to_vec())),
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.given.iter().any(|(given, _)| given == name)
    }

    pub(super) fn items(&self, name: &str) -> &[String] {
        self.given.iter().find(|(given, _)| given == name).map_or(&[], |(_, items)| items)
    }

    pub(super) fn first(&self, name: &str) -> Option<&str> {
        self.items(name).first().map(String::as_str)
    }

    /// The files that it works on, as paths or globs.
    pub(super) fn paths(&self) -> Vec<String> {
        let is_listing = self.entry.has("gives", "listing");
        let names = self.names_wanted();
        let given = self.items("path").iter().filter(|path| !is_in_other_provider(path));
        let mut paths = Vec::from_iter(given.map(|path| path.replace('\\', "/")));
        if !self.has("path") && (is_listing || self.has("name")) {
            paths.push(".".into());
        }
        let is_deep = self.has("recurse") || self.has("depth");
        let chosen = |path: String| match (self.first("name"), path.rsplit_once('/')) {
            (Some(name), _) => path::join(&path, &name.replace('\\', "/")),
            _ if names.is_none() && !is_listing => path,
            (_, parts) => {
                let (folder, name) = parts.unwrap_or((".", &path));
                // `src/*.ts` and `src/a.ts` name files, and `src` a folder of them.
                let is_file = path::is_glob(name) || name.trim_start_matches('.').contains('.');
                let (folder, name) = if is_file { (folder, name) } else { (path.as_str(), "*") };
                let levels = if is_deep { "**/" } else { "" };
                format!("{folder}/{levels}{}", names.as_deref().unwrap_or(name))
            }
        };
        paths.into_iter().map(chosen).collect()
    }

    /// The glob for the names that `-Filter`, `-Include` and `-Exclude` leave.
    fn names_wanted(&self) -> Option<String> {
        if self.has("exclude") {
            return Some(UNKNOWN.into());
        }
        match if self.has("filter") { self.items("filter") } else { self.items("include") } {
            [] => None,
            [glob] => Some(glob.clone()),
            globs => Some(format!("{{{}}}", globs.join(","))),
        }
    }

    fn posix_words(&self) -> Vec<String> {
        let kind = self.first("itemtype").unwrap_or("file").to_lowercase();
        let template = match kind.chars().next() {
            Some('d') => "mkdir -- $path",
            Some('s' | 'h' | 'j') => "ln -s -- $value $path",
            _ => self.entry.lines("acts").next().unwrap_or_default(),
        };
        let mut words = Vec::new();
        for word in template.split_whitespace() {
            match (word.strip_prefix('$'), word.split_once('?')) {
                (Some("path"), _) => words.extend(self.paths()),
                (Some("path/"), _) => words.extend(self.paths().into_iter().map(|it| it + "/")),
                (Some("destination"), _) if !self.has("destination") => words.push(".".into()),
                (Some("newname"), _) => words.push(self.renamed()),
                (Some(name), _) => words.extend_from_slice(self.items(name)),
                (_, Some((name, word))) => words.extend(self.has(name).then(|| word.to_owned())),
                (None, None) => words.push(word.to_owned()),
            }
        }
        if self.has("whatif") {
            words.insert(1, "--dry-run".into());
        }
        words
    }

    /// A new name is in the folder of the old one.
    fn renamed(&self) -> String {
        let name = self.first("newname").map_or(UNKNOWN.into(), |name| name.replace('\\', "/"));
        let old = self.paths().pop().unwrap_or_default();
        path::join(old.rsplit_once('/').map_or(".", |(folder, _)| folder), path::file_name(&name))
    }

    /// The command under its full name, with its parameters written out.
    fn spelled_out(&self) -> Invocation {
        let mut words = vec![self.entry.name().trim_start_matches("cmd ").to_owned()];
        for (name, items) in &self.given {
            words.push(format!("-{name}"));
            words.extend_from_slice(items);
        }
        Invocation::parse(&words)
    }
}

impl ShellReader<'_> {
    /// Records a cmdlet. `words` are the command as it is written.
    pub(super) fn run_cmdlet(&mut self, words: Vec<String>, cmdlet: &Cmdlet) {
        let mut invocation = Invocation::parse(&cmdlet.posix_words());
        invocation.is_stand_in = !cmdlet.entry.has("is", "synonym");
        invocation.written_as = vec![Invocation::parse(&words), cmdlet.spelled_out()];
        self.run_invocation(words, invocation, text_of(cmdlet.items("value")).as_deref());
    }

    /// Runs a command of cmd.exe, or a program that takes switches as they do. Returns false if
    /// the table has no entry of that name.
    pub(super) fn run_dos(&mut self, name: &str, words: &[String]) -> bool {
        let Some(entry) = CMDLETS.get(name).filter(|entry| entry.has("is", "dos")) else {
            return false;
        };
        self.run_cmdlet(words.to_vec(), &Cmdlet::bind_dos(entry, &words[1..]));
        true
    }
}

/// Items as lines, unless nothing is known of them.
pub(super) fn text_of(items: &[String]) -> Option<String> {
    let is_known = items.iter().any(|item| !item.starts_with(UNKNOWN) || item.contains(' '));
    is_known.then(|| items.join("\n") + "\n")
}

/// `/s`, `/MIR`, `/a:h` or `/s/q`, as opposed to a path.
pub(super) fn is_dos_switch(word: &str) -> bool {
    let name = word.split(':').next().unwrap_or_default();
    let Some(name) = name.strip_prefix('/') else { return false };
    name.split('/').all(|part| part.len() <= 1) || (name.len() <= 8 && !name.contains(['/', '.']))
}

/// `Env:PATH` and `HKCU:\Software` are not files.
fn is_in_other_provider(path: &str) -> bool {
    let is_name = |name: &str| name.len() > 1 && name.chars().all(|c| c.is_ascii_alphabetic());
    path.split_once(':').is_some_and(|(provider, _)| is_name(provider))
}

fn first_name(names: &'static str) -> &'static str {
    names.split('=').next().unwrap_or(names)
}

/// The parameter that a name or the start of one means, and whether it is a switch.
fn parameter_of(entry: TableEntry, written: &str) -> Option<(&'static str, bool)> {
    let entries = [entry, CMDLETS.get("common parameters")?];
    let find = |fits: &dyn Fn(&str) -> bool| {
        entries.into_iter().find_map(|entry| {
            ["positional", "switches", "valued"].into_iter().find_map(|field| {
                let names = entry.values(field).find(|names| names.split('=').any(fits))?;
                Some((first_name(names), field == "switches"))
            })
        })
    };
    find(&|name| name == written).or_else(|| find(&|name| name.starts_with(written)))
}
