//! Calls in a project on a Windows drive, which tests on a real disk cannot have elsewhere.

use proptest::prelude::*;

use crate::{AnchoredCheck, ExplicitCheck, FileEffect, FileSystem, ToolCall, ToolInput, path};

const ROOT: &str = "C:/Users/Me/App";

struct WindowsDisk;

impl FileSystem for WindowsDisk {
    fn root(&self) -> &str {
        ROOT
    }
    fn home(&self) -> Option<&str> {
        Some("C:/Users/Me")
    }
    fn spellings(&self, path: &str, _: bool) -> Vec<String> {
        vec![path::normalise(path)]
    }
    fn exists(&self, path: &str) -> bool {
        self.is_folder(path)
    }
    fn is_folder(&self, path: &str) -> bool {
        path::inside("C:/Users/Me/App/vendor", &path::normalise(path)).is_some()
    }
    fn text_of(&self, _: &str) -> Option<String> {
        None
    }
    fn any_below(&self, _: &str, _: Option<usize>, _: &dyn Fn(&str) -> bool) -> Option<bool> {
        Some(false)
    }
    fn names_below(&self, _: &str, _: usize) -> Option<Vec<String>> {
        None
    }
    fn branch_in(&self, _: &str) -> Option<String> {
        None
    }
}

fn is_stopped(pattern: &str, input: ToolInput, folder: &str) -> bool {
    let given: ExplicitCheck = format!("deny write {pattern}").parse().unwrap();
    let call = ToolCall::read("Bash", input, folder, &WindowsDisk);
    let check = AnchoredCheck { check: given.check(), folder: ROOT };
    crate::find_violation(&call, check, &[], &WindowsDisk).is_some()
}

fn changes_vendor(script: &str) -> bool {
    is_stopped("vendor/", ToolInput::Shell(script.into()), ROOT)
}

#[test]
fn a_path_is_the_same_in_every_shells_spelling() {
    for script in [
        "rm /c/Users/Me/App/vendor/a.js",
        "cd /c/users/me/app && echo x > vendor/a.js",
        "git -C /cygdrive/c/Users/Me/App/vendor rm a.js",
        "wsl rm /mnt/c/Users/Me/App/vendor/a.js",
        "cp a.js /c/Users/Me/App/vendor",
        "rm c:/users/me/app/vendor/a.js",
        r"rm 'C:\Users\Me\App\vendor\a.js'",
        r#"rm "vendor\a.js""#,
        r"Remove-Item \\?\C:\Users\Me\App\vendor\a.js",
        r"Remove-Item $env:USERPROFILE\App\vendor\a.js",
        r"Remove-Item ~\App\vendor\a.js",
        r"Set-Location C:\; Remove-Item Users\Me\App\vendor -Recurse",
    ] {
        assert!(changes_vendor(script), "{script}");
    }
    for script in ["rm /d/Users/Me/App/vendor/a.js", r"Remove-Item C:\Users\Me\App2\vendor\a.js"] {
        assert!(!changes_vendor(script), "{script}");
    }
}

#[test]
fn a_tools_folder_and_paths_may_be_in_git_bashs_spelling() {
    let write = |path: &str| ToolInput::Files(vec![(FileEffect::Put, path.into(), None)]);
    assert!(is_stopped("vendor/", write("/c/Users/Me/App/vendor/a.js"), ROOT));
    assert!(is_stopped("vendor/", write("a.js"), "/c/Users/Me/App/vendor"));
}

#[test]
fn a_rule_may_name_a_path_with_a_drive_or_a_dot() {
    for pattern in ["C:/Users/Me/App/vendor/**", "./vendor", "../App/vendor"] {
        assert!(is_stopped(pattern, ToolInput::Shell("rm vendor/a.js".into()), ROOT), "{pattern}");
        assert!(!is_stopped(pattern, ToolInput::Shell("rm src/a.js".into()), ROOT), "{pattern}");
    }
}

#[test]
fn aliases_and_backslashes_show_a_windows_shell() {
    for script in [
        r"rm vendor\a.js",
        "del vendor/a.js",
        "cd vendor; ni a.js",
        "rd /s /q vendor",
        "cp -Destination vendor a.js",
    ] {
        assert!(changes_vendor(script), "{script}");
    }
}

#[test]
fn git_bash_is_not_taken_for_powershell() {
    for start in ["cd src", "ls -la", "pwd", "type npm", "kill 1", "where node"] {
        assert!(
            !changes_vendor(&format!("{start} && cat <<'END'\nrm vendor/a.js\nEND")),
            "{start}"
        );
    }
    assert!(changes_vendor("for f in a b; do rm vendor/$f; done"));
    assert!(changes_vendor(r"find vendor -name a.js -exec rm {} \;"));
    assert!(!changes_vendor("cat > a.txt <<'END'\ndel vendor\\a.js\nEND"));
}

const PIECES: &[&str] = &[
    " ", " ", "\n", ";", "|", "&", "(", ")", "{", "}", "[", "]", "$(", "@(", "@{", "@'\n", "\n'@",
    "@\"\n", "\n\"@", "'", "\"", "`", "$a", "${", "$env:", "=", "+", ",", ".", "::", ">", ">>",
    "2", "-", "--", "--%", "–", "é", "\\", "/", "/c", "%", "^", "~", "#", "<#", "rm ", "iex ",
    "gci ", "ren ", "cmd /c ", "pwsh ", "-enc ", "-Path", ":", "if ", "foreach ", "start ",
    "script ",
];

proptest! {
    #[test]
    fn any_text_can_be_read(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..16)) {
        let (script, folder) = (pieces.concat(), String::new());
        let input = ToolInput::ShellIn { script, folder, is_powershell: true };
        prop_assert!(!is_stopped("D:/elsewhere", input, ROOT));
    }
}
