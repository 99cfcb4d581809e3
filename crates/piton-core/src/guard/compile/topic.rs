//! What an order is about, from its verb to its end: "edit or delete a.ts without asking".

use super::ending::{self, Ending};
use super::things::{self, Aim, Found, Verb};
use super::tokens::{Kind, Phrases, Token, after_mark};
use super::{command_names, lexicon as lex};
use crate::guard::check::{Access, Paths, Target};
use crate::guard::tables::ACTIONS;

/// What may follow the name of an action without narrowing it.
const ACTION_OBJECTS: &str = "anything, it, this, that, them, these, everything, stuff, things, code, work, up, out, the|any|your|my|these|those|all? changes|change|work|code|commits|commit|fix|result|branch|files,
    to|into|on|in the|this|our? remote|origin|github|gitlab|git|repo|project|npm|pypi|crates.io|registry|package.json|cargo.toml|pyproject.toml|requirements.txt|go.mod|gemfile|system|machine,
    to|on|in any branch, on my behalf, of any kind, in the background";

#[derive(Clone, Debug)]
pub(super) struct Topic {
    pub aims: Vec<Aim>,
    pub ending: Ending,
}

/// Reads topics in one place of a statement.
#[derive(Clone, Copy)]
pub(super) struct Reader<'t, 'a> {
    /// What was said before, for pronouns.
    pub earlier: &'t [Token<'a>],
    /// See [`ending::read`].
    pub is_lenient: bool,
}

