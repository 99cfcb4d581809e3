//! A real PostgreSQL of a test's own, and machines that use it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};

use crate::sandbox::Sandbox;

pub const PASSWORD: &str = "hunter2";
pub const SHOP: &str = "example.com/acme/shop";
/// PostgreSQL does not run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    pub folder: tempfile::TempDir,
    pub port: u16,
    programs: PathBuf,
}

impl Postgres {
    pub fn start() -> Self {
        let versions =
            std::fs::read_dir("/usr/lib/postgresql").expect("install Debian's postgresql");
        let programs = versions
            .map(|it| it.unwrap().path().join("bin"))
            .filter(|it| it.join("initdb").exists())
            .max()
            .unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { folder: tempfile::tempdir().unwrap(), port, programs };
        if server.folder.path().metadata().unwrap().uid() == 0 {
            chown(server.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        server.run(
            "initdb",
            &[
                "-D", "data", "-U", "postgres", "-N", "-E", "UTF8", "--auth-local=trust",
                "--auth-host=scram-sha-256",
            ],
        );
        server.resume("");
        server.sql(&format!("CREATE ROLE admin LOGIN PASSWORD '{PASSWORD}'; GRANT CREATE ON DATABASE postgres TO admin"));
        server
    }

    pub fn command(&self, program: &str) -> Command {
        let own = Some(self.programs.join(program)).filter(|path| path.exists());
        let (mut command, owner) =
            (Command::new(own.unwrap_or(program.into())), self.folder.path().metadata().unwrap());
        command
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .current_dir(&self.folder)
            .uid(owner.uid())
            .gid(owner.gid());
        command
    }

    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn resume(&self, options: &str) {
        let options = format!(
            "-p {} -h 127.0.0.1 -k {} -F {options}",
            self.port,
            self.folder.path().display()
        );
        self.run("pg_ctl", &["start", "-D", "data", "-l", "log", "-o", &options]);
    }

    /// As in a crash.
    pub fn kill(&self) {
        _ = self.command("pg_ctl").args(["stop", "-D", "data", "-m", "immediate"]).output();
    }

    pub fn psql(&self, role: &str) -> Child {
        let mut command = self.command("psql");
        command.args([
            "-XqAt",
            "-v",
            "ON_ERROR_STOP=1",
            "-d",
            "postgres",
            "-U",
            role,
            "-p",
            &self.port.to_string(),
            "-h",
        ]);
        command
            .arg(self.folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn sql_as(&self, role: &str, sql: &str) -> Output {
        let mut psql = self.psql(role);
        psql.stdin.take().unwrap().write_all(sql.as_bytes()).unwrap();
        psql.wait_with_output().unwrap()
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        let output = self.sql_as("postgres", sql);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Every row of Piton's tables, with bytes as text.
    pub fn dump(&self) -> String {
        let tables = ["rules", "originals", "entries", "erasures", "plans", "prompts"];
        let rows = tables.map(|table| format!("SELECT * FROM piton.{table};"));
        self.sql(&format!("SET bytea_output = escape; {}", rows.concat()))
    }

    /// A machine with a clone of the shop, whose role owns the schema.
    pub fn machine(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        set_remote(&sandbox, "git@example.com:acme/shop.git");
        connect(&sandbox, "admin", self.port);
        sandbox
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.kill();
    }
}

pub fn set_remote(sandbox: &Sandbox, url: &str) {
    sandbox.write(".git/config", format!("[remote \"origin\"]\n\turl = {url}\n"));
}

pub fn set_url(sandbox: &Sandbox, url: &str) {
    sandbox.write("../home/.config/piton/config.toml", format!("team.url = '{url}'"));
}

pub fn connect(sandbox: &Sandbox, role: &str, port: u16) {
    set_url(
        sandbox,
        &format!("postgres://{role}:{PASSWORD}@127.0.0.1:{port}/postgres?sslmode=disable"),
    );
}

/// A way to the server that falls silent after some bytes from its clients.
pub struct Stalling {
    pub port: u16,
    left: Arc<AtomicIsize>,
}

impl Stalling {
    pub fn new(server: &Postgres, bytes: isize) -> Self {
        let (listener, target) = (TcpListener::bind("127.0.0.1:0").unwrap(), server.port);
        let relay =
            Self { port: listener.local_addr().unwrap().port(), left: Arc::new(bytes.into()) };
        let left = Arc::clone(&relay.left);
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let Ok(mut server) = TcpStream::connect(("127.0.0.1", target)) else { continue };
                let (mut from, mut to, left) =
                    (server.try_clone().unwrap(), client.try_clone().unwrap(), Arc::clone(&left));
                std::thread::spawn(move || {
                    (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both))
                });
                std::thread::spawn(move || {
                    let mut buffer = [0; 8192];
                    while let Ok(count @ 1..) = client.read(&mut buffer) {
                        if left.fetch_sub(count as isize, Ordering::SeqCst) > 0 {
                            _ = server.write_all(&buffer[..count]);
                        }
                    }
                    server.shutdown(Shutdown::Both)
                });
            }
        });
        relay
    }

    pub fn stall(&self) {
        self.left.store(0, Ordering::SeqCst);
    }

    pub fn has_stalled(&self) -> bool {
        self.left.load(Ordering::SeqCst) <= 0
    }
}
