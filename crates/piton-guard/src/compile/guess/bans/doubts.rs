//! Reasons not to guess a ban on something that a rule names.

use super::clauses::Ban;
use super::{deny, own};
use crate::check::{Access, Paths, Suite, Target};
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::invocation::Invocation;
use crate::judge::is_about;
use crate::tables::{ACTIONS, Action, FileKind};

/// True for "never call `git` in library code", which is not about the agent's own commands.
pub(in crate::compile::guess) fn is_about_code(words: &[Token<'_>]) -> bool {
    let names_code = |at: usize| {
        words[at..].after(own::IN_OR_FROM).is_some_and(|place| {
            // "refrain from posting comments" names no place.
            !place.first().is_some_and(Token::is_gerund)
                && place.clause().iter().take(3).any(|word| word.is(own::PROGRAM_TEXTS))
        })
    };
    (0..words.len()).any(names_code)
}

/// False if the aim may come from plain English that only looks like a command, a tool or a folder.
pub(super) fn is_real(aim: &Aim, ban: &Ban<'_, '_>) -> bool {
    match &aim.target {
        Target::Command(words) => {
            let command = Invocation::parse(words);
            let is_quoted = |token: &Token<'_>| {
                token.kind == TokenKind::Code && token.text.starts_with(&words[0])
            };
            let is_program = Token::word(&command.program).is(lex::PROGRAMS) || command.is_known();
            let has_real_words = words.len() == 1
                || !command.flags.is_empty()
                || command.has_known_subcommand()
                || actions_of(aim).next().is_some();
            // "use `git push -u origin NAME`, never bare `git push`"
            let longer = format!("{} ", words.join(" "));
            let is_advised = ban.earlier.iter().any(|token| token.text.starts_with(&longer));
            if is_advised || Token::word(&command.program).is(own::SCRIPT_BUILTINS) {
                false
            } else if ban.words.iter().any(is_quoted) {
                is_program || words.len() > 1 || words[0].ends_with(".sh")
            } else {
                // "no python, write it in Rust" chooses a language.
                let is_design = words.len() == 1 && ban.words.starts(lex::TECHNOLOGIES);
                is_program && has_real_words && !is_design
            }
        }
        Target::Files(_, Paths::All) => !aim.except.is_empty(),
        Target::Files(..) => aim.is_definite(),
        Target::Tool(name) => {
            let is_name = |token: &Token<'_>| {
                token.text.eq_ignore_ascii_case(name) && token.text != token.word
            };
            ban.words.has(lex::MCP) || name.contains('_') || ban.words.iter().any(is_name)
        }
        // "don't merge, keep them as two functions"
        Target::Action(action) if ban.words.len() == 1 => {
            !action.entry().lines("unless").any(|words| ban.sentence.has(words))
        }
        Target::Tests(Suite::Named(name)) => Token::word(name).is(own::USUAL_SUITES),
        _ => true,
    }
}

/// True if agents do the thing so seldom that a pause is worth it, even where the ban has a
/// condition that may not hold.
pub(in crate::compile) fn is_rare(aim: &Aim) -> bool {
    match &aim.target {
        Target::Action(action) => !action.is_routine() || !aim.naming.is_empty(),
        Target::Command(words) => {
            let command = Invocation::parse(words);
            let has_flag = command.flags.iter().any(|flag| flag != "--message");
            !command.is_looking()
                && (has_flag
                    || Token::word(&command.program).is(own::RISKY_PROGRAMS)
                    || actions_of(aim).any(|action| !action.is_routine()))
        }
        Target::Files(_, Paths::All) => false,
        Target::Files(Access::Delete | Access::Stage, _) => true,
        Target::Files(Access::Read, paths) => {
            matches!(paths, Paths::Kind(kind) if kind.is_secret())
        }
        Target::Files(access, Paths::Kind(kind)) => match kind {
            FileKind::Markdown | FileKind::Readme => *access == Access::Create,
            FileKind::Migrations => *access == Access::Alter,
            FileKind::Lockfiles | FileKind::Generated | FileKind::Vendored => true,
            kind => kind.is_secret(),
        },
        Target::Files(access, _) => *access == Access::EditByHand,
        Target::Tool(name) => !Token::word(name).is(own::ROUTINE_TOOLS),
        Target::Tests(suite) => *suite != Suite::Any && aim.target.suite_name() != Some("unit"),
        Target::Argument(_) | Target::Task(_) => true,
        Target::Mention(_) | Target::Finish => false,
    }
}

/// The actions that a command performs.
pub(in crate::compile::guess) fn actions_of(aim: &Aim) -> impl Iterator<Item = Action> {
    let command = deny(aim.target.clone());
    let program = aim.target.words().first().map_or("", String::as_str);
    let candidates = ACTIONS.holding(program).filter_map(|entry| Action::named(entry.name()));
    candidates.filter(move |&action| is_about(&command, &deny(Target::Action(action))))
}
