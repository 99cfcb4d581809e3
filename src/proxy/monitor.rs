//! Asks a running proxy, with the user's token if there is one.

use piton_proxy::{ProxyEvent, ProxyStatus, monitor};

use crate::settings;

pub fn status(address: &str) -> Result<ProxyStatus, String> {
    monitor::status(address, settings::TOKEN.text().as_deref())
}

pub fn follow(address: &str, visit: impl FnMut(ProxyEvent) -> bool) -> Result<(), String> {
    monitor::follow(address, settings::TOKEN.text().as_deref(), visit)
}
