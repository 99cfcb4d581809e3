//! The only way in which the guard sees the disk.

/// The disk and the project, as the guard needs to see them. Paths are absolute, with `/`.
pub trait FileSystem {
    /// The top of the project.
    fn root(&self) -> &str;
    /// The user's home folder.
    fn home(&self) -> Option<&str>;
    /// A path as written and with its links followed. One in another worktree of the project is
    /// given as if it were in this one.
    fn spellings(&self, path: &str, follows_last_link: bool) -> Vec<String>;

    fn exists(&self, path: &str) -> bool;

    fn is_folder(&self, path: &str) -> bool;
    /// The content of a small text file. Its secrets are not masked.
    fn text_of(&self, path: &str) -> Option<String>;
    /// The content of a file that sets the project up, such as its Makefile, by its path from the
    /// top. A replay of past calls gives today's.
    fn setup_file(&self, name: &str) -> Option<String> {
        self.text_of(&crate::path::join(self.root(), name))
    }
    /// Whether `test` holds for a file below a folder that git does not ignore. Those more than
    /// `depth` levels down may be passed over. `None` if there are too many to tell.
    fn any_below(
        &self,
        folder: &str,
        depth: Option<usize>,
        test: &dyn Fn(&str) -> bool,
    ) -> Option<bool>;
    /// The names of the files and folders below a folder; `None` if there are more than `limit`.
    fn names_below(&self, folder: &str, limit: usize) -> Option<Vec<String>>;
    /// The git branch that is checked out in a folder.
    fn branch_in(&self, folder: &str) -> Option<String>;
}
