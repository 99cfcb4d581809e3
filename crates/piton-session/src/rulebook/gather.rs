//! Finds the rule files that concern a session, follows their imports, and works out which hosts
//! load each of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use piton_core::rulefile::Applies;
use piton_hosts::HostSet;
use piton_hosts::rule_files::Loading;
use piton_store::{BookId, BookKey, Ledger, Result};

use super::cache::Cache;
use super::places::{self, FoundFile};
use super::{RuleFileSearch, Rulebook, Scope, Source, Warning};
use crate::Environment;
use crate::project::{self, Project};

/// Hosts follow imports no deeper than this.
const MAX_IMPORT_DEPTH: usize = 5;

/// The hosts that load a file, by their kind of [`Loading`].
#[derive(Clone, Copy, Default)]
struct Loaders {
    always: HostSet,
    unless_scoped: HostSet,
    without_imports: HostSet,
}

impl Loaders {
    /// For a file in the folder that the agent was started in, or above it.
    fn of(file: &FoundFile) -> Self {
        Self {
            always: file.hosts_with(Loading::Always),
            unless_scoped: file.hosts_with(Loading::UnlessScoped),
            without_imports: file.hosts_with(Loading::WithoutImports),
        }
    }

    fn following_imports(self) -> HostSet {
        self.always | self.unless_scoped
    }
}

/// How a file came to be in force. Its imports inherit this.
#[derive(Clone)]
struct Route {
    scope: Scope,
    loaders: Loaders,
    is_users: bool,
    depth: usize,
}

pub(super) struct Gatherer<'a> {
    env: &'a Environment,
    project: &'a Project,
    launch_dir: PathBuf,
    pub cache: Cache<'a>,
    pub rulebook: Rulebook,
    seen: HashSet<BookId>,
}

impl<'a> Gatherer<'a> {
    pub fn gather(
        ledger: &'a Ledger,
        env: &'a Environment,
        project: &'a Project,
        search: &RuleFileSearch<'_>,
    ) -> Result<Self> {
        let books = ledger.books_in_reach(&project.id, &project.worktree_name(), search.session)?;
        let (files, stored): (Vec<_>, Vec<_>) =
            books.into_iter().partition(|book| matches!(book.key, BookKey::File { .. }));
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

        for (folder, tool) in places::user_folders(&env.user) {
            for file in places::in_tool_folder(&folder, tool) {
                let (scope, loaders) = (Scope::project_wide(Applies::Always), Loaders::of(&file));
                gatherer.add(&file, Route { scope, loaders, is_users: true, depth: 0 })?;
            }
        }

        let inside_launch_dir = format!("{}/", search.launch_dir);
        let around_agent: BTreeSet<&str> = places::folders_above(&inside_launch_dir).collect();
        let mut folders = around_agent.clone();
        folders.extend(search.paths.iter().flat_map(|path| places::folders_above(path)));
        let in_folder = |&folder: &&str| places::in_folder(&project.worktree.join(folder), folder);
        let found: Vec<Vec<FoundFile>> = folders.iter().map(in_folder).collect();
        let mut has_own_file = HostSet::EMPTY;
        for (folder, files) in folders.iter().zip(&found) {
            if around_agent.contains(folder) {
                for file in files {
                    has_own_file = has_own_file | file.hosts_with(Loading::Always);
                }
            }
        }
        for (folder, files) in folders.iter().zip(found) {
            let is_around_agent = around_agent.contains(folder);
            for file in files {
                let mut loaders = Loaders::default();
                if is_around_agent {
                    loaders = Loaders::of(&file);
                    let unsure = file.hosts_with(Loading::IfReported).without(has_own_file);
                    if !unsure.is_empty()
                        && ledger.was_host_loaded(&project.id, &project::text_of(&file.path))?
                    {
                        loaders.always = loaders.always | unsure;
                    }
                }
                let folder = (*folder).to_owned();
                let scope = Scope { folder, is_around_agent, applies: Applies::Always };
                gatherer.add(&file, Route { scope, loaders, is_users: false, depth: 0 })?;
            }
        }

        for path in ledger.followed(&project.id)? {
            if let Some(file) = FoundFile::at(project.worktree.join(path), None) {
                let (scope, loaders) = (Scope::project_wide(Applies::Always), Loaders::default());
                gatherer.add(&file, Route { scope, loaders, is_users: false, depth: 1 })?;
            }
        }
        Ok(gatherer)
    }

    fn add(&mut self, file: &FoundFile, mut route: Route) -> Result<()> {
        let (book, is_new) = self.cache.book_of(file, route.is_users)?;
        match &book.facts.applies {
            Applies::Always => {}
            // Asking for a file by name, or keeping it where a host loads it, is a request.
            Applies::OnRequest if route.depth > 0 || file.is_known_to_a_host() => {}
            _ if !route.loaders.always.is_empty() => {}
            applies => {
                if !matches!(applies, Applies::To(globs) if globs.patterns() == ["**"]) {
                    route.loaders.unless_scoped = HostSet::EMPTY;
                }
                route.scope.applies = applies.clone();
            }
        }
        let importers = route.loaders.following_imports();
        let is_first_route = self.seen.insert(book.id);
        let is_same_route = |source: &Source| {
            source.book.id == book.id
                && source.scope == route.scope
                && source.loaded_by.contains_all(importers)
        };
        if !is_first_route && self.rulebook.sources.iter().any(is_same_route) {
            return Ok(());
        }

        let name = self.env.display(&file.path, &self.project.worktree);
        let mut warnings: Vec<String> = book.facts.warning.iter().cloned().collect();
        let imports =
            if route.depth < MAX_IMPORT_DEPTH { book.facts.imports.clone() } else { Vec::new() };
        self.rulebook.sources.push(Source {
            book,
            name: name.clone(),
            scope: route.scope.clone(),
            loaded_by: importers | route.loaders.without_imports,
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
                let mut loaders = Loaders::default();
                if route.is_users || is_inside(&self.launch_dir) {
                    loaders.always = importers;
                }
                self.add(&import, Route { loaders, depth: route.depth + 1, ..route.clone() })?;
            } else if importers.is_empty() {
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
    fn import_target(&self, importer: &Path, written: &str) -> Option<FoundFile> {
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
        if is_prose { FoundFile::at(project::normalise(&path), None) } else { None }
    }

    fn is_users_markdown(&self, path: &Path) -> bool {
        places::is_markdown(path)
            && places::user_folders(&self.env.user).any(|(folder, _)| path.starts_with(folder))
    }
}
