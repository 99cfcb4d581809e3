//! What a sentence says that a message must or must not have.

use regex_syntax::escape;

use super::features::{
    AI_CREDIT, AI_MENTION, BODY, CAPITAL, CO_AUTHOR, CONVENTIONAL, EM_DASH, EMOJI, FULL_STOP,
    Feature, SIGN_OFF, SKIP_CI, TEST_PLAN, TICKET, WIP,
};
use crate::compile::guess::wording::{after_ban, pattern_of_words};
use crate::compile::lexicon::{self as lex, PhraseList};
use crate::compile::phrases::Phrases;
use crate::compile::tokens::{Token, TokenKind, tokenize};
use crate::text::TextTest;

/// They say that the text of a commit or a pull request is meant, and not its files.
const MESSAGE_PARTS: PhraseList = "
    message, messages, msg, msgs, subject, subjects, title, titles, description, descriptions, body,
    bodies, trailer, trailers, footer, footers, mention, summary, header";
const OMITTING: PhraseList = "leave, keep, take, omit, strip, drop, skip, remove, exclude";
const NEGATED: PhraseList = "
    must|should|may|shall|can not|never, mustnt, shouldnt, cannot, must|should have|contain|carry no,
    free of, is|are not allowed|permitted|wanted, is|are banned|forbidden|prohibited, with no";
/// They forbid what stands before them.
const SAID_OF_SUBJECT: PhraseList = "
    must|should|may|shall|can not|never appear|show|end|go, mustnt|shouldnt|cannot appear|show|end|go,
    must|should|may|shall not|never be added|included|used|mentioned|left|in, has|have no place,
    dont|doesnt belong, do|does not belong, is|are not|never acceptable|welcome|ok|okay|to,
    isnt|arent allowed|wanted|acceptable|welcome, is|are unacceptable|unwanted, stay|stays out of,
    must|should be left|kept out|off, must|should be removed|omitted|stripped";
const REQUIRING: PhraseList = "
    must, should, always, need, needs, has|have to, required, require, requires, mandatory, every, each";
const ORDERING: PhraseList = "
    use, follow, write, keep, include, add, put, prefix, start, begin, end, reference, mention, sign,
    limit, format, stick, commit, name, link, cap, tag, we use|follow|write, conventional, one-line,
    single-line, max, append, pass";
const ONE_LINE: PhraseList = "
    one-line, single-line, one-liner, one-liners, oneline, one|single short? line, subject line? only";
const AT_MOST: PhraseList = "
    under, below, max, maximum, most, within, less, fewer, shorter, limit, limited, exceed, longer,
    more than, over, cap, capped, <, <=, ≤";
const MENTIONING: PhraseList =
    "mention, mentions, mentioning, reference, references, name, say, reveal, signing, crediting";
const EXAMPLES: PhraseList = "e.g, eg, like, example, such";
const SOMETIMES: PhraseList = "when, where, whenever, applicable, relevant, any, available";

/// The words of a sentence, with those in code and quotations: "no `Co-Authored-By`".
pub(super) fn spelled_out<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let words = |token: &Token<'a>| {
        if token.kind == TokenKind::Code { tokenize(token.text) } else { vec![token.clone()] }
    };
    tokens.iter().flat_map(words).collect()
}

/// A test, its pattern and its name.
pub(super) type Finding = (TextTest, String, String);

impl Feature {
    fn finding(&self, test: TextTest) -> Finding {
        (test, self.pattern.to_owned(), self.name.to_owned())
    }
}

