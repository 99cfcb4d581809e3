//! The names of rule files, and which of them a host loads by itself.
//!
//! Piton follows every rule file that it knows, whichever host is running.

use crate::HOSTS;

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

/// The files that several hosts share, and those of tools that Piton has no host for.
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

/// The entry of a layout that a properly spelled file matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleFileName {
    /// The [`ToolFolder`] that it is in; empty if there is none.
    pub folder: &'static str,
    /// The name of the file, or of the tree that it is in.
    pub name: &'static str,
}

/// How a host treats a rule file in the folder that it was started in, or in one above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    Never,
    /// It loads the file and its `@` imports, whatever the frontmatter says.
    Always,
    /// It loads the file and its imports, unless the frontmatter limits the file to some paths.
    UnlessScoped,
    /// It loads the file but not its imports.
    WithoutImports,
    /// Only some versions load it, and only where there is no file that they always load. It counts
    /// as [`Loading::Always`] once a hook event has reported it.
    IfReported,
}
