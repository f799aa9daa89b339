//! The store under damage, failed writes and migration.
