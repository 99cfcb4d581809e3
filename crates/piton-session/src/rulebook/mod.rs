//! The books in force: saved rules, a session's words, and the rule files on disk right now.

mod cache;
mod places;
pub mod search;
mod source;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use cache::Cache;
use piton_core::rulefile::Applies;
use piton_store::{BookId, BookKey, Ledger, Result, SessionId};
pub use places::all_files;
use places::{Found, Role};
pub use source::{Scope, Source};

use crate::Environment;
use crate::project::{self, Project};

pub const TOO_MANY_RULES: &str =
    "a project holds at most 100,000 rules; drop some, or shorten its rule files";

/// As far as Claude Code follows imports.
const DEEPEST_IMPORT: usize = 5;
/// Codex cuts a longer `AGENTS.md` short.
const MAX_LEN_FOR_CODEX: u64 = 32 << 10;

pub struct Rulebook {
    pub sources: Vec<Source>,
    pub warnings: Vec<Warning>,
}

/// Something wrong with a rule file.
pub struct Warning {
    pub text: String,
    /// Whether the file was read just now, so that the user cannot have been told yet.
    pub is_new: bool,
}

/// Where to look for rule files.
pub struct Search<'a> {
    pub session: Option<SessionId>,
    /// The folder that the agent was started in, relative to the worktree.
    pub launch_dir: &'a str,
    /// The files that belong to the folders above these are found too.
    pub paths: &'a [String],
}

impl Rulebook {
    /// What concerns an agent that works on some paths.
    pub fn find(
        ledger: &Ledger,
        env: &Environment,
        project: &Project,
        search: &Search<'_>,
    ) -> Result<Self> {
        Gatherer::gather(ledger, env, project, search)?.rulebook.compiled(ledger)
    }

    /// Every file in the project, for commands: this walks the whole worktree.
    pub fn whole(ledger: &Ledger, env: &Environment, project: &Project) -> Result<Self> {
        let paths: Vec<String> =
            places::all_folders(project).into_iter().map(|folder| folder + "/").collect();
        let gatherer = Gatherer::gather(
            ledger,
            env,
            project,
            &Search { session: None, launch_dir: "", paths: &paths },
        )?;
        gatherer.cache.prune()?;
        let mut rulebook = gatherer.rulebook;
        rulebook
            .sources
            .extend(ledger.chat_books(&project.id, u32::MAX)?.into_iter().map(Source::stored));
        rulebook.compiled(ledger)
    }

    fn compiled(self, ledger: &Ledger) -> Result<Self> {
        self.sources.iter().try_for_each(|source| ledger.refresh_checks(&source.book))?;
        Ok(self)
    }

    /// The source that is the file at `path`.
    pub fn file(&self, path: &Path) -> Option<&Source> {
        let is_it = |source: &&Source| matches!(&source.book.shelf, BookKey::File { path: own, .. } if Path::new(own) == path);
        self.sources.iter().find(is_it)
    }
}

/// How a file came to be in force. Its imports inherit this.
#[derive(Clone)]
struct Route {
    scope: Scope,
    host_loads: bool,
    is_users: bool,
    depth: usize,
}

struct Gatherer<'a> {
    env: &'a Environment,
    project: &'a Project,
    launch_dir: PathBuf,
    cache: Cache<'a>,
    rulebook: Rulebook,
    seen: HashSet<BookId>,
}

impl<'a> Gatherer<'a> {
    fn gather(
        ledger: &'a Ledger,
        env: &'a Environment,
        project: &'a Project,
        search: &Search<'_>,
    ) -> Result<Self> {
        let books = ledger.books_in_reach(&project.id, &project.worktree_name(), search.session)?;
        let (files, stored): (Vec<_>, Vec<_>) =
            books.into_iter().partition(|book| matches!(book.shelf, BookKey::File { .. }));
        let mut gatherer = Self {
            env,
            project,
            launch_dir: project.worktree.join(search.launch_dir),
            cache: Cache::new(ledger, project, env.now, files),
            rulebook: Rulebook {
                sources: stored.into_iter().map(Source::stored).collect(),
                warnings: Vec::new(),
            },
            seen: HashSet::new(),
        };

        for file in piton_hosts::claude::user_dir(&env.user)
            .iter()
            .flat_map(|folder| places::in_tool_folder(folder, ".claude"))
        {
            gatherer.add_found(&file, Scope::project_wide(Applies::Always), true)?;
        }

        let inside_launch_dir = format!("{}/", search.launch_dir);
        let around_agent: BTreeSet<&str> = places::folders_above(&inside_launch_dir).collect();
        let mut folders = around_agent.clone();
        folders.extend(search.paths.iter().flat_map(|path| places::folders_above(path)));
        let in_folder = |&folder: &&str| places::in_folder(&project.worktree.join(folder), folder);
        let found: Vec<Vec<Found>> = folders.iter().map(in_folder).collect();
        let has_memory = folders.iter().zip(&found).any(|(folder, files)| {
            around_agent.contains(folder) && files.iter().any(|file| file.role == Role::Memory)
        });
        for (folder, files) in folders.iter().zip(found) {
            let is_around_agent = around_agent.contains(folder);
            for mut file in files {
                // Only some versions load `AGENTS.md`, so it is left to one that was seen doing it.
                if file.role == Role::Agents
                    && is_around_agent
                    && !has_memory
                    && ledger.was_host_loaded(&project.id, &project::text_of(&file.path))?
                {
                    file.role = Role::Memory;
                }
                let scope = Scope {
                    folder: (*folder).to_owned(),
                    is_around_agent,
                    applies: Applies::Always,
                };
                gatherer.add_found(&file, scope, false)?;
            }
        }

        for path in ledger.followed(&project.id)? {
            if let Some(file) = Found::at(project.worktree.join(path), Role::Foreign) {
                let scope = Scope::project_wide(Applies::Always);
                gatherer
                    .add(&file, Route { scope, host_loads: false, is_users: false, depth: 1 })?;
            }
        }
        Ok(gatherer)
    }

