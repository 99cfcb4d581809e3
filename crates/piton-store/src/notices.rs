//! Notices from background work, queued for the user's next prompt.

use crate::{Ledger, Result};

impl Ledger {
    pub(crate) fn add_notice(&self, project: &str, text: &str) -> Result<()> {
        self.write("INSERT INTO notices VALUES (?, ?)", [project, text]).map(drop)
    }

    /// Removes and returns a project's notices, oldest first. Takes no lock if there are none.
    pub fn take_notices(&self, project: &str) -> Result<Vec<String>> {
        let sql = "SELECT text FROM notices WHERE project = ? ORDER BY rowid";
        let notices = self.rows(sql, [project], |row| row.get(0))?;
        if !notices.is_empty() {
            self.write("DELETE FROM notices WHERE project = ?", [project])?;
        }
        Ok(notices)
    }
}
