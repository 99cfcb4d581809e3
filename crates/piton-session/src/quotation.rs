//! Lets the agent point out a standing rule that the classifier missed, by quoting the user.

use piton_core::{Item, brief};
use piton_store::{Grounds, Ledger, Micros, Result, Rule, RuleOrigin};

/// A quotation is looked for in this many of the project's latest sessions.
const MAX_SESSIONS: usize = 8;
/// Later sessions have little room, so longer statements cannot be kept for them.
const MAX_KEPT_LEN: usize = 600;

/// If `quotation` is the user's own words, has later sessions shown the statements that it is from,
/// and returns them. They are kept whole, so "push to main" cannot be cut from "never push to main".
pub fn remember_quoted(ledger: &Ledger, project: &str, quotation: &str) -> Result<Vec<Item>> {
    let wanted = letters(quotation);
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let books = ledger.chat_books(project, u32::MAX)?;
    for session in ledger.sessions(project)?.iter().take(MAX_SESSIONS) {
        let Some(book) = books.iter().find(|book| book.key == session.book_key()) else { continue };
        let mut said = ledger.active_rules(book, Micros::MIN, |_| true)?;
        said.retain(|rule| !rule.item.pasted && matches!(rule.origin, RuleOrigin::Prompt(_)));
        let prompts = said.chunk_by(|one, next| one.origin == next.origin).rev();
        let Some(quoted) = prompts.into_iter().find_map(|prompt| quoted_in(prompt, &wanted)) else {
            continue;
        };
        if quoted.iter().map(|item| brief::length(&item.full_text())).sum::<usize>() > MAX_KEPT_LEN
        {
            break;
        }
        for item in &quoted {
            ledger.mark_standing(session, item.id, Grounds::Quoted)?;
        }
        return Ok(quoted);
    }
    Ok(Vec::new())
}

/// The statements of one prompt that the `wanted` letters run through.
fn quoted_in(prompt: &[Rule], wanted: &str) -> Option<Vec<Item>> {
    let (mut all, mut ranges, mut context) = (String::new(), Vec::new(), "");
    for Rule { item, .. } in prompt {
        if item.context != context {
            context = &item.context;
            all += &letters(context);
        }
        let start = all.len();
        all += &letters(&item.text);
        ranges.push(start..all.len());
    }
    let start = all.find(wanted)?;
    let touched = prompt
        .iter()
        .zip(ranges)
        .filter(|(_, range)| range.start < start + wanted.len() && start < range.end);
    Some(Vec::from_iter(touched.map(|(rule, _)| rule.item.clone()))).filter(|it| !it.is_empty())
}

/// A text without what a faithful quotation may still change: case, spaces and punctuation.
fn letters(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