    fn add_found(&mut self, file: &Found, scope: Scope, is_users: bool) -> Result<()> {
        let host_loads =
            scope.is_around_agent && matches!(file.role, Role::Memory | Role::ClaudeRule);
        self.add(file, Route { scope, host_loads, is_users, depth: 0 })
    }

    fn add(&mut self, file: &Found, mut route: Route) -> Result<()> {
        let (book, is_new) = self.cache.book_of(file, route.is_users)?;
        match &book.facts.applies {
            Applies::Always => {}
            // Asking for a file by name, or keeping it where the host loads it, is a request.
            Applies::OnRequest if route.depth > 0 || file.role != Role::Foreign => {}
            _ if route.host_loads && file.role == Role::Memory => {}
            applies => {
                route.host_loads &=
                    matches!(applies, Applies::To(globs) if globs.patterns() == ["**"]);
                route.scope.applies = applies.clone();
            }
        }
        let is_first_route = self.seen.insert(book.id);
        let is_same_route = |source: &Source| {
            source.book.id == book.id
                && source.scope == route.scope
                && (source.host_loads || !route.host_loads)
        };
        if !is_first_route && self.rulebook.sources.iter().any(is_same_route) {
            return Ok(());
        }

        let name = self.env.display(&file.path, &self.project.worktree);
        let mut warnings: Vec<String> = book.facts.warning.iter().cloned().collect();
        let imports =
            if route.depth < DEEPEST_IMPORT { book.facts.imports.clone() } else { Vec::new() };
        self.rulebook.sources.push(Source {
            book,
            name: name.clone(),
            scope: route.scope.clone(),
            host_loads: route.host_loads,
            codex_loads: route.depth == 0
                && file.metadata.len() <= MAX_LEN_FOR_CODEX
                && route.scope.is_around_agent
                && file.path == self.project.worktree.join(&route.scope.folder).join("AGENTS.md"),
        });
        for written in imports {
            let Some(import) = self.import_target(&file.path, &written) else { continue };
            let is_inside = |folder: &Path| import.path.starts_with(folder);
            if route.is_users
                || is_inside(&self.project.worktree)
                || self.is_users_markdown(&import.path)
            {
                // The host wants approval for an import from outside its folder, and may not have
                // it.
                let host_loads =
                    route.host_loads && (route.is_users || is_inside(&self.launch_dir));
                self.add(&import, Route { host_loads, depth: route.depth + 1, ..route.clone() })?;
            } else if !route.host_loads {
                warnings
                    .push(format!("its import @{written} is outside the project and was not read"));
            }
        }
        if is_first_route {
            self.rulebook.warnings.extend(
                warnings.iter().map(|text| Warning { text: format!("{name}: {text}"), is_new }),
            );
        }
        Ok(())
    }

    /// The text file that `@written` names, if there is one. `@package.json` holds no rules.
    fn import_target(&self, importer: &Path, written: &str) -> Option<Found> {
        let path = match written.strip_prefix("~/") {
            Some(in_home) => self.env.home()?.join(in_home),
            None => importer.parent()?.join(written),
        };
        let is_prose = match path.extension() {
            Some(extension) => {
                places::is_markdown(&path)
                    || ["txt", "rst", "adoc"]
                        .iter()
                        .any(|known| extension.eq_ignore_ascii_case(known))
            }
            None => {
                !written.split('/').any(|part| part.starts_with('.') && !matches!(part, "." | ".."))
            }
        };
        is_prose.then(|| Found::at(project::normalise(&path), Role::Memory))?
    }

    fn is_users_markdown(&self, path: &Path) -> bool {
        places::is_markdown(path)
            && piton_hosts::claude::user_dir(&self.env.user)
                .is_some_and(|folder| path.starts_with(folder))
    }
}
