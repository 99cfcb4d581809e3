//! Connects with one string and environment through both Piton and the `psql` on `PATH`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::postgres::{PASSWORD, Postgres};
use crate::sandbox::{PITON, Sandbox, assert_lacks};

/// How a client's connection ended, as the server's log shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Tls,
    Plain,
    Fails,
}

pub struct Clients {
    pub server: Postgres,
    pub machine: Sandbox,
}

impl Clients {
    /// A server without TLS.
    pub fn start() -> Self {
        let server = Postgres::start();
        let clients = Self { machine: server.machine(), server };
        clients.restart("");
        clients
    }

    pub fn restart(&self, options: &str) {
        self.server.kill();
        self.server.resume(&format!("-c log_connections=on {options}"));
    }

    /// Restarts with a certificate from [`Clients::issue`].
    pub fn serve(&self, name: &str, options: &str) {
        let [certificate, key] = ["crt", "key"].map(|kind| format!("../{name}.{kind}"));
        self.restart(&format!(
            "-c ssl=on -c ssl_cert_file={certificate} -c ssl_key_file={key} {options}"
        ));
    }

    /// Sets the line of `pg_hba.conf` for TCP, from the next restart on.
    pub fn admit(&self, kind: &str, method: &str) {
        let lines = format!("local all all trust\n{kind} all all all {method}\n");
        fs::write(self.path("data/pg_hba.conf"), lines).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.server.folder.path().join(name)
    }

    #[track_caller]
    pub fn openssl(&self, arguments: &str) {
        self.server.run("openssl", &Vec::from_iter(arguments.split_whitespace()));
    }

    /// Makes `NAME.key` and `NAME.crt`, which is self-signed if `issuer` is `name`.
    pub fn issue(&self, name: &str, common_name: &str, issuer: &str, extensions: &[&str]) {
        let request = format!("-keyout {name}.key -out {name}.csr -subj /CN={common_name}");
        self.openssl(&format!("req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes {request}"));
        let mut options = match issuer == name {
            true => format!("-signkey {name}.key"),
            false => format!("-CA {issuer}.crt -CAkey {issuer}.key"),
        };
        // Without extensions the certificate is of version 1.
        if !extensions.is_empty() {
            fs::write(self.path("extensions"), extensions.join("\n")).unwrap();
            options += " -extfile extensions";
        }
        self.openssl(&format!("x509 -req -in {name}.csr -out {name}.crt {options}"));
    }

    pub fn issue_authority(&self, name: &str, issuer: &str) {
        self.issue(name, name, issuer, &["basicConstraints=critical,CA:TRUE"]);
    }

    /// Appends certificates to another's file.
    pub fn append(&self, name: &str, others: &[&str]) {
        let read = |name: &&str| fs::read_to_string(self.path(&format!("{name}.crt"))).unwrap();
        let chain = String::from_iter([name].iter().chain(others).map(read));
        fs::write(self.path(&format!("{name}.crt")), chain).unwrap();
    }

    /// Writes a file in the user's home, for that user alone.
    pub fn at_home(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.machine.write(&format!("../home/{name}"), content);
        set_mode(&path, 0o600);
        path
    }

    /// Copies a file from the server's folder to `~/.postgresql`.
    pub fn install(&self, file: &str, name: &str) -> PathBuf {
        self.at_home(&format!(".postgresql/{name}"), fs::read(self.path(file)).unwrap())
    }

    /// Both clients must have the outcome. Returns what Piton said.
    ///
    /// A `text` that starts with `?` or `@HOST` is completed to the admin's URL. `PORT` and `DIR`
    /// stand for the server's port and folder. Variables come first, as in `PGPORT=1; postgres://`.
    #[track_caller]
    pub fn expect(&self, outcome: Outcome, text: &str) -> String {
        assert_eq!(self.psql(text).0, outcome, "psql, with {text}: {}", self.psql(text).1);
        self.expect_of_piton(outcome, text)
    }

    #[track_caller]
    pub fn expect_of_piton(&self, expected: Outcome, text: &str) -> String {
        let mut command = self.machine.command(PITON);
        let url = self.prepare(&mut command, text);
        let (outcome, said) = self.observe(command.arg("sync").env("PITON_TEAM_URL", url));
        assert_eq!(outcome, expected, "Piton, with {text}: {said}");
        assert_lacks(&said, &[PASSWORD, "panicked"]);
        said
    }

    pub fn psql(&self, text: &str) -> (Outcome, String) {
        let mut command = self.machine.command(which::which("psql").unwrap());
        let url = self.prepare(&mut command, text);
        self.observe(command.args(["--no-psqlrc", "--no-password", "-c", "SELECT 1", "-d", &url]))
    }

    /// Fails the test if `psql` is too old for its options.
    pub fn need_psql_17(&self) {
        let (_, said) = self.psql("?sslmode=disable&sslnegotiation=postgres");
        assert_eq!(said, "", "put psql 17 or later on PATH");
    }

    /// Sets the variables, and returns the connection string.
    fn prepare(&self, command: &mut Command, text: &str) -> String {
        let (variables, url) = text.rsplit_once("; ").unwrap_or(("", text));
        let (host, query) = url.split_once('?').unwrap_or((url, ""));
        let url = match host.strip_prefix('@').or(host.is_empty().then_some("localhost")) {
            Some(host) => format!("postgres://admin:{PASSWORD}@{host}:PORT/postgres?{query}"),
            None => url.into(),
        };
        for (name, value) in variables.split("; ").filter_map(|pair| pair.split_once('=')) {
            command.env(name, self.expand(value));
        }
        self.expand(&url)
    }

    pub fn expand(&self, text: &str) -> String {
        let folder = self.server.folder.path().to_str().unwrap();
        text.replace("PORT", &self.server.port.to_string()).replace("DIR", folder)
    }

    fn observe(&self, command: &mut Command) -> (Outcome, String) {
        let output = command.output().unwrap();
        let outcome = match output.status.success() {
            true if self.last_login().contains("SSL enabled") => Outcome::Tls,
            true => Outcome::Plain,
            false => Outcome::Fails,
        };
        (outcome, String::from_utf8(output.stderr).unwrap())
    }

    /// The server's log line for the latest connection.
    pub fn last_login(&self) -> String {
        let log = fs::read_to_string(self.path("log")).unwrap();
        log.lines().rfind(|line| line.contains("connection authorized")).unwrap().into()
    }
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}
