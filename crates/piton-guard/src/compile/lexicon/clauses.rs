//! Phrases that start or join clauses, or that make a clause something other than an order.

use super::PhraseList;

/// What may stand before an order without changing it.
pub const PREFIXES: PhraseList = "
    actually, again, also, btw, fyi, hey, just, now, oh, ok, okay, please, well, yeah, yep, yes,
    nice, perfect, awesome,
    alright, right, great, cool, good, thanks, wait, hmm, ugh, listen, sorry, fine, seriously,
    wtf, omg, ffs, argh, whoa, dude, bro,
    important, critical, note, nb, ps, reminder, remember to|that?, heads up, however,
    absolutely, definitely, still, first, next, finally, lastly, plus, obviously, kindly, anyway,
    otherwise, afterwards, by the way, one more? thing|rule, one last thing, whatever you do,
    no matter what, for the last time, for the record, for the love of god|all?,
    for gods|safety|future sake|reference?, from now|here on out?, going forward, in the? future,
    in general, in any case, as a rule, as i said, like i said, i said, i told you to?,
    i already said|told you?, ive told you, make sure that|to?, be sure to?, be careful to?,
    take care to?, careful, ensure that?, try to?, keep in mind that?, change of plans|plan,
    on second thought|thoughts,
    in|for this|our repo|repository|project|codebase|session|task|pr|branch|refactor|work,
    on this branch|project|machine|repo|box, here, around here, today,
    during this|the session|task|refactor|freeze, for the rest of this|the session|day|task,
    after that|this|yesterday, after what happened, after last time|week,
    when|once|after youre|you are? done|finished, when|once done|finished, in the meantime,
    meanwhile, for package management, for all|any installs|packages|dependencies|searches,
    scratch that, correction, honestly, basically, really, i think, i guess, also note that?,
    note that, be aware that?, just so you know, as always, as usual, for safety,
    to be clear|safe, whatever happens, above all, most importantly, in short, from here,
    on this|my server|laptop|computer, at this company, thx, please to,
    for installs|installing|packages|dependencies|deps|search|searching|tests|testing|formatting|linting|everything files|code|packages?,
    which|that means that?, meaning that?, which|that is why, thats why, hence, therefore,
    in other words, for that reason, as such, for the love of all? thats? god|holy, the rule is,
    rule number one, my rule is, one condition, fwiw, imo, tbh, either way, anyhow, regardless,
    in any event, that said, with that in mind, and yes, worth noting, pro tip, caution, psa";

pub const QUESTION_STARTS: PhraseList = "
    why, how, what, whats, where, which, who, does, did, is, are, isnt, arent, was,
    should|shouldnt i|we|it|you, do i|we|you|they, can|could i|it, would it, any idea, i wonder,
    im wondering";

/// Before a question mark, these leave an order an order.
pub const TAGS: PhraseList = "
    ok, okay, alright, understood, understand, please, yeah, it, clear, you, deal, k";

/// They start a clause that limits the orders after it.
pub const CONDITIONS: PhraseList = "
    if, when, whenever, unless, in, for, on, during, inside, within, before, after, once, where";

/// After these, the rest of a sentence is someone else's words or a wish for a text.
pub const REPORTING: PhraseList = "
    says, said, saying, say, prints, printed, warns, warned, wrote, claims, states, told, tells,
    recommends, suggests, mentions, complains, telling, explaining, thinks, thought, heard, e.g,
    eg, whether, header|comment|banner|message|line|text|label reads";

/// Before a colon, these introduce a text and not an order.
pub const TEXT_NOUNS: PhraseList = "
    note, comment, message, line, warning, warn, text, title, heading, header, error, banner,
    docs, readme, sentence, string, label, tooltip, log, output, example, translate, quote, todo,
    fixme, hint, section, bullet, actual, expected, result, observed, symptom, symptoms,
    behaviour, behavior, status, report, hook, flag, prompt, option, points, steps, cases, repro,
    examples, guide, doc, changelog, policy";

/// Before "don't" or "never", these make a description.
pub const SUBJECTS: PhraseList = "
    i, im, id, ill, ive, we, weve, you, they, it, he, she, people, who, which, that, why, if, to,
    can, could, may, might, will, would, should, must, shall, is, are, was, be, have, had, those,
    these, usually, normally, really, also, still, just, probably, apparently, both, all, some,
    most, many, always, sometimes, often, currently";

/// They start a clause whose verbs are not orders.
pub const NARRATORS: PhraseList = "
    i, im, ill, id, ive, well, weve, they, theyll, it, itll, he, she, let me, these, those";

/// They start a new clause, in writing that has no commas.
pub const NEW_CLAUSES: PhraseList = "
    its, it, itll, theyre, they, thats, those are, these are,
    that is|one|folder|file|stuff|was|will|would, this is|repo|project, i, im, ill, ive, id, we,
    were, weve, well, you, youll, as it|its|they|theyre|we|i|that|the|those, theres, otherwise,
    just, only, use, dont, do not, never, no, ask me, instead, which, someone, somebody, another,
    last time, got it, understood, nothing, everything else, the rest, he, she,
    as my|our|your|a|an|there|you|this|both|all|other|nobody|someone, given that?, seeing as,
    lest, or else, everyone";

/// After one of these, a bare "not" forbids.
pub const PROMPTING: PhraseList = "
    can, could, would, will, make sure, be sure|careful, ensure, try, remember, please";

pub const CONDITION_GOES_ON: PhraseList = "again, in that case, then";
pub const SHOULD_YOU: PhraseList = "should you need|want|have|wish";
pub const POLITE_QUESTIONS: PhraseList = "can|could|would|will you, can|could we";
pub const ALTERNATIVE_QUESTIONS: PhraseList = "or is|are|do|does|not|am";
pub const OWN_WORDS_CUES: PhraseList = "i, ive, worth, should have";
pub const NOT_INTRODUCING_TEXT: PhraseList = "rule, rules, to you, for you, to self";
pub const SEQUENCE_LINKS: PhraseList = "and, or, then";
pub const SO_THAT_WE: PhraseList = "so that? we";
pub const OWN_SUBJECT_STARTS: PhraseList = "please, you, we never|dont, that, the, this";
pub const NOT_A_SCOPE: PhraseList = "to, for it|this|that";
