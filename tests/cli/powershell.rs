//! Calls in PowerShell.
