//! Reads from the disk what a project's folder can be recognised by.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use piton_store::{Checkout, CheckoutKind, Micros};

use super::{common_git_dir, remote, text_of};

/// In the git folder, so that git neither tracks nor clones it.
const TOKEN_FILE: &str = "piton-id";
const TOKEN_LENGTH: usize = 24;

/// All that is known of the checkout in `folder`.
pub fn read(folder: &Path) -> Checkout {
    let mut checkout = read_briefly(folder);
    if let Some(git_dir) = git_dir_in(folder) {
        checkout.remotes = remotes(&git_dir);
        checkout.first_commit = first_commit(&git_dir).unwrap_or_default();
    }
    checkout
}

/// Like [`read`], without the remotes and the first commit.
pub fn read_briefly(folder: &Path) -> Checkout {
    let mut checkout = Checkout { path: text_of(folder), ..Checkout::default() };
    if folder.is_dir() {
        checkout.kind = CheckoutKind::Folder;
        checkout.folder_inode = inode(folder).unwrap_or_default();
    }
    if let Some(git_dir) = git_dir_in(folder) {
        checkout.kind = CheckoutKind::Repository;
        checkout.git_inode = inode(&git_dir).unwrap_or_default();
        checkout.token = start_of(&git_dir.join(TOKEN_FILE)).unwrap_or_default().trim().to_owned();
    }
    checkout
}

/// Gives a repository a token unless it has one. Returns the token if it is new.
pub fn add_token(folder: &Path) -> Option<String> {
    let path = git_dir_in(folder)?.join(TOKEN_FILE);
    let token: String = (0..TOKEN_LENGTH).map(|_| fastrand::alphanumeric()).collect();
    let mut file = File::create_new(&path).ok()?;
    if file.write_all(format!("{token}\n").as_bytes()).is_err() {
        _ = fs::remove_file(&path);
        return None;
    }
    Some(token)
}

/// Gives a copy of a repository a token of its own, and returns it.
pub fn replace_token(folder: &Path) -> Option<String> {
    fs::remove_file(git_dir_in(folder)?.join(TOKEN_FILE)).ok()?;
    add_token(folder)
}

/// Runs git, which is kept from fetching a commit that a partial clone lacks.
pub fn has_commit(folder: &Path, commit: &str) -> bool {
    let Some(git_dir) = git_dir_in(folder) else { return false };
    let mut git = Command::new("git");
    git.arg("--git-dir").arg(git_dir).args(["cat-file", "-e", commit]);
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    git.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}

/// When the folder was made, if its file system records that.
pub fn created_at(folder: &Path) -> Option<Micros> {
    let created = fs::metadata(folder).ok()?.created().ok()?;
    let micros = jiff::Timestamp::try_from(created).ok()?.as_microsecond();
    if micros > 0 { Some(micros) } else { None }
}

/// When the folder was last renamed or had its entries changed.
#[cfg(unix)]
pub fn changed_at(folder: &Path) -> Option<Micros> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(folder).ok()?;
    Some(metadata.ctime() * 1_000_000 + metadata.ctime_nsec() / 1000)
}

#[cfg(not(unix))]
pub fn changed_at(_: &Path) -> Option<Micros> {
    None
}

/// A number alone would not do, as a deleted folder's is soon given to the next one.
#[cfg(unix)]
fn inode(folder: &Path) -> Option<String> {
    let number = std::os::unix::fs::MetadataExt::ino(&fs::metadata(folder).ok()?);
    Some(format!("{number} {}", created_at(folder)?))
}

#[cfg(not(unix))]
fn inode(_: &Path) -> Option<String> {
    None
}

/// The folder of a submodule's project, or of a bare repository's, is itself the git folder.
fn git_dir_in(folder: &Path) -> Option<PathBuf> {
    let git_dir = common_git_dir(folder);
    if git_dir.is_none() && folder.join("HEAD").is_file() && folder.join("objects").is_dir() {
        return Some(folder.to_owned());
    }
    git_dir
}

/// The remotes as git writes them, each without its login.
fn remotes(git_dir: &Path) -> String {
    let config = fs::read(git_dir.join("config")).unwrap_or_default();
    let (mut remotes, mut is_in_remote) = (Vec::new(), false);
    for line in String::from_utf8_lossy(&config).lines().map(str::trim) {
        if line.starts_with('[') {
            is_in_remote = line.starts_with("[remote ");
        } else if is_in_remote
            && let Some((key, url)) = line.split_once('=')
            && key.trim() == "url"
        {
            remotes.push(remote::normalised(url));
        }
    }
    remotes.join("\n")
}

/// A line of the reflog starts with the old commit and the new one.
fn first_commit(git_dir: &Path) -> Option<String> {
    let log = start_of(&git_dir.join("logs/HEAD")).ok()?;
    let commit = log.split(' ').nth(1)?;
    if commit.bytes().all(|byte| byte.is_ascii_hexdigit()) { Some(commit.to_owned()) } else { None }
}

/// Enough of a file for a token, or for two commits' hashes.
fn start_of(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(160).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
