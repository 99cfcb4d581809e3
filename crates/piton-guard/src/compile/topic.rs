//! What an order is about, from its verb to its end: "edit or delete a.ts without asking".

use super::ending::{self, Ending};
use super::lexicon as lex;
use super::nouns::pronouns::{self, Pronoun};
use super::nouns::{self, Aim, ParsedAims, Verb, files};
use super::phrases::Phrases;
use super::tokens::{Token, TokenKind};
use crate::check::{Access, Suite, Target};
use crate::tables::{ACTIONS, Action};

const MAX_VERBS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct OrderTopic {
    /// Never empty.
    pub aims: Vec<Aim>,
    pub ending: Ending,
}

impl OrderTopic {
    /// The aims, if the topic took up all the tokens that it was read from.
    pub(super) fn whole(self) -> Option<Vec<Aim>> {
        if self.ending.left == 0 { Some(self.aims) } else { None }
    }

    fn rest<'t, 'a>(&self, tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
        &tokens[tokens.len().saturating_sub(self.ending.left)..]
    }

    fn join(&mut self, more: Self) {
        self.aims.extend(more.aims);
        let release = self.ending.release.max(more.ending.release);
        self.ending = Ending { asks: self.ending.asks || more.ending.asks, release, ..more.ending };
    }
}

/// Reads topics at one place of a statement.
#[derive(Clone, Copy)]
pub(super) struct TopicReader<'t, 'a> {
    /// What was said before, for pronouns.
    pub earlier: &'t [Token<'a>],
    /// See [`ending::read`].
    pub is_lenient: bool,
}

