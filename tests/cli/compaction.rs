//! Compactions that Piton does for a host.
