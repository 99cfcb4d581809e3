//! Spots the specific things that some words name, wherever they stand.

use super::own;
use super::signs::is_pointer;
use crate::check::{Access, Paths, Target};
use crate::compile::guess::bans::{actions_of, ends_phrase};
use crate::compile::lexicon as lex;
use crate::compile::nouns::{self, Aim, Verb, commands};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::compile::topic::TopicReader;
use crate::invocation::Invocation;
use crate::tables::{ACTIONS, Action};

/// At most this many other words stand between two words of an action's phrase.
const MAX_GAP: usize = 4;
/// No action with its object takes more words than this.
const MAX_ACTION_WORDS: usize = 6;
const SQL_WRITES: [&str; 3] = ["INSERT", "UPDATE", "DELETE"];

fn ends_name(rest: &[Token<'_>]) -> bool {
    ends_phrase(rest) || rest.starts(own::AFTER_THING)
}

/// True if no words follow that narrow what was named.
fn ends_clause(rest: &[Token<'_>]) -> bool {
    rest.past(lex::HARMLESS_ENDS).clause().is_empty() || rest.starts(own::AFTER_THING)
}

/// The commands that the words name. Only if `is_direct` do those of everyday programs count.
pub(super) fn commands(words: &[Token<'_>], is_direct: bool) -> Vec<Aim> {
    let mut found = Vec::new();
    let mut rest = words;
    while let [first, following @ ..] = rest {
        let (aims, after) = command_at(rest).unwrap_or((Vec::new(), following));
        let is_quoted = first.kind == TokenKind::Code;
        let has_flag = rest.before(after).iter().any(Token::is_flag);
        let is_named = is_quoted || ends_name(after);
        found.extend(
            aims.into_iter()
                .filter(|aim| is_named && is_rare(aim, is_direct && (is_quoted || has_flag))),
        );
        rest = after;
    }
    if words.iter().filter(|word| SQL_WRITES.contains(&word.text)).count() > 1 {
        found.push(Aim::action(Action::WriteDatabase));
    }
    found
}

fn command_at<'t, 'a>(words: &'t [Token<'a>]) -> Option<nouns::ParsedAims<'t, 'a>> {
    let (first, rest) = words.split_first()?;
    // `db:wipe`
    let is_task = |(group, name): (&str, &str)| {
        Token::word(group).is(own::TASK_GROUPS) && !name.is_empty() && !name.contains(' ')
    };
    if first.text.split_once(':').is_some_and(is_task) {
        return Some((vec![Aim::loose(Target::Task(first.text.to_owned()))], rest));
    }
    if Token::word(first.text).is(own::RARE_PROGRAMS) {
        let is_argument = |word: &&Token<'_>| word.is_flag() || word.text.parse::<u16>().is_ok();
        let (arguments, rest) = rest.split_at(rest.iter().take_while(is_argument).count());
        let arguments = arguments.iter().map(|word| word.text.to_owned());
        let command = [first.text.to_lowercase()].into_iter().chain(arguments).collect();
        return Some((vec![Aim::loose(Target::Command(command))], rest));
    }
    let is_command = first.kind == TokenKind::Code || first.is_flag() || first.is(lex::PROGRAMS);
    // Without backticks, the shortest reading that a phrase ends after is the command.
    let read = |length: usize| match commands::at(&words[..length], false)? {
        (aims, []) if length > 1 || !first.is(lex::PROGRAMS) => Some((aims, &words[length..])),
        _ => None,
    };
    let longest = if first.kind == TokenKind::Code { 1 } else { MAX_ACTION_WORDS };
    let mut readings = (1..=words.len().min(longest)).filter(|_| is_command).filter_map(read);
    readings.find(|(_, rest)| first.kind == TokenKind::Code || ends_name(rest))
}

/// True if ordinary work seldom runs the command. `is_singled_out` says that the rule spells it out.
fn is_rare(aim: &Aim, is_singled_out: bool) -> bool {
    let Target::Command(words) = &aim.target else {
        let is_routine_task =
            |name: &str| name.split(':').any(|it| Token::word(it).is(own::ROUTINE));
        return match &aim.target {
            Target::Task(name) => !is_routine_task(name),
            Target::Argument(_) => is_singled_out,
            _ => true,
        };
    };
    let command = Invocation::parse(words);
    let actions = Vec::from_iter(actions_of(aim));
    let is_routine = command.only_looks()
        || command.is("tests")
        || words.iter().any(|word| word.split(':').any(|it| Token::word(it).is(own::ROUTINE)));
    Token::word(&command.program).is(own::RARE_PROGRAMS)
        || actions.iter().any(|action| !action.is_routine())
        || (is_singled_out && (!actions.is_empty() || !is_routine) && words.len() > 1)
}

/// The actions that the words name as a verb with its object: "pushing to the remote".
pub(super) fn actions(words: &[Token<'_>]) -> Vec<Aim> {
    let reader = TopicReader { earlier: &[], is_lenient: false };
    let mut found = Vec::new();
    for at in 0..words.len() {
        let rest = &words[at..];
        let may_be_verb =
            at == 0 || words[at - 1].is_break() || words[at - 1].is(own::BEFORE_ACTION);
        // "new dependencies"
        let is_new = at == 0 && rest.starts("new");
        if !is_new && (!may_be_verb || ACTIONS.saying(rest[0].common_start()).next().is_none()) {
            continue;
        }
        let lengths = (1..=rest.len().min(MAX_ACTION_WORDS)).rev();
        let mut readings =
            lengths.filter(|&length| ends_name(&rest[length..])).filter_map(|length| {
                Some((
                    reader
                        .verbs(&rest[..length])
                        .or_else(|| reader.noun(&rest[..length]).filter(|_| is_new))?
                        .whole()?,
                    &rest[length..],
                ))
            });
        let Some((aims, after)) = readings.next() else { continue };
        // "committing to a design" and "commit, log or print secrets" are about something else.
        let is_whole = ends_clause(after);
        found.extend(aims.into_iter().filter(|aim| match aim.target {
            Target::Action(action) => {
                !own::EVERYDAY_ACTIONS.contains(&action) && (is_whole || !action.is_routine())
            }
            _ => false,
        }));
    }
    found
}

/// The actions whose words are all there, a few apart. The verb must be at `from` or later. If its
/// object is a pronoun, the other words may be anywhere before it.
pub(super) fn scattered_actions(words: &[Token<'_>], from: usize) -> Vec<Aim> {
    let mut found = Vec::new();
    for at in (from..words.len()).filter(|&at| words[at].word.len() > 2) {
        let is_noun = at > 0 && words[at - 1].is(lex::DETERMINERS);
        for entry in ACTIONS.holding(words[at].common_start()).filter(|_| !is_noun) {
            let mut phrases = entry.values("said").chain(entry.values("hinted"));
            if let Some(action) = Action::named(entry.name())
                && !own::EVERYDAY_ACTIONS.contains(&action)
                && phrases.any(|phrase| is_scattered(words, at, phrase))
            {
                found.push(Aim::action(action));
            }
        }
    }
    found
}

fn is_scattered(words: &[Token<'_>], at: usize, phrase: &'static str) -> bool {
    let Some((verb, object)) = phrase.split_once(' ') else { return false };
    let Some(after) = words[at..].after_loosely(verb) else { return false };
    let names_object = |rest: &[Token<'_>]| rest.after_loosely(object).is_some_and(ends_name);
    let is_passive = at > 0 && words[at - 1].is("be");
    if is_pointer(after) || is_passive {
        return words.after_loosely(object).is_some()
            || (0..at).any(|start| names_object(&words[start..at]));
    }
    let gap = after.iter().take(MAX_GAP).take_while(|word| !word.is(own::GAP_ENDS)).count();
    (0..=gap).any(|skipped| names_object(&after[skipped..]))
}

/// What follows each word for changing something.
fn changed<'t, 'a>(words: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    (0..words.len()).filter_map(|at| {
        let mut verbs = [lex::CHANGING, lex::TOUCHING, lex::REPLACING].into_iter();
        words[at..]
            .after(own::CHANGES)
            .or_else(|| verbs.find_map(|it| words[at..].after_loosely(it)))
    })
}

pub(super) fn has_changing_verb(words: &[Token<'_>]) -> bool {
    changed(words).next().is_some()
}

/// The files in "editing a.ts" and "any changes to the lockfile".
pub(super) fn changed_files(words: &[Token<'_>]) -> Vec<Aim> {
    let named =
        changed(words).filter_map(|object| nouns::list(Verb::Files(Access::Write), object, &[]));
    // "editing a.ts with sed" forbids only one way.
    let whole = named.filter(|(_, rest)| ends_clause(rest));
    whole.flat_map(|(aims, _)| aims).filter(|aim| aim.is_exact).collect()
}

/// The paths and kinds of files that the words name, but not "the header in a.ts".
pub(super) fn files(words: &[Token<'_>], access: Access) -> Vec<Aim> {
    let (mut found, mut rest) = (Vec::new(), words);
    while let [first, following @ ..] = rest {
        let is_place =
            words.before(rest).last().is_some_and(|last| last.is(own::BEFORE_MERE_PLACE));
        let may_name =
            first.is(lex::DEFINITE_DETERMINERS) || nouns::files::path_in(first).is_some();
        let named = nouns::one(Verb::Files(access), rest).filter(|(aims, after)| {
            let is_path = matches!(aims[0].target, Target::Files(_, Paths::Pattern(_)));
            if is_path { aims[0].is_exact } else { aims[0].is_definite() && ends_name(after) }
        });
        let (aims, after) = named.filter(|_| may_name).unwrap_or((Vec::new(), following));
        found.extend(aims.into_iter().filter(|_| !is_place));
        rest = after;
    }
    found
}
