//! The optional models. Everything works without them, and only the user's settings name them.

mod embeddings;
mod judge;
pub mod phrasing;

pub use embeddings::Embeddings;
pub use judge::Endpoint;
