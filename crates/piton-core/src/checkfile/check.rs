//! Maps one `[[check]]` onto the guard's checks.

use piton_guard::{Access, Check, Conditions, Policy, Target, TextCondition, TextScope, TextTest};

use super::example::Example;
use super::fields::Fields;
use super::targets::{self, Bare};
use super::{Effect, Fault, WrittenCheck};

pub(super) const KEYS: [&str; 16] = [
    "rule", "run", "write", "read", "finish", "needs", "changed", "adds", "lacks", "text", "file",
    "under", "branch", "then", "fires", "passes",
];
/// The conditions that only some triggers can have, each with those triggers.
const LIMITED: [(&str, &[&str]); 5] = [
    ("adds", &["write", "run"]),
    ("lacks", &["write", "run"]),
    ("text", &["write", "run"]),
    ("file", &["write"]),
    ("under", &["run"]),
];
const SCOPES: [(&str, TextScope); 4] = [
    ("code", TextScope::Code),
    ("strings", TextScope::Strings),
    ("comments", TextScope::Comments),
    ("all", TextScope::All),
];
const AGES: [(&str, Access); 2] = [("new", Access::Create), ("existing", Access::Alter)];
const EFFECTS: [(&str, Effect); 3] =
    [("pause", Effect::Pause), ("ask", Effect::Ask), ("deny", Effect::Deny)];

pub(super) fn read(fields: &Fields<'_>, quotation: String) -> Result<WrittenCheck, Fault> {
    let trigger = trigger_key(fields)?;
    let targets = trigger_targets(fields, trigger)?;
    let (when, text_terms) = conditions(fields, trigger)?;
    let then = fields.choice("then", &EFFECTS)?;
    // The end of a turn can only be held once.
    let effect = then.filter(|_| trigger != "finish").unwrap_or(Effect::Pause);
    let examples = vec![Example::read(fields, true)?, Example::read(fields, false)?];

    let mut terms = text_terms;
    for (key, list) in [("on", &targets), ("needs", &when.needs), ("changed", &when.changed)] {
        terms.extend(list.iter().map(|target| format!("{key} {}", targets::spell(target))));
    }
    terms.extend(when.branch.iter().map(|name| format!("branch {name}")));
    terms.push(format!("under {}", when.under.join(", ")));
    terms.sort();
    terms.dedup();

    let policy = if effect == Effect::Ask { Policy::Ask } else { Policy::Deny };
    let check = |target| Check { when: when.clone(), is_guess: true, ..Check::new(policy, target) };
    let checks = targets.into_iter().map(check).collect();
    let entry = WrittenCheck::new(fields.line, quotation, effect, terms.join("\n"));
    Ok(WrittenCheck { checks, examples, ..entry })
}

/// The check's one trigger, if it suits the conditions.
fn trigger_key(fields: &Fields<'_>) -> Result<&'static str, Fault> {
    let mut given =
        Vec::from_iter(["run", "write", "read"].into_iter().filter(|it| fields.has(it)));
    if fields.flag("finish")? {
        given.push("finish");
    }
    let trigger = match given[..] {
        [trigger] => trigger,
        [] => {
            let cause =
                "the check has no trigger; give it `run`, `write`, `read` or `finish = true`";
            return Err(Fault { line: fields.line, cause: cause.to_owned() });
        }
        [first, second, ..] => {
            let cause =
                format!("`{first}` and `{second}` are two triggers; write a check for each");
            return Err(fields.fault(second, cause));
        }
    };
    for (key, triggers) in LIMITED {
        if fields.has(key) && !triggers.contains(&trigger) {
            let allowed = triggers.join("` or `");
            let cause = format!("`{key}` cannot apply to `{trigger}`, only to `{allowed}`");
            return Err(fields.fault(key, cause));
        }
    }
    if fields.has("text") && !fields.has("adds") && !fields.has("lacks") {
        return Err(fields.fault("text", "`text` says what `adds` or `lacks` reads; give one"));
    }
    if trigger == "finish" && !fields.has("needs") && !fields.has("changed") {
        return Err(fields.fault("finish", "this would hold every turn; give `needs` or `changed`"));
    }
    Ok(trigger)
}

fn trigger_targets(fields: &Fields<'_>, key: &str) -> Result<Vec<Target>, Fault> {
    let access = match key {
        "finish" => return Ok(vec![Target::Finish]),
        "run" => return listed(fields, key, |list| targets::actions(list, Bare::Command)),
        "read" => Access::Read,
        _ => fields.choice("file", &AGES)?.unwrap_or(Access::Write),
    };
    Ok(vec![listed(fields, key, |list| targets::files(access, list))?])
}

/// Also returns the conditions on text as terms of [`WrittenCheck::terms`].
fn conditions(fields: &Fields<'_>, trigger: &str) -> Result<(Conditions, Vec<String>), Fault> {
    let mut when = Conditions {
        needs: listed(fields, "needs", |list| targets::actions(list, Bare::Command))?,
        changed: listed(fields, "changed", |list| targets::actions(list, Bare::Write))?,
        under: listed(fields, "under", targets::globs)?,
        branch: listed(fields, "branch", branches)?,
        ..Conditions::default()
    };
    if trigger == "run" && when.under.is_empty() {
        when.under.push("**".to_owned());
    }
    let (scope, mut terms) = (fields.choice("text", &SCOPES)?, Vec::new());
    // What a file must have, such as a licence tag, is often in a comment.
    let tests =
        [("adds", TextTest::Adds, TextScope::Code), ("lacks", TextTest::Lacks, TextScope::All)];
    for (key, test, default) in tests {
        let Some(pattern) = fields.text(key)? else { continue };
        let fault = |cause: &str| fields.fault(key, format!("in `{key}`, {cause}"));
        if pattern.is_empty() {
            return Err(fault("the pattern is empty"));
        } else if pattern.contains('\u{8}') {
            return Err(fault("\\b is a backspace in double quotes; use single quotes"));
        }
        let scope = scope.unwrap_or(default);
        let condition = TextCondition::new(test, pattern, scope);
        when.text.push(condition.map_err(|cause| fault(&cause))?);
        terms.push(format!("{key} {scope:?} {pattern}"));
    }
    Ok((when, terms))
}

fn branches(names: &[&str]) -> Result<Vec<String>, String> {
    match names.iter().find(|name| name.starts_with('!')) {
        Some(name) => Err(format!("{name} would exclude, but branches can only be named")),
        None => targets::globs(names),
    }
}

fn listed<T>(
    fields: &Fields<'_>,
    key: &str,
    read: impl Fn(&[&str]) -> Result<T, String>,
) -> Result<T, Fault> {
    read(&fields.list(key)?).map_err(|cause| fields.fault(key, format!("in `{key}`, {cause}")))
}
