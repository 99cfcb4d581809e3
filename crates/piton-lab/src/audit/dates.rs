//! Asks git since when each line of a rule file has had its words.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};

use piton_store::Micros;

/// The time of the commit that last changed each line, by line number. A line is left out if it is
/// not committed, or if it is in the oldest commit at hand and so may be older still.
pub(super) fn of_lines(file: &Path) -> HashMap<u32, Micros> {
    let mut git = Command::new("git");
    git.args(["-c", "blame.showRoot=false", "-c", "core.fsmonitor=false"]);
    git.args(["blame", "--line-porcelain", "--no-textconv", "-w", "-M", "--"]);
    git.arg(file.file_name().unwrap_or_default()).current_dir(file.parent().unwrap_or(file));
    // A partial clone must not fetch what it lacks.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    let output = git.stdin(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default();
    in_blame(&String::from_utf8_lossy(&output))
}

/// Each line of the file comes after its commit's hash and fields, and starts with a tab.
fn in_blame(blame: &str) -> HashMap<u32, Micros> {
    let (mut dates, mut number) = (HashMap::new(), 0);
    let (mut time, mut is_known) = (None, true);
    for line in blame.lines() {
        if let Some(seconds) = line.strip_prefix("author-time ") {
            time = seconds.parse::<Micros>().ok().and_then(|it| it.checked_mul(1_000_000));
        } else if line == "boundary" || line.starts_with("0000000000000000") {
            is_known = false;
        } else if line.starts_with('\t') {
            number += 1;
            dates.extend(time.take().filter(|_| is_known).map(|time| (number, time)));
            is_known = true;
        }
    }
    dates
}
