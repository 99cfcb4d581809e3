//! Which arguments of a tool call name files. The guard, the archive, digests and the transcript
//! readers all ask here, so that they agree.

use super::patch;

/// Each holds a path that the tool works on.
const OPERANDS: [&str; 13] = [
    "file_path", "notebook_path", "path", "relative_path", "filePath", "filename", "source",
    "absolute_path", "dir_path", "target_file", "target_notebook", "target_directory",
    OPERAND_LIST,
];
/// Holds one such path, or a list of them.
const OPERAND_LIST: &str = "paths";
/// Where a move puts its operand.
const DESTINATION: &str = "destination";
/// Each may hold a shell script or a patch.
const SCRIPTS: [&str; 5] = ["command", "cmd", "input", "patch", "patchText"];
const PATCH_START: &str = "*** Begin Patch";

/// The JSON arguments of a tool call.
pub trait CallArguments {
    /// An argument's value, if it is a string.
    fn text(&self, name: &str) -> Option<String>;

    /// An argument's elements, if it is a list of strings.
    fn list(&self, name: &str) -> Option<Vec<String>>;

    /// The files and folders that the tool works on.
    fn operands(&self) -> Vec<String> {
        let paths = OPERANDS.iter().filter_map(|name| self.text(name));
        paths.chain(self.list(OPERAND_LIST).unwrap_or_default()).collect()
    }

    /// Where the tool moves its operand to.
    fn destination(&self) -> Option<String> {
        self.text(DESTINATION)
    }

    /// The shell script or the patch that the tool is given.
    fn script(&self) -> Option<String> {
        SCRIPTS.iter().find_map(|name| self.text(name))
    }

    /// Every path that the arguments name: the operands, the destination and a patch's files. The
    /// words of a shell script are not read.
    fn paths(&self) -> Vec<String> {
        let mut paths = self.operands();
        paths.extend(self.destination());
        paths.extend(paths_in_patch(&self.script().unwrap_or_default()));
        paths
    }
}

/// True if an argument of this name holds paths.
pub fn is_path_argument(name: &str) -> bool {
    OPERANDS.contains(&name) || name == DESTINATION
}

/// The files that a patch changes. Empty if the text is not a patch.
pub fn paths_in_patch(text: &str) -> Vec<String> {
    let is_diff = ["--- ", "diff --git "].iter().any(|start| text.starts_with(start));
    if !is_diff && !text.contains(PATCH_START) {
        return Vec::new();
    }
    patch::files(text).into_iter().map(|file| file.path).collect()
}
