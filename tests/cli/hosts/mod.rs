//! Each agent's events, wiring and transcripts.

mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod opencode_export;
mod pi;
mod qwen;
