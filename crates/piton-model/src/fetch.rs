//! Downloads a model from a hub that lays files out as Hugging Face does.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::{Embedder, Error, FILES, Hub, Progress, Result, WEIGHTS};

const STAGING_PREFIX: &str = ".piton-download-";
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// Downloads the model `name` into `folder`, which is touched only once the model has worked.
pub fn fetch(
    hub: &Hub,
    name: &str,
    folder: &Path,
    progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    if !name
        .split_once('/')
        .is_some_and(|(owner, model)| is_valid_name_part(owner) && is_valid_name_part(model))
    {
        return Err(Error::Name(name.into()));
    }
    let write_error = |error| Error::Write(folder.into(), error);
    let absolute = std::path::absolute(folder).map_err(write_error)?;
    let parent = absolute.parent().unwrap_or(&absolute);
    fs::create_dir_all(parent).map_err(write_error)?;
    remove_abandoned_downloads(parent);
    let staging =
        tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(parent).map_err(write_error)?;
    hub.download(name, staging.path(), progress)?;
    let trial = Embedder::load(staging.path()).and_then(|model| model.embed(&["A short test."]));
    trial.map_err(|error| match error {
        // The staging folder is about to go, so its path would only mislead.
        Error::Invalid(path, cause) => {
            let file = path.file_name().unwrap_or_default().display();
            Error::Download(name.into(), format!("its {file} is unusable: {cause}"))
        }
        error => error,
    })?;
    install(staging.path(), folder).map_err(write_error)
}

fn is_valid_name_part(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && !part.contains("..")
}

/// Removes what killed downloads left. A recent one may still be running.
fn remove_abandoned_downloads(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX)
            && age() > Some(ABANDONED_AFTER)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn install(staging: &Path, folder: &Path) -> io::Result<()> {
    match fs::rename(staging, folder) {
        Err(_) if folder.is_dir() => {}
        result => return result,
    }
    // The folder may hold other files, so only the model's are replaced. The old weights go first
    // and the new ones come last, so that a mix of two models never loads.
    match fs::remove_file(folder.join(WEIGHTS)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    for file in FILES {
        fs::rename(staging.join(file), folder.join(file))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mock::{MockServer, reply};
    use crate::testing::write_model;

    fn model_replies() -> Vec<Vec<u8>> {
        let folder = tempfile::tempdir().unwrap();
        write_model(folder.path(), &[&["tea"]]);
        FILES.map(|file| reply(200, "", fs::read(folder.path().join(file)).unwrap())).into()
    }

    #[test]
    fn follows_redirects_and_reports_progress() {
        let mut replies = model_replies();
        replies.insert(2, reply(302, "location: /blob\r\n", ""));
        let hub = MockServer::start(replies);
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("a/b");
        let mut last = None;
        let progress = &mut |progress| last = Some(progress);
        fetch(&Hub::new(&format!("{}/", hub.url), None), "a/b", &folder, progress).unwrap();
        let size = fs::metadata(folder.join(WEIGHTS)).unwrap().len();
        assert_eq!(last, Some(Progress::Bytes { file: WEIGHTS, done: size, total: Some(size) }));
        assert!(hub.requests()[0].starts_with("GET /a/b/resolve/main/config.json "));
        assert_eq!(fs::read_dir(home.path().join("a")).unwrap().count(), 1);
        Embedder::load(&folder).unwrap();
    }

    #[test]
    fn a_failed_download_leaves_nothing() {
        let good = model_replies();
        for (last, cause) in [
            (reply(404, "", ""), "404"),
            (reply(200, "", "<html>Sign in</html>"), "unusable"),
            (good[2][..500].to_vec(), "model.safetensors of a/b"),
        ] {
            let hub = MockServer::start(vec![good[0].clone(), good[1].clone(), last]);
            let home = tempfile::tempdir().unwrap();
            let error =
                fetch(&Hub::new(&hub.url, None), "a/b", &home.path().join("b"), &mut |_| {});
            let error = error.unwrap_err().to_string();
            assert!(error.contains(WEIGHTS) && error.contains(cause), "{error}");
            assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
        }
    }

    #[test]
    fn replaces_a_damaged_model_and_keeps_other_files() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("b");
        write_model(&folder, &[]);
        fs::write(folder.join(WEIGHTS), "damaged").unwrap();
        fs::write(folder.join("notes"), "").unwrap();
        let hub = MockServer::start(model_replies());
        fetch(&Hub::new(&hub.url, None), "a/b", &folder, &mut |_| {}).unwrap();
        Embedder::load(&folder).unwrap();
        assert!(folder.join("notes").exists());
    }

    #[test]
    fn refuses_names_that_are_not_owner_and_name() {
        let (hub, home) = (MockServer::start(Vec::new()), tempfile::tempdir().unwrap());
        for name in ["", "a", "a/", "/b", "a/b/c", "../b", "a/..", "a/b?c", "a/b c", "a\\b/c"] {
            let result =
                fetch(&Hub::new(&hub.url, None), name, &home.path().join("b"), &mut |_| {});
            assert!(matches!(result, Err(Error::Name(_))), "{name}");
        }
    }
}
