//! The ways in which people name commands: "npm", "`git push -f`", "the --no-verify flag".

use super::{Aim, ParsedAims};
use crate::check::{Suite, Target};
use crate::compile::lexicon as lex;
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind};
use crate::invocation::{Invocation, assignment, is_cmdlet};
use crate::tables::Action;
use crate::{erased, path};

/// Without backticks, a command ends after this many plain words.
const MAX_PLAIN_WORDS: usize = 4;

/// `is_run` says that the verb is "run" or the like, after which an unknown word may be a command.
pub(in crate::compile) fn at<'t, 'a>(
    tokens: &'t [Token<'a>],
    is_run: bool,
) -> Option<ParsedAims<'t, 'a>> {
    let bare = tokens.past(lex::BEFORE_COMMAND);
    let announced = bare
        .after(lex::COMMAND_NOUNS)
        .filter(|rest| rest.first().is_some_and(|next| !next.is_break()));
    let (is_run, bare) = announced.map_or((is_run, bare), |rest| (true, rest));
    if let Some(rest) = after_piped_download(bare) {
        return Some((vec![Aim::exact(Target::Action(Action::PipeIntoShell))], rest));
    }
    let found = if bare.first()?.kind == TokenKind::Code {
        in_code(bare, is_run)
    } else if is_run && let Some(found) = script(bare) {
        Some(found)
    } else {
        in_words(
            bare,
            is_run && (bare.len() == tokens.len() || bare[1..].starts(lex::COMMAND_NOUNS)),
        )
    };
    found.or_else(|| in_brackets(bare)).map(|(aims, rest)| (aims, rest.past(lex::COMMAND_NOUNS)))
}

/// What follows `curl | bash`, which is no ban on `curl`.
fn after_piped_download<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let (first, rest) = tokens
        .split_first()
        .filter(|(first, _)| first.text.starts_with("curl") || first.text.starts_with("wget"))?;
    let is_whole = first.text.contains('|') && first.text.ends_with("sh");
    if is_whole { Some(rest) } else { rest.after_mark("|")?.after(lex::PIPED_SHELLS) }
}

fn in_code<'t, 'a>(tokens: &'t [Token<'a>], is_run: bool) -> Option<ParsedAims<'t, 'a>> {
    let (code, rest) = tokens.split_first()?;
    let lines = code.text.lines().map(|line| line.trim().trim_start_matches("$ "));
    let commands = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let aims: Vec<Aim> = commands
        .map(|line| {
            if erased::has_marker(line) {
                let words = line.split_whitespace().map(str::to_owned).collect();
                return Some(Aim::exact(Target::Command(words)));
            }
            aim_of(
                split(line)?,
                is_run
                    || rest.starts(lex::COMMAND_NOUNS)
                    || line
                        .split(' ')
                        .nth(1)
                        .is_some_and(|second| Token::word(second).is(lex::SUBCOMMANDS)),
            )
        })
        .collect::<Option<_>>()?;
    if aims.is_empty() { None } else { Some((aims, rest)) }
}

/// "watch mode (`--watch`)"
fn in_brackets<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<ParsedAims<'t, 'a>> {
    let (name, after) = tokens.split_at(tokens.clause().len());
    if !(1..=3).contains(&name.len()) {
        return None;
    }
    let (aims, rest) = at(after.after_mark("(")?, false)?;
    if rest.first().is_none_or(Token::is_break) { Some((aims, rest.past_mark(")"))) } else { None }
}

/// "the deploy script"
fn script<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<ParsedAims<'t, 'a>> {
    let (name, rest) = (&tokens[0], tokens[1..].after(lex::SCRIPT_NOUNS)?);
    let is_word =
        !name.text.contains(['.', '/']) && !name.is(lex::FUNCTION_WORDS) && !name.is(lex::PROGRAMS);
    if is_word { Some((vec![Aim::loose(Target::Task(name.word.clone()))], rest)) } else { None }
}

