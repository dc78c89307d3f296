//! Whole runs of the `mob` program.
