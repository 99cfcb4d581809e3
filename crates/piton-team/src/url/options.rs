//! The options that libpq knows, and the values that they were given.

use std::collections::HashMap;

use crate::{Error, Result};

/// What an option's value may be.
enum Kind {
    Text,
    Integer,
    OneOf(&'static [&'static str]),
    /// Of the values that libpq takes, Piton can honour only these.
    Only(&'static [&'static str]),
}

use Kind::{Integer, OneOf, Only, Text};

const SSL_MODES: &[&str] = &["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
const SESSION_KINDS: &[&str] =
    &["any", "read-write", "read-only", "primary", "standby", "prefer-standby"];

/// Each option of libpq 18 with its variable, if it has one.
const OPTIONS: &[(&str, &str, Kind)] = &[
    ("service", "PGSERVICE", Text),
    ("host", "PGHOST", Text),
    ("hostaddr", "PGHOSTADDR", Text),
    ("port", "PGPORT", Text),
    ("dbname", "PGDATABASE", Text),
    ("user", "PGUSER", Text),
    ("password", "PGPASSWORD", Text),
    ("passfile", "PGPASSFILE", Text),
    ("require_auth", "PGREQUIREAUTH", Text),
    ("requirepeer", "PGREQUIREPEER", Text),
    ("channel_binding", "PGCHANNELBINDING", OneOf(&["disable", "prefer", "require"])),
    ("options", "PGOPTIONS", Text),
    ("application_name", "PGAPPNAME", Text),
    ("fallback_application_name", "", Text),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", OneOf(SESSION_KINDS)),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS", OneOf(&["disable", "random"])),
    ("connect_timeout", "PGCONNECT_TIMEOUT", Integer),
    ("keepalives", "", Integer),
    ("keepalives_idle", "", Integer),
    ("keepalives_interval", "", Integer),
    ("keepalives_count", "", Integer),
    ("tcp_user_timeout", "", Integer),
    ("sslmode", "PGSSLMODE", OneOf(SSL_MODES)),
    ("sslnegotiation", "PGSSLNEGOTIATION", OneOf(&["postgres", "direct"])),
    ("sslrootcert", "PGSSLROOTCERT", Text),
    ("sslcrl", "PGSSLCRL", Text),
    ("sslcrldir", "PGSSLCRLDIR", Text),
    ("sslcert", "PGSSLCERT", Text),
    ("sslkey", "PGSSLKEY", Text),
    ("sslpassword", "", Text),
    ("sslcertmode", "PGSSLCERTMODE", OneOf(&["disable", "allow", "require"])),
    ("sslsni", "PGSSLSNI", Text),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", Text),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", Text),
    ("gssencmode", "PGGSSENCMODE", Only(&["disable", "prefer"])),
    ("replication", "", Only(&["0", "false", "off", "no"])),
    ("min_protocol_version", "PGMINPROTOCOLVERSION", Only(&["3.0"])),
    ("scram_client_key", "", Only(&[])),
    ("scram_server_key", "", Only(&[])),
    // These have no effect. Piton always speaks protocol 3.0 in UTF-8, and writes no key to a file.
    ("max_protocol_version", "PGMAXPROTOCOLVERSION", OneOf(&["3.0", "3.2", "latest"])),
    ("client_encoding", "", Text),
    ("sslcompression", "", Text),
    ("sslkeylogfile", "", Text),
    ("krbsrvname", "", Text),
    ("gsslib", "", Text),
    ("gssdelegation", "", Text),
    ("oauth_issuer", "", Text),
    ("oauth_client_id", "", Text),
    ("oauth_client_secret", "", Text),
    ("oauth_scope", "", Text),
];

pub(super) fn is_known(name: &str) -> bool {
    ["ssl", "requiressl"].contains(&name) || OPTIONS.iter().any(|(known, ..)| *known == name)
}

#[derive(Clone)]
struct Value {
    text: String,
    /// How a message names it, such as `PGPORT`.
    label: String,
}

/// The options that were given. No message shows a value, which may be part of a password.
#[derive(Clone, Default)]
pub(crate) struct Options(HashMap<&'static str, Value>);

impl Options {
    /// Sets an option unless it is set already. `source` is where it was written.
    pub(super) fn fill(&mut self, name: &str, text: &str, source: &str) -> Result<()> {
        let label = format!("{name} in {source}");
        let (name, text) = match name {
            "requiressl" => ("sslmode", if text.starts_with('1') { "require" } else { "prefer" }),
            _ => (name, text),
        };
        let Some((name, ..)) = OPTIONS.iter().find(|(known, ..)| *known == name) else {
            return Err(Error::Option(format!(
                "{label} is not an option of PostgreSQL; remove it"
            )));
        };
        self.0.entry(name).or_insert(Value { text: text.into(), label });
        Ok(())
    }

    /// Takes each option that is not set yet from its variable.
    pub(super) fn fill_from_variables(&mut self, variable: &dyn Fn(&str) -> Option<String>) {
        for (name, label, _) in OPTIONS.iter().filter(|(_, label, _)| !label.is_empty()) {
            if let Some(text) = variable(label) {
                self.0.entry(name).or_insert(Value { text, label: (*label).into() });
            }
        }
        if variable("PGREQUIRESSL").is_some_and(|text| text.starts_with('1')) {
            let value = Value { text: "require".into(), label: "PGREQUIRESSL".into() };
            self.0.entry("sslmode").or_insert(value);
        }
    }

    /// Checks each value by itself.
    pub(super) fn check(&self) -> Result<()> {
        for (name, _, kind) in OPTIONS {
            let Some(text) = self.get(name) else { continue };
            match kind {
                Integer if text.trim().parse::<i32>().is_err() => {
                    return Err(self.invalid(name, "use a whole number"));
                }
                OneOf(values) if !values.contains(&text) => {
                    return Err(self.invalid(name, &format!("use one of {}", values.join(", "))));
                }
                Only(values) if !values.contains(&text) => {
                    return Err(self.fault(name, "asks for what Piton cannot do; remove it"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// An option's value, unless it is empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.text.as_str()).filter(|text| !text.is_empty())
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name) == Some(value)
    }

    /// The items of a list that is separated by commas.
    pub fn list(&self, name: &str) -> Vec<&str> {
        self.get(name).map_or_else(Vec::new, |text| text.split(',').collect())
    }

    /// A number above zero. Any other stands for the default.
    pub fn positive(&self, name: &str) -> Option<u32> {
        self.get(name)?.trim().parse().ok().filter(|&number| number > 0)
    }

    pub fn invalid(&self, name: &str, advice: &str) -> Error {
        self.fault(name, &format!("is not valid; {advice}"))
    }

    /// An error that starts with the option's name and source.
    pub fn fault(&self, name: &str, fault: &str) -> Error {
        let label = self.0.get(name).map_or(name, |value| &value.label);
        Error::Option(format!("{label} {fault}"))
    }
}
