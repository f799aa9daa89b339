//! Live solutions, and progress.
