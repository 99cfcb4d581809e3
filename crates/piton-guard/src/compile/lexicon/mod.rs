//! The English that the compiler knows, as named lists, one file a topic. The phrases for actions
//! and kinds of files are in `tables/`.
//!
//! A list is indexed when it is first used, so a hook builds little from them. A test in `piton-core`
//! (`phrase_lists.rs`) checks that each is well-formed, unique and used, and that the code holds no
//! list of its own. A single fixed phrase, such as "without", stays where it is used.

mod asking;
mod bans;
mod choices;
mod clauses;
mod commands;
mod endings;
mod fences;
mod files;
mod guesses;
mod holds;
mod idioms;
mod labels;
mod nouns;
mod permissions;
mod places;
mod requests;
mod services;
mod subjects;
mod suites;
mod verbs;
mod words;

pub use asking::*;
pub use bans::*;
pub use choices::*;
pub use clauses::*;
pub use commands::*;
pub use endings::*;
pub use fences::*;
pub use files::*;
pub use guesses::*;
pub use holds::*;
pub use idioms::*;
pub use labels::*;
pub use nouns::*;
pub use permissions::*;
pub use places::*;
pub use requests::*;
pub use services::*;
pub use subjects::*;
pub use suites::*;
pub use verbs::*;
pub use words::*;

/// Phrases separated by commas, in lower case and without apostrophes.
///
/// In a phrase, `a|b` is either word and a final `?` makes a word optional. For example,
/// `"hands off of?, stay|keep out of"` matches "hands off", "hands off of", "stay out of" and "keep
/// out of". [`Phrases`](super::phrases::Phrases) matches a list against tokens.
pub type PhraseList = &'static str;
