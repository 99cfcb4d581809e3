//! The names of rule files, and which of them a host loads by itself.

use crate::HOSTS;

/// Takes the place of the `AGENTS.md` beside it, even if it is empty.
pub(crate) const OVERRIDE: &str = "AGENTS.override.md";

/// The rule files that any folder of a project may have.
pub struct RuleFileLayout {
    /// For each file its proper spelling, then those that only work on macOS and Windows and so end
    /// up in repositories.
    pub files: &'static [&'static [&'static str]],
    pub folders: &'static [ToolFolder],
}

impl RuleFileLayout {
    pub const NONE: Self = Self { files: &[], folders: &[] };
}

/// A folder such as `.claude`. A host's own also marks the top of a project that has no git, and
/// the host's user folder has the same layout. The names in it are matched in any case.
pub struct ToolFolder {
    pub name: &'static str,
    pub files: &'static [&'static str],
    /// Files that exist only to hold rules, so that every item in them is pinned.
    pub pinned_files: &'static [&'static str],
    /// Subfolders in which every Markdown file is a rule file, at any depth.
    pub trees: &'static [&'static str],
}

/// The files that several hosts share, and those in folders that do not mark the top of a project.
const COMMON: RuleFileLayout = RuleFileLayout {
    files: &[&["AGENTS.md", "agents.md", "Agents.md", "AGENTS.MD"], &[".cursorrules"]],
    folders: &[
        ToolFolder { name: ".cursor", files: &[], pinned_files: &[], trees: &["rules"] },
        ToolFolder {
            name: ".github",
            files: &["copilot-instructions.md"],
            pinned_files: &[],
            trees: &["instructions"],
        },
    ],
};

/// Every layout, in the order in which its files are delivered.
pub fn layouts() -> impl Iterator<Item = &'static RuleFileLayout> {
    HOSTS.iter().map(|host| &host.profile().rule_files).chain([&COMMON])
}

/// The entry of a layout that a file matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleFileName {
    /// The [`ToolFolder`] that it is in; empty if there is none.
    pub folder: &'static str,
    /// The name of the file, or of the tree that it is in.
    pub name: &'static str,
}

impl RuleFileName {
    /// The name of a file that is in no [`ToolFolder`].
    pub const fn plain(name: &'static str) -> Self {
        Self { folder: "", name }
    }

    /// How the name of a file in this tree must end for a host to find it.
    pub fn ending_in_tree(self) -> &'static str {
        match (self.folder, self.name) {
            (".cursor", "rules") => ".mdc",
            (_, "instructions") => ".instructions.md",
            _ => ".md",
        }
    }
}

/// A rule file, with what a host needs to know of the others to choose between them.
pub struct RuleFile<'a> {
    pub name: RuleFileName,
    /// Its size in bytes.
    pub len: u64,
    /// The size of the file with some name in the same folder, if there is one.
    pub len_beside: &'a dyn Fn(RuleFileName) -> Option<u64>,
    /// Whether a file with one of some names has any text, in the folder that the host was started
    /// in or in one above it.
    pub is_any_around: &'a dyn Fn(&[RuleFileName]) -> bool,
}

/// How a host treats a rule file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// The file is written for other hosts.
    Foreign,
    /// The host reads another file of the same folder in its place.
    Overridden,
    /// The file is written for this host, which does not load it.
    Never,
    /// It loads the file and its `@` imports, whatever the frontmatter says: at the start if it was
    /// started in or below the file's folder, and otherwise when it opens a file there.
    Always,
    /// As `Always` in some versions, and as `Never` in others. The host says which soon after its
    /// start, and until then is taken to load the file.
    IfReported,
    /// As `Always`, but a file with `paths` in its frontmatter waits until one of those is opened.
    UnlessScoped,
    /// It loads the file, without its imports, when the frontmatter says to: always, for certain
    /// paths or on request.
    ByFrontmatter,
    /// It loads the file and its imports, but only if it was started in or below its folder.
    AtStart,
    /// It loads the file without its imports, and only if it was started in or below its folder.
    WithoutImports,
    /// As `WithoutImports`, but the file is too long and it loads only the beginning.
    CutShort,
}

impl Loading {
    /// True if the file is written for the host.
    pub fn is_own(self) -> bool {
        !matches!(self, Self::Foreign | Self::Overridden)
    }
}
