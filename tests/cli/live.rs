//! Live solutions, and the commands that manage jobs.
