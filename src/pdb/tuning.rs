//! The search for good partitions.
