//! A data folder on a network share. A FUSE mount of a local folder stands in for the share, and the
//! folder itself for what the machine that exports it sees.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use rusqlite::Connection;

use crate::history::Transcript;
use crate::sandbox::{PITON, Sandbox, assert_has, is_stored};

const MARKER: &str = "../home/data/on-network-share";

/// Whether the header of a database says that it has a write-ahead log.
fn has_log(sandbox: &Sandbox, name: &str) -> bool {
    fs::read(sandbox.data().join(name)).unwrap()[18] == 2
}

struct Mount(PathBuf);

impl Drop for Mount {
    fn drop(&mut self) {
        _ = Command::new("fusermount").arg("-uz").arg(&self.0).status();
    }
}

#[test]
#[ignore = "needs bindfs"]
fn a_share_is_detected_and_its_server_follows() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "never force push"]);
    assert!(has_log(&sandbox, "ledger.db"));
    let share = Mount(sandbox.root.join("share"));
    fs::create_dir(&share.0).unwrap();
    let mut mount = Command::new("bindfs");
    // With direct I/O no memory can be shared through a file, as between two machines.
    mount.args(["--no-allow-other", "-o", "direct_io"]).arg(sandbox.data()).arg(&share.0);
    assert!(mount.status().expect("install bindfs").success());

    let mut client = sandbox.command(PITON);
    let added = client.env("PITON_HOME", &share.0).args(["rules", "add", "never rebase"]).output();
    assert!(added.as_ref().unwrap().status.success(), "{added:?}");
    assert_eq!(sandbox.rules(), ["never force push", "never rebase"]);
    sandbox.ok(&["import", Transcript::new(&sandbox, "s").user("hello").save()]);
    assert!(!has_log(&sandbox, "ledger.db") && !has_log(&sandbox, "archive.db"));
}

#[test]
fn a_store_that_moves_to_a_share_and_back_keeps_everything() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "never force push"]);
    sandbox.ok(&["import", Transcript::new(&sandbox, "s").user("the vault code is 6543").save()]);
    let marker = sandbox.write(MARKER, "");
    let session = sandbox.started("t");
    std::thread::scope(|scope| {
        for number in 0..6 {
            let rule = format!("never call service {number}");
            let sandbox = &sandbox;
            scope.spawn(move || sandbox.ok(&["rules", "add", &rule]));
        }
    });
    session.expect("deny", &["git push -f"]);
    assert_has(&sandbox.ok(&["search", "vault"]), &["6543"]);
    sandbox.ok(&["forget", "--exact", "vault code is 6543"]);
    assert!(!is_stored(&sandbox, "6543"));
    assert!(!has_log(&sandbox, "ledger.db") && !has_log(&sandbox, "archive.db"));
    assert!(!sandbox.data().join("ledger.db-wal").exists());
    let report = String::from_utf8(sandbox.run(&["doctor", "--all"]).stdout).unwrap();
    assert_has(&report, &["on a network share, is sound"]);

    fs::remove_file(marker).unwrap();
    assert_eq!(sandbox.rules().len(), 7);
    assert!(has_log(&sandbox, "ledger.db"));
}

#[test]
fn a_log_that_another_process_has_open_is_only_read() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["rules", "add", "never force push"]);
    let session = sandbox.started("s");
    let other = Connection::open(sandbox.ledger()).unwrap();
    other.execute_batch("SELECT 1 FROM rules").unwrap();
    sandbox.write(MARKER, "");
    let read =
        || ["db-wal", "db-shm"].map(|it| fs::read(sandbox.ledger().with_extension(it)).unwrap());
    let before = read();
    let reply = session.bash("git push -f");
    assert_eq!(reply.decision, "deny");
    assert_has(&reply.message, &["network share", "restart", "Rules still hold"]);
    assert!(read() == before);

    drop(other);
    assert_eq!(session.bash("git push -f").message, "");
    assert!(!has_log(&sandbox, "ledger.db"));
}
