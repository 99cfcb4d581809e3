//! The ways in which people name commands: "npm", "`git push -f`", "the --no-verify flag".

use super::lexicon as lex;
use super::things::{Aim, Found};
use super::tokens::{Kind, Phrases, Token};
use crate::guard::check::{Suite, Target};
use crate::guard::invocation::{Invocation, assignment};
use crate::guard::path;

const NOUNS: &str =
    "command, commands, cli, script, flag, flags, option, argument, binary, target, task";
/// Without backticks, a command ends after this many plain words.
const MOST_PLAIN_WORDS: usize = 4;

/// After a verb such as "run", which makes a command even of an unknown word.
pub(super) fn at<'t, 'a>(tokens: &'t [Token<'a>], is_run: bool) -> Option<Found<'t, 'a>> {
    let bare = tokens.past("the, a, an, any, our, my, plain, bare, raw, system, global");
    let (first, rest) = bare.split_first()?;
    if first.kind == Kind::Code {
        let lines = first.text.lines().map(|line| line.trim().trim_start_matches("$ "));
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let aims: Vec<Aim> = lines
            .map(|line| of_words(split(line)?, is_run || rest.starts(NOUNS)))
            .collect::<Option<_>>()?;
        return (!aims.is_empty()).then(|| (aims, rest.past(NOUNS)));
    }
    // "the deploy script"
    let has_article = bare.len() < tokens.len();
    if let Some(after) = rest.after("script, scripts").filter(|_| {
        is_run
            && !first.text.contains(['.', '/'])
            && !first.is(lex::FUNCTION_WORDS)
            && !first.is(lex::PROGRAMS)
    }) {
        return Some((vec![Aim::loose(Target::Task(first.word.clone()))], after));
    }

    let mut words = vec![program_name(first).to_owned()];
    let (mut rest, mut plain_words) = (rest, 0);
    while let [next, following @ ..] = rest {
        let is_symbol =
            next.text.starts_with(['-', '.', '/', '~', '*']) || next.text.contains(['/', '=', ':']);
        let is_english = || {
            [
                lex::FUNCTION_WORDS,
                lex::CONJUNCTIONS,
                lex::HARMLESS_ENDS,
                lex::FOR_THIS_TURN,
                lex::NEW_CLAUSES,
                lex::WITHOUT_ASKING,
            ]
            .iter()
            .any(|words| rest.starts(words))
        };
        let is_argument = next.kind == Kind::Word
            && (is_symbol || (plain_words < MOST_PLAIN_WORDS && !is_english()));
        if !is_argument || (first.text.starts_with('-') && !next.text.starts_with('-')) {
            break;
        }
        plain_words += usize::from(!is_symbol);
        words.push(if is_symbol || next.text.contains('~') {
            next.text.to_owned()
        } else {
            next.word.clone()
        });
        rest = following;
    }
    let is_english = first.kind != Kind::Word
        || first.is(lex::FUNCTION_WORDS)
        || first.is(lex::PRONOUNS)
        || first.is_inflected()
            && !first.text.contains(['-', '.', '/'])
            && !first.is(lex::PROGRAMS);
    let may_be_unknown = is_run && (rest.starts(NOUNS) || (!has_article && plain_words <= 1));
    let is_known = is_program(&words);
    let aim = of_words(words, may_be_unknown).filter(|_| !is_english)?;
    Some((vec![Aim { is_exact: is_known, ..aim }], rest.past(NOUNS)))
}

/// What people call a program that is typed otherwise.
fn program_name<'t>(token: &'t Token<'_>) -> &'t str {
    match token.word.as_str() {
        "ripgrep" => "rg",
        "maven" => "mvn",
        "homebrew" => "brew",
        "bundler" => "bundle",
        word if token.is(lex::PROGRAMS) || token.is(lex::AMBIGUOUS_PROGRAMS) => word,
        _ => token.text,
    }
}

