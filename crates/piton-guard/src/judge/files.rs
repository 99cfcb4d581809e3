//! Whether a call's use of a file is one that a check is about.

use piton_text::globs::{Globs, Matcher};

use crate::call::{FileEffect, FileUse, TextChange};
use crate::check::{Access, Paths};
use crate::file_system::FileSystem;
use crate::path::{self, UNKNOWN};
use crate::tables::FileKind;

/// What tools leave behind. Only a rule that names them is about them.
const CACHES: &str = "!__pycache__,!*.pyc,!.*_cache,!.ds_store,!node_modules";
const BY_PRODUCTS: &str =
    "!.git,!.venv,!.next,!.cache,!coverage,!/dist,!/build,!/target,!/tmp,!*.log,!*.tmp";

/// The files of a check: those below `base` that `matcher` accepts.
pub(super) struct FileSet {
    base: String,
    globs: Globs,
    matcher: Matcher,
    /// The folder that all of its files are in.
    top: String,
    /// The one place that the pattern names, or would name at the top of `base`.
    named: Option<String>,
    /// True if the pattern can match anywhere below `base`, so that only the disk can tell where.
    floats: bool,
    /// True if the rule gives the name of a file or folder, and not only a kind or an extension.
    has_name: bool,
}

impl FileSet {
    /// `folder` is where the rule was said or written.
    pub(super) fn all_of(paths: &Paths, folder: &str, fs: &dyn FileSystem) -> Vec<Self> {
        let root = fs.root();
        let everywhere = |patterns: &str| Self::below(root, Globs::parse(&patterns.to_lowercase()));
        match paths {
            Paths::All => {
                vec![Self {
                    named: Some(root.to_owned()),
                    floats: false,
                    ..everywhere(&format!("**,{BY_PRODUCTS},{CACHES}"))
                }]
            }
            Paths::Kind(kind) => vec![everywhere(&format!("{},{CACHES}", patterns_of_kind(kind)))],
            Paths::Globs(globs) => vec![everywhere(&format!("{}\n{CACHES}", globs.join("\n")))],
            Paths::Pattern(pattern) => {
                let has_name = !pattern.starts_with('*');
                let sets = Self::of_pattern(pattern, folder, fs);
                sets.into_iter().map(|set| Self { has_name, ..set }).collect()
            }
        }
    }

    fn of_pattern(pattern: &str, folder: &str, fs: &dyn FileSystem) -> Vec<Self> {
        let root = fs.root();
        if let Some(rest) = pattern.strip_prefix("~/").or(pattern.strip_prefix("$HOME/")) {
            return fs.home().map(|home| Self::anchored(home, rest)).into_iter().collect();
        }
        if path::is_absolute(pattern) {
            // As in `.gitignore`, a leading slash may also mean the top of the project.
            let mut places = fs.spellings(pattern, true);
            let is_from_top =
                |start: &str| fs.exists(&format!("{root}{start}")) || !fs.exists(start);
            if !path::has_drive(pattern)
                && is_from_top(
                    &pattern[..pattern[1..].find('/').map_or(pattern.len(), |at| at + 1)],
                )
                && !fs.exists(path::literal_start(pattern))
            {
                places.push(format!("{root}{pattern}"));
            }
            return places.iter().map(|place| Self::at(place)).collect();
        }
        if pattern.starts_with("./") || pattern.starts_with("../") {
            return vec![Self::at(&path::normalise(&path::join(folder, pattern)))];
        }
        // There is a `.env` or a lockfile in every package, and a rule means them all.
        let name = pattern.trim_end_matches('/');
        let is_everywhere = !name.contains('/')
            && (name.starts_with('.') || name.contains("lock") || name == "node_modules");
        let start = path::literal_start(pattern);
        let found = [folder, root].into_iter().find(|base| {
            !start.is_empty() && !is_everywhere && fs.exists(&path::join(base, start))
        });
        vec![match found {
            Some(base) => Self::anchored(base, pattern),
            None => Self {
                named: if start.is_empty() { None } else { Some(path::join(folder, start)) },
                ..Self::below(root, floating(pattern))
            },
        }]
    }

    /// The files that match anywhere below `base`.
    fn below(base: &str, globs: Globs) -> Self {
        let (base, top) = (base.to_owned(), base.to_owned());
        Self {
            base,
            matcher: globs.matcher(),
            globs,
            top,
            named: None,
            floats: true,
            has_name: false,
        }
    }

    /// The files that an absolute pattern describes.
    fn at(pattern: &str) -> Self {
        let (top, rest) = path::split_top(pattern);
        Self::anchored(top, rest)
    }

    fn anchored(base: &str, pattern: &str) -> Self {
        let named = path::join(base, path::literal_start(pattern));
        Self {
            top: if pattern.contains([',', '[']) { base.to_owned() } else { named.clone() },
            named: Some(named),
            floats: path::is_glob(pattern),
            ..Self::below(base, globs_of("/", pattern))
        }
    }

