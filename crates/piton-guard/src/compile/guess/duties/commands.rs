//! The commands that a duty names, in backticks or in plain words.

use super::lexicon as words;
use super::steps::Step;
use crate::check::Target;
use crate::compile::lexicon as lex;
use crate::compile::nouns::commands;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::invocation::assignment;

/// They prepare a shell for the next command, and are no steps of their own.
const PREPARING: [&str; 5] = ["cd", "echo", "export", "pushd", "popd"];

/// One step for each command of a line such as `cd web && npm run lint && npm test`. `is_run` says
/// that the line is known to be a command, even if its program is not.
pub(super) fn in_code(line: &str, is_run: bool) -> Vec<Step> {
    let (mut steps, mut folder) = (Vec::new(), None);
    for command in line.trim_start_matches("$ ").split("&&").flat_map(|it| it.split("; ")) {
        let command = command.split(['|', '>']).next().unwrap_or_default().trim_end_matches(" 2");
        let words = command.split_whitespace().skip_while(|word| assignment(word).is_some());
        let words = Vec::from_iter(words.take_while(|word| !word.contains(['<', '{'])));
        match words.as_slice() {
            ["cd", name] if !name.starts_with(['/', '~', '$', '.']) => folder = Some(*name),
            [program, ..] if !PREPARING.contains(program) => {
                let text = words.join(" ");
                let mut code = Token::word(&text);
                (code.kind, code.word) = (TokenKind::Code, String::new());
                let step = commands::at(&[code], is_run).and_then(|(mut aims, _)| aims.pop());
                let step = step.and_then(|aim| match aim.target {
                    Target::Argument(_) => None,
                    // `script/test`
                    Target::Tests(_) => Some(Target::Command(vec![text.clone()])),
                    command => Some(command),
                });
                // The grammar takes no capitalised word for a program.
                let step = step.or_else(|| {
                    (*program == "Rscript")
                        .then(|| Target::Command(words.iter().map(|&it| it.to_owned()).collect()))
                });
                let folder = folder.map(str::to_owned);
                steps.extend(step.map(|target| Step { folder, ..Step::new(target) }));
            }
            _ => {}
        }
    }
    steps
}

/// What follows "run", if it can only be a program or a task that the tables do not know.
pub(super) fn unknown(tokens: &[Token<'_>]) -> Option<Step> {
    let lists = [lex::FUNCTION_WORDS, lex::PRONOUNS, words::NOT_PROGRAMS, words::AFTER_COMMAND];
    let may_be_typed = |word: &&Token<'_>| {
        let is_english = word.is_inflected()
            || word.is_gerund()
            || ["ion", "ly"].iter().any(|end| word.word.ends_with(end))
            || lists.iter().any(|list| word.is(list));
        !is_english && word.text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    let typed = tokens.iter().take(2).take_while(may_be_typed);
    let typed = Vec::from_iter(typed.map(|word| word.text.to_owned()));
    let rest = &tokens[typed.len()..];
    let task = Target::Task(typed.last()?.clone());
    let is_alone = rest.past(words::AFTER_COMMAND).is_empty() || rest.starts("on");
    let mut step = Step::new(Target::Command(typed));
    step.ways.push(task);
    is_alone.then_some(step)
}

/// The commands that `tokens` starts with, and what follows them.
pub(super) fn at<'t, 'a>(
    tokens: &'t [Token<'a>],
    is_run: bool,
) -> Option<(Vec<Step>, &'t [Token<'a>])> {
    let (first, rest) = tokens.split_first()?;
    if first.kind == TokenKind::Code {
        let steps = in_code(first.text, is_run);
        return (!steps.is_empty()).then_some((steps, rest));
    }
    let is_end = |token: &Token<'_>| {
        (token.is(words::SUCCEEDING) && !token.is(lex::SUBCOMMANDS))
            || token.is(words::AFTER_COMMAND)
            || token.is_gerund()
    };
    let named = &tokens[..tokens.iter().position(is_end).unwrap_or(tokens.len())];
    let Some((mut aims, after)) = commands::at(named, is_run) else {
        // The tables know more linters and formatters than the grammar does.
        let tool = Step::new(Target::Command(vec![first.word.clone()]));
        return (named.len() == 1 && tool.verifies()).then(|| (vec![tool], rest));
    };
    let aim = aims.pop()?;
    let is_exact = aim.is_exact;
    let step = Step::new(aim.target);
    let is_known = is_exact
        || matches!(step.ways[0], Target::Task(_))
        || (first.is(lex::AMBIGUOUS_WITH_SUBCOMMANDS) && step.ways[0].words().len() > 1)
        || (step.is_command() && step.verifies())
        || first.text.contains(['/', '_']);
    is_known.then(|| (vec![step], &tokens[named.len() - after.len()..]))
}
