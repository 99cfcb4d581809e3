//! A blocking client of a running proxy's own routes.

use std::time::Duration;

use crate::sse::SseBuffer;
use crate::status::PREFIX;
use crate::upstream::{cause, client_builder};
use crate::{ProxyEvent, ProxyStatus};

const TIMEOUT: Duration = Duration::from_secs(2);
const NEEDS_TOKEN: &str = "the proxy requires a token; set PITON_TOKEN";

/// Asks the proxy at `address`, which is a host and a port.
pub fn status(address: &str, token: Option<&str>) -> Result<ProxyStatus, String> {
    let body = block_on(async {
        get(address, token, "status")?
            .timeout(TIMEOUT)
            .send()
            .await?
            .error_for_status()?
            .bytes()
            .await
    })?;
    let status = serde_json::from_slice(&body)
        .ok()
        .filter(|status: &ProxyStatus| !status.version.is_empty());
    status.ok_or_else(|| "another program has this port".into())
}

/// Whether a proxy listens at `address`, even one that keeps its routes closed.
pub fn is_up(address: &str) -> bool {
    status(address, None).map_or_else(|cause| cause == NEEDS_TOKEN, |_| true)
}

/// Calls `visit` with past and new events, until it returns false or the proxy stops.
pub fn follow(
    address: &str,
    token: Option<&str>,
    mut visit: impl FnMut(ProxyEvent) -> bool,
) -> Result<(), String> {
    block_on(async {
        let mut reply = get(address, token, "events")?.send().await?.error_for_status()?;
        let mut events = SseBuffer::default();
        while let Some(chunk) = reply.chunk().await? {
            events.push(&chunk);
            while let Some(data) = events.next_data() {
                if serde_json::from_slice(&data).is_ok_and(|event| !visit(event)) {
                    return Ok(());
                }
            }
        }
        Ok(())
    })
}

fn get(
    address: &str,
    token: Option<&str>,
    route: &str,
) -> reqwest::Result<reqwest::RequestBuilder> {
    let client = client_builder().no_proxy().tls_certs_only([]).connect_timeout(TIMEOUT).build()?;
    let request = client.get(format!("http://{address}{PREFIX}{route}"));
    Ok(match token {
        Some(token) => request.bearer_auth(token),
        None => request,
    })
}

fn block_on<T>(work: impl Future<Output = reqwest::Result<T>>) -> Result<T, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| error.to_string())?.block_on(work).map_err(|error| {
        match error.status() {
            Some(reqwest::StatusCode::UNAUTHORIZED) => NEEDS_TOKEN.into(),
            _ => cause(error),
        }
    })
}