/// Splits a part of a sentence into what it asks for and what it forbids, and reads both.
pub(super) fn read(part: &[Token<'_>], is_on_topic: bool, heading: &[Token<'_>]) -> Vec<Finding> {
    let start = part.past(lex::PREFIXES).past_mark(",:");
    let begins_clause =
        |at: usize| at == 0 || start[at - 1].ends_clause() || start[at - 1].is(lex::PREFIXES);
    let negates = |&at: &usize| {
        let rest = &start[at..];
        let omits = rest.starts(OMITTING)
            && (!rest.starts(lex::KEEP_OR_TAKE) || rest.has(lex::OUT_OR_FREE));
        let is_order = after_ban(rest).is_some()
            || omits
            || (rest.starts("not") && !rest.starts(lex::NOT_JUST));
        (begins_clause(at) && is_order)
            || rest.starts(NEGATED)
            || rest.starts(SAID_OF_SUBJECT)
            || (rest.starts("without") && start.starts(ORDERING))
    };
    let (mut asked, mut forbidden) =
        start.split_at((0..start.len()).find(negates).unwrap_or(start.len()));
    if forbidden.starts(lex::IS_OR_ARE)
        || (forbidden.starts(SAID_OF_SUBJECT) && !asked.has(REQUIRING))
    {
        (asked, forbidden) = (&[], start);
    }
    let mut is_required =
        asked.split(Token::is_break).any(|it| it.past(lex::PREFIXES).starts(ORDERING))
            || asked.has(REQUIRING)
            || (asked.starts(lex::MESSAGE_OWNERS) && !asked.has(lex::FORMS_OF_BE))
            || asked.starts("commit messages are");
    // "Never commit without a ticket" and "don't forget the ticket" ask for one.
    if let Some(at) = forbidden.iter().skip(1).position(|token| token.is(lex::OMITTING)) {
        if !forbidden[at + 1..].starts(lex::WITHOUT_ASKING) || forbidden.has(lex::TICKET_WORDS) {
            (asked, is_required) = (&forbidden[at + 1..], true);
        }
        forbidden = &forbidden[..=at];
    } else if start.starts(lex::DONT_FORGET) {
        is_required = true;
    }
    let is_about_text = is_on_topic
        && (part.has(MESSAGE_PARTS)
            || part.has(lex::THE_WORD)
            || heading.has(lex::MESSAGE_OR_MESSAGES));
    let mut findings =
        Vec::from_iter(length_limit(start, is_required, forbidden).filter(|_| is_on_topic));
    // "Don't remove the co-author" forbids no text.
    if after_ban(forbidden).is_none_or(|rest| !rest.starts(lex::STRIPPING)) {
        findings.extend(bans(forbidden, is_on_topic, is_about_text));
    }
    if is_required && is_on_topic {
        findings.extend(requirements(asked, is_about_text));
    }
    findings
}

