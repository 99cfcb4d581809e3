//! Asks a running proxy, with the user's token if there is one.

use piton_proxy::{ProxyEvent, ProxyStatus, monitor};

use crate::environment::text_from;

pub fn token() -> Option<String> {
    text_from("PITON_TOKEN")
}

pub fn status(address: &str) -> Result<ProxyStatus, String> {
    monitor::status(address, token().as_deref())
}

pub fn follow(address: &str, visit: impl FnMut(ProxyEvent) -> bool) -> Result<(), String> {
    monitor::follow(address, token().as_deref(), visit)
}
