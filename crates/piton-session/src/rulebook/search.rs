//! Ranks the rules of some books for a text.

use piton_core::Id;
use piton_core::retrieval::{self, Candidate, RuleQuery, Terms, Vector};
use piton_store::{Ledger, Result};

use super::Source;
use crate::models::Embeddings;

/// A search embeds this many new rules by itself; each takes some milliseconds.
const MAX_EMBEDDED: usize = 3;

pub struct Question<'a> {
    pub text: &'a str,
    /// The previous prompt and the latest paths.
    pub background: &'a str,
    /// The model to use, if meaning should count.
    pub embeddings: Option<&'a Embeddings>,
}

pub struct RuleHit<'a> {
    pub source: &'a Source,
    /// The rule, which need not be in force.
    pub id: Id,
    /// The log odds that the text needs it.
    pub odds: f64,
    /// The rule's value for each unit of room that it takes.
    pub worth: f64,
    pub length: usize,
}

#[derive(Default)]
pub struct Ranking<'a> {
    /// The rules that match, in no order.
    pub hits: Vec<RuleHit<'a>>,
    /// Why the model was not used, for the user.
    pub fault: Option<String>,
    /// True if some rules have yet to be embedded.
    pub is_behind: bool,
}

struct Indexed<'a> {
    source: &'a Source,
    id: Id,
    terms: Terms,
}

pub fn rank<'a>(
    ledger: &Ledger,
    sources: &[&'a Source],
    question: &Question<'_>,
) -> Result<Ranking<'a>> {
    let mut rules = Vec::new();
    for &source in sources {
        let terms = ledger.terms(source.book.id)?;
        rules.extend(terms.into_iter().map(|(id, terms)| Indexed { source, id, terms }));
    }
    let mut ranking = Ranking::default();
    if rules.is_empty() {
        return Ok(ranking);
    }
    let mut similarities = vec![None; rules.len()];
    if let Some(embeddings) = question.embeddings {
        match compare(ledger, embeddings, question.text, &rules)? {
            Ok(known) => {
                ranking.is_behind = known.contains(&None);
                similarities = known;
            }
            Err(fault) => ranking.fault = Some(fault),
        }
    }
    let candidates: Vec<Candidate<'_>> = (rules.iter().zip(similarities))
        .map(|(rule, similarity)| Candidate { terms: &rule.terms, similarity })
        .collect();
    let matches =
        retrieval::judge(&RuleQuery::new(question.text, question.background), &candidates);
    ranking.hits.extend(matches.into_iter().map(|retrieval::Match { index, odds, worth }| {
        let Indexed { source, id, ref terms } = rules[index];
        RuleHit { source, id, odds, worth, length: terms.length() }
    }));
    Ok(ranking)
}

/// How close each rule's meaning is to the text's. The inner error is the model's.
fn compare(
    ledger: &Ledger,
    embeddings: &Embeddings,
    text: &str,
    rules: &[Indexed<'_>],
) -> Result<std::result::Result<Vec<Option<f64>>, String>> {
    // Other hooks must not wait for the model.
    ledger.commit()?;
    let embedder = match embeddings.load() {
        Ok(embedder) => embedder,
        Err(fault) => return Ok(Err(fault)),
    };
    let stored = rules.iter().map(|rule| ledger.vector(&embeddings.name, rule.id));
    let mut vectors: Vec<Option<Vector>> = stored.collect::<Result<_>>()?;
    let mut new = Vec::new();
    for at in (0..rules.len()).filter(|&at| vectors[at].is_none()).take(MAX_EMBEDDED) {
        let rule = ledger.rule(&rules[at].source.book, rules[at].id)?;
        new.extend(rule.map(|rule| (at, rule.item.gist())));
    }
    let texts: Vec<&str> = new.iter().map(|(_, gist)| gist.as_str()).chain([text]).collect();
    let mut embedded = match embeddings.embed(&embedder, &texts) {
        Ok(embedded) => embedded,
        Err(fault) => return Ok(Err(fault)),
    };
    let asked = embedded.pop().unwrap_or(Vector(Vec::new()));
    for ((at, _), vector) in new.into_iter().zip(embedded) {
        ledger.set_vector(&embeddings.name, rules[at].id, &vector)?;
        vectors[at] = Some(vector);
    }
    let vectors: Vec<Option<&Vector>> = vectors.iter().map(Option::as_ref).collect();
    Ok(Ok(retrieval::similarities(&asked, &vectors)))
}
