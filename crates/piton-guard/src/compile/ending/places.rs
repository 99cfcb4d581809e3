//! Endings that name a branch or an environment.

use crate::check::Target;
use crate::compile::lexicon as lex;
use crate::compile::nouns::Aim;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};

/// "to main", "on the release branch", "against prod".
pub(super) fn naming<'t, 'a>(
    aims: &mut [Aim],
    rest: &'t [Token<'a>],
    earlier: &[Token<'_>],
) -> Option<&'t [Token<'a>]> {
    let is_git = match &aims.last()?.target {
        Target::Action(action) => action.takes_branch(),
        Target::Command(words) => words.len() > 1 && words[0] == "git",
        Target::Files(..) | Target::Tool(_) | Target::Mention(_) | Target::Finish => return None,
        Target::Argument(_) | Target::Task(_) | Target::Tests(_) => false,
    };
    let linked = rest.past(lex::BEFORE_PLACE_LINK).after(lex::PLACE_LINKS);
    let name_at = |tokens: &'t [Token<'a>]| {
        if is_git { branch(tokens, linked.is_some(), earlier) } else { environment(tokens) }
    };
    // A branch may follow with no link, as in "push main".
    let (mut names, mut after) = name_at(if is_git { linked.unwrap_or(rest) } else { linked? })?;
    while let Some((more, end)) = after
        .past_mark(",")
        .after(lex::LIST_JOINERS)
        .or(after.after_mark(","))
        .and_then(|next| name_at(next.past(lex::TO_OR_ON)))
    {
        names.extend(more);
        after = end;
    }
    for aim in aims.iter_mut().filter(|aim| aim.naming.is_empty()) {
        aim.naming.clone_from(&names);
    }
    Some(after)
}

fn environment<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<String>, &'t [Token<'a>])> {
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    if !name.is_erased() && !Token::word(name.text).is(lex::ENVIRONMENTS) {
        return None;
    }
    Some((vec![name.text.to_lowercase()], rest.past(lex::ENVIRONMENT_NOUNS)))
}

fn branch<'t, 'a>(
    tokens: &'t [Token<'a>],
    is_linked: bool,
    earlier: &[Token<'_>],
) -> Option<(Vec<String>, &'t [Token<'a>])> {
    // "main is protected, never push to it"
    if is_linked && let Some(rest) = tokens.after(lex::BRANCH_PRONOUNS) {
        let (names, _) =
            (0..earlier.len()).rev().find_map(|at| branch(&earlier[at..], false, &[]))?;
        return Some((names, rest));
    }
    let (name, rest) = tokens.past(lex::DETERMINERS).split_first()?;
    let noun = rest.after(lex::BRANCH_NOUNS);
    let is_written = is_linked
        && !name.text.contains([' ', '.'])
        && (name.kind == TokenKind::Code || name.text.trim_end_matches('/').contains('/'));
    let is_named =
        rest.starts("branch") && !name.is(lex::FUNCTION_WORDS) && !name.is(lex::NOT_BRANCH_NAMES);
    let names = if name.is(lex::SHARED_BRANCH_ADJECTIVES) && noun.is_some() {
        ["main", "master", "develop"].map(str::to_owned).into()
    } else if name.is("release") && rest.starts("branches") {
        vec!["release{,/**,-*}".to_owned()]
    } else if name.is(lex::BRANCHES) {
        vec![name.word.clone()]
    } else if is_written || is_named || name.is_erased() {
        vec![name.text.trim_start_matches("origin/").to_owned()]
    } else {
        return None;
    };
    Some((names, noun.unwrap_or(rest)))
}
