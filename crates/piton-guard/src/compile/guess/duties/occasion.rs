//! When a step is due: "before you commit or push", "after changing api/", "Definition of done".

use super::changes::{self, Change};
use super::lexicon as words;
use crate::check::{Access, Paths, Target};
use crate::compile::guess::hazards;
use crate::compile::guess::spot::topic_at;
use crate::compile::lexicon::{self as lex, PhraseList};
use crate::compile::nouns::{Aim, Verb};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::tables::{Action, FileKind};

const ACTIONS: [(PhraseList, Action); 9] = [
    (words::DEADLINE_COMMIT, Action::Commit),
    (words::DEADLINE_PUSH, Action::Push),
    (words::DEADLINE_PULL_REQUEST, Action::OpenPullRequest),
    (words::DEADLINE_PULL, Action::Pull),
    (words::DEADLINE_MERGE, Action::Merge),
    (words::DEADLINE_DEPLOY, Action::Deploy),
    (words::DEADLINE_PUBLISH, Action::Publish),
    (words::DEADLINE_MIGRATE, Action::Migrate),
    (words::DEADLINE_RESTART, Action::RestartService),
];
/// After another action, such as a merge, the step is usually left for a later turn.
const WITH_FOLLOW_UP: [Action; 6] = [
    Action::Commit,
    Action::Deploy,
    Action::Publish,
    Action::Migrate,
    Action::Pull,
    Action::Rebase,
];
const MAX_DEADLINE_WORDS: usize = 7;
const SCHEMA_STATEMENTS: [&str; 3] = ["ALTER ", "DROP ", "TRUNCATE "];
pub(super) const DATABASE_ENDINGS: [&str; 3] = [".db", ".sqlite", ".sqlite3"];
const CHECKLISTS: [(PhraseList, Target); 5] = [
    (words::COMMIT_CHECKLISTS, Target::Action(Action::Commit)),
    (words::PUSH_CHECKLISTS, Target::Action(Action::Push)),
    (words::PULL_REQUEST_CHECKLISTS, Target::Action(Action::OpenPullRequest)),
    (words::DEPLOY_CHECKLISTS, Target::Action(Action::Deploy)),
    (words::FINISH_CHECKLISTS, Target::Finish),
];

#[derive(Clone, Debug, Default)]
pub(super) struct Occasion {
    /// What the step must come before. With none, it is due by the end of the turn.
    pub deadlines: Vec<Aim>,
    /// The changes that call for the step, if the rule names any.
    pub changed: Vec<Target>,
}

impl Occasion {
    pub(super) fn finishing() -> Self {
        Self { deadlines: vec![Aim::loose(Target::Finish)], changed: Vec::new() }
    }

    /// Reads what follows "before".
    pub(super) fn before(tokens: &[Token<'_>]) -> Option<Self> {
        let (mut deadlines, mut rest) = deadline_at(tokens)?;
        loop {
            let next = rest.past_mark(",").past(words::DEADLINE_JOINERS);
            let Some((more, after)) = deadline_at(next).filter(|_| next.len() < rest.len()) else {
                break;
            };
            deadlines.extend(more);
            rest = after;
        }
        // "before committing Go code", "before pushing workflow changes"
        let object = rest.clause();
        let is_delivery = deadlines.iter().all(|it| matches!(it.target, Target::Action(_)));
        let is_narrowed = object.has(words::NARROWING_DEADLINE)
            || object.last().is_some_and(|last| last.is("changes"));
        match changes::read(object) {
            Change::Of(changed) if is_delivery => Some(Self { deadlines, changed }),
            Change::Unknown if is_delivery && is_narrowed => None,
            _ => Some(Self { deadlines, changed: Vec::new() }),
        }
    }

    /// Reads what follows "after" or, unless `is_strictly_after`, a word such as "whenever".
    pub(super) fn after(tokens: &[Token<'_>], is_strictly_after: bool) -> Option<Self> {
        let has_change = changes::is_mentioned(tokens);
        match changes::read(tokens) {
            Change::Of(changed) if has_change => return Some(Self { changed, ..Self::default() }),
            Change::Any if has_change => return Some(Self::default()),
            _ => {}
        }
        // Most conditions are about something else, and the grammar is slow to say so.
        let start = tokens.past(words::BEFORE_DEADLINE);
        let is_known = start.starts(words::DEADLINE_FINISH)
            || ACTIONS.iter().any(|(names, _)| start.starts(names));
        if !is_strictly_after && !is_known {
            return None;
        }
        let occasion = Self::before(tokens)?;
        let targets = Vec::from_iter(occasion.deadlines.iter().map(|it| it.target.clone()));
        let is_delivery = |it: &Target| ACTIONS.iter().any(|(_, one)| *it == Target::Action(*one));
        if targets == [Target::Finish] {
            // "once the upload is finished" is about something else.
            let rest = tokens.past(words::BEFORE_DEADLINE).after(words::DEADLINE_FINISH);
            return rest.filter(|it| changes::read(it) == Change::Any).map(|_| occasion);
        }
        if is_strictly_after {
            let is_run = |it: &Target| match it {
                Target::Action(action) => WITH_FOLLOW_UP.contains(action),
                _ => matches!(it, Target::Command(_)),
            };
            let is_seen = targets.iter().all(is_run);
            return is_seen.then(|| Self { changed: targets, ..Self::default() });
        }
        // "if the push is rejected" names no push that is about to be made.
        let is_plain = deadline_at(tokens).is_some_and(|(_, rest)| {
            changes::read(rest.past(words::DEADLINE_JOINERS)) == Change::Any || targets.len() > 1
        });
        (is_plain && targets.iter().all(is_delivery)).then_some(occasion)
    }

    /// "Pre-commit checklist"
    pub(super) fn of_checklist<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Self, &'t [Token<'a>])> {
        CHECKLISTS.into_iter().find_map(|(names, target)| {
            let rest = tokens.after(names)?;
            Some((Self { deadlines: vec![Aim::loose(target)], changed: Vec::new() }, rest))
        })
    }

