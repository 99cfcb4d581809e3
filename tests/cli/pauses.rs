//! When a rule pauses a call or holds a turn, and when it stays silent.
