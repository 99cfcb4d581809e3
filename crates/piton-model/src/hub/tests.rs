use super::*;
use crate::mock::{MockServer, reply};

const TOKEN: &str = "dummy-token";

/// Plays `replies` and then serves every file. Returns the result, the requests and the notices.
fn run(name: &str, mut replies: Vec<Vec<u8>>) -> (Result<()>, Vec<String>, Vec<String>) {
    replies.extend(FILES.map(|file| reply(200, "", file)));
    let (server, folder) = (MockServer::start(replies), tempfile::tempdir().unwrap());
    let mut notices = Vec::new();
    let result =
        Hub::new(&server.url, Some(TOKEN.into())).download(name, folder.path(), &mut |news| {
            if let Progress::Waiting(notice) = news {
                notices.push(notice);
            }
        });
    (result, server.requests(), notices)
}

fn revisions(requests: &[String]) -> Vec<&str> {
    requests.iter().filter_map(|it| it.split_once("/resolve/")?.1.split('/').next()).collect()
}

fn with_token(requests: &[String]) -> Vec<bool> {
    requests.iter().map(|it| it.contains(&format!("authorization: Bearer {TOKEN}\r\n"))).collect()
}

#[test]
fn a_busy_hub_is_asked_again_when_it_says() {
    let broken_off = reply(200, "", "x".repeat(200))[..100].to_vec();
    let limited = reply(429, "ratelimit: \"api\";r=9;t=200, \"resolvers\";r=0;t=0\r\n", "");
    let down = reply(503, "retry-after: 0\r\nratelimit: \"resolvers\";r=9;t=200\r\n", "");
    let (result, _, notices) = run("a/b", vec![broken_off, limited, down]);
    result.unwrap();
    assert_eq!(notices[1], "the hub answered 429 Too Many Requests; trying again in 1 s");
    assert_eq!(notices[2], "the hub answered 503 Service Unavailable; trying again in 0 s");
}

#[test]
fn a_hub_that_stays_busy_is_given_up() {
    let (result, requests, _) = run("a/b", vec![reply(429, "retry-after: 0\r\n", ""); 9]);
    assert!(result.unwrap_err().to_string().contains("429"));
    assert_eq!(requests.len(), 6);
    let (result, requests, _) = run("a/b", vec![reply(429, "retry-after: 3600\r\n", "")]);
    assert!(result.unwrap_err().to_string().ends_with("try again in 3600 s"));
    assert_eq!(requests.len(), 1);
}

#[test]
fn the_token_goes_to_the_hub_and_no_further() {
    let storage = MockServer::start(vec![reply(200, "", "")]);
    let redirect = |to: &str| reply(302, &format!("location: {to}\r\n"), "");
    let (result, requests, _) = run("a/b", vec![redirect("/api/cache"), redirect(&storage.url)]);
    result.unwrap();
    assert_eq!(with_token(&requests), [true; 4]);
    assert_eq!(with_token(&storage.requests()), [false]);
}

#[test]
fn an_expired_token_does_not_stop_a_public_model() {
    let (result, requests, _) = run("a/b", vec![reply(401, "", "")]);
    result.unwrap();
    assert_eq!(with_token(&requests), [true, false, false, false]);
    let error = run("a/b", vec![reply(401, "", TOKEN); 2]).0.unwrap_err().to_string();
    assert!(error.contains("your token") && !error.contains(TOKEN), "{error}");
}

#[test]
fn all_files_come_from_one_commit() {
    assert_eq!(revisions(&run(DEFAULT_MODEL, Vec::new()).1), [DEFAULT_REVISION; 3]);

    let commit = "c".repeat(40);
    let named = reply(307, &format!("x-repo-commit: {commit}\r\nlocation: /cache\r\n"), "");
    assert_eq!(revisions(&run("a/b", vec![named.clone()]).1), [MAIN, &commit, &commit]);

    let from_mirror = run(DEFAULT_MODEL, vec![reply(404, "", ""), named]).1;
    assert_eq!(revisions(&from_mirror), [DEFAULT_REVISION, MAIN, &commit, &commit]);
}
