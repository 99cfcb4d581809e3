//! Finds the rule files that concern a session, and follows their imports.

use std::collections::HashSet;
use std::mem;
use std::path::{Path, PathBuf};

use piton_core::checkfile;
use piton_core::rulefile::Applies;
use piton_hosts::rule_files::Loading;
use piton_hosts::{Host, HostSet};
use piton_store::{BookId, BookKey, FileFacts, FileMark, Ledger, Result};

use super::audience::{Audience, Survey};
use super::cache::Cache;
use super::places::{self, FoundFile};
use super::{RuleFileSearch, Rulebook, Scope, Source, Warning, mark_name, written};
use crate::Environment;
use crate::project::{self, Project};

/// Hosts follow imports no deeper than this.
const MAX_IMPORT_DEPTH: usize = 5;

/// How a file came to be in force. Its imports inherit this.
#[derive(Clone)]
struct Route {
    scope: Scope,
    holds_for: HostSet,
    overridden_for: HostSet,
    loaders: Loaders,
    is_users: bool,
    /// True if the user imported the file with a command.
    is_followed: bool,
    depth: usize,
}

/// The hosts that load a file: at the start, by their kind of [`Loading`], or on a touch.
#[derive(Clone, Copy, Default)]
struct Loaders {
    always: HostSet,
    unless_scoped: HostSet,
    without_imports: HostSet,
    cut_short: HostSet,
    by_frontmatter: HostSet,
    on_touch: HostSet,
}

impl Route {
    /// For a file that was found by its name. `hosts_with` gives the hosts that treat it in some way.
    fn found(scope: Scope, holds_for: HostSet, hosts_with: impl Fn(Loading) -> HostSet) -> Self {
        let (always, unless_scoped) =
            (hosts_with(Loading::Always), hosts_with(Loading::UnlessScoped));
        let anywhere =
            Loaders { by_frontmatter: hosts_with(Loading::ByFrontmatter), ..Loaders::default() };
        let loaders = if scope.is_around_agent {
            let always = always | hosts_with(Loading::AtStart);
            let without_imports = hosts_with(Loading::WithoutImports);
            let cut_short = hosts_with(Loading::CutShort);
            Loaders { always, unless_scoped, without_imports, cut_short, ..anywhere }
        } else {
            Loaders { on_touch: always | unless_scoped, ..anywhere }
        };
        let overridden_for = hosts_with(Loading::Overridden);
        Self {
            scope,
            holds_for,
            overridden_for,
            loaders,
            is_users: false,
            is_followed: false,
            depth: 0,
        }
    }

    /// Takes on the scope in the file's frontmatter.
    fn narrow(&mut self, facts: &FileFacts) {
        let loaders = &mut self.loaders;
        let is_loaded =
            !(loaders.unless_scoped | loaders.without_imports | loaders.on_touch).is_empty();
        match &facts.applies {
            Applies::Always => {}
            // Asking for a file by name, or keeping it where a host loads it, is a request.
            Applies::OnRequest if self.is_followed || self.depth > 0 || is_loaded => {}
            _ if !loaders.always.is_empty() => {}
            applies => {
                let is_for_all =
                    matches!(applies, Applies::To(globs) if globs.patterns() == ["**"]);
                if facts.has_paths_key && !is_for_all {
                    loaders.on_touch = loaders.on_touch | mem::take(&mut loaders.unless_scoped);
                }
                self.scope.applies = applies.clone();
            }
        }
    }

    fn audience(&self) -> Audience {
        let Loaders { mut always, unless_scoped, without_imports, cut_short, mut on_touch, .. } =
            self.loaders;
        if self.scope.is_standing() {
            always = always | self.loaders.by_frontmatter;
        } else {
            on_touch = on_touch | self.loaders.by_frontmatter;
        }
        Audience {
            holds_for: self.holds_for,
            overridden_for: self.overridden_for,
            loaded_at_start_by: always | unless_scoped | without_imports,
            loaded_on_touch_by: on_touch,
            cut_short_by: cut_short,
        }
    }

    /// For an import of the file. `is_loaded` is true if hosts that follow imports load this one.
    fn onward(&self, is_loaded: bool) -> Self {
        let mut loaders = Loaders::default();
        if is_loaded {
            loaders.always = self.loaders.always | self.loaders.unless_scoped;
            loaders.on_touch = self.loaders.on_touch;
        }
        Self { loaders, is_followed: false, depth: self.depth + 1, ..self.clone() }
    }
}

