//! Turns a text into token ids, as the model's `tokenizer.json` says.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use tokenizers::{PostProcessor, Tokenizer, TruncationParams};

use crate::{Error, Result};

/// The library tokenizes all of a text before it truncates, so a long one is cut first.
const MAX_CHARS: usize = 16_384;

pub(crate) struct Tokens {
    path: PathBuf,
    tokenizer: Tokenizer,
}

impl Tokens {
    pub fn load(path: &Path, limit: usize) -> Result<Self> {
        let bytes = fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
        let tokenizer = guarded(path, || {
            let mut tokenizer = Tokenizer::from_bytes(&bytes)?;
            if tokenizer.get_post_processor().is_some_and(|post| post.added_tokens(false) >= limit)
            {
                return Err("its special tokens leave no room for a text".into());
            }
            let truncation = TruncationParams { max_length: limit, ..Default::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation))?;
            Ok(tokenizer)
        })?;
        Ok(Self { path: path.into(), tokenizer })
    }

    pub fn ids(&self, text: &str) -> Result<Vec<u32>> {
        let text = text.char_indices().nth(MAX_CHARS).map_or(text, |(end, _)| &text[..end]);
        guarded(&self.path, || Ok(self.tokenizer.encode_fast(text, true)?.get_ids().to_vec()))
    }
}

/// Turns a panic into an error. The tokenizer library panics on some files that are valid JSON but
/// contradict themselves.
fn guarded<T>(path: &Path, work: impl FnOnce() -> tokenizers::Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("it is not a consistent tokenizer".into()))
        .map_err(|cause| Error::invalid(path, cause))
}
