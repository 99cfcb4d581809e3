//! What an order is about, from its verb to its end: "edit or delete a.ts without asking".

use super::ending::{self, Ending};
use super::lexicon as lex;
use super::nouns::pronouns::{self, Pronoun};
use super::nouns::{self, Aim, Found, Verb, files};
use super::phrases::{Phrases, stem};
use super::tokens::{Kind, Token};
use crate::check::{Access, Suite, Target};
use crate::tables::{ACTIONS, Entry};

const ANY_CHANGE: &str = "
    make code|file? change|edit|modification, write code, start coding|implementing|editing, code";
const ADDING_MORE: &str = "
    add|install|introduce any? new|more|other|others|another ones|one?, add|install any|one";
const DEPENDENCIES: &str = "
    libs, libraries, library, deps, dependencies, dependency, package, packages, crates, gems";
const MOST_VERBS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Topic {
    /// Never empty.
    pub aims: Vec<Aim>,
    pub ending: Ending,
}

impl Topic {
    /// Its aims, if it took up all the tokens that it was read from.
    pub(super) fn whole(self) -> Option<Vec<Aim>> {
        (self.ending.left == 0).then_some(self.aims)
    }

    fn rest<'t, 'a>(&self, tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
        &tokens[tokens.len().saturating_sub(self.ending.left)..]
    }

    fn join(&mut self, more: Self) {
        self.aims.extend(more.aims);
        self.ending = Ending { asks: self.ending.asks || more.ending.asks, ..more.ending };
    }
}

