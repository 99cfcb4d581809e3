//! What the plugins for pi, opencode and Kilo share.
