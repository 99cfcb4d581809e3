//! Further upstreams, for a client with a provider of its own. Each has its own path on the proxy,
//! so no other client's key can reach it.

use std::sync::Arc;

use axum::http::request::Parts;
use parking_lot::Mutex;

use crate::Upstream;

#[derive(Default)]
pub(crate) struct Mounts(Mutex<Vec<(String, Arc<Upstream>)>>);

impl Mounts {
    /// Returns the path of the base URL that leads to `upstream`. It ends in the upstream's own host
    /// and path, since clients tell some providers by those.
    pub fn add(&self, upstream: Upstream) -> String {
        let mut mounts = self.0.lock();
        let host = upstream.url().domain().unwrap_or("upstream");
        let prefix = format!("/__piton__/{}/{host}", mounts.len());
        let path = format!("{prefix}{}", upstream.url().path().trim_end_matches('/'));
        mounts.push((prefix, Arc::new(upstream.without_path())));
        path
    }

    /// If a request is for a mount, takes the prefix off its path and attaches the upstream.
    pub fn resolve(&self, parts: &mut Parts) {
        let target = parts.uri.path_and_query().map_or("", |target| target.as_str());
        let found = self.0.lock().iter().find_map(|(prefix, upstream)| {
            let rest = target.strip_prefix(prefix)?;
            let uri = format!("/{}", rest.strip_prefix('/').unwrap_or(rest)).parse().ok()?;
            Some((uri, Arc::clone(upstream)))
        });
        if let Some((uri, upstream)) = found {
            parts.uri = uri;
            parts.extensions.insert(upstream);
        }
    }
}
