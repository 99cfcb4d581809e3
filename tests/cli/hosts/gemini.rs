//! Gemini CLI.