pub(super) struct Gatherer<'a> {
    env: &'a Environment,
    project: &'a Project,
    launch_dir: PathBuf,
    /// False if a file that holds for no host of the search is wanted too.
    skips_unused: bool,
    excluded: Vec<String>,
    pub cache: Cache<'a>,
    pub rulebook: Rulebook,
    seen: HashSet<BookId>,
    /// Each book with the ways in which its imports have been followed.
    followed_imports: Vec<(BookId, Scope, Audience)>,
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
            skips_unused: search.host.is_some(),
            excluded: ledger.marked_files(&project.id, FileMark::Excluded)?,
            cache: Cache::new(ledger, project, env.now, files, search.may_postpone_checks),
            rulebook: Rulebook {
                project: project.id.clone(),
                sources: stored.into_iter().map(Source::stored).collect(),
                hosts: Vec::from_iter(search.host),
                excluded: Vec::new(),
                warnings: Vec::new(),
                lacks_checks: false,
            },
            seen: HashSet::new(),
            followed_imports: Vec::new(),
        };
        let marked = |mark| ledger.marked_files(&project.id, mark);
        let reported =
            if search.has_host_reported { Some(marked(FileMark::HostLoaded)?) } else { None };
        gatherer.add_files(search, &marked(FileMark::Followed)?, reported)?;
        Ok(gatherer)
    }

    /// Adds the user's files, then the project's, then the followed ones that are in no usual place.
    fn add_files(
        &mut self,
        search: &RuleFileSearch<'_>,
        followed: &[String],
        reported: Option<Vec<String>>,
    ) -> Result<()> {
        let hosts_that = |test: &dyn Fn(&'static dyn Host) -> bool| {
            HostSet::matching(|host| search.host.is_none_or(|only| only == host) && test(host))
        };
        let inside_launch_dir = format!("{}/", search.launch_dir);
        let paths = search.paths.iter().chain(followed);
        let survey = Survey::of(self.env, self.project, &inside_launch_dir, paths, reported);

        for (folder, tool) in places::user_folders(&self.env.user) {
            let files = places::in_tool_folder(&folder, tool);
            for file in &files {
                let loading = |host| survey.loading(host, file, &files);
                let route = Route::found(
                    Scope::project_wide(Applies::Always),
                    hosts_that(&|host| loading(host).is_own()),
                    |wanted| hosts_that(&|host| loading(host) == wanted),
                );
                self.add(file, Route { is_users: true, ..route })?;
            }
        }

        let mut elsewhere =
            Vec::from_iter(followed.iter().map(|it| self.project.worktree.join(it)));
        for folder in &survey.folders {
            let with_own_file = hosts_that(&|host| survey.has_own_file(host, folder));
            for file in &folder.files {
                let is_followed = elsewhere.extract_if(.., |path| *path == file.path).count() > 0;
                let loading = |host| survey.loading(host, file, &folder.files);
                let holds_for = hosts_that(&|host| match loading(host) {
                    _ if is_followed => true,
                    Loading::Foreign => !with_own_file.contains(host),
                    other => other.is_own(),
                });
                let scope = Scope {
                    folder: folder.name.to_owned(),
                    is_around_agent: folder.is_around_agent,
                    applies: Applies::Always,
                };
                let route = Route::found(scope, holds_for, |wanted| {
                    hosts_that(&|host| loading(host) == wanted)
                });
                self.add(file, Route { is_followed, ..route })?;
            }
        }

        for file in elsewhere.into_iter().filter_map(FoundFile::at) {
            let scope = Scope::project_wide(Applies::Always);
            let route = Route::found(scope, hosts_that(&|_| true), |_| HostSet::EMPTY);
            self.add(&file, Route { is_followed: true, ..route })?;
        }
        self.add_check_file(hosts_that(&|_| true))
    }

    /// Adds `.piton/rules.toml`, which holds for every host and which none of them loads.
    fn add_check_file(&mut self, hosts: HostSet) -> Result<()> {
        let Some(file) = FoundFile::at(written::path_in(self.project)) else { return Ok(()) };
        let name = self.env.display(&file.path, &self.project.worktree);
        if self.note_if_excluded(&file.path, &name) {
            return Ok(());
        }
        let (books, is_new) = self.cache.books_of_check_file(&file.path, &file.metadata)?;
        let target = file.real_path(self.project);
        let target =
            (target != file.path).then(|| self.env.display(&target, &self.project.worktree));
        for (at, book) in books.into_iter().enumerate() {
            let faults = book.facts.warning.iter().flat_map(|warning| warning.lines());
            let warnings = faults.map(|text| Warning { text: format!("{name}: {text}"), is_new });
            self.rulebook.warnings.extend(warnings);
            self.rulebook.sources.push(Source {
                name: name.clone(),
                other_names: Vec::from_iter(target.clone()),
                scope: Scope::project_wide(book.facts.applies.clone()),
                audience: Audience::of(hosts),
                is_check_file: at == 0,
                ..Source::stored(book)
            });
        }
        Ok(())
    }

    /// Returns whether the user has excluded a file, and if so lists it as excluded.
    fn note_if_excluded(&mut self, path: &Path, name: &str) -> bool {
        let is_excluded =
            !self.excluded.is_empty() && self.excluded.contains(&mark_name(self.project, path));
        if is_excluded && !self.rulebook.excluded.iter().any(|known| known == name) {
            self.rulebook.excluded.push(name.to_owned());
        }
        is_excluded
    }

    fn add(&mut self, file: &FoundFile, mut route: Route) -> Result<()> {
        if self.skips_unused && route.holds_for.is_empty() {
            return Ok(());
        }
        let path = file.real_path(self.project);
        let display = |path| self.env.display(path, &self.project.worktree);
        let name = display(&path);
        if path.ends_with(checkfile::PATH) || self.note_if_excluded(&path, &name) {
            return Ok(());
        }
        let (book, is_new) = self.cache.book_of(&path, &file.metadata, route.is_users)?;
        route.narrow(&book.facts);
        let (id, facts) = (book.id, book.facts.clone());
        let source = Source {
            book,
            name: name.clone(),
            other_names: if path == file.path { Vec::new() } else { vec![display(&file.path)] },
            scope: route.scope.clone(),
            audience: route.audience(),
            is_followed: route.is_followed,
            is_check_file: false,
        };
        let is_first_route = self.seen.insert(id);
        let is_same = |known: &&mut Source| known.book.id == id && known.scope == route.scope;
        match self.rulebook.sources.iter_mut().find(is_same) {
            Some(known) => known.absorb(source),
            None => self.rulebook.sources.push(source),
        }

        let mut warnings = Vec::from_iter(facts.warning);
        if !facts.imports.is_empty() && route.depth < MAX_IMPORT_DEPTH {
            let way = (id, route.scope.clone(), route.onward(true).audience());
            if !self.followed_imports.contains(&way) {
                self.followed_imports.push(way);
                warnings.extend(self.add_imports(&path, &facts.imports, &route)?);
            }
        }
        if is_first_route {
            self.rulebook.warnings.extend(
                warnings.iter().map(|text| Warning { text: format!("{name}: {text}"), is_new }),
            );
        }
        Ok(())
    }

    /// Returns a warning for each import that neither Piton nor a host reads.
    fn add_imports(
        &mut self,
        importer: &Path,
        imports: &[String],
        route: &Route,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for written in imports {
            let Some(import) = self.import_target(importer, written) else { continue };
            let is_inside = |folder: &Path| route.is_users || import.path.starts_with(folder);
            if is_inside(&self.project.worktree) || self.is_users_markdown(&import.path) {
                // The host wants approval for an import from outside its folder, and may not have
                // it.
                self.add(&import, route.onward(is_inside(&self.launch_dir)))?;
            } else if route.onward(true).loaders.always.is_empty() {
                warnings
                    .push(format!("its import @{written} is outside the project and was not read"));
            }
        }
        Ok(warnings)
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
        if is_prose { FoundFile::at(project::normalise(&path)) } else { None }
    }

    fn is_users_markdown(&self, path: &Path) -> bool {
        places::is_markdown(path)
            && places::user_folders(&self.env.user).any(|(folder, _)| path.starts_with(folder))
    }
}
