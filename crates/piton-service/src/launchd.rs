//! Starts and stops a user's service on macOS.
//!
//! `launchctl load` and `unload` exit with 0 even when they fail, so `bootstrap` and `bootout` are
//! used instead.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

/// Together a little longer than the `ExitTimeOut` after which launchd kills the service.
const PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSES: usize = 950;

/// Runs `launchctl` with these arguments.
type Launchctl<'a> = &'a dyn Fn(&[&str]) -> Result<()>;

pub(super) struct LaunchAgent<'a> {
    domain: String,
    target: String,
    launchctl: Launchctl<'a>,
}

impl<'a> LaunchAgent<'a> {
    pub(super) fn new(user_id: &str, label: &str, launchctl: Launchctl<'a>) -> Self {
        let domain = format!("gui/{user_id}");
        Self { target: format!("{domain}/{label}"), domain, launchctl }
    }

    pub(super) fn restart(&self, property_list: &Path) -> Result<()> {
        self.stop()?;
        // A service that was once disabled cannot be loaded.
        (self.launchctl)(&["enable", &self.target])?;
        (self.launchctl)(&["bootstrap", &self.domain, &property_list.to_string_lossy()])
    }

    /// Returns once the service is gone, since it cannot be loaded again before that.
    pub(super) fn stop(&self) -> Result<()> {
        if !self.is_loaded() {
            return Ok(());
        }
        // It also fails for a service that is slow to exit.
        let asked = (self.launchctl)(&["bootout", &self.target]);
        for _ in 0..MAX_PAUSES {
            if !self.is_loaded() {
                return Ok(());
            }
            std::thread::sleep(PAUSE);
        }
        asked?;
        bail!("{} has not stopped", self.target)
    }

    fn is_loaded(&self) -> bool {
        (self.launchctl)(&["print", &self.target]).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};

    use anyhow::ensure;

    use super::*;

    /// Restarts a service that `print` finds so many times. Returns the other calls of `launchctl`.
    fn restart(times_found: usize, failing_verb: &str) -> (Result<()>, Vec<String>) {
        let (left, calls) = (Cell::new(times_found), RefCell::new(Vec::new()));
        let launchctl = |words: &[&str]| {
            if words[0] == "print" {
                ensure!(left.replace(left.get().saturating_sub(1)) > 0, "Could not find service");
                return Ok(());
            }
            calls.borrow_mut().push(words.join(" "));
            ensure!(words[0] != failing_verb, "Input/output error");
            ensure!(words[0] != "bootstrap" || left.get() == 0, "service already loaded");
            Ok(())
        };
        let result = LaunchAgent::new("501", "piton", &launchctl).restart(Path::new("/a.plist"));
        (result, calls.take())
    }

    #[test]
    fn a_service_that_is_not_loaded_is_only_started() {
        let (result, calls) = restart(0, "");
        result.unwrap();
        assert_eq!(calls, ["enable gui/501/piton", "bootstrap gui/501 /a.plist"]);
    }

    #[test]
    fn a_restart_waits_for_a_service_that_is_slow_to_exit() {
        let (result, calls) = restart(3, "bootout");
        result.unwrap();
        assert_eq!((calls[0].as_str(), calls.len()), ("bootout gui/501/piton", 3));
    }

    #[test]
    fn a_service_that_cannot_be_loaded_is_an_error() {
        assert_eq!(restart(0, "bootstrap").0.unwrap_err().to_string(), "Input/output error");
    }
}
