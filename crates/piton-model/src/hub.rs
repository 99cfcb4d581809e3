//! A client for a hub that lays files out as Hugging Face does.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use ureq::Body;
use ureq::http::{HeaderMap, Response, StatusCode};
use url::Url;

use crate::{DEFAULT_MODEL, DEFAULT_REVISION, Error, FILES, Result, http};

const MAIN: &str = "main";
const READ_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_BYTES: u64 = 4 << 30;
const MAX_REDIRECTS: usize = 10;
const RETRIES: u32 = 5;
const INITIAL_BACKOFF: Duration = Duration::from_millis(500);
/// Twice the five minutes over which the hub counts requests.
const MAX_WAIT: Duration = Duration::from_secs(600);

/// A model hub, and the user's token for it.
pub struct Hub {
    agent: ureq::Agent,
    url: String,
    token: Option<String>,
}

/// News from a download.
#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    /// How much of a file has arrived, and its size if the hub says.
    Bytes { file: &'static str, done: u64, total: Option<u64> },
    /// A notice of why the download pauses, and for how long.
    Waiting(String),
}

/// What the files of one download have in common.
struct Download<'a> {
    name: &'a str,
    /// The commit or branch to ask for.
    revision: String,
    token: Option<&'a str>,
    /// True while the default model's commit has been asked for but not yet found.
    may_fall_back: bool,
}

/// Why one request for a file failed.
enum Failure {
    /// The status, and how long the hub asks to wait.
    Refused(StatusCode, Option<Duration>),
    Network(ureq::Error),
    Write(std::io::Error),
}

impl Hub {
    /// The hub at `url`. `token` goes to that address and to no other.
    pub fn new(url: &str, token: Option<String>) -> Self {
        let settings = http::settings(url).timeout_per_read(Some(READ_TIMEOUT)).max_redirects(0);
        Self { agent: settings.build().new_agent(), url: url.trim_end_matches('/').into(), token }
    }

    /// The token that Hugging Face's own client would send: from a variable, or else the one that
    /// `hf auth login` saved.
    pub fn users_token() -> Option<String> {
        let variable = |name: &str| env::var(name).ok().filter(|text| !text.is_empty());
        let switch = variable("HF_HUB_DISABLE_IMPLICIT_TOKEN").unwrap_or_default().to_lowercase();
        if ["1", "on", "yes", "true"].contains(&switch.as_str()) {
            return None;
        }
        let path = |name: &str| {
            let text = variable(name)?;
            match text.strip_prefix("~/") {
                Some(rest) => Some(env::home_dir()?.join(rest)),
                None => Some(PathBuf::from(text)),
            }
        };
        let cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let folder = || path("HF_HOME").or_else(|| Some(cache()?.join("huggingface")));
        let file = || path("HF_TOKEN_PATH").or_else(|| Some(folder()?.join("token")));
        let given = variable("HF_TOKEN").or_else(|| variable("HUGGING_FACE_HUB_TOKEN"));
        let text = given.or_else(|| fs::read_to_string(file()?).ok())?;
        let token = text.trim_start_matches('\u{feff}').trim();
        let is_usable = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        if is_usable { Some(token.into()) } else { None }
    }

    /// Downloads the files of the model `name` into `folder`, all from one commit.
    pub(crate) fn download(
        &self,
        name: &str,
        folder: &Path,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let is_default = name == DEFAULT_MODEL;
        let revision = if is_default { DEFAULT_REVISION } else { MAIN }.into();
        let mut download =
            Download { name, revision, token: self.token.as_deref(), may_fall_back: is_default };
        for file in FILES {
            self.download_file(&mut download, file, &folder.join(file), progress)?;
            download.may_fall_back = false;
        }
        Ok(())
    }

    fn download_file(
        &self,
        download: &mut Download,
        file: &'static str,
        path: &Path,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        let name = download.name;
        let failed = |cause| Error::Download(format!("{file} of {name}"), cause);
        let mut retries = 0;
        loop {
            let response = self.get(download, file);
            let (cause, asked) = match response.and_then(|it| save(it, file, path, progress)) {
                Ok(()) => return Ok(()),
                Err(Failure::Write(error)) => return Err(Error::Write(path.into(), error)),
                Err(Failure::Network(error)) if http::is_dropped(&error) => {
                    (http::cause(error), None)
                }
                Err(Failure::Network(error)) => return Err(failed(http::cause(error))),
                Err(Failure::Refused(status, _)) if download.adapt(status.as_u16()) => continue,
                Err(Failure::Refused(status, asked)) => {
                    let cause =
                        format!("the hub answered {status}{}", self.advice(status.as_u16()));
                    if !http::is_busy(status) {
                        return Err(failed(cause));
                    }
                    (cause, asked)
                }
            };
            let wait = asked.unwrap_or(INITIAL_BACKOFF * 2_u32.pow(retries));
            let seconds = wait.as_secs_f64().ceil();
            if wait > MAX_WAIT {
                return Err(failed(format!("{cause}; try again in {seconds} s")));
            }
            if retries == RETRIES {
                return Err(failed(cause));
            }
            progress(Progress::Waiting(format!("{cause}; trying again in {seconds} s")));
            thread::sleep(wait);
            retries += 1;
        }
    }

