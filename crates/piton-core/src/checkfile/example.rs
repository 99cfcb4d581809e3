//! Plays a check's examples in an imagined project. Nothing is run.

use std::collections::BTreeMap;

use piton_guard::{
    Access, AnchoredCheck, Check, FileEffect, FileSystem, History, PastStep, Paths, Target,
    TextChange, ToolCall, ToolInput,
};

use super::fields::Fields;
use super::targets::split_kind;
use super::{Fault, WrittenCheck};
use crate::Masked;
use crate::display::abridged;

const ROOT: &str = "/project";
/// Checked out until an example names another.
const DEFAULT_BRANCH: &str = "example";
const KINDS: [&str; 6] = ["run", "write", "read", "tool", "given", "branch"];

/// The steps of a session, of which the last is judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub line: u32,
    /// True for `fires`, and false for `passes`.
    pub must_fire: bool,
    steps: Vec<ExampleStep>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum ExampleStep {
    Run(String),
    /// A path, and the whole text that the file gets.
    Write(String, String),
    Read(String),
    Tool(String),
    Finish,
    /// A file from before the session, with its text.
    Given(String, String),
    Branch(String),
}

/// How a check did on one of its examples.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    pub line: u32,
    pub must_fire: bool,
    /// Why the example does not hold, if it does not.
    pub failure: Option<String>,
}

impl Example {
    pub(super) fn read(fields: &Fields<'_>, must_fire: bool) -> Result<Self, Fault> {
        let (key, not) = if must_fire { ("fires", "") } else { ("passes", " not") };
        let steps = Vec::from_iter(fields.list(key)?.into_iter().map(ExampleStep::read));
        match steps.last() {
            None => {
                let cause =
                    format!("the check needs `{key}`, an example on which it must{not} fire");
                Err(fields.fault(key, cause))
            }
            Some(ExampleStep::Given(..) | ExampleStep::Branch(_)) => {
                Err(fields.fault(key, format!("`{key}` must end with the call that is judged")))
            }
            Some(_) => Ok(Self { line: fields.line_of(key), must_fire, steps }),
        }
    }

    /// What the last step does against a check, or else why none of them fires.
    fn play(&self, checks: &[Check]) -> Result<String, &'static str> {
        let mut project = Project { files: BTreeMap::new(), branch: DEFAULT_BRANCH.to_owned() };
        let (mut past, mut call) = (Vec::new(), ToolCall::default());
        for (at, step) in self.steps.iter().enumerate() {
            call = step.call(&project);
            if at + 1 < self.steps.len() {
                past.extend(call.steps(true, &project));
                project.apply(step);
            }
        }
        let now = past.len() as i64;
        let past = (0..).zip(past).map(|(at, step)| PastStep { step, at, has_failed: false });
        let history = History::new(past.collect(), &project);
        let judge = |check: &Check| judge(&call, check, (&history, now), &project);
        let outcomes = Vec::from_iter(checks.iter().map(judge));
        let fired = outcomes.iter().find_map(|outcome| outcome.clone().ok());
        let nearest = outcomes.into_iter().filter_map(Result::err).max();
        fired.ok_or(nearest.unwrap_or(Miss::Trigger).reason())
    }
}

/// The first test at which a check let a call pass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Miss {
    Trigger,
    Age,
    Place,
    Text,
    Change,
    Step,
}

impl Miss {
    fn reason(self) -> &'static str {
        match self {
            Self::Trigger => "its last step does not match the trigger",
            Self::Age => "`file` does not hold; the step `given PATH` makes a file an existing one",
            Self::Place => "`under` or `branch` does not hold; use `cd DIR && …` or `branch NAME`",
            Self::Text => "`adds` or `lacks` does not hold; see `text`, and use `write PATH: TEXT`",
            Self::Change => "no earlier step matches `changed`",
            Self::Step => "an earlier step meets `needs`",
        }
    }
}

/// Tries the check with ever more of its conditions, to tell which one does not hold.
fn judge(
    call: &ToolCall,
    check: &Check,
    past: (&History, i64),
    fs: &Project,
) -> Result<String, Miss> {
    let test = |check: &Check, miss| {
        let placed = AnchoredCheck { check, folder: ROOT };
        let violation = piton_guard::find_violation(call, placed, &[], fs).ok_or(miss)?;
        if check.when.is_duty() {
            piton_guard::find_skipped_step(call, placed, past, &|_| true, fs).ok_or(miss)?;
        }
        Ok(violation.operation)
    };
    let mut part = Check::new(check.policy, check.target.clone());
    if let Target::Files(access @ (Access::Create | Access::Alter), _) = &mut part.target {
        *access = Access::Write;
    }
    test(&part, Miss::Trigger)?;
    part = sparing_own_files(&Check::new(check.policy, check.target.clone()), past.0);
    test(&part, Miss::Age)?;
    (part.when.under, part.when.branch) = (check.when.under.clone(), check.when.branch.clone());
    test(&part, Miss::Place)?;
    part.when.text = check.when.text.clone();
    test(&part, Miss::Text)?;
    part.when.changed = check.when.changed.clone();
    test(&part, Miss::Change)?;
    part.when.needs = check.when.needs.clone();
    test(&part, Miss::Step)
}