    pub(super) fn holds(&self, file: &str) -> bool {
        path::inside(file, &self.base)
            .is_some_and(|rest| !rest.is_empty() && self.matcher.matches(&rest.to_lowercase()))
    }

    pub(super) fn is_below(&self, folder: &str) -> bool {
        self.named.as_deref().is_some_and(|named| path::inside(named, folder).is_some())
    }

    /// Tests whether the use reaches one of these files: directly, through a glob, or as a folder
    /// above it. Returns `None` if it does not, `Some(true)` if it does, and `Some(false)` if it
    /// may.
    pub(super) fn is_reached_by(&self, file: &FileUse, fs: &dyn FileSystem) -> Option<bool> {
        let reached = |spelling: &String| match file.effect {
            FileEffect::Stage if file.is_deep => self.is_staged_with(spelling, fs),
            _ => self.is_reached_at(spelling, file.is_deep, fs),
        };
        file.spellings.iter().filter_map(reached).max()
    }

    /// Adding a folder takes only the files that have changed, which the call does not show.
    fn is_staged_with(&self, folder: &str, fs: &dyn FileSystem) -> Option<bool> {
        if self.holds(folder) {
            return Some(true);
        }
        let is_there = self.has_name
            && self.overlaps(folder)
            && fs.any_below(folder, None, &|found| self.holds(found)) == Some(true);
        if is_there { Some(false) } else { None }
    }

    fn is_reached_at(&self, spelling: &str, is_deep: bool, fs: &dyn FileSystem) -> Option<bool> {
        if self.holds(spelling) {
            return Some(true);
        }
        let is_glob = path::is_glob(spelling);
        if spelling.contains(UNKNOWN) || !(is_deep || is_glob) {
            return None;
        }
        let reaches = |place: &str| reaches(spelling, is_deep, place);
        let start = path::literal_start(spelling);
        let is_named = self.named.as_deref().is_some_and(|named| {
            // A pattern that is not at the top is taken to be there only if its folder is named.
            let is_there = || fs.exists(named) || start != self.base || !spelling.contains("**");
            reaches(named) && (is_deep || self.holds(named)) && is_there()
        });
        if is_named {
            return Some(true);
        }
        if !(self.floats || is_glob)
            || path::inside(start, fs.root()).is_none()
            || !self.overlaps(start)
        {
            return None;
        }
        let is_shallow = !is_deep && !spelling.contains("**");
        let depth =
            if is_shallow { Some(spelling[start.len()..].matches('/').count()) } else { None };
        match fs.any_below(start, depth, &|found| reaches(found) && self.holds(found)) {
            Some(true) => Some(true),
            None if !is_glob || self.could_have(path::file_name(spelling)) => Some(false),
            Some(false) | None => None,
        }
    }

    /// True if any of its files can be below `folder`.
    fn overlaps(&self, folder: &str) -> bool {
        let (top, folder) = (self.top.to_lowercase(), folder.to_lowercase());
        path::inside(&top, &folder).is_some() || path::inside(&folder, &top).is_some()
    }

    /// True if files with a name such as `*.ts` could be among its own, going by the patterns.
    fn could_have(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let is_own = |pattern: &String| {
            let own = path::file_name(pattern);
            let is_folder = pattern.ends_with('/') || !own.contains('.');
            let (ending, own_ending) = (literal_end(&name), literal_end(own));
            is_folder || ending.ends_with(own_ending) || own_ending.ends_with(ending)
        };
        let is_by_product =
            || !Globs::parse(&format!("**,{BY_PRODUCTS},{CACHES}")).matcher().matches(&name);
        let mut patterns = self.globs.patterns().iter();
        patterns.any(|pattern| !pattern.starts_with('!') && is_own(pattern)) && !is_by_product()
    }
}

/// What follows the last wildcard of a glob.
fn literal_end(glob: &str) -> &str {
    glob.rsplit(['*', '?', '}', ']']).next().unwrap_or_default()
}

/// True if a path or a shell glob takes in `place`.
fn reaches(glob: &str, is_deep: bool, place: &str) -> bool {
    let Some(rest) = path::inside(place, path::literal_start(glob)) else { return false };
    if !path::is_glob(glob) {
        return is_deep;
    }
    let pattern = glob[path::literal_start(glob).len()..].trim_start_matches('/');
    // The shell's `*` passes over hidden files.
    if rest.starts_with('.') && pattern.starts_with('*') && !pattern.starts_with("**") {
        return false;
    }
    fast_glob::glob_match(pattern, rest)
        || (is_deep
            && rest.match_indices('/').any(|(at, _)| fast_glob::glob_match(pattern, &rest[..at])))
}