    fn advice(&self, status: u16) -> &'static str {
        match (status, &self.token) {
            (429, None) => " (HF_TOKEN raises its limit)",
            (401 | 403, None) => " (check the name; a private or gated model needs HF_TOKEN)",
            (401 | 403, Some(_)) => " (check the name, and that your token may read the model)",
            _ => "",
        }
    }

    /// Asks for a file. It follows redirects itself, because the hub names the commit in the first
    /// reply, and the token must stay behind when one leads to another server.
    fn get(
        &self,
        download: &mut Download,
        file: &str,
    ) -> std::result::Result<Response<Body>, Failure> {
        let bad_address = |_| Failure::Network(ureq::Error::BadUri(String::new()));
        let address =
            format!("{}/{}/resolve/{}/{file}", self.url, download.name, download.revision);
        let mut url = Url::parse(&address).map_err(bad_address)?;
        let hub = url.origin();
        // A mirror's address may carry its own credentials.
        let mut token = download.token.filter(|_| url.username().is_empty());
        for _ in 0..=MAX_REDIRECTS {
            token = token.filter(|_| url.origin() == hub);
            let mut request = self.agent.get(url.as_str());
            if let Some(token) = token {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(Failure::Network)?;
            let (status, headers) = (response.status(), response.headers());
            download.pin(headers);
            match header(headers, "location") {
                _ if status.is_success() => return Ok(response),
                Some(next) if status.is_redirection() => {
                    url = url.join(next).map_err(bad_address)?
                }
                _ => {
                    let asked = http::retry_after(headers).max(rate_limit_reset(headers));
                    return Err(Failure::Refused(status, asked));
                }
            }
        }
        Err(Failure::Network(ureq::Error::TooManyRedirects))
    }
}

impl Download<'_> {
    /// Keeps to the commit that the hub names, so that a push meanwhile cannot mix two versions.
    fn pin(&mut self, headers: &HeaderMap) {
        if self.revision == MAIN
            && let Some(commit) = header(headers, "x-repo-commit")
            && commit.len() == 40
            && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            self.revision = commit.into();
        }
    }

    /// Changes the request after a refusal. Returns false if nothing is left to change.
    fn adapt(&mut self, status: u16) -> bool {
        match status {
            // A public model needs no token, but an expired one is refused.
            401 => self.token.take().is_some(),
            // A mirror may keep only the latest commit.
            404 if self.may_fall_back => {
                (self.revision, self.may_fall_back) = (MAIN.into(), false);
                true
            }
            _ => false,
        }
    }
}

fn save(
    response: Response<Body>,
    file: &'static str,
    path: &Path,
    progress: &mut dyn FnMut(Progress),
) -> std::result::Result<(), Failure> {
    let total = response.body().content_length();
    let mut body = response.into_body().into_with_config().limit(MAX_BYTES).reader();
    let mut saved = File::create(path).map_err(Failure::Write)?;
    let mut buffer = vec![0; 1 << 16];
    let mut done = 0;
    loop {
        progress(Progress::Bytes { file, done, total });
        let count = body.read(&mut buffer).map_err(|error| Failure::Network(error.into()))?;
        if count == 0 {
            return saved.sync_all().map_err(Failure::Write);
        }
        saved.write_all(&buffer[..count]).map_err(Failure::Write)?;
        done += count as u64;
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// When a limit that is used up ends: `RateLimit: "resolvers";r=0;t=55` gives 55 s, and one more
/// because the hub rounds.
fn rate_limit_reset(headers: &HeaderMap) -> Option<Duration> {
    let reset_of = |limit: &str| {
        let mut values = limit.split(';').map(|value| value.replace(' ', ""));
        values.clone().find(|value| value == "r=0")?;
        values.find_map(|value| value.strip_prefix("t=")?.parse::<u32>().ok())
    };
    let seconds = header(headers, "ratelimit")?.split(',').filter_map(reset_of).max()?;
    Some(Duration::from_secs(u64::from(seconds) + 1))
}

#[cfg(test)]
mod tests;