impl<'a> TopicReader<'_, 'a> {
    pub(super) fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    /// One or more verbs with their objects: "commit, push or open a PR".
    pub(super) fn verbs(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        let mut topic = self.verb_group(tokens)?;
        while topic.aims.len() < 4 * MAX_VERBS {
            let rest = topic.rest(tokens);
            let is_list = |words: &&[Token<'_>]| {
                let list = words
                    .split(|token| token.is_break() && token.text != ",")
                    .next()
                    .unwrap_or_default();
                list.has(lex::OR_NOR) && !list.has(lex::NEW_CLAUSES) && !words.starts("run")
            };
            let next =
                rest.past_mark(",").after(lex::OR_NOR).or(rest.after_mark(",").filter(is_list));
            let Some(next) = next else { break };
            let earlier = [self.earlier, tokens.before(next)].concat();
            let reader = TopicReader { earlier: &earlier, ..self };
            let Some(more) = reader.verb_group(next) else { break };
            topic.join(more);
        }
        Some(topic)
    }

    /// Verbs that share an object: "edit, move or delete it".
    fn verb_group(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        let start = tokens.past(lex::ADVERBS);
        // "never, ever, push"
        let mut last = start
            .after_mark(",")
            .and_then(|rest| rest.after(lex::ADVERBS))
            .map_or(start, |rest| rest.past_mark(","));
        let mut others = Vec::new();
        while others.len() < MAX_VERBS
            && let Some(rest) = last.after_loosely(lex::COORDINATED_VERBS)
        {
            let next = rest.past_mark(",").past(lex::VERB_JOINERS);
            let is_list = next.len() < rest.len()
                && (rest[0].text != "," || rest.iter().take(8).any(|token| token.is(lex::OR_NOR)));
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
        if tokens.before(start).has(lex::BY_HAND_BEFORE_VERB)
            || start.after_loosely("hand-edit").is_some()
        {
            topic.aims.iter_mut().for_each(Aim::limit_to_hand_edits);
        }
        Some(topic)
    }

    /// One verb with its object.
    fn verb(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        // "commit .env" and "add package.json" are about the files.
        let names_file =
            tokens.clause().iter().skip(1).any(|token| files::path_in(token).is_some());
        if names_file
            && let Some(topic) = self.verb_with_object(tokens)
            && topic.aims.iter().all(Aim::is_files)
        {
            return Some(topic);
        }
        self.action(tokens)
            .or_else(|| self.any_change(tokens))
            .or_else(|| self.verb_with_object(tokens))
            .or_else(|| self.flag(tokens))
            .or_else(|| self.bare_command(tokens))
    }

    /// "edit a.ts", "run the tests"
    fn verb_with_object(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        // "don't do it" is about anything at all.
        let is_vague = |object: &[Token<'_>]| {
            tokens.after_loosely(lex::VAGUE_VERBS).is_some() && object.starts(lex::PRONOUNS)
        };
        let topic = Verb::at(tokens)
            .filter(|&(verb, object)| verb != Verb::Run || !is_vague(object))
            .find_map(|(verb, object)| self.objects(verb, object));
        // "don't remove anything" is more often about code.
        let is_about_code = |topic: &OrderTopic| {
            topic.aims[0].is_whole_project()
                && tokens.after_loosely(lex::RESHAPE_ANYTHING).is_some()
        };
        match topic {
            Some(topic) if !is_about_code(&topic) => Some(topic),
            _ if self.is_lenient => {
                self.objects(Verb::Files(Access::Write), tokens.after_loosely(lex::RESHAPING)?)
            }
            _ => None,
        }
    }

    /// A command in the place of a verb: "never rm -rf", "don't `git stash`".
    fn bare_command(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        if tokens.starts(lex::DETERMINERS) {
            return None;
        }
        let (aims, mut rest) = nouns::list(Verb::Use, tokens, &[])?;
        // "git commit -m 'wip'" is a request, but "`npm i` fails" is none.
        if self.is_lenient
            && tokens.before(rest).iter().any(Token::is_flag)
            && tokens[0].kind == TokenKind::Word
            && !tokens.clause().has(lex::FINITE_VERBS)
        {
            rest = tokens.past_clause();
        }
        Self { is_lenient: false, ..self }.finish((aims, rest))
    }

    pub(super) fn objects(self, verb: Verb, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        // "anything outside that folder"
        if let Some((pronoun, rest)) = tokens
            .past(lex::ANY_OR_THE)
            .past(lex::CONTAINERS)
            .after(lex::OUTSIDE)
            .and_then(pronouns::at)
        {
            let except = pronouns::antecedent(Verb::Touch, pronoun, self.earlier)?
                .into_iter()
                .map(|aim| aim.target)
                .collect();
            return self.finish((vec![Aim { except, ..Aim::everything().inferred() }], rest));
        }
        let (aims, rest) = nouns::list(verb, tokens, self.earlier)?;
        let words = tokens.before(rest);
        // "don't add anything" and "don't print anything" are seldom about files.
        let is_vague = aims.iter().any(Aim::is_whole_project)
            && match verb {
                Verb::Files(Access::Create) => !words.has(lex::FILE_OR_FILES),
                Verb::Files(Access::Delete | Access::Replace) => !words.has(lex::ANY_FILE),
                Verb::Files(Access::Read | Access::Stage) | Verb::Access => true,
                Verb::Files(Access::Write | Access::Alter | Access::EditByHand)
                | Verb::Touch
                | Verb::Approach
                | Verb::Run
                | Verb::Use
                | Verb::Reach => {
                    words.has(lex::PARTICULAR_FILES)
                        && !rest.past_mark(",").starts(lex::EXCEPTIONS)
                        && !rest.starts("than")
                }
            };
        // "don't read the whole file" wants a part of it read.
        let is_partly = verb == Verb::Files(Access::Read) && words.has(lex::WHOLE_FILE);
        if is_vague || is_partly { None } else { self.finish((aims, rest)) }
    }

    /// What a verb without an object is about: "vendor/ is generated, don't edit".
    pub(super) fn implied(self, verb: Verb, rest: &[Token<'a>]) -> Option<OrderTopic> {
        self.finish((pronouns::antecedent(verb, Pronoun::Open, self.earlier)?, rest))
    }

    /// A topic with no verb, or with a gerund: "npm", "force pushes", "edits to a.ts".
    pub(super) fn noun(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        let is_environment = tokens.past(lex::DETERMINERS).starts(lex::ENVIRONMENTS);
        let is_gerund =
            tokens.past(lex::ADVERBS).iter().take(2).any(Token::is_gerund) && !is_environment;
        let bare = tokens.past(lex::DETERMINERS).past(lex::NOUN_MODIFIERS);
        let suite = || {
            let is_known = |topic: &OrderTopic| {
                topic.aims[0]
                    .target
                    .suite_name()
                    .is_some_and(|name| name == "e2e" || tokens.clause().has("runs"))
            };
            self.objects(Verb::Run, tokens)
                .filter(|topic| is_known(topic) && !tokens.starts(lex::NEW_OR_MORE))
        };
        let action = || {
            if is_environment {
                return None;
            }
            self.action(bare).or_else(|| self.action(bare.after(lex::NOISE)?))
        };
        let gerund = if is_gerund { self.verbs(tokens) } else { None };
        let mut topic = gerund
            .or_else(|| self.changes(bare))
            .or_else(action)
            .or_else(|| self.objects(Verb::Use, tokens))
            .or_else(|| {
                self.objects(Verb::Files(Access::Create), tokens.past("more").after("new")?)
            })
            .or_else(suite)?;
        // "no commits or pushes"
        if let Some(more) = topic.rest(tokens).after(lex::OR_NOR).and_then(|next| self.noun(next)) {
            topic.join(more);
        }
        Some(topic)
    }

    /// "changes to a.ts", "a.ts changes", "edits there", "changes".
    fn changes(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        let Some(rest) = tokens.after(lex::CHANGE_NOUNS) else {
            let (aims, rest) = nouns::one(Verb::Files(Access::Write), tokens)?;
            return self
                .finish((aims, rest.after(lex::CHANGE_NOUNS).or(rest.after(lex::CHANGED))?));
        };
        self.changes_in(rest.past(lex::AFTER_CHANGE_NOUN))
    }

    fn changes_in(self, place: &[Token<'a>]) -> Option<OrderTopic> {
        let named = match place.after(lex::WITHIN) {
            None if place.starts(lex::OUTSIDE_OR_THERE) => Some(place),
            named => named,
        };
        if let Some(named) = named
            && let Some(topic) = self.objects(Verb::Touch, named)
        {
            return Some(topic);
        }
        if place.starts(lex::TO_IT) || place.starts(lex::THAT_FILE) {
            return None;
        }
        self.finish((vec![Aim::everything()], place))
    }

    /// "make any changes", "write code", "implement it yet".
    fn any_change(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        let elided = tokens.after("make any").filter(|rest| {
            rest.starts(lex::WHERE_CHANGES_GO) && self.earlier.has(lex::CHANGE_NOUNS)
        });
        if let Some(rest) = tokens.after_loosely(lex::ANY_CHANGE).or(elided) {
            return self.changes_in(rest);
        }
        let rest = tokens.after(lex::CARRYING_OUT)?.past(lex::THE_PLAN);
        let topic = self.finish((vec![Aim::everything()], rest))?;
        let is_for_now = topic.ending.is_for_turn || topic.ending.release.is_some();
        if is_for_now || tokens.starts(lex::FIX_ANYTHING) { Some(topic) } else { None }
    }

    /// An entry of `tables/actions.txt`: "force push", "add dependencies".
    fn action(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        let said = ACTIONS.saying(tokens.first()?.common_start()).filter_map(|(entry, phrases)| {
            let rest = tokens.after_loosely(phrases)?;
            Some((Action::named(entry.name())?, rest, false))
        });
        let by_pronoun = self.action_by_pronoun(tokens).map(|(action, rest)| (action, rest, true));
        let mut said: Vec<_> = said.chain(by_pronoun).collect();
        said.sort_by_key(|(_, rest, _)| rest.len());
        said.into_iter().find_map(|(action, rest, is_inferred)| {
            let aim = Aim { is_inferred, ..Aim::action(action) };
            let topic = self.finish((vec![aim], rest.past(lex::ACTION_OBJECTS)))?;
            // "use the library" and "package it" add no dependency.
            let is_other_sense = (tokens.starts(lex::NOT_ADDING_DEPENDENCY)
                && action.is_done_by_manifest())
                || (action == Action::Publish && is_other_than_package(rest.clause()));
            let is_anywhere = action.needs_environment()
                && topic.aims[0].naming.is_empty()
                && !tokens.before(rest).has(lex::DATABASE);
            let nearby =
                tokens.split(|token| token.kind == TokenKind::Stop).next().unwrap_or(tokens);
            let is_about_code = tokens.before(rest).len() == 1
                && action.entry().lines("unless").any(|words| nearby.has(words));
            if is_other_sense || is_anywhere || is_about_code { None } else { Some(topic) }
        })
    }

    /// "don't add new ones", after a word on libraries; "don't force it", after one on pushing.
    fn action_by_pronoun<'t>(self, tokens: &'t [Token<'a>]) -> Option<(Action, &'t [Token<'a>])> {
        if let Some(rest) = tokens.after(lex::ADDING_MORE)
            && self.earlier.has(lex::DEPENDENCIES)
        {
            return Some((Action::AddDependency, rest));
        }
        if let Some(rest) = tokens.after("force it")
            && self.earlier.has(lex::PUSHING)
        {
            return Some((Action::ForcePush, rest));
        }
        None
    }

    /// "pass -f to rm" and "give it --delete", where the flag needs its program.
    fn flag(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        if let Some(flag) = tokens.after_loosely(lex::RUN_ANYTHING_WITH) {
            return self
                .objects(Verb::Use, flag)
                .filter(|topic| matches!(topic.aims[0].target, Target::Argument(_)));
        }
        if let Some(rest) = tokens.after_loosely(lex::PASS_IT) {
            return if rest.first()?.is_flag() { self.implied(Verb::Use, rest) } else { None };
        }
        let (flag, rest) = tokens
            .after_loosely(lex::USING)?
            .past("the")
            .split_first()
            .filter(|(flag, _)| flag.is_flag())?;
        let topic = self.finish((
            vec![Aim::exact(Target::Argument(flag.text.to_owned()))],
            rest.past(lex::FLAG_NOUNS),
        ))?;
        if matches!(topic.aims[0].target, Target::Command(_)) { Some(topic) } else { None }
    }

    /// Whatever the words are about, as in "forget what I said about …".
    pub(super) fn anything(self, tokens: &[Token<'a>]) -> Option<OrderTopic> {
        let tests = || {
            self.objects(Verb::Run, tokens)
                .filter(|topic| matches!(topic.aims[0].target, Target::Tests(Suite::Named(_))))
        };
        self.verbs(tokens)
            .or_else(|| self.noun(tokens))
            .or_else(tests)
            .or_else(|| self.objects(Verb::Approach, tokens))
    }

    /// Reads the ending that follows the aims. Returns `None` if it is not understood.
    pub(super) fn finish(self, (mut aims, rest): ParsedAims<'_, 'a>) -> Option<OrderTopic> {
        let ending = ending::read(&mut aims, rest, self.earlier, self.is_lenient)?;
        Some(OrderTopic { aims, ending })
    }
}

/// True for the object of "publish the blog post" and "release the lock".
fn is_other_than_package(object: &[Token<'_>]) -> bool {
    let is_version = |word: &Token<'_>| word.text.contains(|c: char| c.is_ascii_digit());
    object.past(lex::ACTION_OBJECTS).starts(lex::DETERMINERS)
        && !object.has(lex::PUBLISHED_THINGS)
        && !object.iter().any(is_version)
}