/// A check with `file = "existing"`, but not for the files that the session has written. It either
/// made them, or was let through to them.
pub fn sparing_own_files(check: &Check, history: &History) -> Check {
    let mut check = check.clone();
    let own = Vec::from_iter(history.changed_paths().map(|path| format!("/{path}")));
    if matches!(check.target, Target::Files(Access::Alter, _)) && !own.is_empty() {
        check.except.push(Target::Files(Access::Write, Paths::Globs(own)));
    }
    check
}

impl WrittenCheck {
    /// Plays `fires` and `passes`. An `[[ignore]]` has neither.
    pub fn try_examples(&self) -> Vec<Trial> {
        let trial = |example: &Example| {
            let failure = match (example.play(&self.checks), example.must_fire) {
                (Ok(_), true) | (Err(_), false) => None,
                (Err(reason), true) => Some(format!("`fires` does not fire: {reason}")),
                (Ok(deed), false) => {
                    let deed = abridged(Masked::new(&deed).as_str(), 120);
                    Some(format!("`passes` fires, as it would {deed}"))
                }
            };
            Trial { line: example.line, must_fire: example.must_fire, failure }
        };
        self.examples.iter().map(trial).collect()
    }
}

impl ExampleStep {
    fn read(text: &str) -> Self {
        let with_text = |rest: &str| {
            let (path, text) = rest.split_once(':').unwrap_or((rest, ""));
            (absolute(path), format!("{}\n", text.strip_prefix([' ', '\n']).unwrap_or(text)))
        };
        match split_kind(text, &KINDS).unwrap_or(("run", text)) {
            (kind @ ("write" | "given"), rest) => {
                let (path, text) = with_text(rest);
                if kind == "write" { Self::Write(path, text) } else { Self::Given(path, text) }
            }
            ("read", path) => Self::Read(absolute(path)),
            ("tool", name) => Self::Tool(name.trim().to_owned()),
            ("branch", name) => Self::Branch(name.trim().to_owned()),
            _ if text.trim().eq_ignore_ascii_case("finish") => Self::Finish,
            (_, script) => Self::Run(script.to_owned()),
        }
    }

    /// The call that the step is. One that only sets the scene makes a call that does nothing.
    fn call(&self, project: &Project) -> ToolCall {
        let file =
            |effect, path: &str, change| ToolInput::Files(vec![(effect, path.into(), change)]);
        let (tool, input) = match self {
            Self::Run(script) => ("Bash", ToolInput::Shell(script.clone())),
            Self::Write(path, text) => {
                ("Write", file(FileEffect::Put, path, Some(TextChange::Whole(text.clone()))))
            }
            Self::Read(path) => ("Read", file(FileEffect::Read, path, None)),
            Self::Tool(name) => (name.as_str(), ToolInput::Files(Vec::new())),
            Self::Finish => return ToolCall::finish(),
            Self::Given(..) | Self::Branch(_) => return ToolCall::default(),
        };
        ToolCall::read(tool, input, ROOT, project)
    }
}

fn absolute(path: &str) -> String {
    format!("{ROOT}/{}", path.trim().trim_start_matches("./").trim_start_matches('/'))
}

/// The files that an example has given or written, by absolute path.
struct Project {
    files: BTreeMap<String, String>,
    branch: String,
}

impl Project {
    fn apply(&mut self, step: &ExampleStep) {
        match step {
            ExampleStep::Write(path, text) | ExampleStep::Given(path, text) => {
                self.files.insert(path.clone(), text.clone());
            }
            ExampleStep::Branch(name) => self.branch.clone_from(name),
            _ => {}
        }
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        self.files.keys().map(String::as_str).filter(move |path| path.starts_with(&prefix))
    }
}

impl FileSystem for Project {
    fn root(&self) -> &str {
        ROOT
    }

    fn home(&self) -> Option<&str> {
        Some("/home/user")
    }

    fn spellings(&self, path: &str, _: bool) -> Vec<String> {
        let mut parts = Vec::new();
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        vec![format!("/{}", parts.join("/"))]
    }

    fn exists(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.is_folder(path)
    }

    fn is_folder(&self, path: &str) -> bool {
        path == ROOT || self.below(path).next().is_some()
    }

    fn text_of(&self, path: &str) -> Option<String> {
        self.files.get(path).cloned()
    }

    fn any_below(
        &self,
        folder: &str,
        _: Option<usize>,
        test: &dyn Fn(&str) -> bool,
    ) -> Option<bool> {
        Some(self.below(folder).any(test))
    }

    fn names_below(&self, _: &str, _: usize) -> Option<Vec<String>> {
        None
    }

    fn branch_in(&self, _: &str) -> Option<String> {
        Some(self.branch.clone())
    }
}