    /// Takes from `outer` what this occasion leaves open.
    pub(super) fn within(mut self, outer: Option<&Self>) -> Self {
        let Some(outer) = outer else { return self };
        if self.deadlines.is_empty() {
            self.deadlines.clone_from(&outer.deadlines);
        }
        if self.changed.is_empty() {
            self.changed.clone_from(&outer.changed);
        }
        self
    }
}

/// The action that `tokens` starts with, and what follows it.
pub(super) fn deadline_at<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<Aim>, &'t [Token<'a>])> {
    let start = tokens.past(words::BEFORE_DEADLINE);
    let topic = || named_by_grammar(start);
    if let Some(rest) = start.after(words::DEADLINE_PLAYBOOK) {
        return Some((vec![Aim::exact(Target::Command(vec!["ansible-playbook".into()]))], rest));
    }
    if let Some(rest) = start.after(words::DEADLINE_UPLOAD) {
        return Some((
            vec![Aim::loose(Target::Mention(vec!["upload".into(), "flash".into()]))],
            rest,
        ));
    }
    let known = ACTIONS.iter().filter_map(|&(names, action)| Some((action, start.after(names)?)));
    if let Some((action, rest)) = known.min_by_key(|(_, rest)| rest.len()) {
        // The grammar knows branches and environments: "push to main".
        let aim = Aim::action(action);
        let is_placed = |aims: &[Aim]| aims[0].target == aim.target && !aims[0].naming.is_empty();
        let placed = if rest.clause().has(lex::PLACE_LINKS) { topic() } else { None };
        return placed.filter(|(aims, _)| is_placed(aims)).or(Some((vec![aim], rest)));
    }
    if let Some(rest) = start.after(words::DEADLINE_DATABASE) {
        return Some((hazards::uses_of_database(), rest));
    }
    if let Some(rest) = start.after(words::DEADLINE_SCHEMA_CHANGE) {
        let statements = SCHEMA_STATEMENTS.map(|sql| Aim::exact(Target::Argument(sql.into())));
        return Some(([&statements[..], &[Aim::action(Action::Migrate)]].concat(), rest));
    }
    let declares_done = [tokens, start].iter().any(|it| it.starts(words::DECLARING_DONE))
        && start.clause().has(words::DONE_WORDS);
    if declares_done || start.starts(words::DEADLINE_FINISH) {
        return Some((vec![Aim::loose(Target::Finish)], start.past_clause()));
    }
    let definite = topic().filter(|(aims, _)| aims.iter().all(Aim::is_definite));
    let (mut aims, rest) =
        definite.or_else(|| Some((edits(start.clause())?, start.past_clause())))?;
    // A database file is changed through its client.
    let is_database = |name: &str| DATABASE_ENDINGS.iter().any(|end| name.ends_with(end));
    if aims.iter().filter_map(|aim| aim.target.pattern()).any(is_database) {
        aims.push(Aim::action(Action::WriteDatabase));
    }
    Some((aims, rest))
}

/// "making any changes", "working on anything in api/"
fn edits(clause: &[Token<'_>]) -> Option<Vec<Aim>> {
    let of_anything = clause.after(words::DEADLINE_EDIT);
    let files = match changes::read(of_anything.unwrap_or(clause)) {
        Change::Of(files) if of_anything.is_some() || changes::is_mentioned(clause) => files,
        Change::Any if of_anything.is_some() => {
            vec![Target::Files(Access::Write, Paths::Kind(FileKind::Code))]
        }
        _ => return None,
    };
    Some(files.into_iter().map(Aim::loose).collect())
}

/// The grammar is slow to fail, so it is asked only about what starts like an action or a command.
fn named_by_grammar<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<Aim>, &'t [Token<'a>])> {
    let first = tokens.first()?;
    let may_be_action = first.kind == TokenKind::Code
        || first.is_gerund()
        || first.is(lex::PROGRAMS)
        || first.is(lex::COORDINATED_VERBS)
        || Verb::at(tokens).next().is_some();
    let length = tokens.iter().take(MAX_DEADLINE_WORDS).take_while(|it| !it.is_break()).count();
    let (aims, rest) = topic_at(if may_be_action { &tokens[..length] } else { &[] }, &[])?;
    aims.iter().all(is_deadline).then(|| (aims, &tokens[length - rest.len()..]))
}

fn is_deadline(aim: &Aim) -> bool {
    match &aim.target {
        Target::Files(access, _) => !matches!(access, Access::Read | Access::Stage),
        _ => true,
    }
}
