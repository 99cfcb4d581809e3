//! Ranks the rules of some books for a prompt or a call.

use piton_core::retrieval::{self, IndexedRule, RuleQuery, Vector};
use piton_store::{Ledger, Result};

use super::Source;
use super::indexing::IndexedBooks;
use crate::models::Embeddings;

/// A search embeds this many new rules by itself; each takes some milliseconds.
const MAX_EMBEDDED: usize = 3;

pub struct Question<'a> {
    pub query: &'a RuleQuery,
    /// The model and the text to give it, if meaning should count.
    pub meaning: Option<(&'a Embeddings, &'a str)>,
    /// Says which rules to return.
    pub is_wanted: &'a dyn Fn(&RuleHit<'_>) -> bool,
}

pub struct RuleHit<'a> {
    pub source: &'a Source,
    /// The rule, which need not be in force.
    pub rule: IndexedRule,
    /// The log odds that it is needed.
    pub odds: f64,
    /// The place of the first of the query's names that it has.
    pub name: Option<u16>,
}

#[derive(Default)]
pub struct Ranking<'a> {
    /// The rules that are wanted, in no order.
    pub hits: Vec<RuleHit<'a>>,
    /// Why the model was not used, for the user.
    pub fault: Option<String>,
    /// True if some rules have yet to be embedded.
    pub is_behind: bool,
}

pub fn rank<'a>(
    ledger: &Ledger,
    sources: &[&'a Source],
    question: &Question<'_>,
) -> Result<Ranking<'a>> {
    let books = sources.iter().map(|source| &source.book).collect();
    let books = IndexedBooks::read(ledger, books, &question.query.keys())?;
    let (mut ranking, mut similarities) = (Ranking::default(), Vec::new());
    if let Some((embeddings, text)) = question.meaning
        && books.rules().next().is_some()
    {
        match compare(ledger, embeddings, text, &books)? {
            Ok(known) => {
                ranking.is_behind = known.contains(&None);
                similarities = known;
            }
            Err(fault) => ranking.fault = Some(fault),
        }
    }
    let weighed = books.rules().zip(retrieval::weigh(question.query, &books.indexes));
    let hits = weighed.enumerate().map(|(at, ((book, rule), evidence))| {
        let odds = evidence.odds(&rule, similarities.get(at).copied().flatten());
        RuleHit { source: sources[book], rule, odds, name: evidence.name }
    });
    ranking.hits.extend(hits.filter(|hit| (question.is_wanted)(hit)));
    Ok(ranking)
}

/// How close each rule's meaning is to the text's. The inner error is the model's.
fn compare(
    ledger: &Ledger,
    embeddings: &Embeddings,
    text: &str,
    books: &IndexedBooks<'_>,
) -> Result<std::result::Result<Vec<Option<f64>>, String>> {
    // Other hooks must not wait for the model.
    ledger.commit()?;
    let embedder = match embeddings.load() {
        Ok(embedder) => embedder,
        Err(fault) => return Ok(Err(fault)),
    };
    let stored = books.rules().map(|(_, rule)| ledger.vector(&embeddings.name, &rule));
    let mut vectors: Vec<Option<Vector>> = stored.collect::<Result<_>>()?;
    let lacking = books.rules().enumerate().filter(|&(at, _)| vectors[at].is_none());
    let (places, new): (Vec<_>, Vec<_>) = lacking.take(MAX_EMBEDDED).unzip();
    let gists = books.texts_to_embed(&new)?;
    let texts: Vec<&str> = gists.iter().map(String::as_str).chain([text]).collect();
    let mut embedded = match embeddings.embed(&embedder, &texts) {
        Ok(embedded) => embedded,
        Err(fault) => return Ok(Err(fault)),
    };
    let asked = embedded.pop().unwrap_or(Vector(Vec::new()));
    for ((at, (_, rule)), vector) in places.into_iter().zip(new).zip(embedded) {
        ledger.set_vector(&embeddings.name, &rule, &vector)?;
        vectors[at] = Some(vector);
    }
    let vectors: Vec<Option<&Vector>> = vectors.iter().map(Option::as_ref).collect();
    Ok(Ok(retrieval::similarities(&asked, &vectors)))
}