fn floating(pattern: &str) -> Globs {
    globs_of("**/", pattern.trim_start_matches(['/', '~']).trim_start_matches("./"))
}

fn globs_of(start: &str, pattern: &str) -> Globs {
    let pattern = pattern.to_lowercase();
    let caches = if pattern.contains("pyc") { "" } else { "!__pycache__" };
    Globs::parse(&format!("{start}{pattern}\n{caches}"))
}

fn patterns_of_kind(kind: &FileKind) -> String {
    kind.globs().collect::<Vec<_>>().join(",")
}

/// True if a use is of the sort that `access` is about.
pub(super) fn is_access(
    file: &FileUse,
    access: Access,
    paths: &Paths,
    fs: &dyn FileSystem,
) -> bool {
    let exists = || fs.exists(file.path());
    match (access, file.effect) {
        (Access::Read, effect) => effect == FileEffect::Read,
        (Access::Stage, effect) => effect == FileEffect::Stage,
        (_, FileEffect::Mention | FileEffect::Read | FileEffect::Stage) => false,
        (Access::Write, _) => true,
        (Access::Alter, effect) => {
            // A generator leaves an empty file to be filled in.
            let is_empty = || fs.text_of(file.path()).is_some_and(|text| text.is_empty());
            effect != FileEffect::Put || (exists() && !is_empty())
        }
        (Access::EditByHand, effect) => matches!(effect, FileEffect::Edit | FileEffect::Put),
        (Access::Create, effect) => effect == FileEffect::Put && !exists(),
        // A file that is moved is gone from its place, but not from the project.
        (Access::Delete, effect) => {
            effect == FileEffect::Remove || (effect == FileEffect::Move && *paths != Paths::All)
        }
        (Access::Replace, FileEffect::Put) => {
            let is_new = || {
                !exists()
                    && file
                        .path()
                        .rsplit_once('/')
                        .is_some_and(|(folder, _)| folder != fs.root() && fs.exists(folder))
            };
            !matches!(file.change, Some(TextChange::Append(_))) && !is_new()
        }
        (Access::Replace, effect) => effect != FileEffect::Edit,
    }
}

/// True if someone who says `narrow` is speaking of `wide` or of a part of it, going by the words.
pub(crate) fn is_part_of(narrow: &Paths, wide: &Paths) -> bool {
    let (pattern, matcher) = match (narrow, wide) {
        (_, Paths::All) => return true,
        (Paths::All, _) => return false,
        (Paths::Globs(_), _) | (Paths::Kind(_), Paths::Globs(_)) => return narrow == wide,
        (Paths::Pattern(pattern), Paths::Globs(globs)) => {
            (pattern.as_str(), Globs::parse(&globs.join("\n").to_lowercase()).matcher())
        }
        (Paths::Kind(narrow), Paths::Kind(wide)) => return narrow == wide,
        // "the migrations" is `db/migrations`, when that is what the rule says.
        (Paths::Kind(kind), Paths::Pattern(pattern)) => (
            path::file_name(without_contents(pattern)),
            Globs::parse(&patterns_of_kind(kind).to_lowercase()).matcher(),
        ),
        (Paths::Pattern(pattern), Paths::Kind(kind)) => {
            (pattern.as_str(), Globs::parse(&patterns_of_kind(kind).to_lowercase()).matcher())
        }
        (Paths::Pattern(narrow), Paths::Pattern(wide)) => {
            let (narrow, wide) = (without_contents(narrow), without_contents(wide));
            if path::file_name(wide).eq_ignore_ascii_case(narrow) {
                return true;
            }
            (narrow, floating(wide).matcher())
        }
    };
    matcher.matches(&pattern.trim_start_matches(['/', '~']).to_lowercase())
}

/// True if a permit and a rule name the same files, going by the words.
pub(crate) fn is_all_of(said: &Paths, rule: &Paths) -> bool {
    let name = |paths: &Paths| match paths {
        Paths::Pattern(pattern) => Some(path::file_name(without_contents(pattern)).to_lowercase()),
        Paths::All | Paths::Kind(_) | Paths::Globs(_) => None,
    };
    is_part_of(said, rule)
        && match (said, rule) {
            (Paths::Pattern(_), Paths::Pattern(_)) => name(said) == name(rule),
            (Paths::Pattern(pattern), Paths::Kind(_)) => {
                pattern.ends_with('/') && is_part_of(rule, said)
            }
            (Paths::All, Paths::All) | (Paths::Kind(_), Paths::Kind(_) | Paths::Pattern(_)) => true,
            (Paths::Globs(_), _) | (_, Paths::Globs(_)) => said == rule,
            (Paths::All, _) | (_, Paths::All) => false,
        }
}

fn without_contents(pattern: &str) -> &str {
    pattern
        .trim_end_matches("/*")
        .trim_end_matches("/**")
        .trim_end_matches('/')
        .trim_start_matches("./")
}