fn in_words<'t, 'a>(tokens: &'t [Token<'a>], is_run: bool) -> Option<ParsedAims<'t, 'a>> {
    let (first, mut rest) = tokens.split_first()?;
    let is_symbol = |token: &Token<'_>| {
        token.text.starts_with(['-', '.', '~', '*']) || token.text.contains(['/', '=', ':', '~'])
    };
    let is_english = first.is(lex::FUNCTION_WORDS)
        || first.is(lex::PRONOUNS)
        || (first.is_inflected() && !first.text.contains(['-', '.', '/']));
    if first.kind != TokenKind::Word || is_english {
        return None;
    }
    let (mut words, mut plain_words) = (vec![program_name(first).to_owned()], 0);
    while let [next, following @ ..] = rest {
        let is_install = words.len() == 1 && first.is(lex::JS_PACKAGE_MANAGERS) && next.text == "i";
        let is_plain = is_install || (plain_words < MAX_PLAIN_WORDS && !ends_command(rest));
        // A flag by itself takes one value at most.
        let is_past_flag =
            first.is_flag() && !next.is_flag() && (words.len() > 1 || !next.is(lex::ENVIRONMENTS));
        if next.kind != TokenKind::Word
            || is_past_flag
            || !(is_plain || (is_symbol(next) && next.word.contains(&next.text.to_lowercase())))
        {
            break;
        }
        plain_words += usize::from(!is_symbol(next));
        // Someone who shouts the program's name shouts its subcommand too.
        let is_shouted =
            first.text != first.word && (!is_symbol(next) || next.text.starts_with("--"));
        words.push(if is_shouted { next.word.clone() } else { next.text.to_owned() });
        rest = following;
    }
    // "no git conflicts", "no docker needed"
    if !is_run
        && plain_words > 0
        && words.len() == 2
        && tokens[1].is_inflected()
        && !tokens[1].is(lex::INFLECTED_SUBCOMMANDS)
    {
        return None;
    }
    // "don't make assumptions", "don't kill user sessions"
    let is_verb = first.is(lex::PROGRAMS_THAT_ARE_VERBS)
        && !is_run
        && (plain_words > 0 || rest.starts(lex::ENGLISH_OBJECT_STARTS))
        && !words
            .iter()
            .any(|word| word.starts_with('-') || (first.is("make") && word.contains(['-', ':'])));
    if is_verb
        && !Invocation::parse(&words).has_known_subcommand()
        && !tokens[1].is(lex::SUBCOMMANDS)
    {
        return None;
    }
    // "don't use find, use fd"
    let is_tool = first.is(lex::AMBIGUOUS_UTILITIES)
        && (rest.starts(lex::AFTER_UTILITY) || rest.has(lex::PROGRAMS));
    let is_exact = is_tool || is_program(&words);
    let is_unknown_command = is_run && plain_words <= 2 && looks_like_command(tokens, rest);
    let aim = aim_of(words, is_tool || is_unknown_command)?;
    Some((vec![Aim { is_exact, ..aim }], rest))
}

/// True if the words before `rest` show by some sign that they are a command, as "seed.py", "sqlx
/// migrate" and "the foo CLI" do, and "destructive commands" does not.
fn looks_like_command(tokens: &[Token<'_>], rest: &[Token<'_>]) -> bool {
    let [first, arguments @ ..] = tokens.before(rest) else { return false };
    let is_adjective = rest.starts(lex::KINDS_OF_COMMAND) || first.is(lex::HYPHENATED_ADJECTIVES);
    let is_typed = |word: &Token<'_>| word.text.contains(['.', '/', '_', ':', '=']);
    first.is(lex::AMBIGUOUS_PROGRAMS)
        || crate::is_program(&first.word)
        || is_typed(first)
        || arguments.iter().any(is_typed)
        || arguments.starts(lex::SUBCOMMANDS)
        || (first.text.contains('-') && arguments.is_empty() && !is_adjective)
        || (rest.starts(lex::NOUNS_AFTER_PROGRAM) && !is_adjective)
}

