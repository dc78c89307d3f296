//! The `research` program, run as people run it.