/// Reads topics at one place of a statement.
#[derive(Clone, Copy)]
pub(super) struct Reader<'t, 'a> {
    /// What was said before, for pronouns.
    pub earlier: &'t [Token<'a>],
    /// See [`ending::read`].
    pub is_lenient: bool,
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    /// One or more verbs with their objects: "commit, push or open a PR".
    pub(super) fn verbs(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let mut topic = self.verb_group(tokens)?;
        loop {
            let rest = topic.rest(tokens);
            let is_list = |words: &&[Token<'_>]| {
                let list = words
                    .split(|token| token.is_break() && token.text != ",")
                    .next()
                    .unwrap_or_default();
                list.has("or, nor") && !list.has(lex::NEW_CLAUSES) && !words.starts("run")
            };
            let next =
                rest.past_mark(",").after("or, nor").or(rest.after_mark(",").filter(is_list));
            match next.filter(|_| topic.aims.len() < 4 * MOST_VERBS).and_then(|next| {
                let earlier = [self.earlier, tokens.before(next)].concat();
                Reader { earlier: &earlier, ..self }.verb_group(next)
            }) {
                Some(more) => topic.join(more),
                None => return Some(topic),
            }
        }
    }

    /// Verbs that share an object: "edit, move or delete it".
    fn verb_group(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let start = tokens.past(lex::ADVERBS);
        // "never, ever, push"
        let mut last = start
            .after_mark(",")
            .and_then(|rest| rest.after(lex::ADVERBS))
            .map_or(start, |rest| rest.past_mark(","));
        let mut others = Vec::new();
        while let Some(rest) =
            last.after_loosely(lex::COORDINATED_VERBS).filter(|_| others.len() < MOST_VERBS)
        {
            let next = rest.past_mark(",").past("or, nor, and, and/or, otherwise");
            let is_list = next.len() < rest.len()
                && (rest[0].text != "," || rest.iter().take(8).any(|token| token.is("or, nor")));
            if !is_list
                || next.starts("do not")
                || (next.after_loosely(lex::COORDINATED_VERBS).is_none()
                    && Verb::at(next).next().is_none())
            {
                break;
            }
            others.push(&last[..1]);
            last = next;
        }
        let object = Verb::at(last)
            .map(|(_, object)| object)
            .min_by_key(|object| object.len())
            .or(last.get(1..))?;
        let with_object = |verb: &[Token<'a>]| self.verb(&[verb, object].concat());
        let mut topic =
            self.verb(last).or_else(|| others.iter().find_map(|verb| with_object(verb)))?;
        for other in
            others.into_iter().filter_map(|verb| with_object(verb).or_else(|| self.verb(verb)))
        {
            let new: Vec<Aim> =
                other.aims.into_iter().filter(|aim| !topic.aims.contains(aim)).collect();
            topic.aims.extend(new);
        }
        Some(topic)
    }

    fn verb(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let with_object = || {
            // "don't do it" is about anything at all.
            let is_vague = |object: &[Token<'_>]| {
                tokens.after_loosely("do, type").is_some() && object.starts(lex::PRONOUNS)
            };
            Verb::at(tokens)
                .filter(|&(verb, object)| verb != Verb::Run || !is_vague(object))
                .find_map(|(verb, object)| self.objects(verb, object))
                // "don't remove anything" is more often about code.
                .filter(|topic| {
                    !topic.aims[0].is_whole_project()
                        || tokens
                            .after_loosely("remove|move|rename|replace|rewrite anything")
                            .is_none()
                })
                .or_else(|| {
                    self.objects(
                        Verb::Files(Access::Write),
                        tokens.after_loosely(lex::RESHAPING).filter(|_| self.is_lenient)?,
                    )
                })
        };
        // "commit .env" and "add package.json" are about the files.
        let names_file =
            tokens.clause().iter().skip(1).any(|token| files::path_in(token).is_some());
        let about_files = || with_object().filter(|topic| topic.aims.iter().all(Aim::is_files));
        // "never rm -rf", "don't `git stash`"
        let bare_command = || {
            let found =
                nouns::list(Verb::Use, tokens, &[]).filter(|_| !tokens.starts(lex::DETERMINERS))?;
            // "git commit -m 'wip'" is a request, but "`npm i` fails" is none.
            let rest = if self.is_lenient
                && tokens.before(found.1).iter().any(Token::is_flag)
                && tokens[0].kind == Kind::Word
                && !tokens.clause().has(lex::FINITE_VERBS)
            {
                tokens.past_clause()
            } else {
                found.1
            };
            Self { is_lenient: false, ..self }.finish((found.0, rest))
        };
        (names_file.then(about_files).flatten())
            .or_else(|| self.action(tokens))
            .or_else(|| self.any_change(tokens))
            .or_else(with_object)
            .or_else(|| self.flag(tokens))
            .or_else(bare_command)
    }

    pub(super) fn objects(self, verb: Verb, tokens: &[Token<'a>]) -> Option<Topic> {
        // "anything outside that folder"
        if let Some((pronoun, rest)) = tokens
            .past("any, the")
            .past(lex::CONTAINERS)
            .after("outside of?")
            .and_then(pronouns::at)
        {
            let except = pronouns::antecedent(Verb::Touch, pronoun, self.earlier)?
                .into_iter()
                .map(|aim| aim.target)
                .collect();
            return self.finish((vec![Aim { except, ..Aim::everything() }], rest));
        }
        let (aims, rest) = nouns::list(verb, tokens, self.earlier)?;
        let words = tokens.before(rest);
        // "don't add anything" and "don't print anything" are seldom about files.
        let is_vague = aims.iter().any(Aim::is_whole_project)
            && match verb {
                Verb::Files(Access::Create) => !words.has("file, files"),
                Verb::Files(Access::Delete | Access::Replace) => {
                    !words.has("file, files, anything")
                }
                Verb::Files(Access::Read | Access::Stage) | Verb::Access => true,
                _ => {
                    words.has("else, other, the, that, this, those, these")
                        && !rest.past_mark(",").starts(lex::EXCEPTIONS)
                        && !rest.starts("than")
                }
            };
        // "don't read the whole file" wants a part of it read.
        let is_partly = verb == Verb::Files(Access::Read) && words.has("whole, entire, all of");
        if is_vague || is_partly { None } else { self.finish((aims, rest)) }
    }

    /// What a verb without an object is about: "vendor/ is generated, don't edit".
    pub(super) fn implied(self, verb: Verb, rest: &[Token<'a>]) -> Option<Topic> {
        self.finish((pronouns::antecedent(verb, Pronoun::Open, self.earlier)?, rest))
    }

    /// A topic with no verb, or with a gerund: "npm", "force pushes", "edits to a.ts".
    pub(super) fn noun(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let is_environment = tokens.past(lex::DETERMINERS).starts(lex::ENVIRONMENTS);
        let is_gerund =
            tokens.past(lex::ADVERBS).iter().take(2).any(Token::is_gerund) && !is_environment;
        let bare = tokens.past(lex::DETERMINERS).past(lex::NOUN_MODIFIERS);
        let suite = || {
            let is_known = |topic: &Topic| {
                topic.aims[0]
                    .target
                    .suite_name()
                    .is_some_and(|name| name == "e2e" || tokens.clause().has("runs"))
            };
            self.objects(Verb::Run, tokens)
                .filter(|topic| is_known(topic) && !tokens.starts("new, more"))
        };
        let mut topic = (is_gerund.then(|| self.verbs(tokens)).flatten())
            .or_else(|| self.changes(bare))
            .or_else(|| {
                self.action(bare)
                    .or_else(|| self.action(bare.after(lex::NOISE)?))
                    .filter(|_| !is_environment)
            })
            .or_else(|| self.objects(Verb::Use, tokens))
            .or_else(|| {
                self.objects(Verb::Files(Access::Create), tokens.past("more").after("new")?)
            })
            .or_else(suite)?;
        // "no commits or pushes"
        if let Some(more) = topic.rest(tokens).after("or, nor").and_then(|next| self.noun(next)) {
            topic.join(more);
        }
        Some(topic)
    }

    /// "changes to a.ts", "a.ts changes", "edits there", "changes".
    fn changes(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let Some(rest) = tokens.after(lex::CHANGE_NOUNS) else {
            let (aims, rest) = nouns::one(Verb::Files(Access::Write), tokens)?;
            return self.finish((
                aims,
                rest.after(lex::CHANGE_NOUNS)
                    .or(rest.after("changed, edited, modified, touched"))?,
            ));
        };
        self.changes_in(
            rest.past("or|and edits|changes|deletions|additions, at all, of any kind, made"),
        )
    }

    fn changes_in(self, place: &[Token<'a>]) -> Option<Topic> {
        let named = place.after(lex::WITHIN).or(place.starts("outside, there").then_some(place));
        named.and_then(|named| self.objects(Verb::Touch, named)).or_else(|| {
            self.finish((vec![Aim::everything()], place))
                .filter(|_| !place.starts("to|in it|that|them"))
        })
    }

    /// "make any changes", "write code", "implement it yet".
    fn any_change(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let elided = tokens
            .after("make any")
            .filter(|rest| rest.starts("there, in, to") && self.earlier.has(lex::CHANGE_NOUNS));
        if let Some(rest) = tokens.after_loosely(ANY_CHANGE).or(elided) {
            return self.changes_in(rest);
        }
        let rest = tokens
            .after("implement, fix, apply, edit, change, do")?
            .past("it, anything, this, that, them, the fix|plan|change|changes");
        let topic = self.finish((vec![Aim::everything()], rest))?;
        (topic.ending.is_for_turn || tokens.starts("implement|fix anything")).then_some(topic)
    }

    fn action(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let said = ACTIONS
            .saying(stem(&tokens.first()?.word))
            .filter_map(|(action, phrases)| Some((action, tokens.after_loosely(phrases)?)));
        let mut said: Vec<_> = said.chain(self.action_by_pronoun(tokens)).collect();
        said.sort_by_key(|(_, rest)| rest.len());
        said.into_iter().find_map(|(action, rest)| {
            let topic =
                self.finish((vec![Aim::action(action.name())], rest.past(lex::ACTION_OBJECTS)))?;
            // "use the library" and "package it" add no dependency.
            let is_other_sense = action.has("is", "manifest")
                && tokens.starts(
                    "use|import the|this|our|my|it, package|lib|library|crate it|this|the|anything",
                );
            let is_anywhere = action.has("is", "remote")
                && topic.aims[0].naming.is_empty()
                && !tokens.before(rest).has("database, db");
            let nearby = tokens.split(|token| token.kind == Kind::Stop).next().unwrap_or(tokens);
            let is_about_code = tokens.before(rest).len() == 1
                && action.lines("unless").any(|words| nearby.has(words));
            (!is_other_sense && !is_anywhere && !is_about_code).then_some(topic)
        })
    }

    /// "don't add new ones", after a word on libraries; "don't force it", after one on pushing.
    fn action_by_pronoun<'t>(self, tokens: &'t [Token<'a>]) -> Option<(Entry, &'t [Token<'a>])> {
        let more = tokens.after(ADDING_MORE);
        let more = more.filter(|_| self.earlier.has(DEPENDENCIES));
        let forced = tokens.after("force it").filter(|_| self.earlier.has("push, pushing"));
        let (name, rest) = more
            .map(|rest| ("adding a dependency", rest))
            .or(forced.map(|rest| ("force-pushing", rest)))?;
        Some((ACTIONS.get(name)?, rest))
    }

    /// "pass -f to rm" and "give it --delete", where the flag needs its program.
    fn flag(self, tokens: &[Token<'a>]) -> Option<Topic> {
        if let Some(flag) = tokens.after_loosely("run anything|command with") {
            return self
                .objects(Verb::Use, flag)
                .filter(|topic| matches!(topic.aims[0].target, Target::Argument(_)));
        }
        if let Some(rest) = tokens.after_loosely("give|pass it") {
            return self
                .implied(Verb::Use, rest)
                .filter(|_| rest.first().is_some_and(Token::is_flag));
        }
        let (flag, rest) = tokens
            .after_loosely(lex::USING)?
            .past("the")
            .split_first()
            .filter(|(flag, _)| flag.is_flag())?;
        let topic = self.finish((
            vec![Aim::exact(Target::Argument(flag.text.to_owned()))],
            rest.past("flag, option"),
        ))?;
        matches!(topic.aims[0].target, Target::Command(_)).then_some(topic)
    }

    /// Whatever the words are about, as in "forget what I said about …".
    pub(super) fn anything(self, tokens: &[Token<'a>]) -> Option<Topic> {
        let tests = || {
            self.objects(Verb::Run, tokens)
                .filter(|topic| matches!(topic.aims[0].target, Target::Tests(Suite::Named(_))))
        };
        self.verbs(tokens)
            .or_else(|| self.noun(tokens))
            .or_else(tests)
            .or_else(|| self.objects(Verb::Approach, tokens))
    }

    pub(super) fn finish(self, (mut aims, rest): Found<'_, 'a>) -> Option<Topic> {
        let ending = ending::read(&mut aims, rest, self.earlier, self.is_lenient)?;
        Some(Topic { aims, ending })
    }
}