fn ends_command(rest: &[Token<'_>]) -> bool {
    [
        lex::NOUNS_AFTER_COMMAND,
        lex::FUNCTION_WORDS,
        lex::CONJUNCTIONS,
        lex::HARMLESS_ENDS,
        lex::FOR_THIS_TURN,
        lex::NEW_CLAUSES,
        lex::WITHOUT_ASKING,
        lex::OPEN_ENDS,
    ]
    .iter()
    .any(|words| rest.starts(words))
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

/// The words of a command in backticks, without needless placeholders; `None` if it is more than a command.
fn split(line: &str) -> Option<Vec<String>> {
    let is_placeholder = |word: &String| word.starts_with(['<', '[', '$', '…']) || word == "...";
    let is_operator = |word: &String| {
        ["|", "&&", "||", ">", ">>", "&"].contains(&word.as_str()) || word.ends_with(';')
    };
    let line = path::with_slashes(line).replace(char::is_whitespace, " ");
    let words = shlex::split(&line).filter(|words| !words.iter().any(is_operator))?;
    // Without flags, it is the operand that sets `npm install <name>` apart from `npm install`.
    let has_flags = words.iter().any(|word| word.starts_with('-') && word != "--");
    let kept =
        words.iter().position(|word| word.starts_with('<')).filter(|&at| at > 1 && !has_flags);
    let words = words.into_iter().enumerate();
    Some(
        words
            .filter(|(at, word)| kept == Some(*at) || !is_placeholder(word))
            .map(|(_, word)| word)
            .collect(),
    )
}

/// True if the words are a command by their own evidence.
fn is_program(words: &[String]) -> bool {
    let Some(first) = words.first() else { return false };
    let name = Token::word(path::file_name(first));
    let is_script = [".sh", ".ps1"].iter().any(|end| first.ends_with(end))
        || ["./", "bin/", "scripts/"].iter().any(|start| first.starts_with(start));
    let has_subcommand = || {
        let is_usual = Token::word(&words[1]).is(lex::SUBCOMMANDS)
            && (name.is(lex::AMBIGUOUS_WITH_SUBCOMMANDS) || first.contains('.'));
        is_usual || Invocation::parse(words).has_known_subcommand()
    };
    (name.is(lex::PROGRAMS) && name.text == name.word)
        || is_script
        || is_cmdlet(first)
        || first.ends_with("ctl")
        || first.ends_with("-cli")
        || words.iter().any(|word| word.starts_with('-') && word.len() > 1)
        || (words.len() > 1 && has_subcommand())
}

fn aim_of(words: Vec<String>, may_be_unknown: bool) -> Option<Aim> {
    let first = words.first()?;
    if words.len() <= 2 && ["DROP", "TRUNCATE", "DELETE", "ALTER"].contains(&first.as_str()) {
        return Some(Aim::exact(Target::Argument(words.join(" ") + " ")));
    }
    let is_setting =
        words.len() == 1 && assignment(first).is_some_and(|(name, _)| name == name.to_uppercase());
    // A short flag means nothing without its program, but `-DskipTests` is not short.
    let is_long_flag = first.starts_with('-')
        && (first.starts_with("--") || first.len() > 5)
        && first.contains(char::is_alphabetic);
    if is_setting || (is_long_flag && words.len() <= 2) {
        return Some(Aim::exact(Target::Argument(words.join("="))));
    }
    let is_name = first.starts_with(|c: char| c.is_ascii_lowercase() || "./~".contains(c))
        && first.chars().all(|c| c.is_ascii_alphanumeric() || "-_./~+".contains(c))
        // `/deploy` is a slash command.
        && first.rfind('/') != Some(0);
    if !(is_name || is_cmdlet(first)) || !(may_be_unknown || is_program(&words)) {
        return None;
    }
    // "never run tests/live"
    let is_tests = first.contains('/')
        && first.split('/').any(|part| ["test", "tests", "spec", "e2e"].contains(&part));
    Some(Aim::exact(match path::file_name(first).split('.').next() {
        Some(name) if is_tests && words.len() == 1 && !first.ends_with(".sh") => {
            Target::Tests(Suite::Named(name.to_owned()))
        }
        _ => Target::Command(words),
    }))
}

/// The "destroy" of "terraform apply or destroy".
pub(in crate::compile) fn sibling<'t, 'a>(
    last: &Aim,
    tokens: &'t [Token<'a>],
) -> Option<ParsedAims<'t, 'a>> {
    let Target::Command(words) = &last.target else { return None };
    let (replaced, start) = words.split_last().filter(|(_, start)| !start.is_empty())?;
    let (word, rest) =
        tokens.split_first().filter(|(word, _)| !word.is_break() && !word.text.contains(' '))?;
    let is_alone = rest.clause().is_empty()
        || (ends_command(rest) && !rest.starts(lex::DETERMINERS) && !rest.starts(lex::PRONOUNS));
    let is_english =
        ends_command(tokens) || tokens.starts(lex::PREFIXES) || tokens.starts(lex::ET_CETERA);
    if !is_alone || is_english || word.is_flag() != replaced.starts_with('-') {
        return None;
    }
    let target = Target::Command([start, &[word.text.to_owned()]].concat());
    Some((vec![Aim { target, ..last.clone() }], rest))
}