/// The words of a command in backticks, without placeholders; `None` if it is more than a command.
fn split(line: &str) -> Option<Vec<String>> {
    let is_placeholder = |word: &String| word.starts_with(['<', '[', '$', '…']) || word == "...";
    let words = shlex::split(line)?;
    let is_compound = words.iter().any(|word| {
        ["|", "&&", "||", ">", ">>", "&"].contains(&word.as_str()) || word.ends_with(';')
    });
    (!is_compound).then(|| words.into_iter().filter(|word| !is_placeholder(word)).collect())
}

/// Whether the words are a command by their own evidence.
fn is_program(words: &[String]) -> bool {
    let Some(first) = words.first() else { return false };
    let name = Token::new(Kind::Word, path::file_name(first));
    let has_flag = words.iter().any(|word| word.starts_with('-') && word.len() > 1);
    let is_script = first.ends_with(".sh")
        || first.starts_with("./")
        || first.starts_with("bin/")
        || first.starts_with("scripts/");
    let has_subcommand = words.len() > 1 && Invocation::parse(words).has_known_subcommand();
    (name.is(lex::PROGRAMS) && name.text == name.word)
        || is_script
        || has_flag
        || has_subcommand
        || first.ends_with("ctl")
        || first.ends_with("-cli")
        || (name.is("go, just, fly, mix, task") && words.len() == 2)
}

fn of_words(mut words: Vec<String>, may_be_unknown: bool) -> Option<Aim> {
    let first = words.first()?;
    if words.len() == 1
        && (first.starts_with("--")
            || assignment(first).is_some_and(|(name, _)| name == name.to_uppercase()))
    {
        // `--primary-colour` is a variable in a stylesheet, but that stops no call either.
        return first
            .contains(char::is_alphabetic)
            .then(|| Aim::exact(Target::Argument(first.clone())));
    }
    let is_name = first.starts_with(|c: char| c.is_ascii_lowercase() || "./~".contains(c))
        && first.chars().all(|c| c.is_ascii_alphanumeric() || "-_./~+".contains(c));
    if !is_name || !(may_be_unknown || is_program(&words)) {
        return None;
    }
    // "never run tests/live"
    if words.len() == 1
        && first.split('/').any(|part| ["test", "tests", "spec", "e2e"].contains(&part))
        && first.contains('/')
        && !first.ends_with(".sh")
    {
        let name = path::file_name(first).split('.').next()?;
        return Some(Aim::exact(Target::Tests(Suite::Named(name.to_owned()))));
    }
    // The rule is about `prisma migrate`, whether or not `npx` runs it.
    let invocation = Invocation::parse(&words);
    if invocation.is("project") && !invocation.wrapped.is_empty() {
        words = invocation.wrapped;
    }
    Some(Aim::exact(Target::Command(words)))
}

/// The "destroy" of "terraform apply or destroy".
pub(super) fn sibling<'t, 'a>(last: &Aim, tokens: &'t [Token<'a>]) -> Option<Found<'t, 'a>> {
    let Target::Command(words) = &last.target else { return None };
    let (word, rest) = tokens.split_first().filter(|(word, _)| !word.is_break())?;
    let is_flag = word.text.starts_with('-');
    let is_alone = rest.clause().is_empty()
        || [lex::HARMLESS_ENDS, lex::WITHOUT_ASKING, lex::FOR_THIS_TURN]
            .iter()
            .any(|ends| rest.starts(ends));
    let is_english = [
        lex::FUNCTION_WORDS,
        lex::HARMLESS_ENDS,
        lex::PREFIXES,
        lex::NEW_CLAUSES,
        "else, whatever, similar, etc",
    ]
    .iter()
    .any(|words| tokens.starts(words));
    let (replaced, start) = words.split_last().filter(|(_, start)| !start.is_empty())?;
    (is_alone && !is_english && is_flag == replaced.starts_with('-') && !word.text.contains(' '))
        .then(|| {
            (
                vec![Aim {
                    target: Target::Command([start, &[word.text.to_owned()]].concat()),
                    ..last.clone()
                }],
                rest,
            )
        })
}
