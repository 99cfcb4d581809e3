//! Starts a program that outlives this one.
//!
//! A host waits until its hook's output is closed, so the program must not hold that open. The host
//! may also end the hook's whole process group.

use std::ffi::OsStr;
use std::path::Path;

#[cfg(unix)]
pub(super) fn start(program: &Path, arguments: &[&OsStr], folder: &Path) {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).process_group(0);
    _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
}

/// On Windows, `Command` lets a child inherit this process's pipes even if it is given others.
#[cfg(windows)]
pub(super) fn start(program: &Path, arguments: &[&OsStr], folder: &Path) {
    use winsafe::co::CREATE;

    let inherits_handles = false;
    _ = winsafe::CreateProcess(
        Some(&program.to_string_lossy()),
        Some(&windows_command_line(program, arguments)),
        None,
        None,
        inherits_handles,
        CREATE::NEW_PROCESS_GROUP | CREATE::NO_WINDOW,
        &[],
        Some(&folder.to_string_lossy()),
        &mut winsafe::STARTUPINFO::default(),
    );
}

/// Backslashes are doubled only where a quote follows them.
#[cfg(any(windows, test))]
fn windows_command_line(program: &Path, arguments: &[&OsStr]) -> String {
    let quoted = |word: &OsStr| {
        let before_quote =
            |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
        let parts = Vec::from_iter(word.to_string_lossy().split('"').map(before_quote));
        format!("\"{}\"", parts.join("\\\""))
    };
    let words = [program.as_os_str()].into_iter().chain(arguments.iter().copied());
    Vec::from_iter(words.map(quoted)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_stays_one_word_on_windows() {
        let arguments = ["import", r"C:\a b\", r#"a\" --b"#, ""].map(OsStr::new);
        assert_eq!(
            windows_command_line(Path::new(r"C:\My Apps\piton.exe"), &arguments),
            r#""C:\My Apps\piton.exe" "import" "C:\a b\\" "a\\\" --b" """#
        );
    }
}