/// What "co-authors are fine" or "add a co-author" lets a message have.
pub(super) fn permitted(part: &[Token<'_>], is_on_topic: bool) -> Vec<Finding> {
    let spelled = spelled_out(part);
    let mut features = Vec::from_iter(
        [EMOJI, SKIP_CI, AI_MENTION].into_iter().filter(|it| is_on_topic && spelled.has(it.said)),
    );
    if spelled.has(CO_AUTHOR.said) || spelled.has(AI_CREDIT.said) {
        features.extend([CO_AUTHOR, AI_CREDIT, AI_MENTION]);
    }
    features.iter().map(|feature| feature.finding(TextTest::Adds)).collect()
}

fn bans(tokens: &[Token<'_>], is_on_topic: bool, is_about_text: bool) -> Vec<Finding> {
    let spelled = spelled_out(tokens);
    let names = |feature: &Feature| spelled.has(feature.said);
    let mut features = Vec::new();
    if names(&CO_AUTHOR) {
        features.push(CO_AUTHOR);
    }
    let mentions = tokens.has(MENTIONING);
    if names(&AI_CREDIT) && (is_on_topic || names(&AI_MENTION)) {
        features.push(AI_CREDIT);
    }
    let is_only_credit = !features.is_empty() && !mentions;
    if is_on_topic
        && names(&AI_MENTION)
        && !is_only_credit
        && (mentions || is_about_text || tokens.has("out of"))
    {
        features.push(AI_MENTION);
    }
    if is_on_topic {
        features
            .extend([EMOJI, EM_DASH, FULL_STOP, SIGN_OFF, SKIP_CI, WIP].into_iter().filter(names));
    }
    // Further from the "no", a body may be anything's.
    if is_on_topic && tokens[..tokens.len().min(6)].has(BODY.said) && tokens.len() < 16 {
        features.push(BODY);
    }
    if is_about_text {
        features.extend([TICKET, TEST_PLAN].into_iter().filter(names));
    }
    let mut findings = Vec::from_iter(features.iter().map(|it| it.finding(TextTest::Adds)));
    if is_on_topic && names(&CONVENTIONAL) {
        let types =
            r"\A(?:feat|fix|chore|docs|refactor|test|perf|ci|build|style)(?:\([^)\n]+\))?!?: ";
        findings.push((TextTest::Adds, types.into(), CONVENTIONAL.name.into()));
    }
    // One word in a commit may be code, where several are a part of its message.
    let quotes_phrase = is_on_topic
        && tokens.has(lex::IN_COMMITS)
        && quotations(tokens)
            .all(|text| text.starts_with(char::is_alphabetic) && text.contains(' '));
    if findings.is_empty()
        && (is_about_text || quotes_phrase)
        && !tokens.starts("not")
        && !tokens.has("which")
    {
        findings.extend(quotations(tokens).map(|text| {
            // "Never write messages like `fix`" is about the whole subject.
            let pattern = if tokens.has(lex::MESSAGES_LIKE) {
                format!(r"(?i)\A{}\.?$", escape(text))
            } else {
                // The number of "Fixes #123" stands for any.
                match text.split_once('#') {
                    Some((start, _)) => pattern_of_words(&format!("{start}#")) + "[0-9]",
                    None => pattern_of_words(text),
                }
            };
            (TextTest::Adds, pattern, format!("\"{text}\""))
        }));
    }
    findings
}

/// What the tokens quote, other than commands, flags and templates.
fn quotations<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    let quoted = tokens.iter().filter(|token| token.kind == TokenKind::Code && !token.is_erased());
    quoted.map(|token| token.text).filter(|text| {
        let is_command = crate::is_program(text.split(' ').next().unwrap_or_default());
        (2..=40).contains(&text.len())
            && !is_command
            && text.contains(char::is_alphanumeric)
            && !text.starts_with('-')
            && !text.contains(['<', '…'])
    })
}

fn requirements(tokens: &[Token<'_>], is_about_text: bool) -> Vec<Finding> {
    let spelled = spelled_out(tokens);
    let mut findings = Vec::new();
    if tokens.has(SOMETIMES) && !tokens.has(lex::WHEN_COMMITTING) {
        return findings;
    }
    let lists_types = spelled.has(lex::COMMIT_TYPE_LISTS)
        || tokens
            .iter()
            .any(|it| it.text.starts_with("type(scope)") || it.text.starts_with("<type>"));
    if spelled.has(CONVENTIONAL.said) || lists_types {
        findings.push(CONVENTIONAL.finding(TextTest::Lacks));
    }
    let key = spelled.iter().find_map(|token| ticket_key(token.text));
    if let Some(key) = key.filter(|_| !tokens.has(EXAMPLES)) {
        findings.push((
            TextTest::Lacks,
            format!(r"\b{key}-[0-9]+"),
            format!("a ticket such as {key}-1"),
        ));
    } else if key.is_some() || (spelled.has(TICKET.said) && !tokens.has(lex::PER_OR_ONE)) {
        findings.push(TICKET.finding(TextTest::Lacks));
    }
    let is_approval = tokens.has(lex::SIGN_OFF_AS_CONSENT);
    if (spelled.has(SIGN_OFF.said) && !is_approval) || spelled.has(lex::COMMIT_WITH_SIGN_OFF) {
        findings.push(SIGN_OFF.finding(TextTest::Lacks));
    }
    if spelled.has(CO_AUTHOR.said) {
        findings.push(CO_AUTHOR.finding(TextTest::Lacks));
    }
    if is_about_text && spelled.has(TEST_PLAN.said) {
        findings.push(TEST_PLAN.finding(TextTest::Lacks));
    }
    if is_about_text && tokens.has(CAPITAL.said) {
        findings.push(CAPITAL.finding(TextTest::Adds));
    }
    if tokens.has(ONE_LINE) && !tokens.has(lex::MORE_THAN_A_SUBJECT) {
        findings.push(BODY.finding(TextTest::Adds));
    }
    let quoted = Vec::from_iter(quotations(tokens));
    if let [text] = quoted[..]
        && findings.is_empty()
        && is_about_text
        && tokens.has(lex::STARTING_OR_CONTAINING)
        && !tokens.has(EXAMPLES)
    {
        findings.push((TextTest::Lacks, escape(text), format!("\"{text}\"")));
    }
    findings
}

/// `SHOP` for `SHOP-123`, `[SHOP-XXX]` or `SHOP-<n>`.
fn ticket_key(text: &str) -> Option<&str> {
    let (key, number) = text.trim_start_matches('[').split_once('-')?;
    let is_number = number.starts_with(|c: char| c.is_ascii_digit() || "<#{".contains(c))
        || ["XX", "xx", "NN", "nn"].iter().any(|start| number.starts_with(start));
    let is_key = key.len() > 1 && key.chars().all(|c| c.is_ascii_uppercase());
    (is_key && is_number && !["UTF", "ISO", "SHA", "RFC"].contains(&key)).then_some(key)
}

/// "Keep the subject under 50 characters". A subject of just that length passes.
fn length_limit(
    tokens: &[Token<'_>],
    is_required: bool,
    forbidden: &[Token<'_>],
) -> Option<Finding> {
    let at = tokens.iter().position(|token| token.is(lex::CHARACTER_UNITS))?;
    let number = tokens[..at].last()?.text;
    let limit: usize = number.trim_start_matches(['<', '=', '≤']).parse().ok()?;
    let is_limit = tokens.has(AT_MOST) || number.starts_with(['<', '≤']);
    let is_order = is_required || !forbidden.is_empty() || tokens.has(lex::SUBJECT_OR_TITLE);
    let is_about_subject = !tokens[..at].has(lex::NOT_A_SUBJECT_LIMIT);
    (is_limit && is_order && is_about_subject && (20..=200).contains(&limit)).then(|| {
        let name = format!("a subject of more than {limit} characters");
        (TextTest::Adds, format!(r"\A.{{{}}}", limit + 1), name)
    })
}