impl<'a> Reader<'_, 'a> {
    /// One or more verbs with their objects: "commit, push or open a PR".
    pub(super) fn verbs(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let mut topic = self.verb_group(tokens)?;
        loop {
            let rest = &tokens[tokens.len() - topic.ending.left..];
            let after_comma = after_mark(rest, ",");
            let ends_with_or = |list: &&[Token<'_>]| {
                !list.starts("use, run")
                    && list
                        .split(|token| token.is_break() && token.text != ",")
                        .next()
                        .is_some_and(|list| list.has("or, nor") && !list.has(lex::NEW_CLAUSES))
            };
            let next =
                after_comma.unwrap_or(rest).after("or, nor").or(after_comma.filter(ends_with_or));
            let Some(more) = next.and_then(|next| self.verb_group(next)) else {
                return Some(topic);
            };
            topic.aims.extend(more.aims);
            topic.ending = Ending { asks: topic.ending.asks || more.ending.asks, ..more.ending };
        }
    }

    /// Verbs that share an object: "edit, move or delete it".
    fn verb_group(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let mut last = tokens.past(lex::ADVERBS);
        last = after_mark(last, ",")
            .and_then(|rest| after_mark(rest.after(lex::ADVERBS)?, ","))
            .unwrap_or(last);
        let mut others = Vec::new();
        while let Some(rest) = last.after_loosely(lex::COORDINATED_VERBS) {
            let next =
                after_mark(rest, ",").unwrap_or(rest).past("or, nor, and, and/or, otherwise");
            let is_list = next.len() < rest.len()
                && (rest[0].text != "," || rest.iter().take(8).any(|token| token.is("or, nor")));
            if !is_list
                || (next.after_loosely(lex::COORDINATED_VERBS).is_none()
                    && Verb::at(next).next().is_none())
            {
                break;
            }
            others.push(&last[0]);
            last = next;
        }
        let object = Verb::at(last)
            .map(|(_, object)| object)
            .min_by_key(|object| object.len())
            .or(last.get(1..))?;
        let with_object =
            |verb: &Token<'a>| self.verb(&[std::slice::from_ref(verb), object].concat());
        let mut topic =
            self.verb(last).or_else(|| others.iter().find_map(|verb| with_object(verb)))?;
        for verb in others {
            let aims = with_object(verb)
                .or_else(|| self.verb(std::slice::from_ref(verb)))
                .into_iter()
                .flat_map(|other| other.aims);
            let new: Vec<Aim> = aims.filter(|aim| !topic.aims.contains(aim)).collect();
            topic.aims.extend(new);
        }
        Some(topic)
    }

    fn verb(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let exact = Self { is_lenient: false, ..self };
        let with_object = || Verb::at(tokens).find_map(|(verb, object)| self.objects(verb, object));
        // "never rm -rf", "don't `git stash`"
        let command = || {
            exact.finish(
                things::list(Verb::Use, tokens, &[])
                    .filter(|_| !tokens.starts(lex::DETERMINERS))?,
            )
        };
        let names_file =
            tokens.clause().iter().skip(1).any(|token| super::file_names::path_in(token).is_some());
        let file_first = || {
            with_object().filter(|topic| {
                names_file && topic.aims.iter().all(|aim| matches!(aim.target, Target::Files(..)))
            })
        };
        file_first()
            .or_else(|| self.action(tokens))
            .or_else(|| self.everything(tokens))
            .or_else(with_object)
            .or_else(|| self.short_flag(tokens))
            .or_else(command)
    }

    pub(super) fn objects(self, verb: Verb, tokens: &[Token<'a>]) -> Option<Topic> {
        let found = things::list(verb, tokens, self.earlier)?;
        let is_whole =
            |aim: &Aim| matches!(aim.target, Target::Files(_, Paths::All)) && aim.except.is_empty();
        // "don't add anything" and "don't print anything" are seldom about files.
        let is_vague = found.0.iter().any(is_whole)
            && match verb {
                Verb::Files(Access::Create | Access::Delete) => {
                    !tokens.before(found.1).has("file, files")
                        && (verb == Verb::Files(Access::Create) || tokens.has("code"))
                }
                Verb::Files(Access::Read | Access::Stage) | Verb::Access => true,
                _ => {
                    tokens.before(found.1).has("else, other")
                        && !found.1.starts(lex::EXCEPTIONS)
                        && !found.1.starts("than")
                }
            };
        if is_vague { None } else { self.finish(found) }
    }

    /// A topic without a verb of its own, or with a gerund: "npm", "force pushes", "edits to a.ts".
    pub(super) fn noun(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let bare = tokens.past(lex::DETERMINERS).past("new, more, extra, additional, further, other, third-party, external, direct, manual, code, file");
        let changes = || {
            let rest = bare.after(lex::CHANGE_NOUNS)?;
            match rest.after(lex::WITHIN).and_then(|place| self.objects(Verb::Touch, place)) {
                None if rest.starts("outside") => self.objects(Verb::Touch, rest),
                None => {
                    self.finish((vec![Aim::loose(Target::Files(Access::Write, Paths::All))], rest))
                }
                found => found,
            }
        };
        // "schema.sql changes"
        let changed = || {
            let (aims, rest) = things::one(Verb::Files(Access::Write), bare)?;
            self.finish((aims, rest.after(lex::CHANGE_NOUNS)?))
        };
        let new_files =
            || self.objects(Verb::Files(Access::Create), tokens.past("more").after("new")?);
        let is_gerund = tokens.past(lex::ADVERBS).iter().take(2).any(Token::is_gerund)
            && !tokens.starts(lex::ENVIRONMENTS);
        let tests = || {
            self.objects(Verb::Run, tokens).filter(|topic| matches!(&topic.aims[0].target, Target::Tests(crate::guard::check::Suite::Named(name)) if name == "e2e") && !tokens.has("new, more"))
        };
        let gerund = if is_gerund { self.verbs(tokens) } else { None };
        let mut topic = gerund
            .or_else(changes)
            .or_else(|| self.action(bare).filter(|_| !bare.starts(lex::ENVIRONMENTS)))
            .or_else(|| self.objects(Verb::Use, tokens))
            .or_else(changed)
            .or_else(new_files)
            .or_else(tests)?;
        // "no commits or pushes"
        if let Some(more) = tokens[tokens.len() - topic.ending.left..]
            .after("or, nor")
            .and_then(|next| self.noun(next))
        {
            topic.aims.extend(more.aims);
            topic.ending = more.ending;
        }
        Some(topic)
    }

    /// "make any changes", "write code", "implement it".
    fn everything(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let rest = tokens.after_loosely("make code|file? change|edit|modification, write code, start coding|implementing|editing, code");
        let named = rest.and_then(|rest| {
            self.objects(
                Verb::Touch,
                rest.after(lex::WITHIN).or(rest.starts("outside").then_some(rest))?,
            )
        });
        let all = vec![Aim::loose(Target::Files(Access::Write, Paths::All))];
        let unless_now = || {
            let topic = self.finish((
                all.clone(),
                tokens
                    .after("implement, fix, apply, edit, change, do")?
                    .past("it, anything, this, that, them, the fix|plan|change|changes"),
            ))?;
            (topic.ending.is_for_turn || tokens.starts("implement|fix anything")).then_some(topic)
        };
        named.or_else(|| self.finish((all.clone(), rest?))).or_else(unless_now)
    }

    fn action(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let mut found: Vec<_> = ACTIONS
            .entries()
            .flat_map(|action| {
                action
                    .lines("said")
                    .filter_map(move |phrases| Some((action, tokens.after_loosely(phrases)?)))
            })
            .collect();
        found.sort_by_key(|(_, rest)| rest.len());
        found.into_iter().find_map(|(action, rest)| {
            let topic = self.finish((
                vec![Aim::loose(Target::Action(action.name().to_owned()))],
                rest.past(ACTION_OBJECTS),
            ))?;
            // "use the library" and "package it" add no dependency.
            let is_other_sense = action.has("is", "manifest")
                && (tokens.starts("use|import the|this|our|my|it")
                    || tokens.starts("package|dep|lib|library|crate|gem it|this|the|anything"));
            let is_anywhere = action.has("is", "remote")
                && topic.aims[0].naming.is_empty()
                && !tokens.before(rest).has("database, db");
            (!is_other_sense && !is_anywhere).then_some(topic)
        })
    }

    /// "-f with rm", since a short flag means nothing without its program.
    fn short_flag(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let (flag, rest) = tokens
            .after_loosely(lex::USING)?
            .past("the")
            .split_first()
            .filter(|(flag, _)| flag.text.starts_with('-') && flag.kind != Kind::Pause)?;
        let topic = self.finish((
            vec![Aim::exact(Target::Argument(flag.text.to_owned()))],
            rest.past("flag, option"),
        ))?;
        matches!(topic.aims[0].target, Target::Command(_)).then_some(topic)
    }

    pub(super) fn command(self, tokens: &[Token<'a>]) -> Option<Topic> {
        self.finish(command_names::at(tokens, true)?)
    }

    pub(super) fn finish(self, (mut aims, rest): Found<'_, 'a>) -> Option<Topic> {
        let ending = ending::read(&mut aims, rest, self.is_lenient)?;
        Some(Topic { aims, ending })
    }
}
