//! Limits on Huarong Dao boards and queries.
