//! Finds a server among those of a URL, in the order that libpq tries them.

mod auth;
mod login;
mod socket;

use std::time::Duration;

pub(crate) use auth::AuthMethods;
pub(crate) use login::Driver;
use login::Login;
pub(crate) use socket::Socket;
use tokio_postgres::Client;

use crate::url::Server;
use crate::{Error, Result, Url};

/// Connects to the first server that answers and is of the wanted kind. Each address gets `timeout`,
/// unless the URL has a `connect_timeout`.
pub(crate) async fn connect(url: &Url, timeout: Duration) -> Result<(Client, Driver)> {
    let given = url.options.positive("connect_timeout");
    let timeout = given.map_or(timeout, |seconds| Duration::from_secs(seconds.into()));
    match url.options.get("target_session_attrs").unwrap_or("any") {
        "prefer-standby" => match find(url, "standby", timeout).await {
            Err(error) if leaves_other_hosts(&error) => find(url, "any", timeout).await,
            result => result,
        },
        kind => find(url, kind, timeout).await,
    }
}

async fn find(url: &Url, kind: &str, timeout: Duration) -> Result<(Client, Driver)> {
    let mut last_error = Error::Unreachable("its host has no address".into());
    for server in in_order(url, url.servers.clone()) {
        let addresses = within(timeout, async { Ok(socket::resolve(&server).await?) }).await;
        let addresses = addresses.unwrap_or_else(|error| {
            last_error = at(&server, error);
            Vec::new()
        });
        for address in in_order(url, addresses) {
            let attempt = async {
                let (client, driver) =
                    Login { url, server: &server, address: &address }.run().await?;
                check_kind(&client, kind).await.map(|()| (client, driver))
            };
            match within(timeout, attempt).await {
                Err(error) if leaves_other_hosts(&error) => last_error = at(&server, error),
                result => return result,
            }
        }
    }
    Err(last_error)
}

/// Names the server, which may have come from a variable or a file.
fn at(server: &Server, error: Error) -> Error {
    let Error::Unreachable(cause) = error else { return error };
    Error::Unreachable(format!("{:?}, port {}: {cause}", server.host, server.port))
}

/// A failed login or certificate ends the search.
fn leaves_other_hosts(error: &Error) -> bool {
    matches!(error, Error::Unreachable(_) | Error::Slow)
}

fn in_order<T>(url: &Url, mut items: Vec<T>) -> Vec<T> {
    if url.options.is("load_balance_hosts", "random") {
        fastrand::shuffle(&mut items);
    }
    items
}

/// Checks `target_session_attrs`.
async fn check_kind(client: &Client, kind: &str) -> Result<()> {
    let condition = match kind {
        "read-write" => "current_setting('transaction_read_only') = 'off'",
        "read-only" => "current_setting('transaction_read_only') = 'on'",
        "primary" => "NOT pg_catalog.pg_is_in_recovery()",
        "standby" => "pg_catalog.pg_is_in_recovery()",
        _ => return Ok(()),
    };
    if client.query_typed(&format!("SELECT WHERE {condition}"), &[]).await?.is_empty() {
        return Err(Error::Unreachable(format!("target_session_attrs={kind} is not met")));
    }
    Ok(())
}

pub(crate) async fn within<T>(
    timeout: Duration,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::time::timeout(timeout, work).await.map_err(|_| Error::Slow)?
}
