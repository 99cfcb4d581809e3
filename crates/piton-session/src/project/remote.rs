//! What a project and its user are called by the team, from git's settings.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::project;

/// The name of the project in this folder, if it has a remote: `origin`, or else the first.
pub fn name_of(folder: &Path) -> Result<Option<String>> {
    let file = project::common_git_dir(folder).unwrap_or_else(|| folder.to_owned()).join("config");
    if !file.with_file_name("HEAD").is_file() || !file.is_file() {
        return Ok(None);
    }
    let found = git(Command::new("git")
        .args(["config", "--file"])
        .arg(file)
        .args(["--get-regexp", r"^(remote\..*\.url|piton\.project)$"]))?;
    let settings = Vec::from_iter(found.lines().filter_map(|line| line.split_once(' ')));
    let named = |wanted: &str| settings.iter().find(|(key, _)| *key == wanted);
    let chosen = named("piton.project").or_else(|| named("remote.origin.url")).or(settings.first());
    let Some(&(key, url)) = chosen else { return Ok(None) };
    let mut name = normalised(url);
    // A host without a dot may be a short form of `insteadOf`. Any other rewrite could be a mirror.
    if key != "piton.project" && name.split('/').next().is_some_and(|host| !host.contains('.')) {
        let expand = ["ls-remote", "--get-url", "--", url];
        let expanded = git(Command::new("git").args(expand).current_dir(folder)).ok();
        name = expanded.filter(|url| !url.is_empty()).map_or(name, |url| normalised(&url));
    }
    Ok(Some(name).filter(|name| !name.is_empty()))
}

/// The user's name in git's settings.
pub fn user_name(worktree: &Path) -> Option<String> {
    let name = git(Command::new("git").args(["config", "user.name"]).current_dir(worktree)).ok();
    name.filter(|name| !name.is_empty())
}

fn git(command: &mut Command) -> Result<String> {
    let output =
        command.stdin(Stdio::null()).output().context("cannot run git, which names the project")?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// `host/path` in lower case, without scheme, login, port or `.git`.
pub fn normalised(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => {
            let rest = rest.rsplit_once('@').map_or(rest, |(_, place)| place);
            let (place, path) = rest.split_once('/').unwrap_or((rest, ""));
            let host = place.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
            (host.map_or(place, |(host, _)| host), path)
        }
        None => match url.split_once(':').filter(|(place, _)| !place.contains('/')) {
            Some((place, path)) => (place.rsplit('@').next().unwrap_or(place), path),
            None => url.split_once('/').unwrap_or((&url, "")),
        },
    };
    let path = path.split(['?', '#']).next().unwrap_or_default().trim_matches('/');
    // Some hosts spell a repository one way for SSH and another for HTTPS.
    let host = host.strip_prefix("ssh.").or(host.strip_prefix("altssh.")).unwrap_or(host);
    let path = match Vec::from_iter(path.split('/'))[..] {
        ["v3", owner, project, name] | [owner, project, "_git", name] => {
            [owner, project, name].join("/")
        }
        ["scm", project, name] => [project, name].join("/"),
        _ => path.to_owned(),
    };
    format!("{host}/{}", path.trim_end_matches(".git")).trim_end_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use super::normalised;

    #[test]
    fn every_spelling_of_a_remote_is_one_name_without_its_login() {
        for url in [
            "git@Example.com:Acme/Shop.git",
            "https://example.com/acme/shop",
            "https://me:s3/cr@t@example.com/acme/shop.git/",
            "ssh://git@example.com:2222/acme/shop.git",
            "example.com:/acme/shop",
            "example.com/acme/shop",
            "ssh://git@ssh.example.com:443/acme/shop.git",
            "https://example.com/scm/acme/shop.git",
        ] {
            assert_eq!(normalised(url), "example.com/acme/shop", "{url}");
        }
        assert_eq!(normalised("file:///srv/shop.git"), normalised("/srv/shop"));
        assert_eq!(
            normalised("git@ssh.dev.azure.com:v3/acme/web/shop"),
            normalised("https://acme@dev.azure.com/acme/web/_git/shop")
        );
        assert_ne!(
            normalised("git@example.com:acme/shop2"),
            normalised("git@example.com:acme/shop")
        );
    }
}
