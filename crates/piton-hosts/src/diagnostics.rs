//! The lines of `piton doctor`'s report.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    /// Worth a look.
    Warning,
    /// Something does not work.
    Problem,
}

#[derive(Serialize)]
pub struct Diagnostic {
    /// What was looked at, such as `hooks` or `store`.
    pub check: &'static str,
    pub level: Severity,
    pub text: String,
    pub fix: Option<String>,
    /// What several findings like this one are called after their number: "globs match no file".
    #[serde(skip)]
    pub kind: Option<&'static str>,
}

#[derive(Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn ok(&mut self, check: &'static str, text: String) {
        self.0.push(Diagnostic { check, level: Severity::Ok, text, fix: None, kind: None });
    }

    pub fn warning(&mut self, check: &'static str, text: String, fix: impl Into<String>) {
        self.0.push(Diagnostic {
            check,
            level: Severity::Warning,
            text,
            fix: Some(fix.into()),
            kind: None,
        });
    }

    pub fn problem(&mut self, check: &'static str, text: String, fix: impl Into<String>) {
        self.0.push(Diagnostic {
            check,
            level: Severity::Problem,
            text,
            fix: Some(fix.into()),
            kind: None,
        });
    }

    /// Adds an error whose message has the form "cause; fix", as all of Piton's own do.
    pub fn error(&mut self, check: &'static str, level: Severity, error: &impl fmt::Display) {
        let message = error.to_string();
        let (text, fix) = message.rsplit_once("; ").unwrap_or((&message, "correct that"));
        self.0.push(Diagnostic {
            check,
            level,
            text: text.into(),
            fix: Some(fix.into()),
            kind: None,
        });
    }

    /// Gives one `kind` to the findings that `find` adds, so that a report lists them together.
    pub fn group(&mut self, kind: &'static str, find: impl FnOnce(&mut Self)) {
        let start = self.0.len();
        find(self);
        for finding in &mut self.0[start..] {
            finding.kind = Some(kind);
        }
    }

    pub fn count(&self, level: Severity) -> usize {
        self.0.iter().filter(|diagnostic| diagnostic.level == level).count()
    }
}
