//! The marked block of variables in a shell profile. Everything around it keeps its bytes.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use piton_hosts::UserEnvironment;
use piton_session::text_file;

const START: &str = "# >>> piton >>>";
const END: &str = "# <<< piton <<<";

/// The profile of the user's shell.
pub fn of_shell(env: &UserEnvironment) -> Result<PathBuf> {
    let shell = env.text("SHELL").unwrap_or_else(|| "bash".into());
    let (home, config_dir) = crate::folders(env)?;
    Ok(match Path::new(&shell).file_name().and_then(|name| name.to_str()) {
        Some("zsh") => env.text("ZDOTDIR").map_or(home.to_owned(), PathBuf::from).join(".zshrc"),
        Some("fish") => config_dir.join("fish/config.fish"),
        Some("bash") if cfg!(target_os = "macos") => bash_login_profile(home),
        Some("bash") => home.join(".bashrc"),
        Some("sh" | "dash" | "ksh") => home.join(".profile"),
        _ => bail!("Piton does not know the profile of {shell}; give --profile or --no-env"),
    })
}

/// A terminal on macOS starts a login shell, which reads only the first of these files that exists.
/// A new `.bash_profile` would therefore hide the others.
fn bash_login_profile(home: &Path) -> PathBuf {
    let mut earlier = [".bash_profile", ".bash_login"].into_iter().map(|name| home.join(name));
    earlier.find(|path| path.exists()).unwrap_or_else(|| home.join(".profile"))
}

/// True if a profile has Piton's block, or half of it.
pub fn has_block(path: &Path) -> bool {
    let bytes = fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.contains(START) || text.contains(END)
}

/// A profile with another block, or with none, that has not been written yet.
pub struct ProfileEdit {
    path: PathBuf,
    /// `None` if nothing changes.
    text: Option<Vec<u8>>,
}

impl ProfileEdit {
    /// No variables means no block.
    pub fn new(path: &Path, variables: &[(&str, String)]) -> Result<Self> {
        let old = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let lines = Vec::from_iter(old.split_inclusive(|&byte| byte == b'\n'));
        let find =
            |mark: &str| lines.iter().position(|line| line.trim_ascii().ends_with(mark.as_bytes()));
        let (before, after) = match (find(START), find(END)) {
            (None, None) => (&lines[..], &[][..]),
            (Some(start), Some(end)) if start < end => (&lines[..start], &lines[end + 1..]),
            _ => bail!(
                "{} has only half of Piton's block; remove the line with \"piton\" between arrows",
                path.display()
            ),
        };
        let mut new = before.concat();
        if !variables.is_empty() {
            if new.last().is_some_and(|&last| last != b'\n') {
                new.push(b'\n');
            }
            new.extend(block(path, variables)?.bytes());
        }
        new.extend(after.concat());
        Ok(Self { path: path.to_owned(), text: if new == old { None } else { Some(new) } })
    }

    /// Returns whether the file changed.
    pub fn save(&self) -> Result<bool> {
        let Some(text) = &self.text else { return Ok(false) };
        // Even an empty one hides `.profile`.
        let is_in_the_way =
            text.is_empty() && self.path.ends_with(".bash_profile") && !self.path.is_symlink();
        let saved = if is_in_the_way {
            fs::remove_file(&self.path)
        } else {
            text_file::replace(&self.path, text)
        };
        saved.with_context(|| {
            format!("cannot write {}; it was left as it is", self.path.display())
        })?;
        Ok(true)
    }
}

fn block(path: &Path, variables: &[(&str, String)]) -> Result<String> {
    let is_fish = path.extension().is_some_and(|extension| extension == "fish");
    let mut block = format!("{START}\n");
    for (name, value) in variables {
        let value = shlex::try_quote(value)?;
        block += &if is_fish {
            format!("set -gx {name} {value}\n")
        } else {
            format!("export {name}={value}\n")
        };
    }
    Ok(block + END + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_login_profile_is_the_one_that_bash_reads_already() {
        let home = tempfile::tempdir().unwrap();
        assert_eq!(bash_login_profile(home.path()), home.path().join(".profile"));
        for name in [".profile", ".bash_login", ".bash_profile"] {
            fs::write(home.path().join(name), "").unwrap();
            assert_eq!(bash_login_profile(home.path()), home.path().join(name));
        }
    }

    #[test]
    fn a_bash_profile_that_held_only_the_block_goes_with_it() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join(".bash_profile");
        for (own_lines, left) in [("", None), ("umask 22\n", Some("umask 22\n"))] {
            fs::write(&path, format!("{own_lines}{START}\nexport A=b\n{END}\n")).unwrap();
            ProfileEdit::new(&path, &[]).unwrap().save().unwrap();
            assert_eq!(fs::read_to_string(&path).ok().as_deref(), left);
        }
    }
}
